// Usage by day, summed up from the same CSV that can be downloaded.
import { getCsv, urlOf } from './api.js';
import { action, byId, cell, element, say, update } from './dom.js';
import { count } from './words.js';

const GAP = 'INCOMPLETE: ';

const form = byId('usage-form');
const { policy, from, to, caller } = form.elements;
const daysAgo = (days) => new Date(Date.now() - days * 86400000).toLocaleDateString('sv');
const query = () => ({ policy: policy.value, from: from.value, to: to.value });

// Only a policy's name can hold a comma, so a row is read from both ends.
function byDay(rows, wanted) {
  const days = new Map();
  for (const line of rows) {
    const cells = line.split(',');
    const [name, used] = [cells.at(-2), Number(cells.at(-1))];
    if (!name.toLowerCase().includes(wanted)) continue;
    const day = days.get(cells[0]) ?? { used: 0, callers: 0, most: 0 };
    days.set(cells[0], { ...day, used: day.used + used, callers: day.callers + 1, ...(used > day.most && { most: used, top: name }) });
  }
  return [...days].reverse();
}

async function show() {
  const lines = (await getCsv('usage', query())).split('\r\n').slice(1, -1);
  const gaps = lines.filter((line) => line.startsWith(GAP));
  const days = byDay(lines.slice(0, lines.length - gaps.length), caller.value.trim().toLowerCase());
  update(byId('usage-gaps'), gaps.map((gap) => element('li', {}, `Usage may be missing for ${gap.slice(GAP.length)}.`)));
  byId('usage-gaps').hidden = !gaps.length;
  update(byId('usage-days'), days.map(([date, day]) => element('tr', {},
    cell('', date), cell('Used', count(day.used), 'number'), cell('Callers', count(day.callers), 'number'),
    cell('Most', `${day.top}, ${count(day.most)}`))));
  byId('usage-table').hidden = !days.length;
  say('usage-note', !days.length && (gaps.length ? 'No usage is known for these days.' : 'Nothing was used on these days.'));
}

function pointDownload() {
  byId('usage-download').href = urlOf('usage', query());
}

export function showUsagePolicies(policies) {
  const names = policies.filter(({ keepsUsage }) => keepsUsage).map(({ name }) => name);
  update(policy, names.map((name) => element('option', { key: name }, name)));
  byId('usage').hidden = !names.length;
  pointDownload();
}

from.value = daysAgo(6);
to.value = daysAgo(-1);
form.onchange = pointDownload;
form.onsubmit = action(show, 'usage-error');
// A browser would save the server's complaint as the file.
byId('usage-download').onclick = (event) => {
  const fault = !from.value || !to.value ? 'Choose both days.' : to.value < from.value && '“To” is before “From”.';
  say('usage-error', fault);
  if (fault) event.preventDefault();
};
