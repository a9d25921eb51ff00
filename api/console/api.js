// Calls to the server, with the operator's key and the chosen namespace.

const TIMEOUT_MS = 8000;
const LONG_TIMEOUT_MS = 30 * 60 * 1000; // for imports, exports, audits and other bulk work
const PAGE_LIMIT = 1000;
const MOST_PAGES = 50; // a page of large items is shorter than its limit
const DOWNLOAD_STARTS_WITHIN_MS = 60000;

export const session = {
  get key() { return sessionStorage.getItem('key') ?? ''; },
  set key(value) { sessionStorage.setItem('key', value); },
  namespace: new URLSearchParams(location.search).get('namespace') ?? '',
  operations: [],
};

// Reports whether the key may use an operation, which is named as GET /v1/caller names it.
export const may = (operation) => session.operations.includes(operation);

// path`campaigns/${id}` escapes what it is given.
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

// Keeps a number that JavaScript would round or respell, such as a long id in metadata, as it was written.
function keepSpelling(_, value, context) {
  const isChanged = typeof value === 'number' && context && String(value) !== context.source;
  return isChanged ? JSON.rawJSON(context.source) : value;
}

export const parseJSON = (text) => JSON.parse(text, keepSpelling);

// The server refuses a namespace where it would mean nothing.
const takesNamespace = (route) => !/^(sequences|caller|admission|alarms)(\/|$)/.test(route);

async function send(method, route, { body, query = {}, key, version, long }) {
  const headers = new Headers();
  if (session.key) headers.set('Authorization', `Bearer ${session.key}`);
  if (key) headers.set('Idempotency-Key', key);
  if (version) headers.set('If-Match', `"${version}"`);
  const namespace = takesNamespace(route) ? session.namespace : '';
  const given = Object.entries({ namespace, ...query }).filter(([, value]) => value);
  try {
    const response = await fetch(`v1/${route}?${new URLSearchParams(given)}`, {
      method,
      headers,
      body: body instanceof File ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(long ? LONG_TIMEOUT_MS : TIMEOUT_MS),
    });
    return { response, content: await response.blob() };
  } catch {
    const advice = method === 'GET' ? '' : ' The change may have been made. It is safe to submit it again.';
    throw new Error(`Cannot reach the server.${advice}`);
  }
}

// Returns the whole body of a successful reply. An error has the reply's 'status', if there was one.
async function fetchContent(method, route, options) {
  const { response, content } = await send(method, route, options);
  if (response.ok) return content;
  const problem = await content.text().then(JSON.parse).catch(() => ({}));
  const error = new Error(problem.detail ?? `The server answered ${response.status}.`);
  error.status = response.status;
  throw error;
}

export async function call(method, route, options = {}) {
  const content = await fetchContent(method, route, options);
  return content.size > 0 ? parseJSON(await content.text()) : undefined;
}

// Returns up to 'most' items of a list, and whether there may be more.
export async function list(route, most, query = {}) {
  const items = [];
  let cursor = '';
  for (let pages = 0; pages < MOST_PAGES && items.length < most && cursor !== undefined; pages++) {
    const limit = Math.min(most - items.length, PAGE_LIMIT);
    const page = await call('GET', route, { query: { ...query, cursor, limit } });
    items.push(...page.items);
    cursor = page.next;
  }
  return { items, more: cursor !== undefined };
}

// Saves an export as a file, and saves nothing if it breaks off.
export async function download(route, query, fileName) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await fetchContent('GET', route, { query, long: true }));
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_STARTS_WITHIN_MS);
}
