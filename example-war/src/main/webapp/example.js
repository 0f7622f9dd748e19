// Sends each form by fetch. The bars show what the server's usage route says, and nothing is worked out here.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString('en');
const element = (name, properties) => Object.assign(document.createElement(name), properties);
const apiKey = () => ({ 'X-Api-Key': byId('customer').value });

// Without no-store, a browser holds a request back until an equal one has been answered.
const ask = (url, options) => fetch(url, { cache: 'no-store', signal: AbortSignal.timeout(15000), ...options });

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
  if (name !== user) document.querySelectorAll('form:not([method]) output').forEach((output) => output.replaceChildren());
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
  const sentence = body.detail ?? body.error?.message;
  const wait = Number(response.headers.get('Retry-After'));
  return wait ? `${sentence.replace(/ Try again in \d+ s\.$/, '')} Try again in ${duration(wait)}.` : sentence;
}

async function send(form, output) {
  const fields = new URLSearchParams(new FormData(form));
  const line = output.appendChild(element('div', { textContent: '…' }));
  try {
    const response = await (form.method === 'post'
      ? ask(form.action, { method: 'POST', body: fields })
      : ask(`${form.action}?${fields}`, { headers: apiKey() }));
    line.className = response.ok ? '' : 'refused';
    const text = await sentenceOf(response);
    line.textContent = `${response.status} ${text.length > 120 && response.ok ? `${text.slice(0, 40).replaceAll('\n', ' ')}…` : text}`;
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
  form.onchange = () => {
    output.replaceChildren();
    refresh();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    output.replaceChildren();
    for (let i = 0; i < (form.dataset.times ?? 1); i++) send(form, output);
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

keepFresh();
byId('store').textContent = await (await ask('api/store')).text();
