// Auditing a campaign or a sequence.

import { call } from './api.js';
import { element, show } from './dom.js';
import { count } from './format.js';
import { ask } from './forms.js';
import { button, note } from './widgets.js';

function describe({ ok, checked, problems }) {
  const verdict = ok ? 'No problems were found.' : 'These problems were found:';
  return [
    element('p', { className: ok ? 'good' : 'bad' }, `Records checked: ${count(checked)}. ${verdict}`),
    ...problems.map((problem) => note(problem)),
  ];
}

function audit(name, route) {
  const report = element('div', { className: 'report', ariaLive: 'polite' });
  ask({
    title: `Audit ${name}`,
    content: [note('This reads every record and checks it against the counters. It changes nothing.'), report],
    submit: 'Run the audit',
    async action() {
      show(report);
      show(report, ...describe(await call('GET', route, { long: true })));
      return false;
    },
  });
}

export const auditButton = (operation, name, route) => button(operation, 'Audit', () => audit(name, route));
