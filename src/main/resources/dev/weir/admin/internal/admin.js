// The operator's page. All text goes in through textContent or text nodes, never as markup.
import { drawChart } from './chart.js';

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString('en');
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children.filter((child) => child));
  return node;
}

function duration(seconds) {
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min'], [1, 's']].find(([length]) => seconds >= 2 * length) ?? [1, 's'];
  return `${Math.round(seconds / size)} ${unit}`;
}

function say(id, message) {
  Object.assign(byId(id), { textContent: message, hidden: !message });
}

async function call(route, parameters) {
  const post = parameters && { method: 'POST', headers: { 'X-Weir-Admin': '1' }, body: new URLSearchParams(parameters) };
  // A page opened as user:password@host may not fetch relative to its own URL.
  const response = await fetch(new URL(`api/${route}`, location.origin + location.pathname), post);
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) {
    throw new Error(body?.detail ?? `The server answered ${response.status}. Reload the page to sign in again.`);
  }
  return body;
}

// Wraps an event handler, so that its failure is shown.
function action(task, noticeId = 'notice') {
  return async (event) => {
    event.preventDefault();
    say(noticeId, '');
    try {
      await task(event);
    } catch (error) {
      say(noticeId, error.message);
    }
  };
}

const button = (text, task, properties) => element('button', { type: 'button', onclick: action(task), ...properties }, text);

// Rebuilds a list only if its shape changed, so that the keyboard's focus outlives each second's refresh.
function fill(parent, shape, build) {
  const key = JSON.stringify(shape);
  if (parent.dataset.shape !== key) {
    const focused = parent.contains(document.activeElement) && document.activeElement.name;
    parent.dataset.shape = key;
    parent.replaceChildren(...build());
    [...parent.querySelectorAll('button')].find((candidate) => candidate.name === focused)?.focus();
  }
}

async function showCallers(route, parameters) {
  const { callers } = await call(route, parameters);
  const none = element('p', { className: 'quiet' }, 'This caller has no usage and no ban under any policy.');
  byId('callers').replaceChildren(...(callers.length ? callers.map(callerCard) : [none]));
  byId('callers').focus();
}

function standing(caller) {
  if (caller.bannedForSeconds) return `Banned for ${duration(caller.bannedForSeconds)}`;
  if (!caller.refused) return 'Admitted';
  if (caller.mode !== 'enforce') return `Over the limit (${caller.mode})`;
  return caller.retryAfterSeconds ? `Refused for ${duration(caller.retryAfterSeconds)}` : 'Always refused';
}

function callerCard(caller) {
  const who = { policy: caller.policy, id: caller.id, plan: caller.plan };
  const length = element('input', { value: '1h', ariaLabel: 'Length of the ban', size: 4 });
  const limits = caller.limits.map((limit) => element('div', { className: 'limit' },
    element('progress', { max: limit.limit || 1, value: limit.remaining, ariaLabel: 'Permits left' }),
    `${count(limit.remaining)} of ${count(limit.limit)} left at ${limit.rate}`,
    limit.resetAfterSeconds && `, full in ${duration(limit.resetAfterSeconds)}`));
  return element('article', {},
    element('div', { className: 'bar' },
      element('h3', {}, element('code', {}, caller.caller), ` in ${caller.policy}`, caller.plan && ` (${caller.plan})`),
      element('span', { className: `pill ${caller.refused ? 'bad' : 'good'}` }, standing(caller))),
    ...limits,
    caller.degraded && element('p', { className: 'quiet' }, 'Redis is down: these figures are this node’s alone.'),
    element('div', { className: 'actions' },
      button('Reset', () => showCallers('reset', who), { className: 'primary' }),
      ...(caller.bannedForSeconds
        ? [button('Unban', () => showCallers('unban', who))]
        : [button('Ban for', () => showCallers('ban', { ...who, for: length.value })), length])));
}

function refusedRow({ policy, id, caller, plan }) {
  const open = button(caller, () => showCallers('lookup', { policy, id, plan }), { className: 'link', name: `${policy} ${id}` });
  return element('tr', {}, element('td', {}, open), element('td', {}, policy), element('td', { className: 'number' }));
}

function policyRow(policy) {
  const cell = (label, ...children) => {
    const node = element('td', { className: children.length ? '' : 'number' }, ...children);
    node.dataset.label = label;
    return node;
  };
  const small = (text) => text && element('small', {}, text);
  const { name, override } = policy;
  const revert = () => call('revert', { policy: name }).then(refresh);
  return element('tr', {},
    cell('', element('b', {}, name), small([`by ${policy.key}`, ...policy.paths].join(' · '))),
    cell('Limit', policy.rate, ...(policy.maxConcurrent === null ? [] : [small(`${policy.maxConcurrent} at once`)]),
      ...Object.entries(policy.plans).map(([plan, rate]) => small(`${plan}: ${rate}`))),
    cell('From', policy.origin,
      override && small(`changed by ${override.by}, until ${override.until ? new Date(override.until).toLocaleString() : 'reverted'}`)),
    cell('Mode', element('span', { className: `pill ${policy.mode === 'enforce' ? '' : 'warn'}` }, policy.mode)),
    cell('Admitted'),
    cell('Refused'),
    cell('', element('div', { className: 'actions' },
      button('Change', () => openOverride(policy), { name, ariaLabel: `Change ${name}` }),
      override && button('Revert', revert, { name, ariaLabel: `Revert ${name}` }))));
}

function openOverride(policy) {
  const form = byId('override').querySelector('form');
  form.reset();
  Object.assign(form.elements.rate, { placeholder: policy.rate, value: policy.override?.rate ?? '' });
  form.elements.mode.value = policy.override?.mode ?? '';
  form.onsubmit = action(async () => {
    const { rate, mode, until } = Object.fromEntries(new FormData(form));
    await call('override', { policy: policy.name, rate, mode, until: until && new Date(until).toISOString() });
    byId('override').close();
    await refresh();
  }, 'override-error');
  byId('override-title').textContent = `Change ${policy.name}`;
  say('override-error', '');
  byId('override').showModal();
}

function showStore(store) {
  const redis = store.kind === 'redis';
  const text = redis ? `Redis is ${store.up ? 'up' : 'down'}` : 'In memory';
  if (byId('store').textContent !== text) {
    Object.assign(byId('store'), { textContent: text, className: `pill ${store.up ? 'good' : 'bad'}` });
  }
  byId('store-detail').textContent = redis
    ? `${store.failure ? `${store.failure}. ` : ''}Mean round trip ${store.meanLatencyMillis?.toFixed(2) ?? '–'} ms · `
      + `${count(store.outages)} outages · ${count(store.degradedDecisions)} decisions without Redis`
    : 'No Redis is configured, so each node counts alone.';
  document.querySelectorAll('.shared').forEach((scope) => {
    scope.textContent = (scope.dataset.prefix ?? '') + (redis ? 'whole fleet' : 'this node');
  });
}

async function refresh() {
  const state = await call(`state?${new URLSearchParams({ policy: byId('chart-policy').value })}`);
  const { policies, mostRefused, traffic } = state;
  byId('operator').textContent = `Signed in as ${state.operator}`;
  showStore(state.store);
  fill(byId('warning-list'), state.warnings, () => state.warnings.map((warning) => element('li', {}, warning)));
  byId('warnings').hidden = state.warnings.length === 0;
  drawChart(byId('chart'), traffic);
  byId('allowed-sum').textContent = count(sum(traffic.allowed));
  byId('refused-sum').textContent = count(sum(traffic.refused));

  const names = policies.map((policy) => policy.name);
  for (const select of [byId('chart-policy'), byId('lookup').elements.policy]) {
    fill(select, names, () => [new Option('All policies', ''), ...names.map((name) => new Option(name))]);
  }
  fill(byId('policies'), policies.map((policy) => ({ ...policy, decisions: null })), () => policies.map(policyRow));
  policies.forEach(({ decisions }, row) => {
    const { cells } = byId('policies').rows[row];
    cells[4].textContent = count(decisions.allowed);
    cells[5].textContent = count(decisions.refused) + (decisions.shadow_refused ? ` (+${count(decisions.shadow_refused)} shadow)` : '');
  });
  fill(byId('most-refused'), mostRefused.map(({ policy, id }) => [policy, id]), () => mostRefused.map(refusedRow));
  mostRefused.forEach(({ refusals }, row) => { byId('most-refused').rows[row].cells[2].textContent = count(refusals); });
  byId('nobody').hidden = mostRefused.length > 0;
}

async function keepFresh() {
  try {
    await refresh();
  } catch (error) {
    Object.assign(byId('store'), { textContent: `No contact: ${error.message}`, className: 'pill bad' });
    byId('chart-policy').value = '';
  }
  setTimeout(keepFresh, 1000);
}

byId('lookup').onsubmit = action(() => showCallers('lookup', new FormData(byId('lookup'))));
byId('chart-policy').onchange = action(refresh);
byId('override-cancel').onclick = () => byId('override').close();
keepFresh();
