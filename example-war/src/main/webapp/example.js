// Sends each form by fetch. The bars show what the server's usage route says, and nothing is worked out here.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString('en');
const element = (name, properties) => Object.assign(document.createElement(name), properties);
const apiKey = () => ({ 'X-Api-Key': byId('customer').value });

// Without no-store, a browser holds a request back until an equal one has been answered.
const ask = (url, options) => fetch(url, { cache: 'no-store', signal: AbortSignal.timeout(45000), ...options });

function duration(seconds) {
  const [size, unit] = [[86400, 'day'], [3600, 'hour'], [60, 'minute']].find(([length]) => seconds >= 2 * length) ?? [1, 'second'];
  return new Intl.NumberFormat('en', { style: 'unit', unit, unitDisplay: 'long' }).format(Math.ceil(seconds / size));
}

function bar({ rate, limit, used, remaining, resetAfterSeconds }) {
  const label = element('label', {
    textContent: `${count(remaining)} of ${count(limit)} left at ${rate}${used > limit ? `, in debt by ${count(used - limit)}` : ''}`
      + (resetAfterSeconds ? `, full in ${duration(resetAfterSeconds)}` : ''),
  });
  label.append(element('progress', { max: limit, value: remaining }));
  return label;
}

function showBars(policies) {
  for (const place of document.querySelectorAll('[data-policy]')) {
    place.replaceChildren(...(policies.find(({ name }) => name === place.dataset.policy)?.limits.map(bar) ?? []));
  }
}

let user;
let latestRefresh = 0;

function showUser(name) {
  if (name !== user) {
    document.querySelectorAll('form:not([method]) output').forEach((output) => output.replaceChildren());
    if (name) document.querySelector('[name=username]').value = name;
  }
  user = name;
  byId('who').textContent = user ? `Signed in as ${user}.` : 'Not signed in, so you are counted by address. Sign in to see more bars.';
  byId('sign-out').hidden = !user;
  byId('admin').hidden = user !== 'operator';
}

async function refresh() {
  const number = ++latestRefresh;
  try {
    const [who, usage] = await Promise.all([ask('api/login'), ask('api/usage', { headers: apiKey() })]);
    const [name, { policies, detail }] = await Promise.all([who.text(), usage.json()]);
    if (number !== latestRefresh) return;
    if (who.ok) showUser(name);
    showBars(policies ?? []);
    byId('trouble').textContent = detail ?? '';
  } catch {
    showBars([]);
    byId('trouble').textContent = 'The server does not answer.';
  }
}

// A refusal is Weir's problem+json or, for the reports, the application's own envelope.
async function sentenceOf(response) {
  if (!response.headers.get('Content-Type')?.includes('json')) return response.text();
  const body = await response.json();
  return (body.detail ?? body.error?.message).replace(/ Try again (in \d+ s|later|shortly)\.$/, '');
}

function countDown(line, seconds) {
  const end = Date.now() + 1000 * seconds;
  const words = line.appendChild(element('span'));
  const tick = () => {
    const left = (end - Date.now()) / 1000;
    words.textContent = left > 0 ? ` Try again in ${duration(left)}.` : ' You can try again now.';
    if (left > 0 && line.isConnected) setTimeout(tick, 250);
  };
  tick();
}

// Paced calls are sent together and leave in any order, so each row takes its place by its time.
function showGaps(output) {
  const timed = [...output.children].filter((line) => line.dataset.left).sort((a, b) => a.dataset.left - b.dataset.left);
  timed.forEach((line, i) => {
    const time = new Date(Number(line.dataset.left)).toLocaleTimeString('en-GB', { hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 });
    line.textContent = `200 Left at ${time}${i ? `, ${line.dataset.left - timed[i - 1].dataset.left} ms later` : ''}`;
  });
  output.prepend(...timed);
}

async function send(form, button, output) {
  const fields = new URLSearchParams(new FormData(form));
  const url = new URL(button?.getAttribute('formaction') ?? form.action, location);
  const line = output.appendChild(element('div', { textContent: '…', className: 'running' }));
  try {
    const response = await ((button?.formMethod || form.method) === 'post'
      ? ask(url, { method: 'POST', body: fields })
      : ask(url.search ? url : `${url}?${fields}`, { headers: apiKey() }));
    const text = await sentenceOf(response);
    line.className = response.ok ? '' : 'refused';
    line.textContent = `${response.status} ${text.length > 120 && response.ok ? `${text.slice(0, 40).replaceAll('\n', ' ')}…` : text}`;
    if (response.headers.has('Retry-After')) countDown(line, Number(response.headers.get('Retry-After')));
    if (text.startsWith('Left at ')) {
      line.dataset.left = Date.parse(text.slice('Left at '.length));
      showGaps(output);
    }
    // The usage route has nothing on a visitor who is counted by address for want of a user, but the header has.
    const place = form.querySelector('[data-policy]:empty');
    const left = place && response.headers.get('RateLimit')?.match(new RegExp(`"${place.dataset.policy}[^"]*";r=(\\d+)`))?.[1];
    if (left && response.ok) line.append(` (${count(Number(left))} left)`);
  } catch {
    Object.assign(line, { className: 'refused', textContent: 'The server does not answer.' });
  }
  await refresh();
}

for (const form of document.forms) {
  const output = form.appendChild(element('output'));
  // A call that is still running keeps its row.
  const dropEnded = () => output.querySelectorAll(':scope > :not(.running)').forEach((line) => line.remove());
  form.onchange = () => {
    dropEnded();
    refresh();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    dropEnded();
    for (let i = 0; i < (event.submitter?.dataset.times ?? form.dataset.times ?? 1); i++) send(form, event.submitter, output);
  };
}

byId('sign-out').onclick = async () => {
  await ask('api/login', { method: 'DELETE' }).catch(() => {});
  document.querySelector('form[method] output').replaceChildren();
  await refresh();
};

async function keepFresh() {
  await refresh();
  setTimeout(keepFresh, 1000);
}

if (new URLSearchParams(location.search).has('sign-in')) {
  document.querySelector('[name=username]').value = 'operator';
  document.querySelector('form[method] output').append(element('div', { textContent: 'Sign in as operator to open the operator’s page.' }));
}

keepFresh();
byId('store').textContent = await (await ask('api/store')).text();
