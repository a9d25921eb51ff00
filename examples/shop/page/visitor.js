// Who is shopping, and calls in their name. The token lives only in memory.

import { backoffMs, send, sleep } from "./http.js";

// The backend's answer: api, campaign, checkout, user and token.
export const visitor = {};

export async function signIn(onFailure) {
  for (let failures = 0; ; failures++) {
    const reply = await send("/visitor", { method: "POST" });
    if (reply.ok) {
      Object.assign(visitor, reply.body);
      return;
    }
    onFailure();
    await sleep(backoffMs(reply, failures));
  }
}

// sendAsVisitor answers a 401 with a fresh token, once. The server judges expiry, as the device's clock may be wrong.
export async function sendAsVisitor(path, options = {}) {
  const reply = await sendWithToken(path, options);
  if (reply.status !== 401) {
    return reply;
  }
  const renewal = await send("/visitor", { method: "POST" });
  if (!renewal.ok) {
    return renewal;
  }
  if (renewal.body.user !== visitor.user) {
    // An idempotency key belongs to one user. Sent as another, it could win a second coupon.
    location.reload();
    return reply;
  }
  visitor.token = renewal.body.token;
  return sendWithToken(path, options);
}

function sendWithToken(path, options) {
  const headers = { ...options.headers, Authorization: `Bearer ${visitor.token}` };
  return send(visitor.api + path, { ...options, headers });
}
