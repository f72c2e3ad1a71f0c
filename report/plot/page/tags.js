// Energy and charge for each tag, and their spread over the calipers or iterations.

import { VOIDING } from "./caveats.js";
import { across, datum, firstFew, html, note, section, table, unbroken } from "./dom.js";
import { scatter } from "./scatter.js";
import {
  counted,
  measured,
  nameOf,
  plusMinus,
  QUANTITIES,
  roundedBound,
  roundedTo,
  scatterOf,
} from "./units.js";

/** @import {Charge, Maybe, Run, TagRow} from "./types.js" */

const MOST_SPREADS = 48;
const MOST_ADVISED = 5;

/**
 * Returns the rows that get a bar. @capture, @idle, and @command if there is only one,
 * are left out when there are other tags, which they would dwarf.
 * @param {TagRow[]} rows
 */
function worthBars(rows) {
  const parts = rows.filter((row) => row.tag !== "@capture" && row.tag !== "@idle");
  const tags = parts.filter((row) => row.tag !== "@command");
  if (tags.length && tags.length === parts.length - 1) return tags;
  return parts.length ? parts : rows;
}

/**
 * Draws an energy as a bar, with its interval as a whisker.
 * @param {Maybe} energyJ
 * @param {Maybe} lowJ
 * @param {Maybe} highJ
 * @param {[number, number]} scale the joules at each end of the track
 */
export function intervalBar(energyJ, lowJ, highJ, [leftJ, rightJ]) {
  const track = html("div", { class: "track" });
  /** @type {(kind: string, fromJ: number, toJ: number) => void} */
  const add = (kind, fromJ, toJ) => {
    const style = across((fromJ - leftJ) / (rightJ - leftJ), (toJ - leftJ) / (rightJ - leftJ));
    track.append(html("div", { class: kind, style }));
  };
  if (energyJ === null) return track;
  add("amount", Math.min(energyJ, 0), Math.max(energyJ, 0));
  if (lowJ !== null && highJ !== null) add("whisker", lowJ, highJ);
  return track;
}

/** @typedef {[string, string, (row: TagRow) => Node | string]} Column */

/**
 * Returns a column of bars that share a scale.
 * @param {TagRow[]} rows
 * @param {(row: TagRow) => [Maybe, Maybe]} meanAndHalf gives a mean and its interval
 * @returns {Column}
 */
function barColumn(rows, meanAndHalf) {
  const drawn = worthBars(rows);
  const ends = drawn
    .map(meanAndHalf)
    .flatMap(([mean, half]) => [(mean ?? 0) - (half ?? 0), (mean ?? 0) + (half ?? 0)]);
  /** @type {[number, number]} */
  const scale = [Math.min(0, ...ends), Math.max(0, ...ends)];
  /** @type {(row: TagRow) => Node} */
  const bar = (row) => {
    const [mean, half] = meanAndHalf(row);
    if (mean === null || half === null) return intervalBar(mean, null, null, scale);
    return intervalBar(mean, mean - half, mean + half, scale);
  };
  return ["", "picture", (row) => (drawn.includes(row) ? bar(row) : "")];
}

/** @param {TagRow} row */
function remarks(row) {
  const flags = row.flags.split(",").filter((flag) => flag && !row.marks.includes(flag));
  const leftOut = row.leftOut ? `${row.leftOut}\u00a0left\u00a0out: ${row.why}` : "";
  const text = [flags.join(", "), leftOut].filter(Boolean).join("; ");
  const title = row.advice?.join("\n") ?? "";
  const marks = row.marks.map((mark) => html("mark", { title }, mark));
  const parts = [...marks, ...(text ? [text] : [])];
  if (!parts.length) return "";
  return html("span", {}, ...unbroken(...parts.flatMap((part) => [" ", part]).slice(1)));
}

/**
 * @param {Maybe} value
 * @param {Maybe} margin
 * @param {string} unit
 */
function tagFigure(value, margin, unit) {
  return datum(value, roundedTo(value, margin, unit));
}

/** @param {TagRow} row */
function netEnergy({ tag, netJ, netMarginJ }) {
  return tag === "@idle" ? "" : datum(netJ, measured(netJ, netMarginJ, "J"));
}

/** @param {TagRow} row */
function medianEnergy({ n, medianJ, medianMarginJ }) {
  return n > 2 ? tagFigure(medianJ, medianMarginJ, "J") : "";
}

/** @param {TagRow} row */
function summedCalipers({ summed }) {
  return summed ? `${[...new Set(summed)].join(" to ")}\u00a0calipers` : "";
}

/**
 * Returns a column that says what each value sums, if any sums several calipers.
 * @param {TagRow[]} rows
 * @returns {Column[]}
 */
function summedColumns(rows) {
  if (!rows.some((row) => row.summed)) return [];
  return [["An iteration sums", "number summed", summedCalipers]];
}

/** @param {TagRow[]} rows */
function energyColumns(rows) {
  /** @type {Column[]} */
  const columns = [
    barColumn(rows, (row) => [row.meanJ, row.halfJ]),
    ...summedColumns(rows),
    ["Mean energy", "number answer energy", (row) => tagFigure(row.meanJ, row.marginJ, "J")],
    [
      "95\u00a0% interval",
      "number interval",
      (row) => datum(row.halfJ, plusMinus(scatterOf(row.halfJ, row.meanJ), "J")),
    ],
    ["Error", "number error", (row) => datum(row.errJ, roundedBound(row.errJ, "J"))],
  ];
  if (rows.some((row) => row.n > 2)) columns.push(["Median", "number median", medianEnergy]);
  if (rows.some((row) => row.netJ !== null)) columns.push(["Above idle", "number net", netEnergy]);
  columns.push(["Power", "number power", (row) => tagFigure(row.meanW, row.marginW, "W")]);
  return columns;
}

/** @param {TagRow[]} rows */
function chargeColumns(rows) {
  /** @type {(row: TagRow, key: keyof Charge) => Maybe} */
  const of = (row, key) => row.charge?.[key] ?? null;
  /** @type {(row: TagRow) => Maybe} */
  const errA = (row) =>
    row.meanS && of(row, "errC") !== null ? Number(of(row, "errC")) / row.meanS : null;
  /** @type {Column[]} */
  const columns = [
    barColumn(rows, (row) => [of(row, "meanC"), of(row, "halfC")]),
    ...summedColumns(rows),
    [
      "Mean charge",
      "number answer charge",
      (row) => tagFigure(of(row, "meanC"), of(row, "marginC"), "C"),
    ],
    [
      "95\u00a0% interval",
      "number",
      (row) => plusMinus(scatterOf(of(row, "halfC"), of(row, "meanC")), "C"),
    ],
    ["Error", "number", (row) => roundedBound(of(row, "errC"), "C")],
    ["Current", "number current", (row) => tagFigure(of(row, "meanA"), of(row, "marginA"), "A")],
    ["Error", "number", (row) => roundedBound(errA(row), "A")],
    ["Peak", "number", (row) => tagFigure(of(row, "peakA"), null, "A")],
  ];
  if (rows.some((row) => of(row, "meanV") !== null)) {
    columns.push(["Voltage", "number voltage", (row) => tagFigure(of(row, "meanV"), null, "V")]);
  }
  return columns;
}

/**
 * @param {string} name
 * @param {number} at
 * @returns {Column}
 */
function factorColumn(name, at) {
  return [name, "factor", (row) => row.factors?.[at] ?? ""];
}

/**
 * @param {TagRow[]} rows
 * @param {Column[]} figures
 * @param {string[]} factors the names of a study's parameters and metrics
 */
function tagTable(rows, figures, factors) {
  /** @type {Column[]} */
  const columns = [
    ["Tag", "name", nameOf],
    ...factors.map(factorColumn),
    ...figures,
    ["Time", "number time", (row) => tagFigure(row.meanS, row.marginS, "s")],
    ["n", "number count", (row) => String(row.n)],
  ];
  if (rows.some(remarks)) columns.push(["Flags", "flags", remarks]);
  return table(
    columns.map(([heading, kind]) => [heading, kind]),
    rows.map((row) => columns.map(([, , cell]) => cell(row))),
  );
}

/**
 * Returns whether a rail has a current and no power.
 * @param {Run} run
 * @param {number} rail
 */
export function isOfCharge(run, rail) {
  return Boolean(run.powerless?.includes(rail)) && run.timeline.readings[rail].length > 5;
}

/**
 * @param {Run} run
 * @param {number} rail
 */
export function tagTables(run, rail) {
  const rows = run.tags.filter((row) => row.rail === rail);
  const factors = run.study?.factors ?? [];
  const voiding = VOIDING.filter((flag) => rows.some((row) => row.flags.includes(flag)));
  const advice = rows.flatMap((row) => row.advice ?? []);
  return html(
    "div",
    {},
    isOfCharge(run, rail) ? "" : tagTable(rows, energyColumns(rows), factors),
    rows.some((row) => row.charge) ? tagTable(rows, chargeColumns(rows), factors) : "",
    note(
      `The interval is for the mean of n ${run.unit}s: how much they differ. `,
      rows.some((row) => row.summed)
        ? "Each of those n values is the sum of the tag's calipers in one iteration. "
        : "",
      rows.some((row) => row.flags.includes("correlated"))
        ? "It is widened where they are correlated or drift. "
        : "",
      rows.some((row) => row.flags.includes("overlap"))
        ? "Where calipers overlap, their sum is more than was used. "
        : "",
      rows.some((row) => row.marks.includes("timed-out"))
        ? "A mean that is marked timed-out lacks the slowest iterations. "
        : "",
      "The error is how well each was measured",
      run.tolerances
        ? "."
        : "; it leaves out the sensors' own, where the board states no tolerance.",
      voiding.length ? ` It may not hold for a row that is flagged ${voiding.join(" or ")}.` : "",
      run.timeline.whole
        ? ""
        : " These figures are of the whole run, and not only of the time drawn below.",
      run.tagsLeftOut
        ? ` For ${counted(run.tagsLeftOut, "more tag")} that used less, see leap report --summary.`
        : "",
    ),
    html(
      "div",
      { class: "advice" },
      ...firstFew(advice, MOST_ADVISED, (some) => some.map((text) => note(text))),
    ),
  );
}

/**
 * @param {TagRow} row
 * @param {string} unit
 * @param {boolean} ofCharge
 */
function spreadFigure(row, unit, ofCharge) {
  const { sum, sumUnit } = QUANTITIES[ofCharge ? "current" : "power"];
  const mean = (ofCharge ? row.charge?.meanC : row.meanJ) ?? 0;
  const half = (ofCharge ? row.charge?.halfC : row.halfJ) ?? 0;
  const sdJ = scatterOf(row.sdJ, row.meanJ);
  const sd = ofCharge ? "" : `, sd ${roundedTo(sdJ, sdJ, "J")}`;
  const error = (ofCharge ? row.charge?.errC : row.errJ) || null;
  const summed = row.summed ? `; each sums ${summedCalipers(row)}` : "";
  const thinned = row.values.length < row.n ? `; the ${row.values.length} outermost drawn` : "";
  return html(
    "figure",
    {},
    html(
      "figcaption",
      {},
      html("strong", {}, ...unbroken(nameOf(row))),
      ` n ${row.n}${sd}${summed}${thinned}`,
    ),
    scatter({
      width: 340,
      title: `${sum} of each ${unit} of ${nameOf(row)}`,
      unit: sumUnit,
      xLabel: row.leftOut ? `${unit}, of those that count` : unit,
      xRange: [0.5, row.n + 0.5],
      whole: true,
      dots: row.values,
      band: [0.5, row.n + 0.5].map((x) => [x, mean - half, mean + half]),
      level: mean,
      describe: ([place, value]) =>
        `${unit} ${place}${row.leftOut ? " of those that count" : ""}: ${roundedTo(value, error, sumUnit)}`,
    }),
  );
}

/**
 * @param {Run} run
 * @param {number} rail
 */
export function spreadSection(run, rail) {
  const rows = run.tags.filter((row) => row.rail === rail && row.n > 1 && row.values.length);
  /** @type {(row: TagRow) => Node} */
  const figure = (row) => spreadFigure(row, run.unit, isOfCharge(run, rail));
  return section(
    `Spread over repetitions, on ${run.rails[rail]}`,
    "spread",
    ...firstFew(rows, MOST_SPREADS, (some) => [
      html("div", { class: "figures" }, ...some.map(figure)),
    ]),
    note(
      rows.length
        ? "In the order that they ran, with the mean and its 95 % interval."
        : "No tag was repeated, so the noise is unknown. Repeat with --runs.",
    ),
  );
}
