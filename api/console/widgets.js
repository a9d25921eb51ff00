// The pieces that every page is made of.

import { may } from './api.js';
import { element, keyed } from './dom.js';
import { words } from './format.js';

export const note = (...text) => element('p', { className: 'note' }, ...text);
export const empty = (text) => element('p', { className: 'empty' }, text);
export const code = (text) => text && element('code', {}, text);
export const badge = (state) => element('span', { className: `badge ${state}` }, words(state));
export const buttons = (...children) => element('div', { className: 'buttons' }, ...children);
export const row = (...children) => element('div', { className: 'row' }, ...children);

// Links to a page of the console, or with a name to the page of one campaign, lock or sequence.
export function link(page, name, text = name) {
  return element('a', { href: `#${page}/${encodeURIComponent(name)}` }, text);
}

// Returns a button, or false if the key may not use the operation behind it.
export function button(operation, label, onclick, className = '') {
  return may(operation) && keyed(label, element('button', { type: 'button', className, onclick }, label));
}

export function card(id, title, tools, ...content) {
  const heading = row(element('h2', {}, title), buttons(...tools));
  return element('section', { id, className: 'card' }, heading, ...content);
}

// Shows values by their labels, and leaves out those that are not set.
export function facts(values, className = 'facts') {
  const set = Object.entries(values).filter(([, value]) => value);
  const pair = ([label, value]) => element('div', {}, element('dt', {}, label), element('dd', {}, value));
  return element('dl', { className }, ...set.map(pair));
}

// A column is { heading, cell(item), className }. On a phone, each cell shows its heading beside it.
export function table(columns, items, keyOf) {
  const head = ({ heading, className = '' }) => element('th', { className, scope: 'col' }, heading);
  const line = (item) => keyed(keyOf(item), element('tr', {}, ...columns.map((column) => cell(column, item))));
  return element('table', {},
    element('thead', {}, element('tr', {}, ...columns.map(head))),
    element('tbody', {}, ...items.map(line)));
}

function cell(column, item) {
  const made = element('td', { className: column.className ?? '' }, ...[column.cell(item)].flat());
  made.dataset.heading = column.heading;
  return made;
}

export function textBox(name, label) {
  const properties = { name, ariaLabel: label, placeholder: label, autocomplete: 'off', spellcheck: false };
  return element('input', { ...properties, type: 'search', autocapitalize: 'off' });
}

// 'choices' gives each value's text.
export function select(properties, choices) {
  const options = Object.entries(choices).map(([value, text]) => element('option', { value }, text));
  return element('select', properties, ...options);
}
