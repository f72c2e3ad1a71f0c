// Fits tables and charts to the page's width, on screen and on paper.

/** The classes that make a table narrower, in the order in which they are tried. */
const SQUEEZES = ["tight", "stacked"];

/** @type {WeakMap<Element, () => void>} */
const redraws = new WeakMap();
/** @type {Element[]} */
const unfitted = [];

/** @param {Element[]} holders of tables or charts */
function fitEach(holders) {
  for (const holder of holders) {
    holder.classList.remove(...SQUEEZES);
    redraws.get(holder)?.();
  }
  // All are measured before any is changed, as each change costs a layout.
  for (const squeeze of SQUEEZES) {
    const wide = holders.filter((holder) => holder.scrollWidth > holder.clientWidth);
    for (const holder of wide) holder.classList.add(squeeze);
  }
}

/**
 * Has `holder` fitted as soon as its maker has put it on the page, and by fitPage().
 * @param {HTMLElement} holder
 */
export function keptFitting(holder) {
  holder.classList.add("fits");
  if (unfitted.push(holder) === 1) queueMicrotask(() => fitEach(unfitted.splice(0)));
  return holder;
}

/**
 * Returns a holder whose content is drawn for the width that it has.
 * @param {(widthPx: number) => Node} draw
 */
export function drawnToWidth(draw) {
  const holder = document.createElement("div");
  let drawnPx = 0;
  redraws.set(holder, () => {
    if (drawnPx === holder.clientWidth) return;
    drawnPx = holder.clientWidth;
    holder.replaceChildren(draw(drawnPx));
  });
  return keptFitting(holder);
}

/** Fits everything to the page's present width. */
export function fitPage() {
  unfitted.length = 0;
  fitEach([...document.querySelectorAll(".fits")]);
}

/**
 * Puts a copy of each canvas's pixels beside it, to be printed in its place. Chromium
 * prints a resized canvas by replaying its strokes, and gets what was erased wrong.
 * @param {boolean} printing if false, the copies are only removed
 */
export function copyCanvases(printing) {
  for (const copy of document.querySelectorAll("canvas.copy")) copy.remove();
  for (const canvas of printing ? document.querySelectorAll("canvas") : []) {
    const copy = /** @type {HTMLCanvasElement} */ (canvas.cloneNode());
    copy.classList.add("copy");
    if (canvas.width && canvas.height) copy.getContext("2d")?.drawImage(canvas, 0, 0);
    canvas.after(copy);
  }
}
