// The page of one campaign.

import { auditButton } from './audit.js';
import { call, download, may, path } from './api.js';
import { remark, stockBar } from './campaigns.js';
import { chart } from './chart.js';
import { element, show } from './dom.js';
import { count, words } from './format.js';
import { ask, choice, field, reasonField } from './forms.js';
import { historyCard } from './history.js';
import { latestRate, record } from './rates.js';
import { heldCard, waitingCard } from './reservations.js';
import { editCampaign, settings } from './settings.js';
import { stockButtons } from './stock.js';
import { wavesCard } from './waves.js';
import { badge, button, buttons, facts, note, row } from './widgets.js';

// The lists cost more than the figures, so they are read less often.
const LISTS_EVERY_MS = 5000;

export function campaignPage(id) {
  const overview = element('section', { id: 'overview', className: 'card' });
  const setup = element('section', { id: 'settings', className: 'card' });
  const waves = wavesCard();
  const held = heldCard(id);
  const waiting = waitingCard(id);
  const history = may('GET /v1/campaigns/{id}/history') && historyCard(id);
  let listsDueAt = 0;

  async function refresh(isUrgent) {
    const campaign = await call('GET', path`campaigns/${id}`);
    record([campaign]);
    show(overview, ...figures(campaign));
    show(setup, row(element('h2', {}, 'Settings'), settingsButtons(campaign)), settings(campaign));
    await waves.refresh(campaign);
    if (!isUrgent && performance.now() < listsDueAt) return;
    await Promise.all([held, waiting, history].filter(Boolean).map((part) => part.refresh()));
    listsDueAt = performance.now() + LISTS_EVERY_MS;
  }

  const lines = element('div', { className: 'columns' }, held.node, waiting.node);
  return { nodes: [overview, setup, waves.node, lines, history?.node], refresh };
}

function figures(c) {
  const title = element('h2', { className: 'large' }, c.name ?? c.id, badge(c.state));
  const subtitle = note([c.name && c.id, remark(c)].filter(Boolean).join(' · '));
  const actions = buttons(
    button('PATCH /v1/campaigns/{id}', c.paused ? 'Resume' : 'Pause', () => setPaused(c, !c.paused)),
    ...stockButtons(c),
    button('GET /v1/campaigns/{id}/coupons', 'Export', () => exportCampaign(c)),
    auditButton('GET /v1/campaigns/{id}/audit', c.id, path`campaigns/${c.id}/audit`));
  const totals = {
    Left: count(c.remaining),
    Issued: count(c.issued),
    'Per second': count(latestRate(c)),
    Redeemed: count(c.redeemed),
    Reserved: count(c.reserved),
    'In line': count(c.waiting),
  };
  return [row(element('div', {}, title, subtitle), actions), facts(totals, 'figures'), stockBar(c), chart(c), chips(c)];
}

function chips(c) {
  const refusals = Object.entries(c.refused).map(([reason, number]) => [`refused as ${words(reason)}`, number]);
  const others = { stock: c.stock, pending: c.pending, revoked: c.revoked, 'on the waiting list': c.waitlisted };
  const chip = ([label, number]) => number > 0 && element('li', {}, element('b', {}, count(number)), ` ${label}`);
  return element('ul', { className: 'chips' }, ...[...Object.entries(others), ...refusals].map(chip));
}

function settingsButtons(c) {
  return buttons(
    button('PATCH /v1/campaigns/{id}', 'Edit', () => editCampaign(c)),
    button('DELETE /v1/campaigns/{id}', 'Delete', () => deleteCampaign(c)));
}

function setPaused({ id }, paused) {
  const verb = paused ? 'Pause' : 'Resume';
  ask({
    title: `${verb} ${id}`,
    content: [reasonField()],
    submit: verb,
    action: (_, options) => call('PATCH', path`campaigns/${id}`, { ...options, body: { paused } }),
  });
}

function exportCampaign({ id, codes }) {
  const kinds = { coupons: 'Issued coupons', ...(codes === 'pool' && { codes: 'Unissued codes' }) };
  ask({
    title: `Export ${id}`,
    content: [choice('What', 'kind', kinds), choice('Format', 'format', { csv: 'CSV', jsonl: 'JSON Lines' })],
    submit: 'Download',
    action({ kind, format }) {
      const fileName = `${id}-${kind.value}.${format.value}`;
      return download(path`campaigns/${id}/${kind.value}`, { format: format.value }, fileName);
    },
  });
}

function deleteCampaign({ id, issued, version }) {
  ask({
    title: `Delete ${id}`,
    content: [
      note(`This deletes the campaign with its coupons (${count(issued)} issued), and cannot be undone.`),
      field('Type the campaign’s id to confirm', 'typed', { required: true }),
      reasonField(),
    ],
    submit: 'Delete',
    danger: true,
    async action({ typed }, options) {
      if (typed.value !== id) throw new Error('That is not the campaign’s id.');
      await call('DELETE', path`campaigns/${id}`, { ...options, version, long: true });
      location.hash = 'campaigns';
    },
  });
}
