// The list of one tag's calipers, from which each can be zoomed to.

import { button, html, note, table } from "./dom.js";
import { startAsText } from "./lanes.js";
import { exactly, figureCells } from "./readout.js";
import { amount, counted, nameOf, QUANTITIES } from "./units.js";

/** @import {Bar, Run} from "./types.js" */
/** @import {Figures} from "./readout.js" */

// The browser lays out so many rows at once without a pause.
const LISTED = 100;

/** @type {Record<string, (row: {bar: Bar, figures: Figures}) => number>} the least comes first */
const LIST_ORDERS = {
  "in order of time": ({ bar }) => bar.beginS,
  "largest first": ({ figures }) => -(figures.sum ?? -Number.MAX_VALUE),
  "smallest first": ({ figures }) => figures.sum ?? Number.MAX_VALUE,
  "longest first": ({ bar }) => -bar.spanS,
  "flagged first": ({ figures }) => (figures.flags === "ok" ? 0 : -figures.flags.split(",").length),
};

export class CaliperList {
  /**
   * @param {Run} run
   * @param {(bar: Bar) => void} choose
   */
  constructor(run, choose) {
    this.run = run;
    this.choose = choose;
    this.rail = run.usualRail;
    this.ofCharge = false;
    /** @type {Bar | null} */
    this.chosen = null;
    /** @type {Map<Bar, HTMLButtonElement>} those that are listed */
    this.buttons = new Map();
    /** @type {(name: string, label: string, texts: string[]) => HTMLSelectElement} */
    const menu = (name, label, texts) =>
      html(
        "select",
        { name, "aria-label": label, autocomplete: "off" },
        ...texts.map((text) => html("option", {}, text)),
      );
    this.lane = menu("lane", "Tag", run.timeline.lanes.map(nameOf));
    this.order = menu("order", "Order", Object.keys(LIST_ORDERS));
    this.part = menu("part", "Part of the list", []);
    this.body = html("div");
    this.element = html(
      "details",
      { class: "calipers" },
      html("summary", {}, "List a tag's calipers"),
      html("div", { class: "controls" }, this.lane, this.order, this.part),
      this.body,
    );
    this.element.hidden = !run.timeline.lanes.length;
    this.element.addEventListener("toggle", () => this.body.hasChildNodes() || this.draw());
    this.element.addEventListener("change", ({ target }) =>
      this.draw(target === this.part ? this.part.selectedIndex : 0),
    );
    this.body.addEventListener("keydown", (event) => this.step(event));
  }

  /** @param {number} lane */
  open(lane) {
    this.lane.selectedIndex = lane;
    this.element.open = true;
    this.draw();
    this.lane.focus();
  }

  /**
   * @param {number} rail whose figures are listed
   * @param {boolean} ofCharge where the rail has both that and energy
   * @param {Bar | null} chosen
   */
  follow(rail, ofCharge, chosen) {
    const stale = (rail !== this.rail || ofCharge !== this.ofCharge) && this.body.hasChildNodes();
    this.rail = rail;
    this.ofCharge = ofCharge;
    this.chosen = chosen;
    if (stale) this.draw(this.part.selectedIndex);
    else this.mark();
  }

  /** The list is one stop for the Tab key, at the chosen caliper or else the first. */
  mark() {
    const stop = (this.chosen && this.buttons.get(this.chosen)) ?? [...this.buttons.values()][0];
    for (const [bar, element] of this.buttons) {
      element.tabIndex = element === stop ? 0 : -1;
      element.ariaPressed = String(bar === this.chosen);
    }
  }

  /** @param {KeyboardEvent} event */
  step(event) {
    const all = [...this.buttons.values()];
    const at = all.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: all.length - 1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    all[to]?.focus();
    all[to]?.click();
  }

  draw(part = 0) {
    const { run, rail } = this;
    const lane = run.timeline.lanes[this.lane.selectedIndex];
    const key = LIST_ORDERS[this.order.value];
    const all = run.timeline.bars
      .filter((bar) => bar.lane === this.lane.selectedIndex)
      .flatMap((bar) => {
        const figures = exactly(run, bar.readings[rail], rail, bar.spanS).at(
          this.ofCharge ? -1 : 0,
        );
        return figures ? [{ bar, figures }] : [];
      })
      .sort((a, b) => key(a) - key(b));
    const parts = Array.from(
      { length: Math.ceil(all.length / LISTED) },
      (_, i) => `${i * LISTED + 1} to ${Math.min((i + 1) * LISTED, all.length)}`,
    );
    this.part.replaceChildren(...parts.map((text) => html("option", {}, text)));
    this.part.selectedIndex = part;
    this.part.hidden = parts.length < 2;
    this.buttons.clear();
    const rows = all.slice(part * LISTED, (part + 1) * LISTED).map(({ bar, figures }) => {
      const zoom = button(String(bar.rep), () => this.choose(bar), {
        "aria-label": `Zoom to rep ${bar.rep}`,
      });
      const { sum, error } = figureCells(figures);
      this.buttons.set(bar, zoom);
      return [zoom, sum, error, figures.flags, startAsText(bar), amount(bar.spanS, "s"), bar.text];
    });
    /** @type {[string, string][]} */
    const columns = [
      ["Rep", "rep"],
      [QUANTITIES[all[0]?.figures.quantity ?? "power"].sum, "number sum"],
      ["Error", "number"],
      ["Flags", "flags"],
      ["Start", "number start"],
      ["Time", "number"],
      ["Description", "description"],
    ];
    const leftOut = lane.calipers - all.length;
    this.body.replaceChildren(
      table(columns, rows),
      note(
        parts.length > 1 ? `${parts[part]} of ` : "",
        `${counted(all.length, "caliper")} of ${nameOf(lane)}`,
        run.timeline.whole ? "" : " in the plotted time",
        `, on ${run.rails[rail]}${run.simulated ? " (simulated)" : ""}. Click a rep to zoom to it.`,
        leftOut
          ? html("strong", {}, ` The page has no room for ${leftOut} more; regions.tsv has all.`)
          : "",
      ),
    );
    this.mark();
  }
}
