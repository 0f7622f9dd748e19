// The bans in force, a page at a time.
import { change, get } from './api.js';
import { callerLink, lookUp } from './callers.js';
import { action, button, byId, cell, element, say, small, update } from './dom.js';
import { count, duration } from './words.js';

let offset = 0;

async function unban({ policy, id }) {
  await change('unban', { policy, id });
  await lookUp({ policy, id });
}

function row(ban) {
  const lift = ban.paused ? 'Resume' : 'Unban';
  return element('tr', { key: `${ban.policy} ${ban.id}` },
    cell('', [callerLink(ban), small(`in ${ban.policy}${ban.by ? `, by ${ban.by}` : ''}${ban.paused ? ', paused by the partner’s answer' : ''}`),
      ban.id.includes('#') && small('Only a digest is kept. Search for a whole name or key to see whether it is this one.')]),
    cell('Left', [duration(ban.bannedForSeconds), ban.mode !== 'enforce' && small(`not enforced: ${ban.mode}`)], 'number'),
    cell('', element('div', { className: 'actions' }, button(lift, () => unban(ban), { ariaLabel: `${lift} ${ban.caller}` }))));
}

function turn(text, to, possible) {
  return button(text, () => { offset = to; return refreshBans(); }, { disabled: !possible });
}

export async function refreshBans() {
  const query = { search: byId('ban-search').value, offset };
  const answer = await get('bans', query).catch((error) => {
    if (error.status !== 503) throw error;
  });
  if (query.search !== byId('ban-search').value || query.offset !== offset) return;
  const { total, pageSize, newestFirst, bans } = answer ?? { total: 0, bans: [] };
  if (answer && offset && offset >= total) {
    offset = 0;
    return refreshBans();
  }
  update(byId('bans'), bans.map(row));
  const none = query.search ? 'No ban matches.' : 'No ban is listed.';
  say('ban-count', !answer ? 'Not known now: the store does not answer.'
    : total ? `${count(offset + 1)} to ${count(offset + bans.length)} of ${count(total)}${newestFirst ? ', newest first' : ', in no order'}` : none);
  update(byId('ban-pages'), total > pageSize && [
    turn(newestFirst ? 'Newer' : 'Back', offset - pageSize, offset > 0),
    turn(newestFirst ? 'Older' : 'Next', offset + pageSize, offset + pageSize < total)]);
}

let typing;
byId('ban-search').oninput = (event) => {
  offset = 0;
  clearTimeout(typing);
  typing = setTimeout(action(refreshBans), 200, event);
};
