// The idempotency key of the claim that has no final answer yet. It outlives reloads, and tabs share it.

import { visitor } from "./visitor.js";

// Where storage is blocked or full, this still covers retries, though not a reload.
let keyInMemory = null;

function storageName() {
  return `claim:${visitor.campaign}:${visitor.user}`;
}

export function pendingKey() {
  try {
    return keyInMemory ?? localStorage.getItem(storageName());
  } catch {
    return null;
  }
}

// takeKey saves the key before it is first sent, as the page may be gone before the reply comes.
export function takeKey() {
  keyInMemory = pendingKey() ?? crypto.randomUUID();
  try {
    localStorage.setItem(storageName(), keyInMemory);
  } catch {
    // keyInMemory has it.
  }
  return keyInMemory;
}

// forgetKey makes the next claim a new one. A key that has won would replay its coupon in every later wave.
export function forgetKey(key) {
  keyInMemory = null;
  try {
    // Another tab may have begun a newer claim.
    if (localStorage.getItem(storageName()) === key) {
      localStorage.removeItem(storageName());
    }
  } catch {
    // Nothing was stored.
  }
}
