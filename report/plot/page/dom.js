// Makes elements. A string is always text, and never markup.

import { keptFitting } from "./fit.js";

/** @typedef {Node | string} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  for (const child of children) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} name
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function html(name, attributes = {}, ...children) {
  return fill(document.createElement(name), attributes, children);
}

/**
 * @param {string} name
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {SVGElement}
 */
export function svg(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  return fill(element, attributes, children);
}

/**
 * @param {string} title
 * @param {string} className
 * @param {Child[]} children
 */
export function section(title, className, ...children) {
  return html("section", { class: className }, html("h2", {}, title), ...children);
}

/**
 * Keeps each word on one line. A browser would break "-T1" or "coarse-sync" at its hyphen.
 * @param {Child[]} children
 * @returns {Child[]}
 */
export function unbroken(...children) {
  return children.flatMap((child) => {
    if (typeof child !== "string" || !child.includes("-")) return [child];
    return child
      .split(/( +)/)
      .map((word) => (word.includes("-") ? html("span", { class: "word" }, word) : word));
  });
}

/** @param {Child[]} children */
export function note(...children) {
  return html("p", { class: "note" }, ...unbroken(...children));
}

/**
 * Returns a rounded figure that keeps its exact value for programs.
 * @param {number | null} value
 * @param {string} text
 */
export function datum(value, text) {
  return value === null ? text : html("data", { value }, text);
}

/**
 * Returns a line that tells of the point nearest to a click or tap in `picture`. A
 * finger cannot hover for a tooltip, nor hit a dot.
 * @param {Element} picture
 * @param {string} selector of the points
 * @param {(point: Element, index: number) => string} describe
 */
export function tappedPoint(picture, selector, describe) {
  const line = html("p", { class: "tapped", "aria-live": "polite" });
  picture.addEventListener("click", (event) => {
    const { clientX, clientY } = /** @type {MouseEvent} */ (event);
    const points = [...picture.querySelectorAll(selector)];
    const distances = points.map((point) => {
      const { x, y, width, height } = point.getBoundingClientRect();
      return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
    });
    const nearest = distances.indexOf(Math.min(...distances));
    if (nearest < 0) return;
    line.textContent = describe(points[nearest], nearest);
    for (const point of points) point.classList.toggle("picked", point === points[nearest]);
  });
  return line;
}

/**
 * @param {string} label
 * @param {() => void} act
 * @param {Attributes} attributes
 */
export function button(label, act, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", act);
  return element;
}

/**
 * Where a table is too wide for the page, each row becomes a block of labelled figures.
 * @param {[string, string][]} columns a heading and a class for each
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const heads = columns.map(([text, kind]) => html("th", { class: kind, scope: "col" }, text));
  /** @type {(child: Child, at: number) => Node} */
  const cell = (child, at) =>
    html("td", { class: columns[at][1], "data-label": columns[at][0] }, ...unbroken(child));
  const body = rows.map((row) => html("tr", {}, ...row.map(cell)));
  return keptFitting(
    html(
      "div",
      { class: "scrolls" },
      html("table", {}, html("thead", {}, html("tr", {}, ...heads)), html("tbody", {}, ...body)),
    ),
  );
}

/**
 * Draws the first `most` items, and the others only once the reader unfolds them. A
 * study of many commands would otherwise make the page slow and endless.
 * @template T
 * @param {T[]} items
 * @param {number} most
 * @param {(some: T[]) => Child[]} draw
 * @returns {Child[]}
 */
export function firstFew(items, most, draw) {
  if (items.length <= most) return draw(items);
  const rest = html("details", {}, html("summary", {}, `${items.length - most} more`));
  rest.addEventListener("toggle", () => rest.append(...draw(items.slice(most))), { once: true });
  return [...draw(items.slice(0, most)), rest];
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * Math.min(Math.max(share, 0), 1)).toFixed(4)}%`;
}

/**
 * Returns a style that puts an element between two fractions of its parent's width.
 * @param {number} from
 * @param {number} to
 */
export function across(from, to) {
  const width = Math.min(to, 1) - Math.max(from, 0);
  return `left:${percent(from)};width:${percent(width)}`;
}
