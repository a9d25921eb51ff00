// The server's clock. It runs on performance.now(), so the device's date and time play no part.

// Old samples are dropped so that drift, or a server clock that was set back, does not last.
const MAX_SAMPLES = 10;

const offsets = [];

export function noteServerTime(text) {
  offsets.push(Date.parse(text) - performance.now());
  if (offsets.length > MAX_SAMPLES) {
    offsets.shift();
  }
}

// The network, and a cache that keeps a status for a second, can only make a reply older.
// So the largest offset is the truest, and a countdown on it does not end early.
export function serverNow() {
  return performance.now() + Math.max(...offsets);
}
