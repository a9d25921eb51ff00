// A campaign's waves, and changes to those that have not opened.

import { may } from './api.js';
import { element, show } from './dom.js';
import { count, minute } from './format.js';
import { ask, field, instantOf, numberField, pairs, reasonField, timeField } from './forms.js';
import { firstOf, listing } from './listing.js';
import { changedMeanwhile, reviser } from './revise.js';
import { badge, button, buttons, note, row } from './widgets.js';

const UPDATE = 'PATCH /v1/campaigns/{id}';

export function dailyFields() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return [
    numberField('Stock each day', 'dailyStock', 1),
    numberField('Days', 'days', 1, 7),
    field('Opens each day at', 'at', { type: 'time', value: '10:00', required: true }),
    field('Closes at (optional)', 'until', { type: 'time' }),
    field('Time zone', 'zone', { value: zone, required: true }),
  ];
}

export function readDaily({ dailyStock, days, at, until, zone }) {
  return {
    stock: dailyStock.valueAsNumber,
    days: days.valueAsNumber,
    at: at.value,
    until: until.value || undefined,
    zone: zone.value.trim(),
  };
}

function stateOf(wave, campaign) {
  const now = Date.parse(campaign.as_of);
  if (now < Date.parse(wave.opens_at)) return 'scheduled';
  return now < Date.parse(wave.closes_at) ? 'open' : 'closed';
}

export function wavesCard() {
  let campaign;
  const isEditable = (wave) => stateOf(wave, campaign) === 'scheduled';
  const actions = (wave) => buttons(
    button(UPDATE, 'Edit', () => editWave(campaign, wave)),
    campaign.waves.length > 1 && button(UPDATE, 'Remove', () => removeWave(campaign, wave)));
  const columns = [
    { heading: 'Wave', className: 'title', cell: (wave) => `Wave ${campaign.waves.indexOf(wave) + 1}` },
    { heading: 'State', className: 'state', cell: (wave) => badge(stateOf(wave, campaign)) },
    { heading: 'Opens', cell: (wave) => minute(wave.opens_at) },
    { heading: 'Closes', cell: (wave) => minute(wave.closes_at) },
    { heading: 'Stock', className: 'number', cell: (wave) => count(wave.stock) },
    { heading: 'Taken', className: 'number', cell: (wave) => !isEditable(wave) && count(wave.taken) },
    { heading: '', className: 'action', cell: (wave) => isEditable(wave) && actions(wave) },
  ];

  // The open and coming waves are first, and then the closed ones, the latest first.
  function load(most) {
    const waves = campaign.waves ?? [];
    const isClosed = (wave) => stateOf(wave, campaign) === 'closed';
    return firstOf([...waves.filter((wave) => !isClosed(wave)), ...waves.filter(isClosed).reverse()], most);
  }

  const whenEmpty = 'It has no waves. It can be given some until it issues a coupon.';
  const table = listing({ rows: 7, load, columns, keyOf: (wave) => wave.opens_at, whenEmpty });
  const heading = row();
  const node = element('section', { id: 'waves', className: 'card', hidden: true }, heading, table.node);

  function refresh(latest) {
    campaign = latest;
    const canGetWaves = may(UPDATE) && campaign.issued + campaign.reserved + campaign.waitlisted === 0;
    node.hidden = !campaign.waves && !canGetWaves;
    show(heading, element('h2', {}, 'Waves'), buttons(
      button(UPDATE, 'Add a wave', () => editWave(campaign)),
      button(UPDATE, 'Schedule daily', () => scheduleDaily(campaign))));
    return table.refresh();
  }

  return { node, refresh };
}

const isSame = (a, b) => a.opens_at === b.opens_at && a.closes_at === b.closes_at && a.stock === b.stock;

// Returns a dialog's function that saves a list of waves in the place of 'old', if there is one. The server takes
// only the whole list, so the rest is read on saving, and what someone else changed while the dialog was open is kept.
function replacer(campaign, old) {
  const save = reviser(campaign);
  return (added, options) => save(({ waves = [] }) => {
    const others = waves.filter((wave) => !old || !isSame(wave, old));
    if (old && others.length === waves.length) throw changedMeanwhile('This wave');
    return { waves: [...others, ...added].sort((a, b) => Date.parse(a.opens_at) - Date.parse(b.opens_at)) };
  }, options);
}

// Without a wave, it adds one.
function editWave(campaign, wave) {
  // A field shows no seconds, so a time that was not edited is sent as it came.
  const read = (input) => (wave && input.value === input.defaultValue ? wave[input.name] : instantOf(input));
  const replaceWith = replacer(campaign, wave);
  ask({
    title: wave ? `Edit a wave of ${campaign.id}` : `Add a wave to ${campaign.id}`,
    content: [
      numberField('Stock', 'stock', 0, wave?.stock),
      pairs(
        timeField('Opens', 'opens_at', wave?.opens_at, true),
        timeField('Closes', 'closes_at', wave?.closes_at, true)),
      reasonField(),
    ],
    submit: 'Save',
    action(fields, options) {
      const edited = { opens_at: read(fields.opens_at), closes_at: read(fields.closes_at) };
      return replaceWith([{ ...edited, stock: fields.stock.valueAsNumber }], options);
    },
  });
}

function removeWave(campaign, wave) {
  const replaceWith = replacer(campaign, wave);
  ask({
    title: `Remove the wave of ${minute(wave.opens_at)}`,
    content: [reasonField()],
    submit: 'Remove',
    danger: true,
    action: (_, options) => replaceWith([], options),
  });
}

const haveSameWaves = ({ waves: a = [] }, { waves: b = [] }) =>
  a.length === b.length && a.every((wave, n) => isSame(wave, b[n]));

function scheduleDaily(campaign) {
  const save = reviser(campaign);
  ask({
    title: `Schedule daily waves for ${campaign.id}`,
    content: [
      note('These replace every wave that has not opened. The days include those that have, unless you give a start.'),
      pairs(...dailyFields(), timeField('Start from (optional)', 'from')),
      reasonField(),
    ],
    submit: 'Schedule',
    action: (fields, options) => save((latest) => {
      if (!haveSameWaves(latest, campaign)) throw changedMeanwhile('The schedule');
      return { daily: { ...readDaily(fields), from: instantOf(fields.from) ?? undefined } };
    }, options),
  });
}
