// Look-up, locks and ticket queues.

import { call, list, path } from './api.js';
import { revoke } from './actions.js';
import { $, count, element, table } from './dom.js';

export async function find(text) {
  const say = (className, message) => $('#found').replaceChildren(element('p', { className }, message));
  say('empty', 'Looking…');
  try {
    const absent = (error) => { if (![400, 404].includes(error.status)) throw error; };
    const [owned, coded] = await Promise.all([list('coupons', { user: text }), call('GET', path`coupons/${text}`).catch(absent)]);
    const action = (c) => (['issued', 'pending'].includes(c.state)
      ? element('button', { ariaLabel: `Revoke ${c.code}`, onclick: () => revoke(c, () => find(text)) }, 'Revoke') : c.state);
    const rows = (coded ? [coded, ...owned] : owned).map((c) => [c.code, c.user, `${c.campaign} #${c.rank}${c.state === 'pending' ? ' (pending)' : ''}`, action(c)]);
    $('#found').replaceChildren(table(['Code', 'User', 'Campaign', ''], rows, 'No coupon has this user or code.', owned.more));
  } catch (error) {
    say('error', error.message);
  }
}

export function showLocks(locks) {
  const queue = (l) => l.queue.map((waiter) => waiter.owner).join(', ') + (l.waiting > l.queue.length ? ` and ${count(l.waiting - l.queue.length)} more` : '');
  const holder = (h) => (h.mode === 'exclusive' ? h.owner : `${h.owner} (${h.mode})`);
  const used = (l) => (l.used ? `; ${count(l.used)}${l.limit ? ` of ${count(l.limit)}` : ''} in use` : '');
  const holders = (l) => (l.holders ?? []).map(holder).join(', ') + used(l);
  const rows = locks.sort((a, b) => b.waiting - a.waiting || a.key.localeCompare(b.key))
    .map((l) => [l.key, holders(l), queue(l) || 'none']);
  $('#locks').replaceChildren(table(['Key', 'Holder', 'Queue'], rows.slice(0, 50), 'No lock is held.', rows.length > 50));
}

export function showQueues(sequences) {
  const rows = sequences.flatMap((s) => (s.queues.length ? s.queues : [{ name: 'empty', counts: s.counts }])
    .map(({ name, counts }) => [`${s.id} / ${name}`, ...[counts.waiting, counts.claimed, counts.done, counts.failed].map(count)]));
  $('#queues').replaceChildren(table(['Queue', 'Waiting', 'Claimed', 'Done', 'Failed'], rows.slice(0, 50), 'No sequences yet.', rows.length > 50));
}
