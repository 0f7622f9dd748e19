// Sends each form by fetch, and draws its budget from the RateLimit headers.

// '"api";r=3;t=12, ...' becomes { api: { r: 3, t: 12 }, ... }.
function parse(header) {
  return Object.fromEntries([...(header ?? '').matchAll(/"([^"]*)"([^,]*)/g)].map(([, name, rest]) => [
    name, Object.fromEntries([...rest.matchAll(/(\w)=(\d+)/g)].map(([, key, value]) => [key, Number(value)])),
  ]));
}

// No request is needed to see permits return: each one is back a window after it was taken.
function record(bars, response) {
  const policies = parse(response.headers.get('RateLimit-Policy'));
  for (const [name, { r, t }] of Object.entries(parse(response.headers.get('RateLimit')))) {
    if (name === 'everyone' && response.ok) continue;
    const { q, w } = policies[name];
    const before = bars.get(name);
    const size = Math.max(q, r + (response.ok ? 1 : 0), before?.q === q ? before.size : 0);
    const now = Date.now();
    const pending = (before?.returns ?? []).filter((time) => time > now).slice(0, size - r);
    const spacing = size > q ? (w * 1000) / q : 0;
    while (pending.length < Math.min(size - r, 100)) {
      pending.push(pending.length && spacing ? pending.at(-1) + spacing : now + (pending.length && w && t + 1 < w && size <= 10 ? w : t) * 1000);
    }
    bars.set(name, { q, size, left: r, returns: pending });
  }
}

function draw(place, bars) {
  place.replaceChildren(...[...bars].map(([name, { size, left, returns }]) => {
    const waiting = returns.filter((time) => time > Date.now());
    const value = left + returns.length - waiting.length;
    const next = waiting.length ? `, more in ${Math.ceil((waiting[0] - Date.now()) / 1000).toLocaleString('en')} s` : '';
    const label = document.createElement('label');
    label.append(`${name}: ${value} of ${size} left${next}`, Object.assign(document.createElement('progress'), { max: size, value }));
    return label;
  }));
}

async function showUser() {
  const user = await (await fetch('api/login')).text();
  document.getElementById('who').textContent = user ? `Signed in as ${user}.` : 'Not signed in, so you are counted by address.';
  document.getElementById('admin').hidden = user !== 'operator';
}

for (const form of document.forms) {
  const bars = new Map();
  const place = form.appendChild(document.createElement('div'));
  const output = form.appendChild(document.createElement('output'));
  setInterval(() => draw(place, bars), 250);

  async function send() {
    const post = form.method === 'post';
    const response = await fetch(form.action, post ? { method: 'POST', body: new URLSearchParams(new FormData(form)) } : {});
    const line = `${response.status} ${await response.text()}\n`;
    output.textContent = (form.dataset.times ? output.textContent : '') + line;
    output.className = response.ok ? '' : 'refused';
    if (!form.dataset.times && !(post && response.ok)) record(bars, response);
    draw(place, bars);
    if (post) await showUser();
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    if (form.dataset.times) output.textContent = '';
    for (let i = 0; i < (form.dataset.times ?? 1); i++) send();
  };
}
showUser();
