// A small chart of dots over a band, for the spread and the sync.

import { html, svg, tappedPoint } from "./dom.js";
import { prefixFor, ticksOf, toStep } from "./units.js";

/**
 * @typedef {object} Scatter
 * @property {number} width
 * @property {string} title a description for screen readers
 * @property {string} unit of the values
 * @property {string} xLabel
 * @property {[number, number]} xRange
 * @property {boolean} whole whether x takes only whole numbers
 * @property {[number, number][]} dots
 * @property {[number, number, number][]} band x, low and high
 * @property {number} level the value at which a horizontal line is drawn
 * @property {(dot: [number, number]) => string} describe what a tap on a dot tells
 */

const PLOT = { left: 62, right: 12, top: 18, bottom: 118, height: 150 };

/**
 * @param {Scatter} chart
 * @returns {[number, number]}
 */
function valueRange(chart) {
  const values = [
    chart.level,
    ...chart.dots.map(([, y]) => y),
    ...chart.band.flatMap(([, low, high]) => [low, high]),
  ];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const padding = Math.max(0.08 * (high - low), 1e-6 * Math.abs(high)) || 1;
  return [low - padding, high + padding];
}

/** @param {Scatter} chart */
export function scatter(chart) {
  const [low, high] = valueRange(chart);
  const [from, to] = chart.xRange;
  const right = chart.width - PLOT.right;
  /** @type {(x: number) => number} */
  const xOf = (x) => PLOT.left + ((x - from) / (to - from)) * (right - PLOT.left);
  /** @type {(y: number) => number} */
  const yOf = (y) => PLOT.top + ((high - y) / (high - low)) * (PLOT.bottom - PLOT.top);
  /** @type {(y: number, kind: string) => SVGElement} */
  const rule = (y, kind) => svg("path", { d: `M${PLOT.left} ${yOf(y)}H${right}`, class: kind });
  /** @type {(x: number, y: number, anchor: string, text: string) => SVGElement} */
  const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

  const [prefix, factor] = prefixFor(Math.max(-low, high), chart.unit);
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${chart.width} ${PLOT.height}`, class: "scatter", role: "img" },
    svg("title", {}, chart.title),
    label(PLOT.left - 6, 10, "end", prefix + chart.unit),
    label((PLOT.left + right) / 2, PLOT.height - 3, "middle", chart.xLabel),
  );
  const yTicks = ticksOf(low, high, 5);
  for (const y of yTicks.values) {
    const text = toStep(y / factor, yTicks.step / factor);
    picture.append(rule(y, "grid"), label(PLOT.left - 6, yOf(y) + 4, "end", text));
  }
  const parts = Math.round(chart.width / 70);
  const xTicks = ticksOf(from, to, chart.whole ? Math.min(parts, to - from) : parts);
  for (const x of xTicks.values) {
    picture.append(label(xOf(x), PLOT.bottom + 14, "middle", toStep(x, xTicks.step)));
  }
  const outline = [
    ...chart.band.map(([x, , top]) => `${xOf(x)},${yOf(top)}`),
    ...chart.band.map(([x, bottom]) => `${xOf(x)},${yOf(bottom)}`).reverse(),
  ];
  picture.append(svg("polygon", { points: outline.join(" "), class: "band" }));
  picture.append(rule(chart.level, "level"));
  const r = chart.dots.length > 60 ? 1.4 : 2.8;
  for (const [x, y] of chart.dots) {
    picture.append(svg("circle", { cx: xOf(x), cy: yOf(y), r }));
  }
  const tapped = tappedPoint(picture, "circle", (_, at) => chart.describe(chart.dots[at]));
  return html("div", {}, picture, tapped);
}
