// Calipers as bars, in a lane for each tag.

import { across, button, html } from "./dom.js";
import { amount, nameOf, toStep } from "./units.js";

/** @import {Bar, Lane, Timeline, View} from "./types.js" */

// A bar is skipped if it reaches less than this fraction of the width beyond the
// previous bar.
const LEAST_SHARE = 0.002;
const ROW_PX = 22;
const CROWD_PX = 7;

/** @param {Bar} bar */
export function startAsText(bar) {
  return `${toStep(bar.beginS, Math.max(bar.spanS / 100, 1e-6))}\u00a0s`;
}

/**
 * @param {Timeline} timeline
 * @param {Bar} bar
 */
export function describeBar(timeline, bar) {
  const name = `${nameOf(timeline.lanes[bar.lane])}, rep ${bar.rep}`;
  return `${name}: ${bar.text} (${amount(bar.spanS, "s")} from ${startAsText(bar)})`;
}

/**
 * Draws an empty lane, with a thin line wherever calipers were too many to get bars.
 * @param {Lane} lane
 * @param {(share: number) => number} inView maps a fraction of the timeline to one of the view
 */
function drawTrack({ rows, crowd }, inView) {
  const style = `height:${rows * ROW_PX + (crowd ? CROWD_PX : 0)}px`;
  const track = html("div", { class: "bars", style });
  for (const { index, 0: columns } of crowd.matchAll(/#+/g)) {
    const [from, to] = [index, index + columns.length].map((at) => inView(at / crowd.length));
    if (to < 0 || from > 1) continue;
    const title = "Calipers without a bar lie about here";
    track.append(html("div", { class: "crowd", style: across(from, to), title }));
  }
  return track;
}

/**
 * Returns the caliper that a key leads to from `bar`, whether it is in view or not, and
 * undefined if the key is not for that.
 * @param {Bar[]} bars by lane, then by start
 * @param {Bar} bar
 * @param {string} key
 */
function barAfterKey(bars, bar, key) {
  const own = bars.filter(({ lane }) => lane === bar.lane);
  const at = own.indexOf(bar);
  /** @type {(other: Bar) => number} */
  const distanceS = (other) => Math.abs(other.beginS + other.endS - bar.beginS - bar.endS);
  /** @type {(neighbour: Bar | undefined) => Bar} the nearest in its lane */
  const nearest = (neighbour = bar) =>
    bars.reduce(
      (best, one) => (one.lane === best.lane && distanceS(one) < distanceS(best) ? one : best),
      neighbour,
    );
  if (key === "ArrowLeft") return own[at - 1] ?? bar;
  if (key === "ArrowRight") return own[at + 1] ?? bar;
  if (key === "Home") return own[0];
  if (key === "End") return own[own.length - 1];
  if (key === "ArrowUp") return nearest(bars[bars.indexOf(own[0]) - 1]);
  if (key === "ArrowDown") return nearest(bars[bars.indexOf(own[0]) + own.length]);
}

/** All lanes are one stop for the Tab key, and the arrow keys choose among their bars. */
export class Lanes {
  /**
   * @param {Timeline} timeline
   * @param {(bar: Bar) => void} choose
   * @param {(lane: number) => void} list
   */
  constructor(timeline, choose, list) {
    this.timeline = timeline;
    this.choose = choose;
    this.list = list;
    /** @type {Map<Bar, HTMLElement>} those that are drawn */
    this.buttons = new Map();
    /** @type {Bar | undefined} the one that Tab leads to */
    this.stop = undefined;
    this.element = html("div", { class: "lanes", role: "toolbar", "aria-label": "Calipers" });
    this.element.addEventListener("keydown", (event) => {
      if (!this.stop || event.ctrlKey || event.altKey || event.metaKey) return;
      const bar = barAfterKey(timeline.bars, this.stop, event.key);
      if (!bar) return;
      event.preventDefault();
      choose(bar);
      this.buttons.get(bar)?.scrollIntoView({ block: "nearest" });
    });
  }

  /**
   * @param {Bar} bar
   * @param {number} from
   * @param {number} to both as shares of the view
   * @param {boolean} chosen
   */
  drawBar(bar, from, to, chosen) {
    const flagged = bar.readings.some((reading) => reading[4]);
    const title = describeBar(this.timeline, bar);
    const wide = Math.min(to, 1) - Math.max(from, 0) > 0.03;
    const element = button(wide ? bar.text : "", () => this.choose(bar), {
      class: flagged ? "bar flagged" : "bar",
      style: `${across(from, to)};top:${bar.row * ROW_PX}px`,
      title,
      tabindex: -1,
      "aria-label": title,
      "aria-pressed": String(chosen),
    });
    this.buttons.set(bar, element);
    return element;
  }

  /** @param {View} view */
  draw(view) {
    const { timeline } = this;
    const focused = this.element.contains(document.activeElement);
    /** @type {(timeS: number) => number} */
    const shareOf = (timeS) => (timeS - view.fromS) / (view.toS - view.fromS);
    const spanS = timeline.endS - timeline.beginS;
    const tracks = timeline.lanes.map((lane) =>
      drawTrack(lane, (share) => shareOf(timeline.beginS + share * spanS)),
    );
    const reached = timeline.lanes.map((lane) => Array(lane.rows).fill(-Infinity));
    const wanted = view.bar ?? this.stop;
    this.buttons.clear();
    for (const bar of timeline.bars) {
      const [from, to] = [bar.beginS, bar.endS].map(shareOf);
      if (to < 0 || from > 1) continue;
      if (bar !== wanted && to - reached[bar.lane][bar.row] < LEAST_SHARE) continue;
      reached[bar.lane][bar.row] = to;
      tracks[bar.lane].append(this.drawBar(bar, from, to, bar === view.bar));
    }
    this.element.replaceChildren(
      ...timeline.lanes.map((lane, i) => {
        const name = (lane.tag === "@command" && lane.command) || nameOf(lane);
        const title = `List the calipers of ${nameOf(lane)}`;
        const label = button(name, () => this.list(i), { class: "tag", title, tabindex: -1 });
        return html("div", { class: "lane" }, label, tracks[i]);
      }),
    );
    this.stop = wanted && this.buttons.has(wanted) ? wanted : [...this.buttons.keys()][0];
    const stop = this.stop && this.buttons.get(this.stop);
    if (stop) stop.tabIndex = 0;
    if (focused) stop?.focus({ preventScroll: true });
  }
}
