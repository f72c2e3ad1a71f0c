// Shows the rails and the lanes over one range of time, and zooms and pans it.

import { CaliperList } from "./calipers.js";
import { button, html, note, section, unbroken } from "./dom.js";
import { Lanes } from "./lanes.js";
import { RailPanel } from "./panel.js";
import { Probe } from "./probe.js";
import { RangeFields, readRange, roundedView, shortestS, wholeView } from "./range.js";
import { drawReadout } from "./readout.js";
import { amount, counted, QUANTITIES } from "./units.js";

/** @import {Settings} from "./address.js" */
/** @import {Bar, Panel, Quantity, Run, Timeline, View} from "./types.js" */

/**
 * @param {Timeline} timeline
 * @param {Panel[]} panels those that are shown
 */
function describeResolution({ barsLeftOut, lanesLeftOut, lanes, ofMeans }, panels) {
  const binS = Math.max(...panels.map((panel) => panel.binS));
  const periodsS = panels.map((panel) => panel.periodS);
  const ends = [Math.min(...periodsS), Math.max(...periodsS)].map((s) => amount(s, "s", 3));
  const finest = ofMeans ? "the trimmed run's means" : "every sample";
  const every = `${finest}, ${[...new Set(ends)].join(" to ")} apart`;
  const bins = `the mean, least and greatest of every ${amount(binS, "s", 3)}`;
  let text = `This page holds ${every}.`;
  if (binS && panels.some((panel) => panel.samples)) {
    text = `This page holds ${every}, for the chosen calipers or the slower rails, and elsewhere ${bins}.`;
  } else if (binS) {
    text = `This page holds ${bins}. For ${every}, give leap plot --tag, or --from and --to.`;
  }
  if (barsLeftOut) {
    text += ` It has no room to draw ${counted(barsLeftOut, "caliper")}`;
    text += lanesLeftOut ? `, nor lanes for ${counted(lanesLeftOut, "tag")}.` : ".";
  }
  if (lanes.some((lane) => lane.crowd)) text += " A thin line under a lane marks where they lie.";
  return text;
}

export class TimePlot {
  /** @param {Run} run */
  constructor(run) {
    const timeline = run.timeline;
    this.run = run;
    this.view = wholeView(timeline);
    /** Is called when the reader has changed what settings() returns. */
    this.changed = () => {};
    this.allPanels = timeline.panels.map(
      (panel) => new RailPanel(run.rails[panel.rail], panel, timeline),
    );
    /** @type {RailPanel[]} */
    this.panels = [];
    this.quantities = /** @type {Quantity[]} */ (Object.keys(QUANTITIES)).filter((name) =>
      this.allPanels.some(({ quantity }) => quantity === name),
    );
    /** Chooses the rail for the whole run. It stands in another section. */
    this.railPicker = html(
      "select",
      { name: "rail", "aria-label": "Rail", autocomplete: "off" },
      ...run.rails.map((name) => html("option", { value: name }, name)),
    );
    this.picker = html("select", {
      name: "quantity",
      "aria-label": "Quantity",
      autocomplete: "off",
    });
    this.log = html("input", { type: "checkbox", name: "log", autocomplete: "off" });
    this.fields = new RangeFields(
      timeline,
      (view, remark) => this.show(view, remark),
      () => this.drawFigures(),
    );
    this.resolution = html("span", { class: "resolution" });
    this.logNote = html(
      "span",
      {},
      "The scale is logarithmic. A tinted strip below it is linear, and samples at or below zero lie on its foot. ",
    );
    this.stack = html("div", {
      class: "panels",
      role: "application",
      tabindex: 0,
      "aria-label": "Plots",
    });
    this.probe = new Probe(this);
    this.list = new CaliperList(run, (bar) => this.choose(bar));
    this.lanes = new Lanes(
      timeline,
      (bar) => this.choose(bar),
      (lane) => this.list.open(lane),
    );
    const more = `The ${counted(timeline.lanes.length, "lane")} above scroll.`;
    this.more = html("p", { class: "note more" }, more);
    this.remark = html("p", { class: "remark", role: "alert" });
    this.brief = html("p", { class: "brief", "aria-live": "polite" });
    this.readout = html("div", { class: "readout" });
    this.element = section(
      "",
      "timeline",
      this.list.element,
      this.controls(),
      this.remark,
      this.brief,
      this.lanes.element,
      this.more,
      this.stack,
      html(
        "p",
        { class: "note keys" },
        "Point or tap for values, drag for a range, click a caliper, double-click for all. ",
        "The arrow keys go through the calipers. On the plots they read values, and with Shift ",
        "they pan; + and − zoom, and 0 shows all.",
      ),
      note(
        "The line is the mean, and the band spans the least to the greatest sample. ",
        "Grey has no samples, and above a mark at the foot some are missing. ",
        "A mark on top is clipping, and a dashed caliper is flagged. ",
        this.logNote,
        this.resolution,
        html("span", { class: "sensors" }, ...run.sensors.map((text) => ` ${text}.`)),
      ),
      this.readout,
    );
    this.usual = {
      rail: run.rails[run.usualRail],
      quantity: timeline.quantity ?? this.quantities[0],
      log: timeline.logarithmic ? "1" : "0",
    };
    this.setMenus(this.usual);
    this.fields.follow(this.view);
  }

  controls() {
    this.picker.hidden = this.quantities.length < 2;
    for (const name of this.quantities) {
      this.picker.append(html("option", { value: name }, `${name} (${QUANTITIES[name].unit})`));
    }
    for (const menu of [this.railPicker, this.picker, this.log]) {
      menu.addEventListener("change", () => {
        if (menu === this.picker) this.stackPanels();
        if (menu === this.railPicker) this.drawFigures();
        else this.draw();
        this.changed();
      });
    }
    return html(
      "div",
      { class: "controls" },
      this.picker,
      html("label", {}, this.log, " logarithmic"),
      html(
        "span",
        { class: "zoom" },
        button("All", () => this.showAll(), { name: "all" }),
        button("−", () => this.move(-0.5, 1.5), { "aria-label": "Zoom out" }),
        button("+", () => this.move(0.25, 0.75), { "aria-label": "Zoom in" }),
        button("←", () => this.move(-0.5, 0.5), { "aria-label": "Earlier" }),
        button("→", () => this.move(0.5, 1.5), { "aria-label": "Later" }),
      ),
      this.fields.element,
    );
  }

  /** @param {Settings} settings with a rail, a quantity and log that the page has */
  setMenus({ rail, quantity, log }) {
    this.railPicker.value = rail;
    this.picker.value = quantity;
    this.log.checked = log === "1";
    this.stackPanels();
  }

  /**
   * Shows the chosen quantity's plots, with the rails in the same order for every
   * quantity. Among plots of power, a rail without it shows its current.
   */
  stackPanels() {
    const chosen = /** @type {Quantity} */ (this.picker.value);
    const { powerless = [], simulated, timeline } = this.run;
    const rails = timeline.panels.map(({ rail }) => rail);
    this.probe.clear();
    this.panels = this.allPanels
      .filter(
        ({ quantity, panel }) =>
          quantity === chosen || (chosen === "power" && powerless.includes(panel.rail)),
      )
      .sort((a, b) => rails.indexOf(a.panel.rail) - rails.indexOf(b.panel.rail));
    this.stack.replaceChildren(...this.panels.map((panel) => panel.element), this.probe.element);
    this.element
      .querySelector("h2")
      ?.replaceChildren(`${QUANTITIES[chosen].title} over time${simulated ? " (simulated)" : ""}`);
    const shown = this.panels.map(({ panel }) => panel);
    this.resolution.replaceChildren(...unbroken(describeResolution(timeline, shown)));
  }

  /** @returns {Settings} */
  settings() {
    const { timeline } = this.run;
    const { fromS, toS, bar } = this.view;
    const all = {
      from: String(bar?.beginS ?? fromS),
      to: String(bar?.endS ?? toS),
      tag: bar ? timeline.lanes[bar.lane].tag : "",
      rep: String(bar?.rep ?? ""),
      rail: this.railPicker.value,
      quantity: this.picker.value,
      log: this.log.checked ? "1" : "0",
    };
    /** @type {Settings} */
    const usual = { ...this.usual, tag: "", rep: "" };
    if (!bar && fromS === timeline.beginS && toS === timeline.endS) {
      Object.assign(usual, { from: all.from, to: all.to });
    }
    return Object.fromEntries(Object.entries(all).filter(([key, value]) => value !== usual[key]));
  }

  /**
   * Shows what settings() gave, perhaps on another page. If any of it does not fit
   * this page, that is said, and none of it is used.
   * @param {Settings} settings
   */
  restore(settings) {
    const { timeline, rails } = this.run;
    const { from, to, tag, rep, ...menus } = settings;
    /** @type {Map<string, string[]>} */
    const choices = new Map(Object.entries({ rail: rails, quantity: this.quantities }));
    choices.set("log", ["0", "1"]);
    const unknown = Object.entries(menus).find(([key, text]) => !choices.get(key)?.includes(text));
    let { view, remark } = readRange(timeline, [from ?? "", to ?? ""]);
    if (unknown) {
      [view, remark] = [null, `This page has nothing for "${unknown.join("=")}".`];
    } else if (!from !== !to) {
      [view, remark] = [null, "It gives only one end of a range."];
    } else if (tag !== undefined || rep !== undefined) {
      const bar = timeline.bars.find(
        (one) =>
          timeline.lanes[one.lane].tag === tag &&
          [one.rep, one.beginS, one.endS].join() === [rep, from, to].join(),
      );
      [view, remark] = bar ? [this.around(bar), ""] : [null, "This page has no such caliper."];
    }
    if (!view) remark = `The address does not fit this page, so all is shown. ${remark}`;
    // The address stays as it is, for the reader to see what it asked for.
    const changed = this.changed;
    this.changed = () => {};
    this.setMenus({ ...this.usual, ...(view && menus) });
    this.railPicker.dispatchEvent(new Event("change"));
    this.show(view ?? wholeView(timeline), remark);
    this.changed = changed;
  }

  /** @param {number} share of the range in view */
  timeAt(share) {
    return this.view.fromS + share * (this.view.toS - this.view.fromS);
  }

  /**
   * Shows a range whose ends are given as fractions of the present view. The range is
   * shifted if it would reach outside the timeline.
   * @param {number} from
   * @param {number} to
   */
  move(from, to) {
    this.fields.settle();
    const { beginS, endS } = this.run.timeline;
    const [fromS, toS] = [this.timeAt(from), this.timeAt(to)];
    const spanS = toS - fromS;
    if (spanS >= endS - beginS) this.showAll();
    else if (fromS < beginS) this.zoom(beginS, beginS + spanS);
    else if (toS > endS) this.zoom(endS - spanS, endS);
    else this.zoom(fromS, toS);
  }

  /**
   * @param {number} fromS
   * @param {number} toS
   */
  zoom(fromS, toS) {
    const { timeline } = this.run;
    this.show(toS - fromS > shortestS(timeline) ? roundedView(timeline, fromS, toS) : this.view);
  }

  showAll() {
    this.show(wholeView(this.run.timeline));
  }

  /**
   * @param {Bar} bar
   * @returns {View}
   */
  around(bar) {
    const { timeline } = this.run;
    const periodS = Math.min(...timeline.panels.map((panel) => panel.periodS));
    const marginS = Math.max(0.05 * (bar.endS - bar.beginS), 3 * periodS, 2 * shortestS(timeline));
    return { ...roundedView(timeline, bar.beginS - marginS, bar.endS + marginS), bar };
  }

  /** @param {Bar} bar */
  choose(bar) {
    this.show(this.around(bar));
  }

  /**
   * @param {View} view
   * @param {string} remark on how it differs from what was asked for
   */
  show(view, remark = "") {
    this.view = view;
    this.remark.textContent = remark;
    this.fields.follow(view);
    this.draw();
    this.changed();
  }

  drawFigures() {
    const rail = this.railPicker.selectedIndex;
    const { doubt } = this.fields;
    const shown = (this.panels.find(({ panel }) => panel.rail === rail) ?? this.panels[0]).quantity;
    this.list.follow(rail, shown !== "power", this.view.bar);
    // The tables keep their room, so that nothing moves under the pointer.
    this.element.classList.toggle("in-doubt", doubt !== "");
    if (doubt) {
      this.remark.replaceChildren();
      this.brief.replaceChildren(doubt);
      return;
    }
    const { brief, parts } = drawReadout(this, rail, shown);
    this.brief.replaceChildren(...brief);
    this.readout.replaceChildren(...parts);
  }

  /** Draws everything afresh, at the width that the page gives it. */
  draw() {
    this.probe.clear();
    this.logNote.hidden = !this.log.checked;
    this.stack.classList.toggle("logarithmic", this.log.checked);
    this.drawFigures();
    this.lanes.draw(this.view);
    for (const panel of this.panels) panel.draw(this.view.fromS, this.view.toS, this.log.checked);
    this.more.hidden = this.lanes.element.scrollHeight <= this.lanes.element.clientHeight;
  }
}
