// A profile: each function's or process's share of a rail, as a table and a flame graph.

import { button, datum, html, note, section, table } from "./dom.js";
import { flamePicture } from "./flame.js";
import { intervalBar } from "./tags.js";
import { counted, roughly, roundedInterval, roundedTo } from "./units.js";

/** @import {Frame, Maybe, Profile, Run, ShareRow} from "./types.js" */

const FIRST_SHARES = 20;
// A deep profile has many frames that would be too thin to click.
const NARROWEST_FRAME = 0.004;

/**
 * Returns half the interval of a name's own energy, or null if it has none.
 * @param {ShareRow} row
 */
function shareHalfJ({ lowJ, highJ }) {
  return lowJ === null || highJ === null ? null : (highJ - lowJ) / 2 || null;
}

/**
 * Returns the margin of a `value` that is in proportion to a name's own energy.
 * @param {ShareRow | undefined} row
 * @param {Maybe} value
 */
function shareMargin(row, value) {
  return row?.selfJ ? (Number(value) * Number(shareHalfJ(row))) / row.selfJ : null;
}

/** @param {ShareRow} row */
function shareInterval({ lowJ, highJ }) {
  if (lowJ === null || highJ === null) return "NA";
  // A name that only calls others has no estimate of its own.
  return highJ ? roundedInterval(lowJ, highJ, "J") : "";
}

/** @param {ShareRow} row */
function sharePercent(row) {
  if (row.share === null) return "NA";
  if (row.share > 0 && row.share < 0.0005) return "<0.1\u00a0%";
  // A margin of one point leaves one decimal.
  return roundedTo(100 * row.share, Math.max(Number(shareMargin(row, 100 * row.share)), 1), "%");
}

/** @param {ShareRow} row */
function isIdle(row) {
  return row.added && row.name === "[idle]";
}

/**
 * @param {Profile} profile
 * @param {number} count of the rows to show
 */
function sharesTable(profile, count) {
  const rows = profile.rows.slice(0, count);
  // [idle] gets no bar, since it would often dwarf the rest.
  const mostJ = Math.max(...rows.map((row) => (isIdle(row) ? 0 : (row.highJ ?? row.selfJ ?? 0))));
  /** @param {ShareRow} row */
  const bar = (row) =>
    isIdle(row) || !row.selfJ ? "" : intervalBar(row.selfJ, row.lowJ, row.highJ, [0, mostJ]);
  /** @type {[string, string, (row: ShareRow) => Node | string][]} */
  const columns = [
    [profile.by[0].toUpperCase() + profile.by.slice(1), "name", (row) => row.name],
    ["", "picture", bar],
    [
      "Self",
      "number answer",
      (row) => datum(row.selfJ, roundedTo(row.selfJ, shareHalfJ(row), "J")),
    ],
    ["95\u00a0% interval", "number interval", shareInterval],
    ["Share", "number", sharePercent],
    ["Total", "number", (row) => datum(row.totalJ, roughly(row.totalJ, shareHalfJ(row), "J"))],
    [
      "Power",
      "number",
      (row) => datum(row.meanW, roughly(row.meanW, shareMargin(row, row.meanW), "W")),
    ],
    ["Time", "number", (row) => datum(row.timeS, roundedTo(row.timeS, null, "s"))],
  ];
  if (rows.some((row) => row.flags))
    columns.push(["Flags", "flags", (row) => row.flags.replaceAll(",", ", ")]);
  return table(
    columns.map(([heading, kind]) => [heading, kind]),
    rows.map((row) => columns.map(([, , cell]) => cell(row))),
  );
}

/**
 * @param {HTMLElement} element
 * @param {Profile} profile
 * @param {number} count of the rows to show
 */
function showShares(element, profile, count) {
  const hidden = profile.rows.slice(count);
  const others = hidden.length + profile.rowsLeftOut;
  const restJ = hidden.reduce((sum, row) => sum + (row.selfJ ?? 0), profile.restJ);
  const more = () => {
    showShares(element, profile, profile.rows.length);
    // The button is gone, so the focus goes to the first row that it brought.
    const first = element.querySelectorAll("tr")[count + 1];
    first.tabIndex = -1;
    first.focus();
  };
  element.replaceChildren(
    sharesTable(profile, count),
    others
      ? note(
          `${counted(others, "more name")}: ${roundedTo(restJ, null, "J")} together. `,
          hidden.length
            ? button(`Show ${hidden.length} more`, more, { class: "more" })
            : "leap profile --format tsv lists them.",
        )
      : "",
  );
}

/** @param {Profile} profile */
function profileFlame({ flame, rows }) {
  if (!flame.frames.length) return [];
  const named = new Map(rows.map((row) => [row.name, row]));
  /** @type {(frame: Frame) => Maybe} */
  const marginJ = (frame) => shareMargin(named.get(frame.tag), frame.selfJ);
  return [
    html("h3", {}, "Flame graph"),
    flamePicture(flame, "all but [idle]", NARROWEST_FRAME, marginJ),
    note(
      "Widths are joules, and leave out [idle]. Each name stands on the one that calls or holds it.",
      " A click widens one, and shows the thinnest on it. The arrow keys move among them.",
      flame.leftOut
        ? ` Not drawn, but in the totals: the ${counted(flame.leftOut, "frame")} that used least.`
        : "",
    ),
  ];
}

/**
 * @param {Run} run
 * @param {number} rail
 * @returns {HTMLElement | string}
 */
export function profileSection(run, rail) {
  const profile = run.profiles?.find((each) => each.rail === rail);
  if (!profile) return "";
  const rows = html("div");
  showShares(rows, profile, FIRST_SHARES);
  return section(
    `Energy by ${profile.by}, on ${run.rails[rail]}${run.simulated ? " (simulated)" : ""}`,
    "profile",
    html("p", { class: "verdict" }, profile.caveat),
    rows,
    note(
      `${profile.basis} ${profile.unresolved}`.replaceAll("+-", "±"),
      " Self is a name's own energy above idle, and Total adds what it calls or holds.",
      run.timeline.whole ? "" : " These figures are of the whole run, not of the time drawn below.",
    ),
    ...profileFlame(profile),
  );
}
