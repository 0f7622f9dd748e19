// Looking callers up, and a card for each.
import { change, post } from './api.js';
import { action, button, byId, confirmed, element, note, pill, update } from './dom.js';
import { openCallerOverride } from './override.js';
import { count, duration, ending, several } from './words.js';

const MOST_NAMED_FOR_A_KEY = 3;

// The latest lookup: its callers, and what else it had to say.
let shown = { callers: [] };

const who = ({ policy, id }) => ({ policy, id, plan: shown.plan ?? '' });

export async function lookUp(query) {
  shown = { ...(await post('lookup', query)), query, plan: query.plan, typed: query.key };
  draw();
  byId('callers').focus();
}

export async function refreshCallers() {
  const asked = shown;
  if (asked.complete === false) {
    Object.assign(asked, await post('lookup', asked.query));
  } else {
    for (const caller of asked.callers) take(caller, await post('lookup', who(caller)));
  }
  draw();
}

export function forgetCallers() {
  shown = { callers: [] };
  draw();
}

// An answer by id no longer knows the API key that was typed. A card stays whole when a reset leaves nothing to see.
function take(caller, { callers: [latest] }) {
  Object.assign(caller, latest, { label: caller.label, seen: caller.seen || latest.seen });
}

async function act(route, caller, more) {
  take(caller, await change(route, { ...who(caller), ...more }));
  draw();
  if (document.activeElement === document.body) byId('callers').focus();
}

function standing(caller) {
  const wait = caller.retryAfterSeconds;
  if (caller.mode === 'off') return ['Not limited: policy is off', ''];
  if (caller.listedIn === 'exempt') return ['Exempt', ''];
  if (caller.listedIn === 'block' && caller.mode === 'enforce') return ['Blocked by the settings', 'bad'];
  if (caller.degraded) return ['Not known now', 'warn'];
  if (caller.mode === 'shadow') return caller.refused || caller.listedIn ? ['Admitted; shadow would refuse', 'warn'] : ['Admitted', 'good'];
  if (caller.bannedForSeconds) return [`Banned for ${duration(caller.bannedForSeconds)}`, 'bad'];
  if (!caller.seen && !caller.refused) return ['Nothing counted', ''];
  if (caller.limitsFrom === 'unknown') return ['Plan not known', 'warn'];
  if (!caller.refused) return ['Admitted', 'good'];
  if (caller.slots && caller.slots.used >= caller.slots.limit && wait === 1) return ['No slot free', 'bad'];
  return [wait ? `Refused for ${duration(wait)}` : 'Always refused', 'bad'];
}

function source(caller) {
  switch (caller.limitsFrom) {
    case 'override': return `Its own limit, set by ${caller.override.by}, ${ending(caller.override)}.`;
    case 'own rates': return 'Its own limit, which the application gave with its last call.';
    case 'plan': return shown.plan ? `On the plan that you typed, ${caller.plan}.` : `On the ${caller.plan} plan, which it last came with.`;
    case 'unknown': return 'No node has told which plan or limit it came with. These are the policy’s own rates.';
    default: return shown.plan ? 'This policy has no plan of that name. These are its own rates.' : '';
  }
}

function meter(text, value, max) {
  return element('div', {}, element('progress', { max: max || 1, value, ariaHidden: true }), text);
}

function figures({ limits, slots }) {
  return [
    limits.map(({ remaining, limit, rate, debt, resetAfterSeconds }) => meter([
      `${count(remaining)} of ${count(limit)} left at ${rate}`,
      debt && `, in debt by ${count(debt)}`,
      resetAfterSeconds && `, full in ${duration(resetAfterSeconds)}`], remaining, limit)),
    slots && meter(`${count(slots.used)} of ${several(slots.limit, 'slot')} in use`, slots.limit - slots.used, slots.limit),
  ];
}

async function ban(caller, length) {
  const everyone = `This ban refuses every caller of ${caller.policy} for ${length}. That can include your own sign-in.`;
  if (caller.id !== 'global' || await confirmed(everyone, 'Refuse everyone')) await act('ban', caller, { for: length });
}

function banControls(caller) {
  if (caller.bannedForSeconds) return button('Unban', () => act('unban', caller));
  if (caller.mode !== 'enforce' || caller.listedIn) return note('A ban here would change nothing.');
  return element('form', { className: 'actions', onsubmit: action(({ target }) => ban(caller, target.elements.for.value)) },
    element('button', { onclick: (event) => event.detail < 2 }, 'Ban for'),
    element('input', { name: 'for', defaultValue: '1h', required: true, ariaLabel: 'Length of the ban', size: 4 }));
}

function card(caller) {
  const [text, tone] = standing(caller);
  const spent = caller.mode === 'enforce' && !caller.degraded && caller.limitsFrom !== 'unknown'
    && caller.limits.some(({ remaining, used }) => !remaining && used);
  const advice = caller.bannedForSeconds
    ? 'It has no permits left either, so Unban alone leaves it refused. Reset lifts both.'
    : 'It is still refused, and its next try can ban it. Reset gives its permits back.';
  return element('article', { key: `${caller.policy} ${caller.id}` },
    element('div', { className: 'bar' },
      element('h3', {}, element('code', {}, caller.id === 'global' ? 'All callers together' : caller.label), ` in ${caller.policy}`),
      pill(text, tone)),
    element('div', { className: 'figures' },
      caller.degraded ? note('The store does not answer, so its usage and bans are not known now.') : figures(caller),
      !caller.seen && !caller.degraded && note('This policy has counted nobody by that name. Check that it is the kind of key shown.'),
      !caller.degraded && source(caller) && note(source(caller)),
      spent && (caller.bannedForSeconds || caller.bansOnRefusal) && element('p', { className: 'warn' }, advice)),
    element('div', { className: 'actions' },
      button('Reset', () => act('reset', caller), { className: 'primary' }),
      button('Own limit…', () => openCallerOverride(caller, (more) => act('caller-override', caller, more))),
      caller.override && button('Revert', () => act('caller-revert', caller)),
      banControls(caller)));
}

function unchecked(policies) {
  const named = [...new Set(policies.map(({ key }) => key))].map((key) => {
    const names = policies.filter((other) => other.key === key).map(({ policy }) => policy);
    const more = names.length - MOST_NAMED_FOR_A_KEY;
    return `${names.slice(0, MOST_NAMED_FOR_A_KEY).join(', ')}${more > 0 ? ` and ${count(more)} more` : ''} (by ${key})`;
  });
  return note(`Not checked, because they count by something else and can still refuse this caller: ${named.join('; ')}.`);
}

function draw() {
  const { callers, complete, spelling, typed, query } = shown;
  update(byId('callers'),
    spelling && spelling !== typed && note(`Nothing is counted under “${typed}”. This is “${spelling}”.`),
    complete === false && element('p', { className: 'warn' }, 'The store does not answer, so this caller’s usage and bans are not known now.'),
    query && complete && !callers.length && note('No usage and no ban under this exact name. Letter case counts; a joined key is written as in ip=…+user=….'),
    callers.map(card),
    shown.unchecked?.length && unchecked(shown.unchecked));
}

export const callerLink = ({ policy, id, caller }) => button(caller, () => lookUp({ policy, id }), { className: 'link' });

byId('lookup').onsubmit = action(() => lookUp(Object.fromEntries(new FormData(byId('lookup')))));
