// A campaign's settings: showing them, editing them, and creating a campaign with them.

import { call, parseJSON, path } from './api.js';
import { count, duration, json, minute, yesOrNo } from './format.js';
import { ask, checkbox, choice, field, instantOf, numberField, pairs, reasonField, timeField } from './forms.js';
import { changedMeanwhile, reviser } from './revise.js';
import { dailyFields, readDaily } from './waves.js';
import { facts, note } from './widgets.js';

const EXAMPLE_VALUE = '{"percent": 10}';

function readMetadata({ value }) {
  try {
    return value.trim() ? parseJSON(value) : null;
  } catch {
    throw new Error(`The value must be a JSON object, such as ${EXAMPLE_VALUE}.`);
  }
}

// For each kind of setting: how it is shown, its field, and how that is read. Reading null clears a setting.
const TEXT = {
  show: (value) => value,
  field: (label, name, defaultValue = '') => field(label, name, { defaultValue }),
  read: ({ value }) => value.trim() || null,
};
const OBJECT = {
  show: json,
  field: (label, name, value) => field(label, name, { defaultValue: json(value) ?? '', placeholder: EXAMPLE_VALUE }),
  read: readMetadata,
};
const DURATION = {
  show: duration,
  field: (label, name, defaultValue = '') => field(label, name, { defaultValue, placeholder: 'such as 10m or 30d' }),
  read: TEXT.read,
};
const LIMIT = {
  show: (value) => (value ? count(value) : 'none'),
  field: (label, name, value) => field(label, name, { type: 'number', min: 1, defaultValue: value || '' }),
  read: ({ value }) => Number(value),
};
const TIME = { show: minute, field: timeField, read: instantOf };
const FLAG = { show: yesOrNo, field: checkbox, read: ({ checked }) => checked };

const SETTINGS = [
  { name: 'name', label: 'Name', kind: TEXT },
  { name: 'metadata', label: 'Value (metadata)', kind: OBJECT },
  { name: 'opens_at', label: 'Opens', kind: TIME },
  { name: 'closes_at', label: 'Closes', kind: TIME },
  { name: 'expires_at', label: 'All coupons expire', kind: TIME },
  { name: 'valid_for', label: 'A coupon is valid for', kind: DURATION },
  { name: 'reservation_ttl', label: 'Sold by reservation, which lasts', kind: DURATION },
  { name: 'per_user_limit', label: 'Limit per user', kind: LIMIT },
  { name: 'per_user_wave_limit', label: 'Limit per user in a wave', kind: LIMIT, needsWaves: true },
  { name: 'carry_over', label: 'Leftovers go to the next wave', kind: FLAG, needsWaves: true },
  { name: 'public', label: 'Shoppers may ask directly', kind: FLAG },
  { name: 'owner_visible', label: 'Owners see it, even if private', kind: FLAG },
];

const settingsFor = (hasWaves) => SETTINGS.filter(({ needsWaves }) => hasWaves || !needsWaves);
const fieldsOf = (chosen, values) => chosen.map(({ name, label, kind }) => kind.field(label, name, values[name]));
const valuesOf = (chosen, fields) => chosen.map(({ name, kind }) => [name, kind.read(fields[name])]);
const hint = () => note('Times are in your own time zone. Leave a limit empty to have none.');

export function settings(campaign) {
  const shown = settingsFor(campaign.wave_count).map(({ name, label, kind }) => [label, kind.show(campaign[name])]);
  const origin = { Codes: campaign.codes === 'pool' ? 'uploaded' : 'generated', Created: minute(campaign.created_at) };
  return facts({ ...Object.fromEntries(shown), ...origin });
}

// Describes each setting that differs between two copies of a campaign.
export function changedSettings(before, after) {
  const differing = SETTINGS.filter(({ name }) => json(before[name]) !== json(after[name]));
  return differing.map(({ name, label, kind }) => {
    return `${label}: ${kind.show(before[name]) ?? 'none'} → ${kind.show(after[name]) ?? 'none'}`;
  });
}

const isEdited = (input) => input.checked !== input.defaultChecked ||
  input.type !== 'checkbox' && input.value !== input.defaultValue;

// Only the fields that were edited are sent, so a change that someone else makes meanwhile is kept.
export function editCampaign(campaign) {
  const offered = settingsFor(campaign.wave_count);
  const save = reviser(campaign);
  ask({
    title: `Edit ${campaign.id}`,
    content: [pairs(...fieldsOf(offered, campaign)), hint(), reasonField()],
    submit: 'Save',
    async action(fields, options) {
      const edited = offered.filter(({ name }) => isEdited(fields[name]));
      if (edited.length === 0) return;
      await save((latest) => {
        const clash = edited.find(({ name }) => json(latest[name]) !== json(campaign[name]));
        if (clash) throw changedMeanwhile(`“${clash.label}”`);
        return Object.fromEntries(valuesOf(edited, fields));
      }, options);
    },
  });
}

const SUPPLIES = { generated: 'Generated, all at once', daily: 'Generated, in daily waves', pool: 'Uploaded later' };

function readSpec(fields) {
  const supply = fields.supply.value;
  const values = valuesOf(settingsFor(supply === 'daily'), fields);
  const spec = Object.fromEntries(values.filter(([, value]) => value !== null));
  if (supply === 'pool') return { ...spec, codes: 'pool' };
  if (supply === 'daily') return { ...spec, daily: readDaily(fields) };
  return { ...spec, stock: fields.stock.valueAsNumber };
}

export function createCampaign() {
  const bySupply = {
    generated: pairs(numberField('Stock', 'stock', 0)),
    daily: pairs(...dailyFields(), ...fieldsOf(SETTINGS.filter(({ needsWaves }) => needsWaves), {})),
  };
  const form = ask({
    title: 'New campaign',
    content: [
      pairs(field('Id', 'campaign', { required: true }), choice('Codes', 'supply', SUPPLIES)),
      ...Object.values(bySupply),
      pairs(...fieldsOf(settingsFor(false), { per_user_limit: 1 })),
      hint(),
    ],
    submit: 'Create',
    async action(fields) {
      const route = path`campaigns/${fields.campaign.value.trim()}`;
      await call('PUT', route, { body: readSpec(fields) });
      location.hash = route;
    },
  });
  function showSupply() {
    for (const [supply, group] of Object.entries(bySupply)) group.disabled = supply !== form.elements.supply.value;
  }
  form.elements.supply.onchange = showSupply;
  showSupply();
}
