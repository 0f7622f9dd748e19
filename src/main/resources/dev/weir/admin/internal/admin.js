// The operator's page. It says only what it knows: when contact is lost, its data goes.
import { get } from './api.js';
import { refreshBans } from './bans.js';
import { forgetCallers, refreshCallers } from './callers.js';
import { byId, element, pill, say, update } from './dom.js';
import { showFleet } from './fleet.js';
import { showOverload } from './overload.js';
import { showPolicies } from './policies.js';
import { showUsagePolicies } from './usage.js';

const EVERY_MILLIS = 1000;

// The list of bans can be long, and costs the store the most.
const BANS_EVERY_MILLIS = 5000;

let bansDue = 0;
let latestRefresh = 0;

async function refresh() {
  const number = ++latestRefresh;
  const ofThisNode = byId('range').value === 'node';
  const state = await get('state', { policy: byId('chart-policy').value, range: ofThisNode ? 'hour' : byId('range').value });
  if (number !== latestRefresh) return;
  byId('lost').hidden = true;
  byId('data').hidden = false;
  say('operator', `Signed in as ${state.operator}`);
  for (const select of [byId('chart-policy'), byId('lookup').elements.policy]) {
    update(select, element('option', { value: '' }, 'All policies'), state.policies.map(({ name }) => element('option', { key: name }, name)));
  }
  showFleet(state, ofThisNode);
  showOverload(state.overload);
  showPolicies(state);
  showUsagePolicies(state.policies);
  await refreshCallers();
  if (Date.now() >= bansDue || !state.store.up) {
    bansDue = state.store.up ? Date.now() + BANS_EVERY_MILLIS : 0;
    await refreshBans();
  }
}

function showLoss(error) {
  if (error.status === 400) {
    // A policy that the page asks about has left the settings.
    byId('chart-policy').value = '';
    forgetCallers();
    say('notice', error.message);
    return;
  }
  const signedOut = [401, 403].includes(error.status);
  update(byId('store'), pill(signedOut ? 'Signed out' : 'No contact', 'bad'));
  say('operator');
  say('lost-cause', `${error.message} Nothing is shown, because it may no longer be true.${signedOut ? '' : ' The page keeps trying.'}`);
  byId('lost-action').textContent = signedOut ? 'Sign in again' : 'Reload';
  byId('lost').hidden = false;
  byId('data').hidden = true;
  document.querySelectorAll('dialog').forEach((dialog) => dialog.close());
  return signedOut;
}

const refreshNow = () => refresh().catch(showLoss);

// Once signed out it stops, or a container that remembers the last request would lead back to JSON after the login.
async function keepFresh() {
  if (document.hidden || !await refreshNow()) setTimeout(keepFresh, EVERY_MILLIS);
}

byId('chart-policy').onchange = refreshNow;
byId('range').onchange = refreshNow;
byId('lost-action').onclick = () => location.reload();
document.addEventListener('changed', () => {
  bansDue = 0;
  refreshNow();
});
keepFresh();
