// The locks in use, and the page of one lock.

import { call, list } from './api.js';
import { element, show } from './dom.js';
import { count, duration } from './format.js';
import { ask, checkbox } from './forms.js';
import { firstOf, listing } from './listing.js';
import { badge, button, card, link, note, textBox } from './widgets.js';

const MOST_LOCKS = 1000;

function breakLock(key, holder) {
  ask({
    title: `Break the hold of ${holder.owner} on ${key}`,
    content: [
      note('The holder can no longer renew. The key passes on when it is released or its TTL runs out, ' +
        `which is in ${duration(holder.ttl)}.`),
      checkbox('Pass it on at once. Until the holder notices, there may be two.', 'force'),
    ],
    submit: 'Break',
    danger: true,
    action({ force }, options) {
      return call('POST', 'locks/break', { ...options, body: { key, token: holder.token, force: force.checked } });
    },
  });
}

const modeOf = ({ mode = 'exclusive', weight }) => (mode === 'permit' ? `permit × ${count(weight)}` : mode);
const ownerOf = (holder) => [holder.owner, holder.broken && badge('broken'), holder.released && badge('released')];

// Each row is one holder of one lock.
const holdsOf = (lock) => (lock.holders ?? []).map((holder) => ({ lock, holder }));
const keyOf = ({ lock, holder }) => `${holder?.token} ${lock.key}`;
const breakButton = ({ lock, holder }) => button('POST /v1/locks/break', 'Break', () => breakLock(lock.key, holder));
const HOLDER_COLUMNS = [
  { heading: 'Holder', cell: ({ holder }) => holder && ownerOf(holder) },
  { heading: 'Mode', cell: ({ holder }) => holder && modeOf(holder) },
  { heading: 'Held for', cell: ({ holder }) => duration(holder?.held_for) },
  { heading: 'TTL left', cell: ({ holder }) => duration(holder?.ttl) },
];
const BREAK = { heading: '', className: 'action', cell: (hold) => hold.holder && breakButton(hold) };

function usage({ used, limit }) {
  if (!used) return '';
  return limit ? `${count(used)} of ${count(limit)} permits in use` : `shared by ${count(used)}`;
}

function queueOf({ queue, waiting }) {
  if (queue.length === 0) return waiting > 0 && count(waiting);
  return waiting > 1 ? `${queue[0].owner} and ${count(waiting - 1)} more` : queue[0].owner;
}

export function locksPage() {
  let loaded = { items: [] };
  const filter = textBox('filter', 'Filter by key or holder');
  const summary = note();
  const columns = [
    { heading: 'Key', className: 'title', cell: ({ lock }) => [link('locks', lock.key), note(usage(lock))] },
    ...HOLDER_COLUMNS,
    { heading: 'Waiting', cell: ({ lock }) => queueOf(lock) },
    BREAK,
  ];

  function load(most) {
    const text = filter.value.trim().toLowerCase();
    const holds = loaded.items.flatMap((lock) => (lock.holders ? holdsOf(lock) : [{ lock }]));
    const matches = ({ lock, holder }) => `${lock.key} ${holder?.owner ?? ''}`.toLowerCase().includes(text);
    return firstOf(holds.filter(matches), most);
  }

  const table = listing({ rows: 25, load, columns, keyOf, whenEmpty: 'No held lock to show.' });
  filter.oninput = table.refresh;

  async function refresh() {
    loaded = await list('locks/held', MOST_LOCKS);
    loaded.items.sort((a, b) => b.waiting - a.waiting || a.key.localeCompare(b.key));
    const cut = loaded.more ? ' There are more, which are not listed.' : '';
    show(summary, `Keys in use: ${count(loaded.items.length)}, the longest queues first.${cut}`);
    await table.refresh();
  }

  const filters = element('div', { className: 'filters' }, filter, summary);
  return { nodes: [card('locks', 'Locks', [], filters, table.node)], refresh };
}

export function lockPage(key) {
  let lock;
  const summary = note();
  const holders = listing({
    rows: 25,
    load: (most) => firstOf(holdsOf(lock), most),
    columns: [...HOLDER_COLUMNS, { heading: 'Token', cell: ({ holder }) => String(holder.token) }, BREAK],
    keyOf,
    whenEmpty: 'Nobody holds this key.',
  });
  const queue = listing({
    rows: 25,
    load: (most) => firstOf(lock.queue.map((waiter, ahead) => ({ ...waiter, place: ahead + 1 })), most),
    columns: [
      { heading: 'Waiter', className: 'title', cell: (waiter) => waiter.owner },
      { heading: 'Place', cell: (waiter) => count(waiter.place) },
      { heading: 'Mode', cell: modeOf },
      { heading: 'Waited for', cell: (waiter) => duration(waiter.waited) },
    ],
    keyOf: (waiter) => waiter.place,
    whenEmpty: 'Nobody waits.',
  });

  async function refresh() {
    lock = await call('GET', 'locks', { query: { key } });
    show(summary, [usage(lock), `${count(lock.waiting)} waiting`].filter(Boolean).join(' · '));
    await Promise.all([holders.refresh(), queue.refresh()]);
  }

  return { nodes: [card('holders', key, [], summary, holders.node), card('queue', 'Queue', [], queue.node)], refresh };
}
