// What this node sheds when it is overloaded, and whose it is.
import { byId, element, pill, say, update } from './dom.js';
import { count, several } from './words.js';

export function showOverload(overload) {
  byId('overload').hidden = !overload;
  if (!overload) return;
  const { mode, limit, inProgress, routes, shed, mostShed } = overload;
  const shadow = mode === 'shadow';
  update(byId('overload-state'), limit ? pill(shadow ? 'Would shed' : 'Shedding', 'bad') : pill('Nothing is shed', 'good'));
  say('overload-limit', `${several(inProgress, 'request')} in progress.`, limit && ` The learned limit is ${count(limit)}, on ${routes.join(', ')}.`);
  say('overload-total', `${shadow ? 'Would have shed' : 'Shed'} since the start: ${count(shed.first)} of the first class, `
    + `${count(shed.normal)} ordinary requests, and ${count(shed.last)} of the last class.`);
  update(byId('most-shed'), mostShed.map((row) => element('tr', { key: row.caller },
    element('td', {}, row.caller), element('td', { className: 'number' }, count(row.shed)))));
  byId('most-shed-table').hidden = !mostShed.length;
}
