// "My coupons". Names and metadata are whatever an operator typed, so they go in by textContent and never as HTML.

import { backoffMs, sleep } from "./http.js";
import { sendAsVisitor } from "./visitor.js";

const MAX_TRIES = 4;

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

let latestLoad = 0;

export async function showCoupons() {
  latestLoad++;
  const load = latestLoad;
  const coupons = await fetchCoupons();
  // A slow list from before a claim must not replace the one from after it.
  if (load !== latestLoad) {
    return;
  }
  const note = document.querySelector("#coupons-note");
  if (coupons === null) {
    note.textContent = "Your coupons could not be loaded. Reload to try again.";
    return;
  }
  note.textContent = coupons.length === 0 ? "None yet." : "";
  coupons.sort((a, b) => Date.parse(b.issued_at) - Date.parse(a.issued_at));
  document.querySelector("#coupons").replaceChildren(...coupons.map(card));
}

// fetchCoupons is null if a page cannot be had. A page may be short or empty without being the last.
async function fetchCoupons() {
  const coupons = [];
  let path = "/v1/coupons";
  let failures = 0;
  while (failures < MAX_TRIES) {
    const reply = await sendAsVisitor(path);
    if (!reply.ok) {
      await sleep(backoffMs(reply, failures));
      failures++;
      continue;
    }
    coupons.push(...reply.body.items);
    if (!reply.body.next) {
      return coupons;
    }
    path = `/v1/coupons?cursor=${encodeURIComponent(reply.body.next)}`;
  }
  return null;
}

function card(coupon) {
  const item = document.querySelector("#coupon").content.firstElementChild.cloneNode(true);
  item.classList.toggle("spent", coupon.state !== "issued" || coupon.expired === true);
  item.querySelector(".worth").textContent = coupon.metadata?.worth ?? "Coupon";
  item.querySelector(".name").textContent = coupon.name ?? coupon.campaign;
  item.querySelector(".terms").textContent = coupon.metadata?.terms ?? "";
  item.querySelector(".code").textContent = coupon.code;
  item.querySelector(".validity").textContent = validity(coupon);
  return item;
}

function validity(coupon) {
  if (coupon.state === "redeemed") {
    return "Used";
  }
  if (coupon.state !== "issued") {
    return "Not valid";
  }
  if (!coupon.expires_at) {
    return "Does not expire";
  }
  const when = dates.format(new Date(coupon.expires_at));
  return coupon.expired ? `Expired ${when}` : `Expires ${when}`;
}
