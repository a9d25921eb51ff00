// The first page: the coupon search, and the list of campaigns.

import { turnedAwayNotice } from './admission.js';
import { list } from './api.js';
import { element, show } from './dom.js';
import { count, minute } from './format.js';
import { firstOf, listing } from './listing.js';
import { isIssuing, latestRate, record } from './rates.js';
import { searchCard } from './search.js';
import { createCampaign } from './settings.js';
import { badge, button, card, link, note, select, textBox } from './widgets.js';

const MOST_CAMPAIGNS = 5000;
// A longer list is read less often, so that an open console costs a server about the same.
const CAMPAIGNS_PER_SECOND = 250;
const STATES = { open: 'Open', paused: 'Paused', scheduled: 'Scheduled', sold_out: 'Sold out', closed: 'Closed' };

// Says in a few words what the figures do not.
export function remark(c) {
  if (c.locked) return c.lock_owner ? `locked by ${c.lock_owner}` : 'locked';
  if (c.state === 'scheduled') return `opens ${minute(c.next_opens_at ?? c.opens_at)}`;
  if (c.reserved || c.waitlisted) return `${count(c.reserved)} reserved, ${count(c.waitlisted)} waiting`;
  if (c.wave) return `wave ${c.wave.number} of ${c.wave_count}, ${count(c.wave.remaining)} left in it`;
  if (c.closes_at) return `${c.state === 'closed' ? 'closed' : 'closes'} ${minute(c.closes_at)}`;
  return '';
}

export function stockBar(c) {
  return element('progress', { max: c.stock || 1, value: c.remaining, className: c.state, ariaLabel: 'Stock left' });
}

const COLUMNS = [
  { heading: 'Campaign', className: 'title', cell: (c) => [link('campaigns', c.id, c.name), c.name && note(c.id)] },
  { heading: 'State', className: 'state', cell: (c) => badge(c.state) },
  { heading: '', className: 'remark', cell: remark },
  { heading: '', className: 'bar', cell: stockBar },
  { heading: 'Left', className: 'number', cell: (c) => count(c.remaining) },
  { heading: 'Issued', className: 'number', cell: (c) => count(c.issued) },
  { heading: 'Per second', className: 'number', cell: (c) => isIssuing(c) && count(latestRate(c)) },
];

// Within a state, the first is the one that opens next, closed last, or else was created last.
function timeOrder(c) {
  const moment = { scheduled: c.next_opens_at, closed: c.closes_at }[c.state] ?? c.created_at;
  return c.state === 'scheduled' ? Date.parse(moment) : -Date.parse(moment);
}

function liveFirst(a, b) {
  const place = (c) => Object.keys(STATES).indexOf(c.state);
  return isIssuing(b) - isIssuing(a) || place(a) - place(b) || timeOrder(a) - timeOrder(b);
}

export function campaignsPage() {
  let loaded = { items: [] };
  let nextLoadAt = 0;
  const filter = textBox('filter', 'Name or id');
  const state = select({ name: 'state', ariaLabel: 'State' }, { '': 'Any state', ...STATES });
  const summary = note();
  const table = listing({ rows: 25, load, columns: COLUMNS, keyOf: (c) => c.id, whenEmpty: 'No campaigns to show.' });
  const notice = turnedAwayNotice();
  filter.oninput = table.refresh;
  state.onchange = table.refresh;

  function load(most) {
    const terms = filter.value.toLowerCase().split(/\s+/);
    const hasTerms = (c) => terms.every((term) => `${c.id} ${c.name ?? ''}`.toLowerCase().includes(term));
    const matching = loaded.items.filter((c) => hasTerms(c) && (!state.value || c.state === state.value));
    const cut = loaded.more && '. The namespace has more, which are not listed.';
    show(summary, loaded.items.length > 0 && `${count(matching.length)} of ${count(loaded.items.length)}`, cut);
    return firstOf(matching, most);
  }

  async function refresh(isUrgent) {
    if (!isUrgent && performance.now() < nextLoadAt) return;
    [loaded] = await Promise.all([list('campaigns', MOST_CAMPAIGNS), notice.refresh()]);
    nextLoadAt = performance.now() + 1000 * loaded.items.length / CAMPAIGNS_PER_SECOND;
    record(loaded.items);
    loaded.items.sort(liveFirst);
    await table.refresh();
  }

  const create = button('PUT /v1/campaigns/{id}', 'New campaign', createCampaign, 'primary');
  const filters = element('div', { className: 'filters' }, filter, state, summary);
  return { nodes: [searchCard(), notice.node, card('campaigns', 'Campaigns', [create], filters, table.node)], refresh };
}
