// What the shopper is told. The server may add states and codes, so each look-up has a default.

export const OFFLINE = "Cannot reach the shop. Trying again…";

const STATES = {
  scheduled: "Not open yet",
  open: "Open now",
  sold_out: "Sold out",
  paused: "Paused",
  closed: "This drop has ended",
};

const REFUSALS = {
  not_open: "No wave is open just now.",
  sold_out: "Sorry, the last one has gone.",
  limit_reached: "You have had your share.",
  paused: "The drop is paused. Try again shortly.",
  closed: "This drop has ended.",
};

export function stateText(state) {
  return STATES[state] ?? "Not available";
}

export function outcomeText(outcome) {
  if (outcome.kind === "won") {
    return `It's yours: ${outcome.body.coupons[0].code}`;
  }
  if (outcome.isOnHold) {
    return "The drop is on hold while we check something. Trying again later will not take a second coupon.";
  }
  if (outcome.kind === "unknown") {
    return "We could not confirm your claim. Checking again is safe: it will not take a second coupon.";
  }
  const text = REFUSALS[outcome.problem.code] ?? "Your claim was not accepted.";
  return outcome.problem.next_opens_at ? `${text} Try again in the next wave.` : text;
}

export function retryText(n, most) {
  return `Still trying (${n} of ${most})…`;
}

// countdownText rounds up, so that it shows zero only once the time has come.
export function countdownText(ms) {
  const total = Math.ceil(ms / 1000);
  const hours = Math.floor(total / 3600);
  const minutes = String(Math.floor(total / 60) % 60).padStart(2, "0");
  const seconds = String(total % 60).padStart(2, "0");
  return hours > 0 ? `${hours}:${minutes}:${seconds}` : `${minutes}:${seconds}`;
}
