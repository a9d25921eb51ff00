// Building and updating the page. Text only ever goes in as text.

export const $ = (selector, root = document) => root.querySelector(selector);

const isShown = (child) => child !== undefined && child !== false && child !== '';

// A child that is undefined, false or '' is left out.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(isShown));
  return made;
}

// Makes a container show these children, and keeps the nodes that it can, so that focus and selection survive.
// An element with a data-key is only ever reused for the same key, so a button cannot come to act on another row.
export function show(container, ...children) {
  patchChildren(container, element('div', {}, ...children));
}

function patchChildren(old, fresh) {
  const identity = (node, place) => `${node.nodeName} ${node.dataset?.key ?? `at ${place}`}`;
  const unused = new Map([...old.childNodes].map((node, place) => [identity(node, place), node]));
  const wanted = [...fresh.childNodes].map((node, place) => {
    const match = unused.get(identity(node, place));
    unused.delete(identity(node, place));
    return match ? patch(match, node) : node;
  });
  const kept = new Set(wanted);
  for (const node of [...old.childNodes]) {
    if (!kept.has(node)) node.remove();
  }
  wanted.forEach((node, place) => {
    if (old.childNodes[place] !== node) old.insertBefore(node, old.childNodes[place] ?? null);
  });
}

function patch(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  patchChildren(old, fresh);
  return old;
}

export function keyed(key, node) {
  node.dataset.key = key;
  return node;
}
