// Claiming a coupon so that one press wins at most one, whatever the network does.

import { backoffMs, jitterMs, sleep } from "./http.js";
import { forgetKey, takeKey } from "./key.js";
import { sendAsVisitor, visitor } from "./visitor.js";

// The pauses between six tries add up to between 8 and 16 s, plus any Retry-After.
const MAX_TRIES = 6;
// A claim that is this little early waits for the opening. An earlier one is refused.
const MAX_EARLY_MS = 3_000;
const OPENING_JITTER_MS = 300;

// These say that the key has won nothing. A 401, 403 or 429 does not: it says nothing of an earlier try.
const FINAL_REFUSALS = ["not_open", "sold_out", "limit_reached", "closed", "paused", "not_found", "key_reused"];

// claim resolves to { kind: "won", coupon }, { kind: "refused", problem } or { kind: "unknown", retryAfterMs }.
// After "unknown" the key is kept, and the next call settles the same claim.
export async function claim(onRetry) {
  const key = takeKey();
  for (let tries = 1; ; tries++) {
    const reply = await sendClaim(key);
    const pauseMs = retryPauseMs(reply, tries - 1);
    if (pauseMs === null || tries === MAX_TRIES) {
      return conclude(key, reply);
    }
    onRetry(tries + 1, MAX_TRIES);
    await sleep(pauseMs);
  }
}

function sendClaim(key) {
  return sendAsVisitor("/v1/coupons", {
    method: "POST",
    headers: { "Content-Type": "application/json", "Idempotency-Key": key },
    body: JSON.stringify({ campaigns: [visitor.campaign], wait: "10s" }),
  });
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

function conclude(key, reply) {
  if (reply.ok) {
    forgetKey(key);
    return { kind: "won", coupon: reply.body.coupons[0] };
  }
  if (FINAL_REFUSALS.includes(reply.body.code)) {
    forgetKey(key);
    return { kind: "refused", problem: reply.body };
  }
  return { kind: "unknown", retryAfterMs: reply.retryAfterMs };
}
