// Changing a campaign's stock: by a number, or with the codes of a pool.

import { call, path } from './api.js';
import { $, element, show } from './dom.js';
import { count } from './format.js';
import { ask, choice, field, numberField, pairs, reasonField } from './forms.js';
import { button, note, table } from './widgets.js';

export function stockButtons(c) {
  const isPool = c.codes === 'pool';
  const withdrawing = () => withdrawCode(c);
  return [
    (!isPool || Boolean(c.wave)) && button('POST /v1/campaigns/{id}/stock', 'Change stock', () => changeStock(c)),
    isPool && button('POST /v1/campaigns/{id}/codes', 'Upload codes', () => uploadCodes(c)),
    isPool && c.remaining > 0 && button('DELETE /v1/campaigns/{id}/codes/{code}', 'Withdraw a code', withdrawing),
  ];
}

function changeStock({ id, wave }) {
  ask({
    title: wave ? `Change the stock of wave ${wave.number} of ${id}` : `Change the stock of ${id}`,
    content: [
      pairs(numberField('Coupons', 'amount', 1), choice('Change', 'change', { add: 'Add', remove: 'Remove' })),
      reasonField(),
    ],
    submit: 'Change stock',
    action({ amount, change }, options) {
      return call('POST', path`campaigns/${id}/stock`, { ...options, body: { [change.value]: amount.valueAsNumber } });
    },
  });
}

function withdrawCode({ id }) {
  ask({
    title: `Withdraw a code from ${id}`,
    content: [field('Unissued code', 'code', { required: true }), reasonField()],
    submit: 'Withdraw',
    danger: true,
    action: ({ code }, options) => call('DELETE', path`campaigns/${id}/codes/${code.value}`, options),
  });
}

function describeImport(report) {
  const header = report.header_line ? `The header is on line ${report.header_line}.` : 'There is no header.';
  const heading = report.heading ? `, headed “${report.heading}”` : '';
  const sheet = report.sheet ? ` of the sheet “${report.sheet}”` : '';
  const skipped = (report.skipped ?? []).map(({ line, text }) => ({ line, reason: `skipped: ${text}` }));
  const leftOut = [...skipped, ...report.problems];
  const columns = [
    { heading: 'Line', cell: ({ line }) => count(line) },
    { heading: 'Left out', cell: ({ reason }) => reason },
  ];
  const { added, duplicates, rejected } = report;
  return [
    element('p', {}, `${count(added)} new, ${count(duplicates)} duplicates, ${count(rejected)} rejected.`),
    note(`${header} The codes are in column ${report.column}${sheet}${heading}.`),
    report.preview && note(`Starts with ${report.preview.join(', ')}`),
    report.last && note(`Ends with ${report.last.join(', ')}`),
    ...(report.notes ?? []).map((text) => note(`Note: ${text}.`)),
    leftOut.length > 0 ? table(columns, leftOut, ({ line }) => line) : note('Nothing is left out.'),
  ];
}

function importQuery(fields) {
  const texts = ['column', 'header', 'sheet', 'encoding', 'delimiter', 'reason'];
  const query = Object.fromEntries(texts.map((name) => [name, fields[name].value]));
  if (fields.odd.value) query[fields.odd.value] = true;
  return query;
}

// The first submit is a dry run. Only an unchanged form then imports.
function uploadCodes({ id }) {
  let edits = 0;
  let previewedEdits;
  const preview = element('div', { className: 'report', ariaLive: 'polite' });
  const form = ask({
    title: `Upload codes to ${id}`,
    content: [
      field('Text, CSV or xlsx file', 'file', { type: 'file', required: true }),
      pairs(
        field('Column', 'column', { placeholder: 'the only one' }),
        choice('First row (header)', 'header', { '': 'detect', true: 'is a header', false: 'is a code' }),
        field('Sheet', 'sheet', { placeholder: 'detect' }),
        field('Encoding', 'encoding', { placeholder: 'UTF-8' }),
        field('Delimiter', 'delimiter', { placeholder: 'detect' }),
        choice('Odd rows', 'odd', { '': 'ask', verbatim: 'take them (verbatim)', skip_odd: 'leave out (skip_odd)' })),
      reasonField(),
      preview,
    ],
    submit: 'Preview',
    async action(fields) {
      const sentEdits = edits;
      const query = { ...importQuery(fields), dry_run: previewedEdits !== edits };
      const report = await call('POST', path`campaigns/${id}/codes`, { body: fields.file.files[0], query, long: true });
      if (!query.dry_run) return true;
      if (sentEdits !== edits) return false;
      previewedEdits = edits;
      show($('.primary', form), `Import ${count(report.added)} codes`);
      show(preview, ...describeImport(report));
      return false;
    },
  });
  form.oninput = ({ target }) => {
    if (target.name === 'reason') return;
    edits++;
    show($('.primary', form), 'Preview');
    show(preview);
  };
}
