// The chart of a campaign's issuing rate.

import { $ } from './dom.js';
import { count } from './format.js';
import { WINDOW_MS, ratesOf } from './rates.js';

// In the units of the template's viewBox.
const WIDTH = 600;
const BOTTOM = 98;
const HEIGHT = 94;

export function chart(campaign) {
  const figure = $('#chart').content.firstElementChild.cloneNode(true);
  const rates = ratesOf(campaign);
  const peak = Math.max(0, ...rates.map(({ rate }) => rate));
  const x = (at) => WIDTH - (rates.at(-1).at - at) * WIDTH / WINDOW_MS;
  const y = (rate) => BOTTOM - HEIGHT * rate / (peak || 1);
  const points = rates.map(({ at, rate }) => `${x(at)},${y(rate)}`).join('L');
  if (points) {
    $('.line', figure).setAttribute('d', `M${points}`);
    $('.area', figure).setAttribute('d', `M${x(rates[0].at)},${BOTTOM}L${points}V${BOTTOM}Z`);
  }
  $('.peak', figure).textContent = `peak ${count(peak)}/s`;
  $('svg', figure).ariaLabel = `The issuing rate over the last minute. Its peak was ${count(peak)} per second.`;
  return figure;
}
