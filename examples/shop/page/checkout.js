// The checkout: it joins the visitor's reservation to what is on the screen.

import { paymentText, releaseText, reservationText, reserveText } from "./checkout-wording.js";
import { serverNow } from "./clock.js";
import { showCoupons } from "./coupons.js";
import { sleep } from "./http.js";
import { pendingKey } from "./key.js";
import { awaitChange, findReservation, isLive, pay, release, reserve } from "./reservation.js";
import { pollStatus } from "./status.js";
import { setText } from "./text.js";
import { visitor } from "./visitor.js";
import { OFFLINE, countdownText, retryText } from "./wording.js";

const DRAW_MS = 100;

let status = null;
let reservation = null;
let isBusy = false;
let latestFollow = 0;

function draw() {
  const state = reservation?.state;
  setText("#checkout-name", status?.name || "Checkout");
  setText("#checkout-state", reservationText(reservation));
  const [label, value] = figure();
  setText("#checkout-label", label);
  setText("#checkout-figure", value);
  setText("#reserve", reserveLabel());
  setText("#cancel", state === "waiting" ? "Leave the list" : "Cancel");
  drawButton("#reserve", !isLive(reservation) && state !== "confirmed");
  // These keep their room during the wait, or an offer would put Pay under a finger that is leaving the list.
  drawButton("#pay", isLive(reservation), state === "held");
  drawButton("#fail", isLive(reservation), state === "held");
  drawButton("#cancel", isLive(reservation));
}

function drawButton(selector, isShown, isEnabled = true) {
  const button = document.querySelector(selector);
  // A hidden button would drop the keyboard's focus. It must not go to Pay, where a second Enter would buy.
  if (!isShown && button === document.activeElement) {
    document.querySelector("#checkout-state").focus();
  }
  button.hidden = !isShown;
  button.setAttribute("aria-disabled", String(isBusy || !isEnabled));
}

function figure() {
  if (reservation?.state === "waiting") {
    return ["Your place", reservation.position.toLocaleString()];
  }
  // The server's time is not known before the first status.
  if (status === null || reservation?.state === "confirmed") {
    return ["", ""];
  }
  if (reservation?.state === "held") {
    // The count stops at zero. Only the server can say that it has expired.
    const ms = Math.max(Date.parse(reservation.expires_at) - serverNow(), 0);
    return ["Time left to pay", countdownText(ms)];
  }
  return ["Available", status.remaining.toLocaleString()];
}

function reserveLabel() {
  if (!isBusy && pendingKey(visitor.checkout) !== null) {
    return "Check my reservation";
  }
  return status?.remaining === 0 ? "Join the waiting list" : "Reserve";
}

function show(latest) {
  reservation = latest;
  setText("#checkout-connection", "");
  draw();
  if (reservation?.state === "confirmed") {
    showCoupons();
  }
}

// follow also brings the results of paying and cancelling, whether in this tab or in another.
async function follow(first) {
  latestFollow++;
  const thisFollow = latestFollow;
  show(first);
  while (isLive(reservation)) {
    const latest = await awaitChange(reservation, onOffline);
    // A slow reply about an earlier reservation must not replace this one.
    if (thisFollow !== latestFollow) {
      return;
    }
    show(latest);
  }
}

async function pickUp() {
  follow(await findReservation(onOffline));
  return "";
}

async function runReserve() {
  const outcome = await reserve(onRetry);
  if (outcome.kind === "won") {
    follow(outcome.body);
  }
  if (outcome.kind === "unknown") {
    // Retry-After binds the shopper's next press too.
    await sleep(outcome.retryAfterMs);
  }
  // Another tab may hold this shopper's one unit.
  if (outcome.problem?.code === "limit_reached") {
    await pickUp();
  }
  return reserveText(outcome);
}

async function runPayment(shouldFail) {
  return paymentText(await pay(reservation, shouldFail, onRetry));
}

async function runCancel() {
  return releaseText(await release(reservation, onRetry));
}

// act runs one action at a time, and shows the message that it resolves to.
async function act(action) {
  if (isBusy) {
    return;
  }
  isBusy = true;
  setText("#checkout-message", "");
  draw();
  setText("#checkout-message", await action());
  isBusy = false;
  draw();
}

function onRetry(n, most) {
  setText("#checkout-message", retryText(n, most));
}

function onOffline() {
  setText("#checkout-connection", OFFLINE);
}

function onStatus(latest) {
  status = latest;
}

function onPress(selector, action) {
  const button = document.querySelector(selector);
  button.addEventListener("click", (event) => {
    // Pay appears where Reserve was, so the second half of a double click would buy.
    const isRepeat = event.detail > 1;
    if (!isRepeat && button.getAttribute("aria-disabled") === "false") {
      act(action);
    }
  });
}

export async function startCheckout() {
  onPress("#reserve", runReserve);
  onPress("#pay", () => runPayment(false));
  onPress("#fail", () => runPayment(true));
  onPress("#cancel", runCancel);
  setInterval(draw, DRAW_MS);
  // The drop's poll of the same server reports an outage.
  pollStatus(visitor.checkout, onStatus, () => {});
  await act(pickUp);
  if (pendingKey(visitor.checkout) !== null) {
    act(runReserve);
  }
}
