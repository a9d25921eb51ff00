// The banner above every page, for the conditions of Redis that an operator must see.

import { call, may } from './api.js';
import { $, element, show } from './dom.js';

let alarms = [];
let isRefreshing = false;

export const hasCriticalAlarm = () => alarms.some(({ critical }) => critical);

// If the server cannot say, the banner stays as it is: the page's own refresh reports the failure.
export async function refreshAlarms() {
  if (isRefreshing || !may('GET /v1/alarms')) return;
  isRefreshing = true;
  alarms = await call('GET', 'alarms').then(({ items }) => items, () => alarms);
  isRefreshing = false;
  const banner = ({ critical, message }) => element('p', { className: critical ? 'critical' : 'warning' }, message);
  show($('#alarms'), ...alarms.map(banner));
}
