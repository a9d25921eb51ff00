// Forms, their fields, and the dialog that asks before each change.

import { $, element } from './dom.js';
import { row, select } from './widgets.js';

export function field(label, name, properties = {}) {
  const input = element('input', { name, autocomplete: 'off', autocapitalize: 'off', ...properties });
  return element('label', {}, label, input);
}

export function numberField(label, name, min, value = '') {
  return field(label, name, { type: 'number', min, value, required: true });
}

// Its value is in the browser's time zone. instantOf reads it.
export function timeField(label, name, instant, required = false) {
  const date = new Date(instant);
  const local = instant ? new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 16) : '';
  return field(label, name, { type: 'datetime-local', defaultValue: local, required });
}

export const instantOf = (input) => (input.value ? new Date(input.value).toISOString() : null);

export function checkbox(label, name, defaultChecked = false) {
  return element('label', { className: 'inline' }, element('input', { name, type: 'checkbox', defaultChecked }), label);
}

export const choice = (label, name, choices) => element('label', {}, label, select({ name }, choices));
export const pairs = (...fields) => element('fieldset', { className: 'pairs' }, ...fields);
export const reasonField = () => field('Reason, for the history (optional)', 'reason');

// Runs a form's action on submit, showing its progress and any error.
export function onSubmit(form, action) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === 'true') return;
    form.ariaBusy = 'true';
    $('.error', form).textContent = '';
    try {
      await action(form.elements);
    } catch (error) {
      $('.error', form).textContent = error.message;
    }
    form.ariaBusy = 'false';
  };
}

// Opens a dialog and returns its form. action(fields, options) gets the options for its call: the reason, and an
// idempotency key that a second submit reuses, so that nothing happens twice. The dialog closes when the action
// succeeds, unless that returns false.
export function ask({ title, content = [], submit, danger, action }) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join('-');
  const cancel = element('button', { type: 'button', onclick: () => dialog.close() }, 'Cancel');
  const confirm = element('button', { className: danger ? 'primary danger' : 'primary' }, submit);
  const error = element('p', { className: 'error', role: 'alert' });
  const form = element('form', {}, element('h2', {}, title), ...content, error, row(cancel, confirm));
  const dialog = element('dialog', { ariaLabel: title, onclose: () => dialog.remove() }, form);
  onSubmit(form, async (fields) => {
    if (await action(fields, { key, query: { reason: fields.reason?.value } }) === false) return;
    dialog.close();
    dispatchEvent(new Event('changed'));
  });
  document.body.append(dialog);
  dialog.showModal();
  return form;
}
