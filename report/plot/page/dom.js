// Makes elements. A string is always text, and never markup.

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

/** @param {Child[]} children */
export function note(...children) {
  return html("p", { class: "note" }, ...children);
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
 * @param {[string, string][]} columns a heading and a class for each
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const heads = columns.map(([text, kind]) => html("th", { class: kind, scope: "col" }, text));
  const body = rows.map((row) =>
    html("tr", {}, ...row.map((cell, i) => html("td", { class: columns[i][1] }, cell))),
  );
  return html(
    "div",
    { class: "scrolls" },
    html("table", {}, html("thead", {}, html("tr", {}, ...heads)), html("tbody", {}, ...body)),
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
