// Who changed a campaign, when and why.

import { list, path } from './api.js';
import { count, time } from './format.js';
import { listing } from './listing.js';
import { changedSettings } from './settings.js';
import { card } from './widgets.js';

function differences(before, after) {
  return [
    before.paused !== after.paused && (after.paused ? 'Paused' : 'Resumed'),
    before.stock !== after.stock && `Stock: ${count(before.stock)} → ${count(after.stock)}`,
    before.wave_count !== after.wave_count && `Waves: ${count(before.wave_count)} → ${count(after.wave_count)}`,
    ...changedSettings(before, after),
  ].filter(Boolean).join('; ');
}

// 'before' is the campaign as the previous change left it, if that is known.
function describe({ type, campaign, coupon, order }, before) {
  const changes = campaign && before && differences(before, campaign);
  switch (type) {
    case 'campaign.created': return `Created with a stock of ${count(campaign.stock)}`;
    case 'campaign.stocked': return changes || 'Changed the stock';
    case 'campaign.updated': return changes || 'Updated';
    case 'coupon.revoked': return `Revoked the coupon of ${coupon.user}`;
    case 'coupon.unredeemed': return `Undid the redemption by ${coupon.user} (order ${order})`;
    default: return type;
  }
}

const COLUMNS = [
  { heading: 'What', className: 'title', cell: (event) => event.description },
  { heading: 'Who', cell: (event) => event.actor },
  { heading: 'Why', cell: (event) => event.reason },
  { heading: 'When', className: 'time', cell: (event) => time(event.at) },
];

export function historyCard(id) {
  // It reads one more than it shows, to compare the last with.
  async function load(most) {
    const { items, more } = await list(path`campaigns/${id}/history`, most + 1);
    const before = (place) => items.slice(place + 1).find((event) => event.campaign)?.campaign;
    const described = items.map((event, place) => ({ ...event, description: describe(event, before(place)) }));
    return { items: described.slice(0, most), more: more || items.length > most };
  }

  const whenEmpty = 'The feed has no change to this campaign.';
  const { node, refresh } = listing({ rows: 10, load, columns: COLUMNS, keyOf: (event) => event.id, whenEmpty });
  return { node: card('history', 'History', [], node), refresh };
}
