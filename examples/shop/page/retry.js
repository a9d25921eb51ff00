// Sending a request again, for requests that are safe to repeat.

import { backoffMs, jitterMs, sleep } from "./http.js";

// The pauses between six tries add up to between 8 and 16 s, plus any Retry-After.
const MAX_TRIES = 6;
// A request that is this little early waits for the opening. An earlier one is refused.
const MAX_EARLY_MS = 3_000;
const OPENING_JITTER_MS = 300;

// retry calls sendOnce until trying again would not help or the tries are used up. It resolves to the last reply.
export async function retry(sendOnce, onRetry = () => {}) {
  for (let tries = 1; ; tries++) {
    const reply = await sendOnce();
    const pauseMs = retryPauseMs(reply, tries - 1);
    if (pauseMs === null || tries === MAX_TRIES) {
      return reply;
    }
    onRetry(tries + 1, MAX_TRIES);
    await sleep(pauseMs);
  }
}

// retryPauseMs is null if trying again would not help.
function retryPauseMs(reply, failures) {
  if (reply.body.code === "not_open") {
    const earlyMs = Date.parse(reply.body.opens_at) - Date.parse(reply.body.server_time);
    return earlyMs <= MAX_EARLY_MS ? earlyMs + jitterMs(OPENING_JITTER_MS) : null;
  }
  if (reply.status === 0 || reply.status === 429 || reply.status >= 500 || reply.body.code === "busy") {
    return backoffMs(reply, failures);
  }
  return null;
}
