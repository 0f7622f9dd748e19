// Stacked bars of admitted and refused calls, one bar a second, newest on the right.

const MARGIN = { left: 44, right: 4, top: 8, bottom: 20 };

function shape(name, attributes, text = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', name);
  Object.entries(attributes).forEach(([key, value]) => node.setAttribute(key, value));
  node.textContent = text;
  return node;
}

function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [2, 4, 10].map((step) => step * power).find((top) => top >= value);
}

export function drawChart(svg, { steps, allowed, refused }) {
  const { width, height } = svg.getBoundingClientRect();
  const floor = height - MARGIN.bottom;
  const right = width - MARGIN.right;
  const top = roundedUp(Math.max(1, ...allowed.map((count, i) => count + refused[i])));
  const tall = (count) => (count / top) * (floor - MARGIN.top);
  const step = (right - MARGIN.left) / steps;
  const compact = new Intl.NumberFormat('en', { notation: 'compact' });

  const grid = [0, top / 2, top].flatMap((value) => [
    shape('line', { x1: MARGIN.left, x2: right, y1: floor - tall(value), y2: floor - tall(value) }),
    shape('text', { x: MARGIN.left - 8, y: floor - tall(value) + 4, 'text-anchor': 'end' }, compact.format(value)),
  ]);
  const times = [
    shape('text', { x: MARGIN.left, y: height - 4 }, `${steps / 60} min ago`),
    shape('text', { x: right, y: height - 4, 'text-anchor': 'end' }, 'now'),
  ];
  const bars = allowed.flatMap((count, i) => {
    const x = right - (allowed.length - i) * step;
    const bar = (kind, below, size) => shape('rect', { class: kind, x, width: step * 0.8, y: floor - tall(below + size), height: tall(size) });
    return [count && bar('allowed', 0, count), refused[i] && bar('refused', count, refused[i])].filter(Boolean);
  });
  svg.replaceChildren(...grid, ...times, ...bars);
}
