// Stacked bars of decisions, one bar for each step of time, newest on the right.
import { update } from './dom.js';
import { count, duration } from './words.js';

export const OUTCOMES = { allowed: 'Admitted', refused: 'Refused', unavailable: 'Got a 503', shadow_refused: 'Admitted, shadow would refuse' };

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

export function drawChart(svg, traffic) {
  const { steps, stepSeconds, allowed } = traffic;
  const outcomes = Object.keys(OUTCOMES);
  const { width, height } = svg.getBoundingClientRect();
  const floor = height - MARGIN.bottom;
  const right = width - MARGIN.right;
  const top = roundedUp(Math.max(1, ...allowed.map((_, i) => outcomes.reduce((sum, outcome) => sum + traffic[outcome][i], 0))));
  const tall = (size) => (size / top) * (floor - MARGIN.top);
  const step = (right - MARGIN.left) / steps;
  const compact = new Intl.NumberFormat('en', { notation: 'compact' });

  const grid = [0, top / 2, top].flatMap((value) => [
    shape('line', { x1: MARGIN.left, x2: right, y1: floor - tall(value), y2: floor - tall(value) }),
    shape('text', { x: MARGIN.left - 8, y: floor - tall(value) + 4, 'text-anchor': 'end' }, compact.format(value)),
  ]);
  const times = [
    shape('text', { x: MARGIN.left, y: height - 4 }, `${duration(steps * stepSeconds)} ago`),
    shape('text', { x: right, y: height - 4, 'text-anchor': 'end' }, 'now'),
  ];
  const bars = allowed.flatMap((_, i) => {
    const x = right - (allowed.length - i) * step;
    let stacked = 0;
    return outcomes.filter((outcome) => traffic[outcome][i]).map((outcome) => {
      const size = Math.max(1, tall(traffic[outcome][i]));
      stacked += size;
      const bar = shape('rect', { class: outcome, x, width: step * 0.8, y: floor - stacked, height: size });
      bar.append(shape('title', {}, `${OUTCOMES[outcome]}: ${count(traffic[outcome][i])}`));
      return bar;
    });
  });
  update(svg, grid, times, bars);
}
