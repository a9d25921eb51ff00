// The calls of a checkout. All go to firstcome under the shopper's token, except for the payment.

import { backoffMs, send, sleep } from "./http.js";
import { postOnce } from "./once.js";
import { retry } from "./retry.js";
import { sendAsVisitor, visitor } from "./visitor.js";

// A move up the list does not end a long poll, so this is how old the place that is shown can get.
const POLL_WAIT = "5s";

export function isLive(reservation) {
  return reservation?.state === "waiting" || reservation?.state === "held";
}

export function reserve(onRetry) {
  return postOnce("/v1/reservations", visitor.checkout, { waitlist: true }, onRetry);
}

// findReservation resolves to the visitor's newest, or to null. A page may be empty without being the last.
export async function findReservation(onFailure) {
  const query = new URLSearchParams({ campaign: visitor.checkout });
  for (;;) {
    const reply = await read(`/v1/reservations?${query}`, onFailure);
    if (!reply.ok) {
      return null;
    }
    if (reply.body.items.length > 0 || !reply.body.next) {
      return reply.body.items[0] ?? null;
    }
    query.set("cursor", reply.body.next);
  }
}

// awaitChange resolves to the reservation once it has changed or the wait is over, or to null if it is gone.
export async function awaitChange(reservation, onFailure) {
  // With seen, a change that came between two polls is answered at once.
  const query = new URLSearchParams({ wait: POLL_WAIT, seen: reservation.state });
  const reply = await read(`/v1/reservations/${reservation.id}?${query}`, onFailure);
  return reply.ok ? reply.body : null;
}

export function release(reservation, onRetry) {
  return retry(() => sendAsVisitor(`/v1/reservations/${reservation.id}`, { method: "DELETE" }), onRetry);
}

// pay resolves to the backend's outcome. It needs no key, as the backend charges once for a reservation.
export async function pay(reservation, shouldFail, onRetry) {
  const url = `/reservations/${reservation.id}/payment?fail=${shouldFail}`;
  const reply = await retry(() => send(url, { method: "POST" }), onRetry);
  return reply.body.outcome ?? "unknown";
}

// read never gives up, as a shopper on the list may leave the page open through an outage.
async function read(path, onFailure) {
  for (let failures = 0; ; failures++) {
    const reply = await sendAsVisitor(path);
    if (reply.ok || reply.status === 404) {
      return reply;
    }
    onFailure();
    await sleep(backoffMs(reply, failures));
  }
}
