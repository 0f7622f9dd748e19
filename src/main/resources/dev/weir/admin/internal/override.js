// The dialog that changes a policy, or one caller's limit.
import { change, post } from './api.js';
import { action, byId, confirmed, say, update } from './dom.js';

const dialog = byId('override');
const form = dialog.querySelector('form');

// What a datetime-local field shows for a moment.
const local = (iso) => new Date(Date.parse(iso) - new Date(iso).getTimezoneOffset() * 60000).toISOString().slice(0, 16);

function open(title, rate, override, hasMode, apply, label = 'Rates, with commas between them') {
  const end = override?.until ? local(override.until) : '';
  const { elements } = form;
  elements.rate.value = rate;
  elements.until.value = end;
  const mode = override?.mode.toLowerCase() ?? '';
  elements.mode.value = mode;
  elements.mode.parentElement.hidden = !hasMode;
  form.onsubmit = action(async () => {
    const typedEnd = elements.until.value;
    const until = typedEnd && (typedEnd === end ? override.until : new Date(typedEnd).toISOString());
    if (elements.rate.value.trim() === rate && elements.mode.value === mode && typedEnd === end) {
      throw new Error('Nothing is changed yet. Edit a field, or cancel.');
    }
    if (await apply({ rate: elements.rate.value.trim(), mode: elements.mode.value, until }) !== false) dialog.close();
  }, 'override-error');
  update(byId('override-title'), title);
  update(byId('override-label'), label);
  say('override-error');
  dialog.showModal();
}

async function isMeant(policy, current, rate) {
  const { dropped, startsAfresh, admitsNobody } = await post('override-check', { policy, current, rate });
  const doubts = [
    admitsNobody && 'This rate refuses every call that it applies to.',
    dropped.length && `This drops ${dropped.join(' and ')}, which will no longer be counted or enforced.`,
    startsAfresh.length && `${startsAfresh.join(' and ')} is counted in another way, so it starts with a whole new budget.`,
  ].filter(Boolean);
  return !doubts.length || confirmed(doubts.join(' '), 'Apply anyway');
}

// The server refuses the change if someone else's has come between.
const asShown = (override) => `${override?.rate ?? ''}|${override?.mode ?? ''}`;

export function openPolicyOverride({ name, rate: current, override }) {
  open(`Change ${name}`, current, override, true, async ({ rate, mode, until }) => {
    if (rate && rate !== current && !await isMeant(name, current, rate)) return false;
    // A rate that was only shown for editing goes on following the settings.
    const changed = rate === current && !override?.rate ? '' : rate;
    if (changed || mode) return change('override', { policy: name, rate: changed, mode, until, replaces: asShown(override) });
    if (!override) throw new Error('An end alone changes nothing. Give another rate or a mode too.');
    return change('revert', { policy: name, replaces: asShown(override) });
  });
}

// For a plan's rate, or a number of slots.
export function openSettingOverride({ name, otherOverrides }, setting, current) {
  const override = otherOverrides[setting];
  const isRate = setting.startsWith('rate');
  open(`Change ${setting} of ${name}`, current, override, false,
    async ({ rate, until }) => (!isRate || await isMeant(name, current, rate))
      && change('override', { policy: name, setting, value: rate, until, replaces: asShown(override) }),
    isRate ? undefined : 'Calls at once for each caller, or unlimited');
}

export function openCallerOverride(caller, apply) {
  const rates = caller.limits.map(({ rate }) => rate).join(', ') || 'unlimited';
  open(`Own limit of ${caller.label} in ${caller.policy}`, rates, caller.override, false,
    async ({ rate, until }) => await isMeant(caller.policy, rates, rate) && apply({ rate, until }));
}

byId('override-cancel').onclick = () => dialog.close();
