// B against A, for each tag and rail.

import { across, datum, firstFew, html, note, section, table, unbroken } from "./dom.js";
import { counted, nameOf, rounded, roundedTo } from "./units.js";

/** @import {Comparison, Contrast} from "./types.js" */

const MOST_CONTRASTS = 20;

/** @param {Contrast} row */
function verdictText({ verdict, gist, flags }) {
  return verdict + (gist ? `: ${gist}` : "") + (flags ? ` (${flags.replaceAll(",", ", ")})` : "");
}

/**
 * Draws the ratio and its confidence interval, on a scale that is centred on 1.
 * @param {Contrast} row
 * @param {number} reach the distance from 1 to either end of the scale
 */
function ratioPicture({ ratio, low, high }, reach) {
  const track = html("div", { class: "track ratio" });
  /** @type {(kind: string, ends: number[]) => void} */
  const add = (kind, ends) => {
    const [from, to] = ends.map((end) => 0.5 + (end - 1) / reach / 2);
    track.append(html("div", { class: kind, style: across(from, to) }));
  };
  add("even", [1, 1]);
  if (low !== null && high !== null) add("whisker", [low, high]);
  if (ratio !== null) add("dot", [ratio, ratio]);
  return track;
}

/** @param {Contrast[]} rows of one tag, by rail */
function contrastBlock(rows) {
  const last = rows[rows.length - 1];
  const ends = rows.flatMap((row) => [row.ratio, row.low, row.high]);
  const reach = 1.1 * Math.max(1e-6, ...ends.map((end) => Math.abs((end ?? 1) - 1)));
  // If there is a total, a rail gets its own sentence only if it has something else to say.
  const spoken = rows.filter(
    (row) =>
      last.rail !== "total" ||
      row === last ||
      (row.verdict !== "undecided" && row.verdict !== last.verdict) ||
      (row.verdict === "undecided" && row.reason !== "noise" && row.reason !== last.reason),
  );
  return html(
    "div",
    { class: "contrast" },
    html("h3", {}, ...unbroken(`${nameOf(last)}: A is ${last.a}, B is ${last.b}`)),
    ...spoken.map((row) => html("p", { class: "verdict" }, ...unbroken(row.sentence))),
    table(
      [
        ["Rail", "name"],
        ["A", "number"],
        ["B", "number"],
        ["less | more", "picture"],
        ["B/A", "number quotient"],
        ["95\u00a0% interval", "number interval"],
        ["p (Holm)", "number"],
        ["Verdict", "flags outcome"],
      ],
      rows.map((row) => [
        row.rail,
        datum(row.aJ, roundedTo(row.aJ, row.aMarginJ, "J")),
        datum(row.bJ, roundedTo(row.bJ, row.bMarginJ, "J")),
        ratioPicture(row, reach),
        datum(row.ratio, row.ratioText),
        row.low === null ? "NA" : `${row.lowText} to ${row.highText}`,
        row.p === null ? "NA" : rounded(row.p, 2),
        verdictText(row),
      ]),
    ),
  );
}

/** @param {Comparison} comparison */
export function comparisonSection({ rows, leftOut }) {
  /** @type {Map<string, Contrast[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = JSON.stringify([row.tag, row.command, row.a, row.b]);
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  return section(
    "Comparison",
    "comparison",
    ...firstFew([...groups.values()], MOST_CONTRASTS, (some) => some.map(contrastBlock)),
    leftOut ? note(`${counted(leftOut, "more row")}: see leap compare.`) : "",
  );
}
