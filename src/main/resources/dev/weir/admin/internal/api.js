// Calls the JSON API. A failure has a `status`: the server's, or 0 if it did not answer.

const PATIENCE_MILLIS = 8000;

// No other site can read this cookie, so the same text in a header shows that a request is this page's own.
function secret() {
  const known = document.cookie.match(/(?:^|; )weir-admin=(\w+)/)?.[1];
  if (known) return known;
  const made = crypto.getRandomValues(new Uint32Array(4)).join('');
  document.cookie = `weir-admin=${made}; SameSite=Strict`;
  return made;
}

// A page opened as user:password@host may not fetch relative to its own URL.
export const urlOf = (route, query = {}) => new URL(`api/${route}?${new URLSearchParams(query)}`, location.origin + location.pathname);

const failure = (status, message) => Object.assign(new Error(message), { status });

// A header that the application demands of each POST, such as Spring Security's token. The server names it.
let demanded = {};

async function send(url, options, type) {
  const response = await fetch(url, { headers: { 'X-Weir-Admin': secret(), ...demanded }, redirect: 'manual', ...options }).catch(() => {
    throw failure(0, 'The server does not answer.');
  });
  const [name, value] = response.headers.get('X-Weir-Send')?.split(' ') ?? [];
  if (name) demanded = { [name]: value };
  const sent = response.headers.get('Content-Type') ?? '';
  if (response.ok && sent.includes(type)) return response;
  if (sent.includes('problem+json')) throw failure(response.status, (await response.json()).detail);
  // A container that guards this path itself answers with its login page, or with a redirect to that.
  if (response.ok || response.type === 'opaqueredirect') throw failure(401, 'You are not signed in.');
  throw failure(response.status === 503 ? 0 : response.status, `The server answered ${response.status}.`);
}

const json = async (url, options) => (await send(url, { signal: AbortSignal.timeout(PATIENCE_MILLIS), ...options }, 'json')).json();

export const get = (route, query) => json(urlOf(route, query));
export const getCsv = async (route, query) => (await send(urlOf(route, query), {}, 'csv')).text();
export const post = (route, parameters) => json(urlOf(route), { method: 'POST', body: new URLSearchParams(parameters) });

// Changes something, and has the whole page catch up.
export async function change(route, parameters) {
  const answer = await post(route, parameters);
  document.dispatchEvent(new Event('changed'));
  return answer;
}
