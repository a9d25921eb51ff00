// The requests that a server's limits turned away. They never reach a campaign, so no campaign counts them.

import { call, may } from './api.js';
import { element, show } from './dom.js';
import { count, time } from './format.js';
import { card, code, empty, note, table } from './widgets.js';

// Each reason's meaning, and the flag of `firstcome serve` that sets its limit.
const REASONS = {
  ip_rate: ['One address sent too many requests per second', '--ip-rate'],
  user_rate: ['One user sent too many requests per second', '--user-rate'],
  inflight_per_user: ['One user had too many requests in progress', '--max-inflight-per-user'],
  waiting_per_ip: ['One address had too many requests waiting', '--max-conns-per-ip'],
  connections_per_ip: ['One address had too many connections', '--max-conns-per-ip'],
  connections: ['The server had too many connections', '--max-conns'],
  waiting_full: ['Too many requests were waiting in lines and long polls', '--max-conns'],
  work_full: ['Too many requests were in progress', '--max-inflight'],
  upkeep_full: ['Too many renewals and releases were in progress', '--max-inflight'],
  bulk_full: ['Too many exports, audits and other bulk calls were in progress'],
  upload_full: ['Too many imports were in progress'],
  body_budget: ['Large request bodies filled their memory budget', '--body-budget'],
  reply_budget: ['Large unread replies filled their memory budget', '--reply-budget'],
};

const COLUMNS = [
  { heading: 'Why', className: 'title', cell: ([reason]) => REASONS[reason]?.[0] },
  { heading: 'Reason', cell: ([reason]) => code(reason) },
  { heading: 'Limit', cell: ([reason]) => code(REASONS[reason]?.[1]) },
  { heading: 'Turned away', className: 'number', cell: ([, number]) => count(number) },
];

export function admissionPage() {
  const content = element('div', { className: 'listing' });

  async function refresh() {
    const admission = await call('GET', 'admission');
    const counts = Object.entries(admission.turned_away).sort(([, a], [, b]) => b - a);
    show(content,
      note(`The server that answered has counted these since ${time(admission.since)}, in all namespaces. ` +
        'Each server has its own counts.'),
      counts.length > 0 ? table(COLUMNS, counts, ([reason]) => reason) : empty('Nothing has been turned away.'));
  }

  return { nodes: [card('admission', 'Requests turned away', [], content)], refresh };
}

// A line for the first page, which is empty while nothing has been turned away.
export function turnedAwayNotice() {
  const node = element('p', { id: 'notice' });

  async function refresh() {
    if (!may('GET /v1/admission')) return;
    const admission = await call('GET', 'admission');
    const total = Object.values(admission.turned_away).reduce((sum, number) => sum + number, 0);
    const text = `Requests that this server has turned away since ${time(admission.since)}: ${count(total)}`;
    show(node, total > 0 && element('a', { href: '#admission' }, text));
  }

  return { node, refresh };
}
