// Reservations and waiting lists.

import { call, list, path } from './api.js';
import { count, time, words } from './format.js';
import { ask, reasonField } from './forms.js';
import { listing } from './listing.js';
import { badge, button, card, link, note, table } from './widgets.js';

const keyOf = (reservation) => reservation.id;
const USER = { heading: 'User', className: 'title', cell: (r) => r.user };
const SINCE = { heading: 'Since', className: 'time', cell: (r) => time(r.created_at) };
const UNTIL = { heading: 'Held until', className: 'time', cell: (r) => time(r.expires_at) };
const PLACE = { heading: 'Place', cell: (r) => r.position && count(r.position) };

function release(reservation, afterChange) {
  const effect = reservation.state === 'held' ? 'What it holds goes back on offer.' : 'The user loses their place.';
  ask({
    title: `Release the reservation of ${reservation.user}`,
    content: [note(effect), reasonField()],
    submit: 'Release',
    danger: true,
    async action(_, options) {
      await call('DELETE', path`reservations/${reservation.id}`, options);
      await afterChange?.();
    },
  });
}

function releaseColumn(afterChange) {
  const releasing = (r) => button('DELETE /v1/reservations/{id}', 'Release', () => release(r, afterChange));
  return { heading: '', className: 'action', cell: (r) => ['held', 'waiting'].includes(r.state) && releasing(r) };
}

// Shows one user's reservations.
export function reservationsTable(reservations, afterChange) {
  const campaigns = (r) => (r.campaigns.length > 0
    ? r.campaigns.flatMap((id) => [link('campaigns', id), ' '])
    : 'A deleted campaign');
  return table([
    { heading: 'Reservation in', className: 'title', cell: campaigns },
    { heading: 'State', cell: (r) => [badge(r.state), r.cause && note(words(r.cause))] },
    PLACE,
    SINCE,
    UNTIL,
    releaseColumn(afterChange),
  ], reservations, keyOf);
}

function campaignCard(campaign, state, title, columns, whenEmpty) {
  const load = (most) => list('reservations', most, { campaign, state });
  const { node, refresh } = listing({ rows: 5, load, columns: [...columns, releaseColumn()], keyOf, whenEmpty });
  return { node: card(state, title, [], node), refresh };
}

export const heldCard = (id) => campaignCard(id, 'held', 'Reservations', [USER, UNTIL], 'Nothing is reserved.');
export const waitingCard = (id) => campaignCard(id, 'waiting', 'Waiting list', [USER, PLACE, SINCE], 'Nobody waits.');
