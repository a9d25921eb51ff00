// Saving a change to a campaign without undoing what someone else has changed since it was shown.

import { call, path } from './api.js';

const STALE = 412;
const MOST_TRIES = 3;

// Returns a dialog's function that saves a change. bodyFor(latest) makes the change from the campaign as it is now,
// and throws if that clashes with it. The server takes the change only if the campaign still has that version.
export function reviser({ id }) {
  const route = path`campaigns/${id}`;
  let base;
  return async (bodyFor, options) => {
    for (let tries = 1; ; tries++) {
      const latest = base ?? await call('GET', route);
      const body = bodyFor(latest);
      try {
        base = latest;
        return await call('PATCH', route, { ...options, body, version: latest.version });
      } catch (error) {
        // Unless it was refused, the change may have been made, and its idempotency key must come with the same body.
        if (error.status < 500) base = undefined;
        if (error.status !== STALE || tries === MOST_TRIES) throw error;
      }
    }
  };
}

export const changedMeanwhile = (what) => new Error(`${what} has changed meanwhile. Cancel, and look at it again.`);
