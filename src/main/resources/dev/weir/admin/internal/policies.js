// The table of policies, and the overrides in force.
import { change } from './api.js';
import { callerLink } from './callers.js';
import { button, byId, cell, element, note, pill, say, small, update } from './dom.js';
import { openPolicyOverride, openSettingOverride } from './override.js';
import { count, ending } from './words.js';

const MOST_SHOWN = 25;

export const WITHOUT_STORE = {
  local: 'each node counts alone, from what it last knew',
  allow: 'all calls pass',
  deny: 'all calls get a 503',
};

let latest;

function changeable(policy, setting, value, text) {
  return small([text, ' ', button('change', () => openSettingOverride(policy, setting, String(value)),
    { className: 'link', ariaLabel: `Change ${setting} of ${policy.name}` })]);
}

function row(policy, { decisions, slotsHeld }, isShared) {
  const { name, override } = policy;
  return element('tr', { key: name },
    cell('', [element('b', {}, name), small([`by ${policy.key}`, ...policy.paths].join(' · '))]),
    cell('Limit', [policy.rate,
      Object.entries(policy.plans).map(([plan, rate]) => changeable(policy, `rate.${plan}`, rate, `${plan}: ${rate}`)),
      Object.entries(policy.maxConcurrentOfPlans).map(([plan, slots]) => {
        const value = slots < 0 ? 'unlimited' : slots;
        return changeable(policy, `max-concurrent.${plan}`, value, `${plan}: ${value} at once`);
      }),
      (policy.maxConcurrent !== null || slotsHeld) && changeable(policy, 'max-concurrent', policy.maxConcurrent ?? 'unlimited',
        `${policy.maxConcurrent ?? 'any number'} at once; ${count(slotsHeld)} in use by all callers`),
      small(override ? `changed by ${override.by}, ${ending(override)}` : `from ${policy.origin}`)]),
    cell('Mode', [pill(policy.mode, policy.mode === 'enforce' ? '' : 'warn'),
      isShared && policy.mode === 'enforce' && small(`in an outage: ${policy.onStoreFailure}`)]),
    cell('Admitted', count(decisions.allowed), 'number'),
    cell('Refused', [count(decisions.refused),
      decisions.shadow_refused && small(`${count(decisions.shadow_refused)} in shadow`),
      decisions.unavailable && small(`${count(decisions.unavailable)} got a 503`)], 'number'),
    cell('', element('div', { className: 'actions' },
      button('Change', () => openPolicyOverride(policy), { ariaLabel: `Change ${name}` }))));
}

function drawTable() {
  const { policies, fleet, store } = latest;
  const wanted = byId('policy-search').value.trim().toLowerCase();
  const figures = ({ name }) => fleet.policies[name];
  const found = policies.filter((policy) => figures(policy) && [policy.name, ...policy.paths].join(' ').toLowerCase().includes(wanted));
  const shown = byId('all-policies').checked ? found : found.slice(0, MOST_SHOWN);
  update(byId('policies'), shown.map((policy) => row(policy, figures(policy), store.kind !== 'memory')));
  byId('all-policies').parentElement.hidden = found.length <= MOST_SHOWN;
  say('policy-count', (shown.length < policies.length) && `${count(shown.length)} of ${count(policies.length)} shown`);
}

function overrideRow(subject, { policy, id, setting = '' }, override) {
  const revert = () => (id ? change('caller-revert', { policy, id }) : change('revert', { policy, setting }));
  return element('li', { key: `${policy} ${id} ${setting}` },
    element('div', {}, subject, `: ${[override.rate, override.mode].filter(Boolean).join(', ')}`, small(`by ${override.by}, ${ending(override)}`)),
    button('Revert', revert, { ariaLabel: `Revert ${setting && `${setting} of `}${id ?? policy}` }));
}

export function showPolicies(state) {
  latest = state;
  drawTable();
  const { total, callers } = state.callerOverrides;
  const rows = [
    ...state.policies.filter(({ override }) => override).map(({ name, override }) => overrideRow(element('b', {}, name), { policy: name }, override)),
    ...state.policies.flatMap(({ name, otherOverrides }) => Object.entries(otherOverrides)
      .map(([setting, override]) => overrideRow([element('b', {}, name), ` ${setting}`], { policy: name, setting }, override))),
    ...callers.map((caller) => overrideRow([callerLink(caller), ` in ${caller.policy}`], caller, caller.override)),
  ];
  update(byId('overrides'), rows.length ? rows : element('li', {}, note('None is in force.')),
    total > callers.length && element('li', {}, note(`${count(total - callers.length)} more callers have one. Look a caller up to see its own.`)));
}

byId('policy-search').oninput = drawTable;
byId('all-policies').onchange = drawTable;
