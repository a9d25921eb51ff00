// Signing in, and keeping the page current.

import { list, session } from './api.js';
import { createCampaign } from './actions.js';
import { showCampaigns } from './campaigns.js';
import { $, onSubmit } from './dom.js';
import { find, showLocks, showQueues } from './panels.js';

let timer, latest = 0;

function setStatus(className, textContent) {
  if ($('#status').textContent !== textContent) Object.assign($('#status'), { className, textContent });
  $('main').classList.toggle('stale', className === 'failing');
}

function showSignedIn(signedIn) {
  $('main').hidden = !signedIn;
  $('#sign-in').hidden = signedIn;
  $('#sign-out').hidden = !signedIn || !session.key;
}

// Returns whether the key was accepted, as far as is known.
async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  try {
    const [campaigns, locks, sequences] = await Promise.all([list('campaigns'), list('locks/held'), list('sequences')]);
    if (turn !== latest) return true;
    showCampaigns(campaigns);
    showLocks(locks);
    showQueues(sequences);
    showSignedIn(true);
    setStatus('live', 'Live');
  } catch (error) {
    if (turn !== latest) return true;
    if (error.status === 401 || error.status === 403) {
      session.key = '';
      showSignedIn(false);
      setStatus('', 'Signed out');
      $('#sign-in input').select();
      return false;
    }
    setStatus('failing', `${error.message} Trying again…`);
  }
  timer = setTimeout(refresh, 1000);
  return true;
}

onSubmit($('#sign-in'), async ({ key }) => {
  session.key = key.value.trim();
  if (!await refresh()) throw new Error('That key was not accepted.');
  key.value = '';
});
$('#sign-out').onclick = () => {
  session.key = '';
  location.reload();
};
$('#namespace').value = session.namespace;
$('#namespace').onchange = ({ target }) => { location.search = new URLSearchParams({ namespace: target.value.trim() }); };
$('#new').onclick = createCampaign;
$('#find').onsubmit = (event) => {
  event.preventDefault();
  find(event.target.elements.text.value.trim());
};
addEventListener('changed', refresh);
refresh();
