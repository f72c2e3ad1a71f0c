// The energy and the charge of the chosen caliper, or of the range in view.

import { datum, html, note, table } from "./dom.js";
import { describeBar } from "./lanes.js";
import { endsAsText } from "./range.js";
import { amount, QUANTITIES, roundedBound, roundedTo } from "./units.js";

/** @import {Maybe, Quantity, Reading, Run, View} from "./types.js" */
/** @import {Extreme} from "./cells.js" */
/** @import {RailPanel} from "./panel.js" */

/**
 * One rail's power or current over some time.
 * @typedef {object} Figures
 * @property {number} rail
 * @property {Quantity} quantity
 * @property {Maybe} sum joules or coulombs
 * @property {Maybe | undefined} error of the sum; undefined if it has no bound
 * @property {Maybe} [margin] to which the sum is rounded, if not to its error
 * @property {Maybe} mean
 * @property {Extreme | null} least
 * @property {Extreme | null} peak
 * @property {Maybe} [meanV]
 * @property {number} spanS
 * @property {string} flags
 */

// However unsure the whole is, a range in it keeps three digits.
const MOST_ERROR_SHARE = 0.09;
/** These hold for any range of a rail that has them. */
const SENSORS_FLAGS = ["coarse-sync", "suspect", "part-time", "off-rate"];

/**
 * Returns a rail's figures as leap worked them out: of its power, then of its current.
 * @param {Run} run
 * @param {Reading} reading
 * @param {number} rail
 * @param {number} spanS
 * @returns {Figures[]}
 */
export function exactly(run, [joules, errJ, meanW, peakW, flags, ...current], rail, spanS) {
  const both = { rail, spanS, flags: flags || "ok" };
  const [sum, error, mean, peakA, meanV, leastA] = current;
  /** @type {(value: Maybe) => Extreme | null} */
  const sure = (value) => (value === null ? null : { value, sure: true });
  /** @type {Figures[]} */
  const found = [];
  if (!run.powerless?.includes(rail)) {
    const power = { sum: joules, error: errJ, mean: meanW, least: null, peak: sure(peakW) };
    found.push({ ...both, quantity: "power", ...power });
  }
  if (current.length) {
    const extremes = { least: sure(leastA), peak: sure(peakA) };
    found.push({ ...both, quantity: "current", sum, error, mean, meanV, ...extremes });
  }
  return found;
}

/**
 * @param {Run} run
 * @param {RailPanel} panel
 * @param {RailPanel | undefined} supply the same rail's voltage
 * @param {View} view
 * @returns {Figures}
 */
function estimate(run, { panel, cells, quantity }, supply, { fromS, toS }) {
  const { lapses, readings, hostS } = run.timeline;
  const found = cells.measure(fromS, toS);
  const lapsed = lapses.some(([beginS, endS]) => fromS < endS && toS > beginS);
  const flags = [
    found.holed || lapsed ? "gap" : "",
    found.clipped ? "clipped" : "",
    toS - fromS + cells.tickS < panel.shortS ? "short" : "",
    found.outside ? "outside" : "",
    ...readings[panel.rail][4].split(",").filter((flag) => SENSORS_FLAGS.includes(flag)),
  ];
  const known = {
    rail: panel.rail,
    quantity,
    spanS: toS - fromS,
    flags: flags.filter(Boolean).join(","),
    least: null,
    peak: null,
  };
  if (lapsed || !found.sampled) return { ...known, sum: null, error: null, mean: null };
  // The page's resolution is often far finer than the measurement, and would give
  // digits that mean nothing. The range's own error is unknown, so the whole's serves.
  const whole = exactly(run, readings[panel.rail], panel.rail, hostS).find(
    (figures) => figures.quantity === quantity,
  );
  const share = Math.min(Math.abs((whole?.error ?? 1) / (whole?.sum || 1)), MOST_ERROR_SHARE);
  return {
    ...known,
    sum: found.integral,
    error: found.holed ? undefined : found.error,
    margin: found.holed ? null : Math.max(found.error, share * Math.abs(found.integral)),
    mean: found.mean,
    ...(!panel.stepped && { least: found.least, peak: found.peak }),
    meanV: supply?.cells.measure(fromS, toS).mean,
  };
}

/** @param {Figures} figures */
export function figureCells({ quantity, sum, error, margin, mean, least, peak, meanV, spanS }) {
  const { unit, sumUnit } = QUANTITIES[quantity];
  const sumMargin = (margin === undefined ? error : margin) ?? null;
  // A range that is partly outside the samples has a mean over less than its length.
  const sampledS = sum && mean ? sum / mean : spanS;
  /** @type {(bound: Maybe | undefined, unit: string) => string} */
  const boundText = (bound, unit) => (bound === undefined ? "unknown" : roundedBound(bound, unit));
  /** @type {(extreme: Extreme | null, sign: string) => string} */
  const extremeText = (extreme, sign) =>
    extreme ? `${extreme.sure ? "" : `${sign}\u00a0`}${amount(extreme.value, unit, 3)}` : "NA";
  return {
    sum: datum(sum, roundedTo(sum, sumMargin, sumUnit)),
    error: boundText(error, sumUnit),
    mean: datum(mean, roundedTo(mean, sumMargin && sumMargin / sampledS, unit)),
    meanError: boundText(error && error / sampledS, unit),
    least: extremeText(least, "≥"),
    peak: extremeText(peak, "≤"),
    volts: amount(meanV ?? null, "V"),
  };
}

/**
 * @param {Run} run
 * @param {Figures[]} rows of one quantity
 * @param {string} bound the heading of the errors
 */
function figuresTable(run, rows, bound) {
  if (!rows.length) return "";
  /** @type {[string, string, keyof ReturnType<typeof figureCells>][]} */
  const columns =
    rows[0].quantity === "power"
      ? [
          ["Energy", "energy", "sum"],
          [bound, "error", "error"],
          ["Mean power", "mean", "mean"],
          ["Least power", "least-power", "least"],
          ["Peak power", "peak", "peak"],
        ]
      : [
          ["Charge", "charge", "sum"],
          [bound, "charge-error", "error"],
          ["Mean current", "current", "mean"],
          [bound, "current-error", "meanError"],
          ["Least current", "least-current", "least"],
          ["Peak current", "peak-current", "peak"],
        ];
  if (rows.some((row) => row.meanV)) columns.push(["Mean voltage", "voltage", "volts"]);
  /** @type {[string, string][]} */
  const headings = columns.map(([heading, kind]) => [heading, `number ${kind}`]);
  return table(
    [["Rail", "name"], ...headings, ["Flags", "flags"]],
    rows.map((row) => {
      const cells = figureCells(row);
      return [run.rails[row.rail], ...columns.map(([, , key]) => cells[key]), row.flags];
    }),
  );
}

/**
 * @param {Run} run
 * @param {RailPanel[]} panels all of them, shown or not
 * @param {View} view
 */
function measureView(run, panels, view) {
  const { timeline } = run;
  const { fromS, toS, bar } = view;
  /** @type {(rail: number, quantity: Quantity) => RailPanel | undefined} */
  const panelOf = (rail, quantity) =>
    panels.find((one) => one.panel.rail === rail && one.quantity === quantity);
  if (bar || (fromS === timeline.beginS && toS === timeline.endS)) {
    const { readings, beginS, endS } = bar ?? timeline;
    const rows = readings.flatMap((reading, rail) =>
      exactly(run, reading, rail, bar?.spanS ?? timeline.hostS),
    );
    // A reading has no least power, but the cells do.
    for (const row of rows.filter(({ quantity, peak }) => quantity === "power" && peak)) {
      const found = panelOf(row.rail, "power")?.cells.measure(beginS, endS);
      if (found?.sampled && !found.outside) row.least = found.least;
    }
    const source = timeline.ofMeans ? "what the trimmed run has kept" : "every sample";
    const remark = `From ${source}${bar ? ", as in regions.tsv" : ""}.`;
    return { bound: "Error", rows, remark };
  }
  const rows = panels
    .filter(({ quantity }) => quantity !== "voltage")
    .sort((a, b) => a.panel.rail - b.panel.rail)
    .map((one) => {
      const supply = one.quantity === "current" ? panelOf(one.panel.rail, "voltage") : undefined;
      return estimate(run, one, supply, view);
    });
  const remark =
    "From this page's data, and the bound is only for its resolution. The digits follow " +
    "the relative error of the whole plot. For the range's own error, give it to leap plot " +
    "as --from and --to.";
  return { bound: "Resolution", rows, remark };
}

/**
 * Returns the tables, and a headline that repeats the figures of one rail.
 * @param {{run: Run, allPanels: RailPanel[], view: View}} plot
 * @param {number} rail
 * @param {Quantity} shown in the plots
 */
export function drawReadout({ run, allPanels, view }, rail, shown) {
  const { bound, rows, remark } = measureView(run, allPanels, view);
  const title = view.bar
    ? describeBar(run.timeline, view.bar)
    : `${endsAsText(run.timeline, view).join(" to ")} s`;
  const simulated = run.simulated ? " (simulated)" : "";
  const groups = (shown === "power" ? ["power", "current"] : ["current", "power"]).map((quantity) =>
    rows.filter((row) => row.quantity === quantity),
  );
  const row = groups.flat().find((one) => one.rail === rail);
  /** @type {(Node | string)[]} */
  let figures = [`${run.rails[rail]} has no plot, and so no figure for a range`];
  if (row) {
    const { sum, error, mean, volts } = figureCells(row);
    const doubts = row.flags && row.flags !== "ok" ? ` (${row.flags})` : "";
    figures = [html("strong", {}, sum, ` on ${run.rails[rail]}${doubts}`), simulated];
    // A resolution that is finer than the digits would pass for the figure's accuracy.
    const finer = (row.margin ?? 0) > (row.error ?? 0);
    figures.push(finer ? " · no error bound for a range" : ` · ${bound.toLowerCase()} ${error}`);
    if (row.quantity === "current")
      figures.push(" · mean ", shown === "voltage" && row.meanV ? volts : mean);
  }
  const bounded = rows.some(({ least, peak }) => least?.sure === false || peak?.sure === false);
  return {
    brief: [html("span", {}, ...figures), " ", html("span", { class: "subject" }, title)],
    parts: [
      html("h3", {}, title + simulated),
      ...groups.map((some) => figuresTable(run, some, bound)),
      note(remark, bounded ? " A value with ≥ or ≤ is of a bin that lies partly outside." : ""),
    ],
  };
}
