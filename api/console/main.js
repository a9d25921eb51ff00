// Signing in, choosing the page, and keeping it current.

import { admissionPage } from './admission.js';
import { hasCriticalAlarm, refreshAlarms } from './alarms.js';
import { call, may, session } from './api.js';
import { campaignPage } from './campaign.js';
import { campaignsPage } from './campaigns.js';
import { $, element, show } from './dom.js';
import { onSubmit } from './forms.js';
import { lockPage, locksPage } from './locks.js';
import { sequencePage, sequencesPage } from './tickets.js';
import { empty } from './widgets.js';

const REFRESH_MS = 1000;

// The address #locks opens 'all', and #locks/ledger opens one('ledger'). Each returns { nodes, refresh }.
// refresh(isUrgent) is called every second, and urgently at first and after each change.
const SECTIONS = [
  { id: 'campaigns', title: 'Campaigns', needs: 'GET /v1/campaigns', all: campaignsPage, one: campaignPage },
  { id: 'locks', title: 'Locks', needs: 'GET /v1/locks/held', all: locksPage, one: lockPage },
  { id: 'tickets', title: 'Tickets', needs: 'GET /v1/sequences/{seq}', all: sequencesPage, one: sequencePage },
  { id: 'admission', title: 'Turned away', needs: 'GET /v1/admission', all: admissionPage },
];

let page; // undefined until the server has accepted the key
let timer;

function setStatus(className, text) {
  $('#status').className = className;
  show($('#status'), text);
  $('main').classList.toggle('stale', className === 'failing');
}

function nameInAddress() {
  try {
    return decodeURIComponent(location.hash.split('/')[1] ?? '');
  } catch {
    return '';
  }
}

function openPage() {
  const allowed = SECTIONS.filter(({ needs }) => may(needs));
  const section = allowed.find(({ id }) => location.hash.split('/')[0] === `#${id}`) ?? allowed[0];
  const name = location.hash.startsWith(`#${section.id}/`) && section.one && nameInAddress();
  const tab = ({ id, title }) => element('a', { href: `#${id}`, ariaCurrent: String(id === section.id) }, title);
  show($('nav'), ...allowed.map(tab));
  document.title = `${name || section.title} · firstcome`;
  $('dialog')?.close();
  page = name ? section.one(name) : section.all();
  $('main').replaceChildren(...page.nodes.filter(Boolean));
  scrollTo(0, 0);
  refresh(true);
}

// One refresh of a page runs at a time, so an older reply cannot be drawn over a newer one.
async function refresh(isUrgent) {
  const current = page;
  current.isOutdated ||= isUrgent;
  if (current.isRefreshing) return;
  clearTimeout(timer);
  const wasOutdated = current.isOutdated;
  current.isOutdated = false;
  current.isRefreshing = true;
  refreshAlarms();
  const error = await current.refresh(wasOutdated).then(() => undefined, (failure) => failure);
  current.isRefreshing = false;
  if (current !== page) return;
  if (error?.status === 401) return signOut();
  if (error?.status === 404) return showMissing(error);
  if (error) setStatus('failing', `${error.message} Trying again…`);
  else if (hasCriticalAlarm()) setStatus('bad', 'Needs attention');
  else setStatus('live', 'Live');
  timer = setTimeout(refreshIfVisible, current.isOutdated ? 0 : REFRESH_MS);
}

function refreshIfVisible() {
  if (page && !document.hidden) refresh(false);
}

function showMissing(error) {
  page = { nodes: [], refresh: async () => {} };
  $('main').replaceChildren(empty(error.message));
  setStatus('live', 'Live');
}

async function signIn() {
  const caller = await call('GET', 'caller');
  session.operations = caller.operations;
  session.namespace ||= caller.namespaces?.[0] ?? 'default';
  $('#namespace').value = session.namespace;
  show($('#namespaces'), ...(caller.namespaces ?? []).map((value) => element('option', { value })));
  show($('#caller'), caller.name === caller.role ? caller.role : `${caller.name} (${caller.role})`);
  $('#sign-out').hidden = Boolean(caller.open);
  $('#sign-in').hidden = true;
  $('#account').hidden = false;
  $('nav').hidden = false;
  openPage();
}

// Loading the page again drops everything that the key has read.
function signOut() {
  session.key = '';
  location.reload();
}

const isKeyRefused = (error) => error.status === 401 || error.status === 403;

async function start() {
  try {
    await signIn();
  } catch (error) {
    if (!isKeyRefused(error)) {
      setStatus('failing', `${error.message} Trying again…`);
      setTimeout(start, REFRESH_MS);
      return;
    }
    session.key = '';
    setStatus('', 'Signed out');
    $('#sign-in').hidden = false;
    $('#sign-in input').focus();
  }
}

onSubmit($('#sign-in'), async ({ key }) => {
  session.key = key.value.trim();
  try {
    await signIn();
    key.value = '';
  } catch (error) {
    session.key = '';
    key.select();
    throw error.status === 401 ? new Error('That key was not accepted.') : error;
  }
});
$('#sign-out').onclick = signOut;
$('#namespace').onchange = ({ target }) => {
  location.assign(`?${new URLSearchParams({ namespace: target.value.trim() })}${location.hash.split('/')[0]}`);
};
addEventListener('hashchange', () => page && openPage());
addEventListener('changed', () => refresh(true));
addEventListener('visibilitychange', refreshIfVisible);
start();
