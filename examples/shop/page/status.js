// Polling a campaign's public status.

import { noteServerTime } from "./clock.js";
import { backoffMs, jitterMs, send, sleep } from "./http.js";
import { visitor } from "./visitor.js";

// A status can be cached for a second, so asking more often would bring nothing new.
const POLL_MS = 1_000;

export async function pollStatus(campaign, onStatus, onFailure) {
  // With no token and no cache-busting parameter, there is no preflight and a CDN can answer for the server.
  const url = `${visitor.api}/v1/campaigns/${encodeURIComponent(campaign)}/status`;
  let failures = 0;
  for (;;) {
    await untilVisible();
    const reply = await send(url);
    if (reply.ok) {
      failures = 0;
      noteServerTime(reply.body.server_time);
      onStatus(reply.body);
      await sleep(POLL_MS + jitterMs(POLL_MS));
    } else {
      onFailure(reply);
      await sleep(backoffMs(reply, failures));
      failures++;
    }
  }
}

async function untilVisible() {
  if (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
