// Energy and charge for each tag, and their spread over the calipers or iterations.

import { across, firstFew, html, note, section, table } from "./dom.js";
import { scatter } from "./scatter.js";
import { amount, counted, nameOf, plusMinus, QUANTITIES } from "./units.js";

/** @import {Charge, Maybe, Run, TagRow} from "./types.js" */

const MOST_SPREADS = 48;

/**
 * Returns the rows that get a bar. @capture, and @command if there is only one, are
 * left out when there are other tags, which they would dwarf.
 * @param {TagRow[]} rows
 */
function worthBars(rows) {
  const parts = rows.filter((row) => row.tag !== "@capture");
  const tags = parts.filter((row) => row.tag !== "@command");
  if (tags.some((row) => row.tag !== "@idle") && tags.length === parts.length - 1) return tags;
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
  const leftOut = row.leftOut ? `${row.leftOut} left out: ${row.why}` : "";
  return [row.flags, leftOut].filter(Boolean).join("; ");
}

/** @param {TagRow} row */
function netEnergy(row) {
  if (row.tag === "@idle") return "";
  const half = row.netHalfJ === null ? "" : ` ${plusMinus(row.netHalfJ, "J")}`;
  return amount(row.netJ, "J") + half;
}

/** @param {TagRow[]} rows */
function energyColumns(rows) {
  /** @type {Column[]} */
  const columns = [
    barColumn(rows, (row) => [row.meanJ, row.halfJ]),
    ["Mean energy", "number", (row) => amount(row.meanJ, "J", 5)],
    ["95 % interval", "number", (row) => plusMinus(row.halfJ, "J")],
    ["Error", "number", (row) => plusMinus(row.errJ, "J")],
    ["Power", "number", (row) => amount(row.meanW, "W")],
  ];
  if (rows.some((row) => row.netJ !== null)) {
    columns.splice(4, 0, ["Above idle", "number", netEnergy]);
  }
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
    ["Mean charge", "number charge", (row) => amount(of(row, "meanC"), "C", 5)],
    ["95 % interval", "number", (row) => plusMinus(of(row, "halfC"), "C")],
    ["Error", "number", (row) => plusMinus(of(row, "errC"), "C")],
    ["Current", "number current", (row) => amount(of(row, "meanA"), "A")],
    ["Error", "number", (row) => plusMinus(errA(row), "A")],
    ["Peak", "number", (row) => amount(of(row, "peakA"), "A")],
  ];
  if (rows.some((row) => of(row, "meanV") !== null)) {
    columns.push(["Voltage", "number voltage", (row) => amount(of(row, "meanV"), "V")]);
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
    ["Time", "number", (row) => amount(row.meanS, "s")],
    ["n", "number", (row) => String(row.n)],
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
  return html(
    "div",
    {},
    isOfCharge(run, rail) ? "" : tagTable(rows, energyColumns(rows), factors),
    rows.some((row) => row.charge) ? tagTable(rows, chargeColumns(rows), factors) : "",
    note(
      `The interval is for the mean of n ${run.unit}s: how much they differ. `,
      rows.some((row) => row.flags.includes("correlated"))
        ? "It is widened where they are correlated or drift. "
        : "",
      rows.some((row) => row.flags.includes("overlap"))
        ? "Where calipers overlap, their sum is more than was used. "
        : "",
      "The error is how well each was measured",
      run.tolerances
        ? "."
        : "; it leaves out the sensors' own, where the board states no tolerance.",
      run.timeline.whole
        ? ""
        : " These figures are of the whole run, and not only of the time drawn below.",
      run.tagsLeftOut
        ? ` For ${counted(run.tagsLeftOut, "more tag")} that used less, see leap report --summary.`
        : "",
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
  const sd = ofCharge ? "" : `, sd ${amount(row.sdJ, "J", 3)}`;
  const thinned = row.values.length < row.n ? `; the ${row.values.length} outermost drawn` : "";
  return html(
    "figure",
    {},
    html("figcaption", {}, html("strong", {}, nameOf(row)), ` n ${row.n}${sd}${thinned}`),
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
