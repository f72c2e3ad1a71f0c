// The range of time in view: its limits, and the two fields in which it is typed.

import { html } from "./dom.js";
import { toStep } from "./units.js";

/** @import {Timeline, View} from "./types.js" */

// The zoom has a limit, since the cells' times are 32-bit fractions of the timeline.
const SHORTEST_SHARE = 1e-8;
// A dragged range has its ends rounded to about this share of its length.
const STEP_SHARE = 1e-4;
/** @type {Record<string, number>} */
const PER_SECOND = { s: 1, ms: 1e3, us: 1e6, µs: 1e6, μs: 1e6 };

/** @param {Timeline} timeline */
export function shortestS({ beginS, endS }) {
  return (endS - beginS) * SHORTEST_SHARE;
}

/**
 * @param {Timeline} timeline
 * @returns {View}
 */
export function wholeView({ beginS, endS }) {
  return { fromS: beginS, toS: endS, bar: null };
}

/**
 * Returns the part of a range that lies in the timeline. Its ends are rounded, so
 * that the times that a reader sees are those of the figures.
 * @param {Timeline} timeline
 * @param {number} fromS
 * @param {number} toS
 * @returns {View}
 */
export function roundedView({ beginS, endS }, fromS, toS) {
  /** @type {(timeS: number) => number} */
  const round = (timeS) => Number(toStep(timeS, (toS - fromS) * STEP_SHARE));
  return {
    fromS: fromS <= beginS ? beginS : Math.max(round(fromS), beginS),
    toS: toS >= endS ? endS : Math.min(round(toS), endS),
    bar: null,
  };
}

/**
 * Returns both ends as text. Only the timeline's own ends have digits to drop.
 * @param {Timeline} timeline
 * @param {View} view
 */
export function endsAsText({ beginS, endS }, { fromS, toS }) {
  return [fromS, toS].map((timeS) => {
    const own = timeS === beginS || timeS === endS;
    return String(own ? Number(toStep(timeS, ((toS - fromS) * STEP_SHARE) / 100)) : timeS);
  });
}

/**
 * Reads seconds such as "1.5", "1,5 s" or "1500 ms". Anything else is NaN, and so is
 * "1,500", whose comma may be either kind.
 * @param {string} text
 */
function readTime(text) {
  const [, digits, unit = "s"] =
    text.trim().match(/^([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*([muµμ]?s)?$/) ?? [];
  if (!digits || /^[-+]?[1-9]\d{0,2},\d{3}$/.test(digits)) return NaN;
  return Number((Number(digits.replace(",", ".")) / PER_SECOND[unit]).toPrecision(15));
}

/**
 * Returns the view of a range that a person gave, or null with the reason. A view
 * that is not all of the range has a remark too. An empty end is the timeline's.
 * @param {Timeline} timeline
 * @param {string[]} texts from and to
 * @returns {{view: View | null, remark: string}}
 */
export function readRange(timeline, texts) {
  const { beginS, endS } = timeline;
  const [fromS, toS] = texts.map((text, i) => (text.trim() ? readTime(text) : [beginS, endS][i]));
  const held = `This page holds ${endsAsText(timeline, wholeView(timeline)).join(" to ")} s`;
  const view = { fromS: Math.max(fromS, beginS), toS: Math.min(toS, endS), bar: null };
  const unread = [fromS, toS].findIndex(Number.isNaN);
  let reason = "";
  if (unread >= 0) reason = `"${texts[unread]}" is not a time such as 1.5 or 1500 ms.`;
  else if (fromS >= toS && fromS < endS) reason = `"from" must be before "to".`;
  else if (view.fromS >= view.toS) reason = `${held}, and nothing of that range.`;
  else if (view.toS - view.fromS <= shortestS(timeline)) {
    reason = "That range is too short for this page; give it to leap plot as --from and --to.";
  }
  if (reason) return { view: null, remark: reason };
  const cut = view.fromS > fromS || view.toS < toS;
  return { view, remark: cut ? `${held}, so the range is cut to that.` : "" };
}

/**
 * The fields "from" and "to", which are read together. While they hold anything but
 * the range in view, `doubt` says so, and no figure may be shown below them.
 */
export class RangeFields {
  /**
   * @param {Timeline} timeline
   * @param {(view: View, remark: string) => void} show
   * @param {() => void} doubted is called when `doubt` changes
   */
  constructor(timeline, show, doubted) {
    this.timeline = timeline;
    this.show = show;
    this.doubted = doubted;
    this.view = wholeView(timeline);
    this.doubt = "";
    this.inputs = ["from", "to"].map((name) =>
      html("input", { name, inputmode: "decimal", autocomplete: "off", enterkeyhint: "go" }),
    );
    this.element = html(
      "span",
      { class: "range" },
      html("label", {}, "from ", this.inputs[0]),
      html("label", {}, " to ", this.inputs[1], " s"),
    );
    this.listen();
  }

  listen() {
    const element = this.element;
    element.addEventListener("input", () => this.object("Press Enter to show that range."));
    element.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") this.submit();
      if (key === "Escape") this.show(this.view, "");
    });
    // A press elsewhere takes the focus from a field. To zoom at that moment would move
    // what is under the pointer, and lose the click. So the range waits for that click.
    let pressing = false;
    document.addEventListener("mousedown", () => {
      pressing = true;
      setTimeout(() => {
        pressing = false;
      });
    });
    document.addEventListener("mouseup", () => {
      pressing = false;
    });
    element.addEventListener("focusout", () => pressing || this.settle());
    document.addEventListener(
      "click",
      (event) => event.composedPath().includes(element) || this.settle(),
    );
  }

  /**
   * @param {string} doubt
   * @param {boolean} refused
   */
  object(doubt, refused = false) {
    this.doubt = doubt;
    for (const input of this.inputs) input.ariaInvalid = String(refused);
    this.doubted();
  }

  /** Shows a range that was typed and still waits. */
  settle() {
    if (this.doubt) this.submit();
  }

  submit() {
    const shown = endsAsText(this.timeline, this.view);
    const exact = [this.view.fromS === this.timeline.beginS, this.view.toS === this.timeline.endS];
    const texts = this.inputs.map(({ value }, i) => (exact[i] && value === shown[i] ? "" : value));
    const { view, remark } = readRange(this.timeline, texts);
    if (view) this.show(view, remark);
    else this.object(remark, true);
  }

  /** @param {View} view */
  follow(view) {
    this.view = view;
    this.doubt = "";
    endsAsText(this.timeline, view).forEach((text, i) => {
      this.inputs[i].value = text;
      this.inputs[i].ariaInvalid = "false";
    });
  }
}
