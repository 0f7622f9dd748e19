// The dialog that changes a policy, or one caller's limit.
import { change, post } from './api.js';
import { action, byId, confirmed, say } from './dom.js';

const dialog = byId('override');
const form = dialog.querySelector('form');

// What a datetime-local field shows for a moment.
const local = (iso) => new Date(Date.parse(iso) - new Date(iso).getTimezoneOffset() * 60000).toISOString().slice(0, 16);

function open(title, rate, override, hasMode, apply) {
  const end = override?.until ? local(override.until) : '';
  const { elements } = form;
  elements.rate.value = rate;
  elements.until.value = end;
  elements.mode.value = override?.mode.toLowerCase() ?? '';
  elements.mode.parentElement.hidden = !hasMode;
  form.onsubmit = action(async () => {
    const typedEnd = elements.until.value;
    const until = typedEnd && (typedEnd === end ? override.until : new Date(typedEnd).toISOString());
    if (await apply({ rate: elements.rate.value.trim(), mode: elements.mode.value, until }) !== false) dialog.close();
  }, 'override-error');
  byId('override-title').textContent = title;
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

export function openPolicyOverride({ name, rate: current, override }) {
  open(`Change ${name}`, current, override, true, async ({ rate, mode, until }) => {
    if (rate && rate !== current && !await isMeant(name, current, rate)) return false;
    // A rate that was only shown for editing goes on following the settings.
    const changed = rate === current && !override?.rate ? '' : rate;
    if (changed || mode) return change('override', { policy: name, rate: changed, mode, until });
    return override && change('revert', { policy: name });
  });
}

export function openCallerOverride(caller, apply) {
  const rates = caller.limits.map(({ rate }) => rate).join(', ') || 'unlimited';
  open(`Own limit of ${caller.label} in ${caller.policy}`, rates, caller.override, false,
    async ({ rate, until }) => await isMeant(caller.policy, rates, rate) && apply({ rate, until }));
}

byId('override-cancel').onclick = () => dialog.close();
