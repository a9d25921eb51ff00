// What an operator can change.

import { call, path } from './api.js';
import { $, ask, count, element, table } from './dom.js';

export function createCampaign() {
  const time = (input) => (input.value ? new Date(input.value).toISOString() : undefined);
  const { elements } = ask('#create', '', ({ name, pool, stock, limit, opens, closes, open }) => call('PUT', path`campaigns/${name.value}`, {
    body: {
      ...(pool.checked ? { codes: 'pool' } : { stock: stock.valueAsNumber }),
      per_user_limit: limit.valueAsNumber, opens_at: time(opens), closes_at: time(closes), public: open.checked,
    },
  }));
  (elements.pool.onchange = () => { elements.stock.disabled = elements.pool.checked; })();
}

export function topUp({ id }) {
  ask('#top-up', id, ({ add }, key) => call('POST', path`campaigns/${id}/stock`, { body: { add: add.valueAsNumber }, key }));
}

function describeImport(report) {
  const codes = (list) => (list ?? []).join(', ');
  const header = report.header_line ? `The header is on line ${report.header_line}.` : 'There is no header.';
  const heading = report.heading ? `, headed “${report.heading}”` : '';
  const sheet = report.sheet ? ` of the sheet “${report.sheet}”` : '';
  const notes = [
    `${header} The codes are in column ${report.column}${sheet}${heading}.`,
    `Starts with ${codes(report.preview)}`,
    `Ends with ${codes(report.last)}`,
    ...(report.notes ?? []).map((note) => `Note: ${note}.`),
  ];
  const leftOut = [
    ...(report.skipped ?? []).map((title) => [title.line, `skipped as a title: ${title.text}`]),
    ...report.problems.map((problem) => [problem.line, problem.reason]),
  ];
  const counts = `${count(report.added)} new, ${count(report.duplicates)} duplicates, ` +
    `${count(report.rejected)} rejected.`;
  return [
    element('p', {}, counts),
    ...notes.map((note) => element('p', { className: 'note' }, note)),
    table(['Line', 'Left out'], leftOut, 'Nothing is left out.'),
  ];
}

// The first submit is a dry run. Only an unchanged form then imports.
export function uploadCodes({ id }) {
  let previewed;
  const form = ask('#upload', id, async (fields) => {
    const query = { dry_run: !previewed };
    for (const name of ['column', 'header', 'sheet', 'encoding', 'delimiter']) {
      if (fields[name].value) query[name] = fields[name].value;
    }
    if (fields.verbatim.checked) query.verbatim = true;
    const report = await call('POST', path`campaigns/${id}/codes`, { body: fields.file.files[0], query });
    if (previewed) return true;
    previewed = true;
    $('.primary', form).textContent = `Import ${count(report.added)} codes`;
    $('.preview', form).replaceChildren(...describeImport(report));
    return false;
  });
  (form.oninput = () => {
    previewed = false;
    $('.primary', form).textContent = 'Preview';
    $('.preview', form).replaceChildren();
  })();
}

export function withdrawCode({ id }) {
  ask('#withdraw', id, ({ code }, key) => call('DELETE', path`campaigns/${id}/codes/${code.value}`, { key }));
}

export function revoke({ code }, then) {
  ask('#revoke', code, async ({ restock, restore }, key) => {
    await call('POST', path`coupons/${code}/revoke`, { body: { restock: restock.checked, restore_limit: restore.checked }, key });
    then();
  });
}
