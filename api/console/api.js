// Calls to the server, with the admin key and the chosen namespace.

export const session = {
  get key() { return sessionStorage.getItem('key') ?? ''; },
  set key(value) { sessionStorage.setItem('key', value); },
  namespace: new URLSearchParams(location.search).get('namespace') || 'default',
};

// path`campaigns/${id}` escapes what it is given.
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

export async function call(method, route, { body, query = {}, key } = {}) {
  const isFile = body instanceof File;
  const headers = {};
  if (session.key) headers.Authorization = `Bearer ${session.key}`;
  if (key) headers['Idempotency-Key'] = key;
  let response;
  try {
    response = await fetch(`v1/${route}?${new URLSearchParams({ namespace: session.namespace, ...query })}`, {
      method, headers, body: isFile ? body : JSON.stringify(body), signal: isFile ? null : AbortSignal.timeout(8000),
    });
  } catch {
    throw new Error('Cannot reach the server.');
  }
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw Object.assign(new Error(answer.detail ?? `The server answered ${response.status}.`), { status: response.status });
  return answer;
}

const MOST_SHOWN = 500;

// Returns the items of a list; 'more' is set on them if it was cut short.
export async function list(route, query = {}) {
  const items = [];
  let cursor = '';
  for (let pages = 0; pages < 10 && items.length < MOST_SHOWN && cursor !== undefined; pages++) {
    const page = await call('GET', route, { query: { ...query, cursor } });
    items.push(...page.items);
    cursor = page.next;
  }
  return Object.assign(items, { more: cursor !== undefined });
}
