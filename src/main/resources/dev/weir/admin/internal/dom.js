// Builds and updates the page. All text goes in as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

// A sign such as U+202E would turn the rest of its line around, so it is spelt out.
const visible = (text) => text.replace(/\p{Cf}/gu, (sign) => `\\u${sign.codePointAt(0).toString(16).padStart(4, '0')}`);

const present = (children) => children.flat(2).filter((child) => child).map((child) => (typeof child === 'string' ? visible(child) : child));

// `key` tells an element from its siblings across updates.
export function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...present(children));
  return node;
}

export const small = (text) => text && element('small', {}, text);
export const note = (...text) => element('p', { className: 'quiet' }, ...text);
export const pill = (text, tone = '') => element('span', { className: `pill ${tone}` }, text);

// On a narrow screen a cell stands under its neighbour, beside its label.
export function cell(label, children, className = '') {
  const node = element('td', { className }, children);
  node.dataset.label = label;
  return node;
}

// Changes only what differs, so that the focus, a selection and half-typed text outlive each refresh.
export function update(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const focused = document.activeElement;
  const identity = (node, index) => `${node.nodeName} ${node.key ?? index}`;
  const old = new Map([...parent.childNodes].map((node, index) => [identity(node, index), node]));
  const kept = wanted.map((node, index) => adopt(old.get(identity(node, index)), node));
  const staying = new Set(kept);
  [...parent.childNodes].filter((node) => !staying.has(node)).forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}

function adopt(old, node) {
  if (!old) return node;
  if (node instanceof Text) {
    if (old.data !== node.data) old.data = node.data;
    return old;
  }
  old.getAttributeNames().filter((name) => !node.hasAttribute(name)).forEach((name) => old.removeAttribute(name));
  [...node.attributes].filter(({ name, value }) => old.getAttribute(name) !== value).forEach(({ name, value }) => old.setAttribute(name, value));
  Object.assign(old, { onclick: node.onclick, onsubmit: node.onsubmit });
  update(old, [...node.childNodes]);
  return old;
}

export function say(id, ...message) {
  update(byId(id), message);
  byId(id).hidden = !present(message).length;
}

// Wraps an event handler, so that its failure is shown. A double click's second half would meet another button.
export function action(task, noticeId = 'notice') {
  return async (event) => {
    event.preventDefault();
    if (event.detail > 1) return;
    say(noticeId);
    try {
      await task(event);
    } catch (error) {
      say(noticeId, error.message, ' ', button('Dismiss', () => say(noticeId), { className: 'link' }));
    }
  };
}

export const button = (text, task, properties) => element('button', { type: 'button', key: text, onclick: action(task), ...properties }, text);

// Asks in a dialog whose safe answer has the focus.
export function confirmed(question, yes) {
  const dialog = byId('confirm');
  update(byId('confirm-text'), question);
  byId('confirm-yes').textContent = yes;
  byId('confirm-yes').onclick = action(() => dialog.close('yes'));
  byId('confirm-no').onclick = action(() => dialog.close(''));
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => { dialog.onclose = () => resolve(dialog.returnValue === 'yes'); });
}
