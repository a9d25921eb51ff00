// The banner above every page, for the conditions of Redis that an operator must see.

import { call, may } from './api.js';
import { $, element, keyed, show } from './dom.js';
import { count } from './format.js';
import { askToAcceptLoss } from './loss.js';
import { button } from './widgets.js';

const MOST_SHOWN = 5; // a restore can stop thousands of sequences

let alarms = [];
let isRefreshing = false;

export const hasCriticalAlarm = () => alarms.some(({ critical }) => critical);

function banner(alarm) {
  const { name, subject, critical, message } = alarm;
  const cure = name === 'rewound' && button('POST /v1/accept-loss', 'Accept the loss', () => askToAcceptLoss(alarm));
  const content = [element('span', {}, message), cure].filter(Boolean);
  const className = critical ? 'critical' : 'warning';
  return keyed(`${name} ${subject}`, element('p', { className }, ...content));
}

// If the server cannot say, the banner stays as it is: the page's own refresh reports the failure.
export async function refreshAlarms() {
  if (isRefreshing || !may('GET /v1/alarms')) return;
  isRefreshing = true;
  alarms = await call('GET', 'alarms').then(({ items }) => items, () => alarms);
  isRefreshing = false;
  const banners = alarms.slice(0, MOST_SHOWN).map(banner);
  if (alarms.length > MOST_SHOWN) banners.push(element('p', {}, `More alarms: ${count(alarms.length - MOST_SHOWN)}.`));
  show($('#alarms'), ...banners);
}
