// What the nodes report: the store's health, traffic, the most refused callers, warnings and changes.
import { callerLink } from './callers.js';
import { drawChart, OUTCOMES } from './chart.js';
import { byId, element, note, pill, say, small, update } from './dom.js';
import { WITHOUT_STORE } from './policies.js';
import { count, duration, moment, several } from './words.js';

const MOST_POLICIES_NAMED = 12;

function showStore({ store, fleet }) {
  const shared = { redis: 'Redis', jdbc: 'The database' }[store.kind];
  update(byId('store'), pill(shared ? `${shared} is ${store.up ? 'up' : 'down'}` : 'In memory', store.up ? 'good' : 'bad'));
  say('store-detail', shared
    ? `This node: mean round trip ${store.meanLatencyMillis?.toFixed(2) ?? '–'} ms · ${several(store.outages, 'outage')} · `
      + `${several(store.degradedDecisions, 'decision')} without it`
    : 'No Redis or database is configured, so each node counts alone.');
  const scope = !shared ? 'this node' : fleet.complete ? 'whole fleet' : 'other nodes not known now';
  document.querySelectorAll('.shared').forEach((label) => update(label, scope));
}

function showOutage({ store, policies }) {
  byId('outage').hidden = store.up;
  say('outage-cause', store.failure && `The cause: ${store.failure}`);
  update(byId('outage-list'), Object.entries(WITHOUT_STORE).map(([choice, effect]) => {
    const names = policies.filter(({ mode, onStoreFailure }) => mode === 'enforce' && onStoreFailure === choice).map(({ name }) => name);
    const more = names.length - MOST_POLICIES_NAMED;
    return names.length && element('li', {}, 'Under ', element('b', {}, names.slice(0, MOST_POLICIES_NAMED).join(', ')),
      more > 0 && ` and ${count(more)} more`, `, ${effect}.`);
  }));
}

function showWarnings(nodes) {
  const reporting = nodes.filter((node) => node.reporting);
  const warnings = [...new Set(reporting.flatMap((node) => node.warnings))];
  update(byId('warning-list'), warnings.map((warning) => {
    const names = reporting.filter((node) => node.warnings.includes(warning)).map((node) => node.name);
    return element('li', {}, warning, names.length < reporting.length && small(`on ${names.join(', ')}`));
  }));
  byId('warnings').hidden = !warnings.length;
}

function showTraffic(traffic) {
  drawChart(byId('chart'), traffic);
  update(byId('legend'), Object.entries(OUTCOMES).map(([outcome, name], index) => {
    const sum = traffic[outcome].reduce((a, b) => a + b, 0);
    return (sum || index < 2) && element('span', { className: outcome }, `${name} `, element('b', {}, count(sum)));
  }));
  update(byId('traffic-step'), { 1: 'second', 60: 'minute', 3600: 'hour' }[traffic.stepSeconds]);
}

function nodePill({ name, self, reporting, silentForSeconds }) {
  return pill(`${name}${self ? ' (this node)' : ''}${reporting ? '' : `, silent for ${duration(silentForSeconds)}`}`, reporting ? '' : 'bad');
}

function refusedRow(row) {
  return element('tr', { key: `${row.policy} ${row.id}` },
    element('td', {}, callerLink(row), small(`in ${row.policy}`)), element('td', { className: 'number' }, count(row.refusals)));
}

function changeRow({ at, by, policy, what, confirmed }) {
  return element('li', {}, element('div', {}, element('b', {}, by), ` ${what} in ${policy}`,
    small(`${moment(at)}${confirmed ? '' : ' · The store did not confirm it, so it may not have taken effect'}`)));
}

export function showFleet(state, ofThisNode) {
  const { nodes, mostRefused, mostRefusedInShadow, changes, range, complete } = state.fleet;
  showStore(state);
  showOutage(state);
  showWarnings(nodes);
  showTraffic(ofThisNode ? state.traffic : state.fleet.traffic);
  if (ofThisNode) update(byId('traffic-scope'), 'this node');
  document.querySelectorAll('.range').forEach((label) => update(label, `last ${range}`));
  update(byId('nodes'), note(complete ? `${several(nodes.filter((node) => node.reporting).length, 'node')} reporting` : 'Heard from:'), nodes.map(nodePill));
  update(byId('most-refused'), mostRefused.map(refusedRow));
  byId('nobody').hidden = mostRefused.length > 0;
  update(byId('most-refused-in-shadow'), mostRefusedInShadow.map(refusedRow));
  byId('shadow').hidden = !mostRefusedInShadow.length;
  update(byId('changes'), changes?.length ? changes.map(changeRow)
    : element('li', {}, note(changes ? 'Nothing was changed in the last 30 days.' : 'Not known now: the store does not answer.')));
}
