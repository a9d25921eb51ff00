// One request, and the pause before the next.

// Longer than the wait that any request asks for, so that the server answers first.
const TIMEOUT_MS = 15_000;
const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 8_000;

// send never throws. Status 0 means that no usable reply came, though the request may have been carried out.
export async function send(url, options = {}) {
  let retryAfterMs = 0;
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    // firstcome gives Retry-After in seconds.
    retryAfterMs = 1000 * (Number(response.headers.get("Retry-After")) || 0);
    const body = response.status === 204 ? {} : await response.json();
    return { ok: response.ok, status: response.status, body: body ?? {}, retryAfterMs };
  } catch {
    return { ok: false, status: 0, body: {}, retryAfterMs };
  }
}

// backoffMs is never less than Retry-After. The random part spreads out a crowd that failed together.
export function backoffMs(reply, failures) {
  const ceiling = Math.min(FIRST_BACKOFF_MS * 2 ** failures, MAX_BACKOFF_MS);
  return reply.retryAfterMs + ceiling / 2 + jitterMs(ceiling / 2);
}

export function jitterMs(most) {
  return Math.random() * most;
}

export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
