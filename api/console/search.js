// Finding coupons and reservations by a code or a user, and what support can do with a coupon.

import { call, list, path } from './api.js';
import { element, keyed, show } from './dom.js';
import { count, json, time } from './format.js';
import { ask, checkbox, onSubmit, reasonField } from './forms.js';
import { reservationsTable } from './reservations.js';
import { badge, button, buttons, card, code, empty, facts, link, note, row, textBox } from './widgets.js';

const MOST_FOUND = 100;

// Text that cannot be a code or a user finds nothing, like one that nobody has.
function ignoreAbsence(error) {
  if (error.status !== 400 && error.status !== 404) throw error;
}

async function lookUp(text) {
  const [coded, owned, reserved] = await Promise.all([
    call('GET', path`coupons/${text}`),
    list('coupons', MOST_FOUND, { user: text }),
    list('reservations', MOST_FOUND, { user: text }),
  ].map((reply) => reply.catch(ignoreAbsence)));
  const others = (owned?.items ?? []).filter((coupon) => coupon.code !== coded?.code);
  const coupons = coded ? [coded, ...others] : others;
  const reservations = reserved?.items ?? [];
  return { coupons, reservations, total: coupons.length + reservations.length, more: owned?.more || reserved?.more };
}

// A user's id is exact, so spaces around the text are dropped only if nobody has them.
async function find(text) {
  const found = await lookUp(text);
  return found.total === 0 && text.trim() && text.trim() !== text ? lookUp(text.trim()) : found;
}

export function searchCard() {
  const input = Object.assign(textBox('text', 'Code or user'), { required: true });
  const error = element('p', { className: 'error', role: 'alert' });
  const form = element('form', { className: 'filters', role: 'search' }, input, element('button', {}, 'Find'), error);
  const results = element('div', { id: 'found', ariaLive: 'polite' });

  async function search(text) {
    const { coupons, reservations, total, more } = await find(text);
    const again = () => search(text);
    show(results,
      total === 0 && empty('No coupon or reservation has this code or user.'),
      ...coupons.map((coupon) => couponCard(coupon, again)),
      reservations.length > 0 && reservationsTable(reservations, again),
      more && note(`Only the first ${count(MOST_FOUND)} are shown.`));
  }

  onSubmit(form, () => {
    show(results);
    return search(input.value);
  });
  input.oninput = () => input.value || show(results);
  return card('search', 'Find a coupon', [], form, results);
}

function couponCard(c, afterChange) {
  const undoing = () => unredeem(c, afterChange);
  const revoking = () => revoke(c, afterChange);
  const actions = buttons(
    c.state === 'redeemed' && button('POST /v1/coupons/{code}/unredeem', 'Undo redemption', undoing),
    ['issued', 'pending'].includes(c.state) && button('POST /v1/coupons/{code}/revoke', 'Revoke', revoking));
  const heading = element('h3', {}, code(c.code), badge(c.state), c.expired && badge('expired'));
  return keyed(c.code, element('article', { className: 'coupon' }, row(heading, actions), facts({
    User: c.user,
    Campaign: link('campaigns', c.campaign),
    Name: c.name,
    Value: code(json(c.metadata)),
    Rank: c.wave ? `${count(c.rank)}, in wave ${c.wave}` : count(c.rank),
    Order: c.order,
    Issued: time(c.issued_at),
    Redeemed: time(c.redeemed_at),
    Revoked: time(c.revoked_at),
    Expires: time(c.expires_at),
    'Given back': [c.restocked && 'the stock', c.limit_restored && 'the user’s allowance'].filter(Boolean).join(', '),
  })));
}

function revoke(coupon, afterChange) {
  ask({
    title: `Revoke ${coupon.code}`,
    content: [
      note('This cannot be undone.'),
      checkbox('Put one back on offer', 'restock'),
      checkbox('Let the user have another', 'restore'),
      reasonField(),
    ],
    submit: 'Revoke',
    danger: true,
    async action({ restock, restore }, options) {
      const body = { restock: restock.checked, restore_limit: restore.checked };
      await call('POST', path`coupons/${coupon.code}/revoke`, { ...options, body });
      await afterChange();
    },
  });
}

function unredeem(coupon, afterChange) {
  ask({
    title: `Undo the redemption of ${coupon.code}`,
    content: [note(`It was spent on the order ${coupon.order}, and can then be spent again.`), reasonField()],
    submit: 'Undo redemption',
    async action(_, options) {
      await call('POST', path`coupons/${coupon.code}/unredeem`, { ...options, body: { order: coupon.order } });
      await afterChange();
    },
  });
}
