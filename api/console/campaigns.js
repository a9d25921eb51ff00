// The campaign cards. They are updated in place, so that keyboard focus survives.

import { call, path } from './api.js';
import { topUp, uploadCodes, withdrawCode } from './actions.js';
import { $, count, element } from './dom.js';

const WINDOW_MS = 60000;
const cards = new Map();
const words = (code) => code.replaceAll('_', ' ');

function newCard() {
  const node = $('#campaign').content.firstElementChild.cloneNode(true);
  const card = { node, samples: [] };
  $('[data-do=stock]', node).onclick = () => (card.campaign.codes === 'pool' ? uploadCodes : topUp)(card.campaign);
  $('[data-do=withdraw]', node).onclick = () => withdrawCode(card.campaign);
  $('[data-do=pause]', node).onclick = () => call('PATCH', path`campaigns/${card.campaign.id}`, { body: { paused: !card.campaign.paused } })
    .then(() => dispatchEvent(new Event('changed')), (error) => alert(error.message));
  return card;
}

// The rate comes from Redis's own count and clock, so it covers every server.
function sample(card, campaign) {
  const at = Date.parse(campaign.as_of), last = card.last;
  if (last && at - last.at < 500) return;
  if (last) card.samples.push({ at, rate: Math.max(campaign.issued - last.issued, 0) * 1000 / (at - last.at) });
  card.last = { at, issued: campaign.issued };
  card.samples = card.samples.filter((each) => each.at >= at - WINDOW_MS);
}

function drawChart({ node, samples, last }) {
  const peak = Math.max(0, ...samples.map((each) => each.rate));
  const points = samples.map(({ at, rate }) => [600 - (last.at - at) * 600 / WINDOW_MS, 98 - 94 * rate / (peak || 1)]);
  $('.line', node).setAttribute('d', points.length ? `M${points.join('L')}` : '');
  $('.area', node).setAttribute('d', points.length ? `M${points[0][0]},98L${points.join('L')}V98Z` : '');
  $('.peak', node).textContent = `peak ${count(peak)}/s`;
  $('svg', node).ariaLabel = `Issuing rate over the last minute; its peak was ${count(peak)} a second`;
}

function note(c) {
  if (c.locked) return `locked${c.lock_owner ? ` by ${c.lock_owner}` : ''}`;
  if (c.state === 'scheduled') {
    const opening = new Date(c.next_opens_at ?? c.opens_at);
    return `opens ${opening.toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}`;
  }
  if (c.reserved || c.waitlisted) return `${count(c.reserved)} reserved · ${count(c.waitlisted)} on the waiting list`;
  if (c.wave) return `wave ${c.wave.number} of ${c.wave_count} · ${count(c.wave.remaining)} left in it`;
  return `${count(c.stock)} stock · ${count(c.redeemed)} redeemed${c.pending ? ` · ${count(c.pending)} pending` : ''}`;
}

function update(card, c) {
  const { node } = card;
  card.campaign = c;
  sample(card, c);
  node.dataset.state = c.state;
  $('h3', node).textContent = c.name ? `${c.name} (${c.id})` : c.id;
  $('.badge', node).textContent = words(c.state);
  $('.note', node).textContent = note(c);
  $('[data-do=pause]', node).textContent = c.paused ? 'Resume' : 'Pause';
  $('[data-do=withdraw]', node).hidden = c.codes !== 'pool' || c.remaining === 0;
  $('[data-do=stock]', node).textContent = c.codes === 'pool' ? 'Upload codes' : 'Top up';
  const figures = { ...c, rate: card.samples.at(-1)?.rate ?? 0 };
  for (const figure of node.querySelectorAll('[data-figure]')) figure.textContent = count(figures[figure.dataset.figure]);
  Object.assign($('progress', node), { max: c.stock || 1, value: c.remaining });
  const refusals = Object.entries(c.refused).filter(([, n]) => n > 0).sort((a, b) => b[1] - a[1]);
  $('.refusals', node).replaceChildren(element('li', {}, refusals.length ? 'Refused' : 'Nobody refused'),
    ...refusals.map(([code, n]) => element('li', {}, `${words(code)} `, element('b', {}, count(n)))));
  drawChart(card);
}

export function showCampaigns(campaigns) {
  const identity = (c) => `${c.created_at} ${c.id}`, present = new Set(campaigns.map(identity));
  for (const [id, card] of cards) {
    if (!present.has(id)) {
      card.node.remove();
      cards.delete(id);
    }
  }
  campaigns.forEach((c, place) => {
    if (!cards.has(identity(c))) {
      cards.set(identity(c), newCard());
      $('#campaigns').insertBefore(cards.get(identity(c)).node, $('#campaigns').children[place] ?? null);
    }
    update(cards.get(identity(c)), c);
  });
  $('#no-campaigns').hidden = campaigns.length > 0;
  $('#campaigns-title').textContent = campaigns.more ? `Campaigns (the first ${campaigns.length})` : 'Campaigns';
}
