// One quantity of one rail over time, drawn by dygraphs.

import { Cells } from "./cells.js";
import { html, percent } from "./dom.js";
import { chooseScale } from "./scale.js";
import { amount, QUANTITIES, ticksOf, toStep } from "./units.js";

/** @import {Panel, Timeline} from "./types.js" */
/** @import {Row} from "./cells.js" */

// dygraphs leaves this much for ticks beside the labels.
const TICKS_PX = 6;
const DIGIT_PX = 7;
const MARK_PX = 4;
const LEAST_PX = 1.5;

/** @param {string} name */
function styleOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

/** Returns the space left of a plot, which aligns it with the lanes and the time axis. */
function gutterPx() {
  return Number.parseFloat(styleOf("--gutter"));
}

/**
 * Returns as many ticks for the time axis as there is room to label.
 * @param {number} fromS
 * @param {number} toS
 * @param {number} widthPx
 */
function timeTicks(fromS, toS, widthPx) {
  const labelPx = DIGIT_PX * (toStep(toS, (toS - fromS) / 10).length + 3);
  const parts = Math.min(Math.max(Math.floor(widthPx / labelPx), 2), 10);
  const { values, step } = ticksOf(fromS, toS, parts);
  return values.map((v) => ({ v, label: `${toStep(v, step)}\u00a0s` }));
}

/**
 * Draws a tick's label, unless that would reach beyond the right edge and others remain.
 * @param {string} label
 * @param {number} share of the axis
 * @param {number} widthPx of the axis
 * @param {number} count of the ticks
 */
function timeLabel(label, share, widthPx, count) {
  const juts = (1 - share) * widthPx < (DIGIT_PX * label.length) / 2;
  if (juts && count > 2) return "";
  return html("span", juts ? { class: "last" } : { style: `left:${percent(share)}` }, label);
}

/**
 * Draws the band between the extremes, as one shape for each stretch between gaps.
 * dygraphs' own band has a shape for each row, which takes Chromium quadratic time.
 * A stretch that is too short to show as a line is drawn as a dash.
 * @param {CanvasRenderingContext2D} canvas
 * @param {import("dygraphs").default} plot
 * @param {Row[]} rows
 */
function drawBand(canvas, plot, rows) {
  /** @type {number[][][]} x, and y of the least and the greatest */
  const stretches = [[]];
  for (const [timeS, triple] of rows) {
    const last = stretches[stretches.length - 1];
    if (triple) {
      const ys = [triple[0], triple[2]].map((share) => plot.toDomYCoord(share) ?? 0);
      last.push([plot.toDomXCoord(timeS) ?? 0, ...ys]);
    } else if (last.length) {
      stretches.push([]);
    }
  }
  const [band, line] = ["--band", "--line"].map(styleOf);
  for (const stretch of stretches.filter((points) => points.length)) {
    const left = stretch[0][0];
    if (stretch[stretch.length - 1][0] - left < LEAST_PX) {
      const top = Math.min(...stretch.map(([, , y]) => y)) - LEAST_PX / 2;
      const bottom = Math.max(...stretch.map(([, y]) => y)) + LEAST_PX / 2;
      canvas.fillStyle = line;
      canvas.fillRect(left - LEAST_PX / 2, top, LEAST_PX, bottom - top);
      continue;
    }
    canvas.fillStyle = band;
    canvas.beginPath();
    for (const side of [1, 2]) {
      for (const point of stretch.reverse()) canvas.lineTo(point[0], point[side]);
    }
    canvas.fill();
  }
}

export class RailPanel {
  /**
   * @param {string} name
   * @param {Panel} panel
   * @param {Timeline} timeline
   */
  constructor(name, panel, timeline) {
    this.name = name;
    this.panel = panel;
    this.quantity = panel.quantity ?? "power";
    this.words = QUANTITIES[this.quantity];
    this.cells = new Cells(panel, timeline);
    this.graph = html("div", { class: "graph" });
    this.pointed = html("div", { class: "pointed", role: "status" });
    this.axis = html("div", { class: "axis" });
    this.least = html("span", { class: "least" });
    this.element = html(
      "div",
      { class: "panel", role: "group", "aria-label": `${this.words.title} of ${name} over time` },
      html("div", { class: "rail", title: name }, html("strong", {}, name), this.least),
      this.graph,
      this.axis,
      html("div", { class: "overlay" }, this.pointed),
    );
    /** @type {import("dygraphs").default | null} */
    this.plot = null;
  }

  /**
   * Shades gaps behind the line, and marks shorter losses below it and clipping above.
   * @param {CanvasRenderingContext2D} canvas
   * @param {{x: number, y: number, w: number, h: number}} area
   * @param {number} fromS
   * @param {number} toS
   */
  shade(canvas, area, fromS, toS) {
    const { gaps, holes, clips } = this.cells.faults(fromS, toS, area.w);
    /** @type {(stretches: number[][], fill: string, top: number, height: number) => void} */
    const paint = (stretches, fill, top, height) => {
      canvas.fillStyle = styleOf(fill);
      for (const ends of stretches) {
        const [left, right] = ends.map((timeS) =>
          Math.min(Math.max((timeS - fromS) / (toS - fromS), 0), 1),
        );
        const width = Math.max((right - left) * area.w, LEAST_PX);
        canvas.fillRect(area.x + left * area.w, area.y + top, width, height);
      }
    };
    paint(gaps, "--gap", 0, area.h);
    paint(holes, "--faint", area.h - MARK_PX, MARK_PX);
    paint(clips, "--alarm", 0, MARK_PX);
  }

  /**
   * @param {number} fromS
   * @param {number} toS
   * @param {boolean} logarithmic
   */
  draw(fromS, toS, logarithmic) {
    const widthPx = this.axis.clientWidth;
    const ticks = timeTicks(fromS, toS, widthPx);
    this.axis.replaceChildren(
      ...ticks.map(({ v, label }) =>
        timeLabel(label, (v - fromS) / (toS - fromS), widthPx, ticks.length),
      ),
    );
    const values = this.cells.rows(fromS, toS, Math.max(widthPx, 100));
    const scale = chooseScale(values, this.words.unit, logarithmic, this.graph.clientHeight);
    // dygraphs gets shares of the height, as its own logarithmic axis drops zeros.
    const rows = /** @type {Row[]} */ (
      values.map(([timeS, triple]) => [timeS, triple?.map(scale.share) ?? null])
    );
    this.least.textContent =
      scale.foot && scale.least <= 0 ? `least ${amount(scale.least, this.words.unit, 3)}` : "";
    // The extremes are lines as well, or a spike would be too faint to see.
    const data = rows.map(([timeS, triple]) => {
      if (!triple) return [timeS, null, null, null];
      const [low, mean, high] = triple;
      return [timeS, low, high, mean];
    });
    const file = data.length ? data : [[fromS, null, null, null]];
    /** @type {object} */
    const options = {
      labels: ["s", "least", "greatest", "mean"],
      colors: [styleOf("--edge"), styleOf("--edge"), styleOf("--line")],
      strokeWidth: 1,
      series: { mean: { strokeWidth: 1.3 } },
      drawPoints: rows.length < 80 && this.panel.samples > 0,
      pointSize: 1.5,
      highlightCircleSize: 0,
      legend: "never",
      interactionModel: {},
      rightGap: 0,
      gridLineColor: styleOf("--grid"),
      axisLineColor: styleOf("--grid"),
      dateWindow: [fromS, toS],
      valueRange: [logarithmic ? -LEAST_PX / this.graph.clientHeight : 0, 1],
      axes: {
        x: { drawAxis: false, ticker: () => ticks },
        y: {
          axisLabelWidth: gutterPx() - TICKS_PX,
          ticker: () => scale.ticks,
          axisLabelFontSize: 11,
        },
      },
      /** @type {(canvas: CanvasRenderingContext2D, area: {x: number, y: number, w: number, h: number}, plot: import("dygraphs").default) => void} */
      underlayCallback: (canvas, area, plot) => {
        const footY = plot.toDomYCoord(scale.foot) ?? 0;
        canvas.fillStyle = styleOf("--caution");
        if (scale.foot) canvas.fillRect(area.x, footY, area.w, area.y + area.h - footY);
        this.shade(canvas, area, fromS, toS);
        drawBand(canvas, plot, rows);
      },
    };
    // A plot that is only updated keeps its old strokes in a gutter that has grown.
    this.plot?.destroy();
    this.plot = new Dygraph(this.graph, /** @type {never} */ (file), options);
  }

  /**
   * Returns lines of text on what lies in a range as narrow as a pointer.
   * @param {number} fromS
   * @param {number} toS
   */
  describe(fromS, toS) {
    const { sample, rangeS, found } = this.cells.probe(fromS, toS);
    /** @type {(value: number) => string} */
    const text = (value) => amount(value, this.words.unit);
    /** @type {(at: {timeS: number, stepS: number}) => string} */
    const when = ({ timeS, stepS }) => `${toStep(timeS, 1.1 * stepS)}\u00a0s`;
    if (sample) return [when(sample), text(sample.value), sample.clipped ? "clipped" : ""];
    const ends = rangeS.map((timeS) => toStep(timeS, (rangeS[1] - rangeS[0]) / 10));
    const time = `${ends.join(" to ")}\u00a0s`;
    if (!found.sampled) return [time, "no samples"];
    const { peak, least } = found;
    const peakAt = this.cells.timeOf(peak.cell);
    const extremes = !this.panel.stepped;
    return [
      time,
      extremes ? `peak ${text(peak.value)} ${peakAt.binned ? "near" : "at"} ${when(peakAt)}` : "",
      `mean ${text(found.mean)}`,
      extremes ? `least ${text(least.value)}` : "",
      [found.holed ? "gap" : "", found.clipped ? "clipped" : ""].join(" ").trim(),
    ];
  }

  /**
   * Shows the values under a pointer, on the side of it that has more room.
   * @param {number} fromS
   * @param {number} toS
   * @param {number} share of the width, at which the pointer is
   */
  point(fromS, toS, share) {
    const lines = this.describe(fromS, toS).filter(Boolean);
    this.pointed.replaceChildren(...lines.map((line) => html("div", {}, line)));
    this.pointed.style.cssText =
      share < 0.5 ? `left:${percent(share)}` : `right:${percent(1 - share)}`;
  }
}
