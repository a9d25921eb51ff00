// The page: it joins the status, the clock and the claim to what is on the screen.

import { startCheckout } from "./checkout.js";
import { serverNow } from "./clock.js";
import { showCoupons } from "./coupons.js";
import { sleep } from "./http.js";
import { pendingKey } from "./key.js";
import { postOnce } from "./once.js";
import { pollStatus } from "./status.js";
import { setText } from "./text.js";
import { signIn, visitor } from "./visitor.js";
import { OFFLINE, countdownText, outcomeText, retryText, stateText } from "./wording.js";

const DRAW_MS = 100;

const button = document.querySelector("#claim");

let status = null;
let isClaiming = false;
let drawnState = null;
// When a refusal said that a later wave could serve this visitor, on the server's clock.
let eligibleAt = 0;

function msUntilOpening() {
  return status.next_opens_at ? Date.parse(status.next_opens_at) - serverNow() : Infinity;
}

// The wave opens by the clock. Waiting for a poll to say so would put the shopper up to 3 s behind.
function currentState() {
  const awaitsWave = status.state === "scheduled" || status.state === "sold_out";
  return awaitsWave && msUntilOpening() <= 0 ? "open" : status.state;
}

function canPress() {
  if (isClaiming) {
    return false;
  }
  // An unsettled claim may have won the last coupon, so it can be checked in any state.
  if (pendingKey(visitor.campaign) !== null) {
    return true;
  }
  return status !== null && currentState() === "open" && serverNow() >= eligibleAt;
}

function buttonText() {
  if (isClaiming) {
    return "Claiming…";
  }
  return pendingKey(visitor.campaign) === null ? "Claim a coupon" : "Check my claim";
}

function draw() {
  button.setAttribute("aria-disabled", String(!canPress()));
  setText("#claim", buttonText());
  if (status === null) {
    return;
  }
  const state = currentState();
  const hasReopened = state === "open" && drawnState !== null && drawnState !== "open";
  drawnState = state;
  // What was said of the last wave would mislead in this one.
  if (hasReopened && pendingKey(visitor.campaign) === null) {
    setText("#message", "");
  }
  setText("#name", status.name || "Coupon drop");
  setText("#state", stateText(state));
  setText("#remaining", remainingText(state));

  const ms = msUntilOpening();
  const isWaiting = state !== "open" || serverNow() < eligibleAt;
  const showsCountdown = isWaiting && ms > 0 && ms < Infinity;
  document.querySelector("#next").hidden = !showsCountdown;
  setText("#countdown", showsCountdown ? countdownText(ms) : "");
}

function remainingText(state) {
  if (status.remaining === 0 || state === "closed") {
    return "";
  }
  const count = status.remaining.toLocaleString();
  return state === "scheduled" ? `${count} to give away` : `${count} left`;
}

function onRetry(n, most) {
  setText("#message", retryText(n, most));
}

async function runClaim() {
  isClaiming = true;
  setText("#message", "");
  draw();
  const outcome = await postOnce("/v1/coupons", visitor.campaign, {}, onRetry);
  setText("#message", outcomeText(outcome));
  if (outcome.kind === "unknown") {
    // Retry-After binds the shopper's next press too.
    await sleep(outcome.retryAfterMs);
  }
  // Not after sold_out, as stock can be added or given back within a wave.
  if (outcome.problem?.code === "limit_reached" && outcome.problem.next_opens_at) {
    eligibleAt = Date.parse(outcome.problem.next_opens_at);
  }
  isClaiming = false;
  draw();
  showCoupons();
}

function onStatus(latest) {
  status = latest;
  setText("#connection", "");
  draw();
}

function onStatusFailure(reply) {
  setText("#connection", reply.status === 404 ? "This drop is gone. Reload for the current one." : OFFLINE);
}

await signIn(() => setText("#connection", OFFLINE));
button.addEventListener("click", () => {
  if (canPress()) {
    runClaim();
  }
});
setInterval(draw, DRAW_MS);
pollStatus(visitor.campaign, onStatus, onStatusFailure);
showCoupons();
startCheckout();
if (pendingKey(visitor.campaign) !== null) {
  runClaim();
}
