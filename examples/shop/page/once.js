// Claiming or reserving so that one press takes at most one unit, whatever the network does.

import { forgetKey, takeKey } from "./key.js";
import { retry } from "./retry.js";
import { sendAsVisitor } from "./visitor.js";

// These say that the key has won nothing. A 401, 403 or 429 does not: it says nothing of an earlier try.
const FINAL_REFUSALS = ["not_open", "sold_out", "limit_reached", "closed", "paused", "not_found", "key_reused"];

// These last until an operator acts. They say nothing of an earlier try either.
const ON_HOLD = ["rewound", "not_durable"];

// postOnce resolves to { kind: "won", body }, { kind: "refused", problem }
// or { kind: "unknown", retryAfterMs, isOnHold }.
// After "unknown" the campaign's key is kept, and the next call settles the same request.
export async function postOnce(path, campaign, fields, onRetry) {
  const key = takeKey(campaign);
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json", "Idempotency-Key": key },
    body: JSON.stringify({ campaigns: [campaign], wait: "10s", ...fields }),
  };
  const reply = await retry(() => sendAsVisitor(path, options), onRetry);
  if (reply.ok) {
    forgetKey(campaign, key);
    return { kind: "won", body: reply.body };
  }
  if (FINAL_REFUSALS.includes(reply.body.code)) {
    forgetKey(campaign, key);
    return { kind: "refused", problem: reply.body };
  }
  return { kind: "unknown", retryAfterMs: reply.retryAfterMs, isOnHold: ON_HOLD.includes(reply.body.code) };
}
