// A table that starts short, and grows when the operator asks for more.

import { element, show } from './dom.js';
import { count } from './format.js';
import { empty, note, table } from './widgets.js';

const MOST_ROWS = 1000;
const GROWTH = 4;

// load(most) gives { items, more }, as list() does. The table is drawn by refresh().
export function listing({ rows, load, columns, keyOf, whenEmpty }) {
  const node = element('div', { className: 'listing' });
  let latest = 0;

  async function refresh() {
    const turn = ++latest;
    const { items, more } = await load(rows);
    if (turn !== latest) return;
    const nothing = more ? 'Nothing was found in the part that was read.' : whenEmpty;
    show(node, items.length > 0 ? table(columns, items, keyOf) : empty(nothing), more && footer(items.length));
  }

  function footer(shown) {
    if (shown < rows || rows === MOST_ROWS) return note(`Only the first ${count(shown)} are shown.`);
    return element('button', { className: 'more', onclick: grow }, 'Show more');
  }

  function grow() {
    rows = Math.min(rows * GROWTH, MOST_ROWS);
    refresh().catch((error) => show(node, element('p', { className: 'error' }, error.message)));
  }

  return { node, refresh };
}

// Serves load() from items that are already here.
export const firstOf = (items, most) => ({ items: items.slice(0, most), more: items.length > most });
