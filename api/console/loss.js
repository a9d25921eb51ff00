// Accepting the loss of a stopped namespace or sequence.

import { call } from './api.js';
import { ask, field } from './forms.js';
import { note } from './widgets.js';

function askOfNamespace(namespace) {
  ask({
    title: `Start the campaigns of ${namespace} again`,
    content: [note('Stock and codes that the lost writes handed out can then be handed out again. ',
      'Take those away first.')],
    submit: 'Accept the loss',
    danger: true,
    action: () => call('POST', 'accept-loss', { query: { namespace } }),
  });
}

function askOfSequence(sequence) {
  ask({
    title: `Start the sequence ${sequence} again`,
    content: [
      note('It skips the numbers that it is known to have given out. If your records show a higher one, ',
        'give the number after it. Work that was finished in the lost writes is done again.'),
      field('Next number (optional)', 'next', { type: 'number', min: 1 }),
    ],
    submit: 'Accept the loss',
    danger: true,
    action({ next }) {
      const body = { sequence, next: next.value ? Number(next.value) : undefined };
      return call('POST', 'accept-loss', { body, query: { namespace: '' } });
    },
  });
}

// The alarm's subject is 'namespace:' or 'sequence:', and then the name.
export function askToAcceptLoss({ subject }) {
  const name = subject.slice(subject.indexOf(':') + 1);
  if (subject.startsWith('sequence:')) askOfSequence(name);
  else askOfNamespace(name);
}
