// Ticket sequences, and the page of one with its queues and failed tickets.

import { call, list, may, path } from './api.js';
import { auditButton } from './audit.js';
import { count, time } from './format.js';
import { ask, choice } from './forms.js';
import { firstOf, listing } from './listing.js';
import { button, card, link, note } from './widgets.js';

// Finding failed tickets costs more than the counts, so they are read again only this often, or when the count moves.
const FAILED_EVERY_MS = 10000;

const numberColumn = (heading, numberOf) => ({ heading, className: 'number', cell: (item) => count(numberOf(item)) });
const COUNTS = [
  numberColumn('Waiting', ({ counts }) => counts.waiting),
  numberColumn('Claimed', ({ counts }) => counts.claimed),
  numberColumn('Done', ({ counts }) => counts.done),
  numberColumn('Failed', ({ counts }) => counts.failed),
];

export function sequencesPage() {
  const { node, refresh } = listing({
    rows: 25,
    load: (most) => list('sequences', most),
    columns: [{ heading: 'Sequence', className: 'title', cell: ({ id }) => link('tickets', id) }, ...COUNTS],
    keyOf: ({ id }) => id,
    whenEmpty: 'No sequences yet.',
  });
  return { nodes: [card('sequences', 'Ticket sequences', [], node)], refresh };
}

function retryOne(sequence, ticket) {
  ask({
    title: `Retry ${ticket.id}`,
    content: [note('It waits in its queue again, with all its attempts.')],
    submit: 'Retry',
    action: (_, options) => call('POST', path`sequences/${sequence}/tickets/${ticket.id}/retry`, options),
  });
}

function retryMany({ id, queues, counts }) {
  const failing = queues.filter((queue) => queue.counts.failed > 0);
  const choices = failing.map((queue) => [queue.name, `${queue.name} (${count(queue.counts.failed)} failed)`]);
  const form = ask({
    title: `Retry the failed tickets of ${id}`,
    content: [
      note('They wait in their queues again, with all their attempts.'),
      choice('Queue', 'queue', { '': `All queues (${count(counts.failed)} failed)`, ...Object.fromEntries(choices) }),
    ],
    submit: 'Retry',
    action({ queue }, options) {
      const body = { queue: queue.value || undefined };
      return call('POST', path`sequences/${id}/retry`, { ...options, body, long: true });
    },
  });
  form.elements.queue.value = ''; // a queue whose name is a number is listed first
}

function failedListing(id) {
  const retrying = (t) => button('POST /v1/sequences/{seq}/tickets/{id}/retry', 'Retry', () => retryOne(id, t));
  return listing({
    rows: 10,
    load: (most) => list(path`sequences/${id}/tickets`, most, { state: 'failed' }),
    columns: [
      { heading: 'Ticket', className: 'title', cell: (t) => t.id },
      { heading: 'Queue', cell: (t) => t.queue },
      { heading: 'Attempts', cell: (t) => count(t.attempts) },
      { heading: 'Error', className: 'long', cell: (t) => t.error },
      { heading: 'Failed', className: 'time', cell: (t) => time(t.updated_at) },
      { heading: '', className: 'action', cell: retrying },
    ],
    keyOf: (t) => t.id,
    whenEmpty: 'No ticket has failed.',
  });
}

export function sequencePage(id) {
  let sequence;
  let failedDueAt = 0;
  const queues = listing({
    rows: 25,
    load: (most) => firstOf(sequence.queues, most),
    columns: [
      { heading: 'Queue', className: 'title', cell: (queue) => queue.name },
      ...COUNTS,
      numberColumn('Delayed', (queue) => queue.delayed),
      numberColumn('Blocked', (queue) => queue.blocked),
      numberColumn('Idle workers', (queue) => queue.workers),
    ],
    keyOf: (queue) => queue.name,
    whenEmpty: 'It has no tickets.',
  });
  const failed = may('GET /v1/sequences/{seq}/tickets') && failedListing(id);
  const retryAll = button('POST /v1/sequences/{seq}/retry', 'Retry all', () => retryMany(sequence));
  if (retryAll) retryAll.hidden = true;

  async function refresh(isUrgent) {
    const failedBefore = sequence?.counts.failed;
    sequence = await call('GET', path`sequences/${id}`);
    if (retryAll) retryAll.hidden = sequence.counts.failed === 0;
    await queues.refresh();
    const isDue = isUrgent || sequence.counts.failed !== failedBefore || performance.now() >= failedDueAt;
    if (!failed || !isDue) return;
    await failed.refresh();
    failedDueAt = performance.now() + FAILED_EVERY_MS;
  }

  const audit = auditButton('GET /v1/sequences/{seq}/audit', id, path`sequences/${id}/audit`);
  const failures = failed && card('failed', 'Failed tickets', [retryAll], failed.node);
  return { nodes: [card('queues', id, [audit], queues.node), failures], refresh };
}
