// The idempotency key of a campaign's request that has no final answer yet. It outlives reloads, and tabs share it.

import { visitor } from "./visitor.js";

// Where storage is blocked or full, this still covers retries, though not a reload.
const keysInMemory = new Map();

function storageName(campaign) {
  return `key:${campaign}:${visitor.user}`;
}

export function pendingKey(campaign) {
  try {
    return keysInMemory.get(campaign) ?? localStorage.getItem(storageName(campaign));
  } catch {
    return null;
  }
}

// takeKey saves the key before it is first sent, as the page may be gone before the reply comes.
export function takeKey(campaign) {
  const key = pendingKey(campaign) ?? crypto.randomUUID();
  keysInMemory.set(campaign, key);
  try {
    localStorage.setItem(storageName(campaign), key);
  } catch {
    // keysInMemory has it.
  }
  return key;
}

// forgetKey makes the next request a new one. A key that has won would replay its coupon in every later wave.
export function forgetKey(campaign, key) {
  keysInMemory.delete(campaign);
  try {
    // Another tab may have begun a newer request.
    if (localStorage.getItem(storageName(campaign)) === key) {
      localStorage.removeItem(storageName(campaign));
    }
  } catch {
    // Nothing was stored.
  }
}
