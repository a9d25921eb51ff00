// What the shopper is told at the checkout.

const STATES = {
  waiting: "You are on the waiting list",
  held: "Reserved for you",
  confirmed: "Paid. It is under My coupons.",
  released: "Your reservation was cancelled",
  expired: "Your reservation has expired",
};

const REFUSALS = {
  limit_reached: "It is one for each shopper.",
  paused: "The sale is paused. Try again shortly.",
  closed: "This sale has ended.",
};

const PAYMENTS = {
  paid: "Thank you.",
  declined: "The payment failed. You were not charged.",
  refunded: "The reservation ended during the payment, so you have been refunded.",
  not_held: "It is not reserved for you now. You were not charged.",
  too_late: "The sale is ending, and there is no time left to pay. You were not charged.",
  not_found: "We cannot find that reservation among yours.",
  unknown: "We could not confirm your payment. Paying again is safe: you will not be charged twice.",
};

export function reservationText(reservation) {
  if (reservation === null) {
    return "Reserve one, then pay";
  }
  // Only one that has been held has a deadline.
  if (reservation.state === "released" && !reservation.expires_at) {
    return "You have left the waiting list";
  }
  return STATES[reservation.state] ?? "Not available";
}

export function reserveText(outcome) {
  if (outcome.kind === "won") {
    return "";
  }
  if (outcome.isOnHold) {
    return "The sale is on hold while we check something. Trying again later will not take a second one.";
  }
  if (outcome.kind === "unknown") {
    return "We could not confirm your reservation. Checking again is safe: it will not take a second one.";
  }
  return REFUSALS[outcome.problem.code] ?? "Your reservation was not accepted.";
}

export function releaseText(reply) {
  if (reply.ok) {
    return "";
  }
  return reply.body.code === "conflict" ? "It has been paid for already." : "We could not cancel it. Try again.";
}

export function paymentText(outcome) {
  return PAYMENTS[outcome] ?? PAYMENTS.unknown;
}
