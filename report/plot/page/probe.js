// The mouse, a finger and the keys on the plots: they read values, and select a range.

import { across, html } from "./dom.js";

/** @import {TimePlot} from "./timeline.js" */

const LEAST_DRAG_PX = 4;
// How far to each side a spike is still found. A finger is less exact than a mouse.
const MOUSE_PX = 2;
const FINGER_PX = 8;
// The arrow keys cross the view in so many steps, which leave no sample out.
const KEY_STEPS = 100;

export class Probe {
  /** @param {TimePlot} plot */
  constructor(plot) {
    this.plot = plot;
    /** @type {number | null} where the probe is, as a share of the view */
    this.share = null;
    this.swept = html("div");
    this.element = html("div", { class: "sweep", hidden: "" }, this.swept);
    this.followPointer();
    plot.stack.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.altKey || event.metaKey) return;
      if (this.obey(event.key, event.shiftKey)) event.preventDefault();
    });
  }

  /**
   * Shows the values around a share of the view.
   * @param {number} share
   * @param {number} reach to each side
   */
  point(share, reach) {
    const ends = [Math.max(share - reach, 0), Math.min(share + reach, 1)];
    const [fromS, toS] = ends.map((end) => this.plot.timeAt(end));
    this.share = share;
    this.element.hidden = false;
    this.swept.style.cssText = across(ends[0], ends[1]);
    for (const panel of this.plot.panels) panel.point(fromS, toS, share);
  }

  clear() {
    this.share = null;
    this.element.hidden = true;
    for (const panel of this.plot.panels) panel.pointed.replaceChildren();
  }

  followPointer() {
    const { plot } = this;
    const stack = plot.stack;
    /** @type {number | null} */
    let start = null;
    const axis = () => plot.panels[0].axis.getBoundingClientRect();
    /** @type {(event: PointerEvent) => number} */
    const shareOf = ({ clientX }) =>
      Math.min(Math.max((clientX - axis().left) / axis().width, 0), 1);
    /** @type {(event: PointerEvent) => number} */
    const reachPx = ({ pointerType }) => (pointerType === "touch" ? FINGER_PX : MOUSE_PX);
    /** @type {(event: PointerEvent) => void} */
    const follow = (event) => {
      const share = shareOf(event);
      this.point(share, reachPx(event) / axis().width);
      if (start !== null && start !== share) {
        this.swept.style.cssText = across(Math.min(share, start), Math.max(share, start));
      }
    };
    stack.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      start = shareOf(event);
      stack.setPointerCapture(event.pointerId);
    });
    stack.addEventListener("pointermove", follow);
    stack.addEventListener("pointerup", (event) => {
      const [from, to] = [shareOf(event), start ?? shareOf(event)].sort((a, b) => a - b);
      const dragged = (to - from) * axis().width >= Math.max(LEAST_DRAG_PX, 2 * reachPx(event));
      start = null;
      if (dragged) plot.zoom(plot.timeAt(from), plot.timeAt(to));
      else follow(event);
    });
    // A finger leaves as it lifts, and would take the value with it.
    stack.addEventListener(
      "pointerleave",
      ({ pointerType }) => pointerType === "mouse" && this.clear(),
    );
    stack.addEventListener("pointercancel", () => {
      start = null;
      this.clear();
    });
    stack.addEventListener("dblclick", () => plot.showAll());
  }

  /**
   * Returns whether the key means something here.
   * @param {string} key
   * @param {boolean} shifted
   */
  obey(key, shifted) {
    const { plot } = this;
    const half = 0.5 / KEY_STEPS;
    const way = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    const middle = this.share ?? 0.5;
    if (way && shifted) plot.move(way / 2, 1 + way / 2);
    else if (way) {
      const next = (this.share ?? (way > 0 ? -half : 1 + half)) + 2 * half * way;
      this.point(Math.min(Math.max(next, half), 1 - half), half);
    } else if (key === "+" || key === "=") plot.move(middle - 0.25, middle + 0.25);
    else if (key === "-") plot.move(-0.5, 1.5);
    else if (key === "0") plot.showAll();
    else if (key === "Escape") this.clear();
    else return false;
    return true;
  }
}
