// Lists whatever weakens the results, without pushing them off the first screen.

import { button, html, section, unbroken } from "./dom.js";
import { counted } from "./units.js";

/** @import {Doubt, Report, Run} from "./types.js" */

/** The room for caveats above the results, in lines, and about what a letter takes. */
const CAVEAT_LINES = 9;
const LETTER_PX = 8.5;

/** The flags that leave a figure without any bound, which come first. */
export const VOIDING = ["clipped", "suspect", "part-time", "paused", "short", "non-additive"];
/** The flags of what is left out of the means, which come after the warnings. */
const EXCLUDING = ["failed", "outside", "unclosed"];

/** @type {Record<string, string>} */
const MEANINGS = {
  gap: "Samples are missing or damaged. Power is bridged across them, and the error is wider",
  clipped: "Samples are at the end of their range, so the true energy may be larger",
  short:
    "Under ten of the sensor's samples, updates, windows or lags long. If it is repeated, `leap profile RUN --by tag` can estimate its energy",
  "coarse-sync": "Calipers are placed only roughly among the samples",
  suspect: "The sensor may be stuck or uncalibrated",
  "part-time": "The sensor sees only part of the time, so it can misread a load that repeats",
  paused: "leap or the workload was stopped for a while",
  "off-rate": "The device sampled at another rate than it stated, and the error is wider",
  outside: "Not wholly within the samples, and left out of the means",
  unclosed: "Has no end, as where a run was cut short; such a caliper is left out of the means",
  failed: "The command failed, and is left out of the means",
  warmup: "A warm-up, left out of the means",
};

/** @type {Record<string, string>} */
const PROFILE_MEANINGS = {
  unresolved: "The data cannot tell some names of the profile apart, so trust only their sum.",
  "non-additive": "The names' watts do not add up to the rail's, so their intervals do not hold.",
  unnamed: "Some of the profile's functions have no name.",
  "below-idle": "Some names draw less than idle power, and have 0 J in place of a negative share.",
  exited: "A profiled process ended before the recording did.",
};

/** @typedef {[label: string, text: string]} Caveat */

/** @param {Caveat[]} caveats */
function caveatList(caveats) {
  const items = caveats.map(([label, text]) =>
    html("li", {}, html("strong", {}, ...unbroken(label)), " ", ...unbroken(text)),
  );
  return html("ul", {}, ...items);
}

/**
 * @param {Doubt} doubt
 * @param {Run} run
 */
function describeDoubt(doubt, run) {
  const where = doubt.calipers ? counted(doubt.calipers, "caliper") : "the capture as a whole";
  const everywhere = run.rails.every((rail) => rail === "total" || doubt.rails.includes(rail));
  const rails = everywhere ? "" : `, on ${doubt.rails.join(", ")}`;
  return `${MEANINGS[doubt.flag] ?? "Flagged"} (${where}${rails}).`;
}

/**
 * Returns each kind of doubt about the tags on the usual rail, and then a line for
 * the marks that show only once another rail is chosen.
 * @param {Run} run
 */
function adviceOnTags({ advice, rails, tags, usualRail }) {
  if (rails.length < 2) return advice;
  const usual = tags.filter((row) => row.rail === usualRail);
  const others = rails.flatMap((name, rail) => {
    const marks = tags
      .filter((row) => row.rail === rail)
      .flatMap((row, at) => row.marks.filter((mark) => !usual[at].marks.includes(mark)));
    return marks.length ? [`${name} (${[...new Set(marks)].join(", ")})`] : [];
  });
  return [
    ...advice.map((text) => `on ${rails[usualRail]}: ${text}`),
    ...(others.length ? [`tags have further marks on ${others.join(", ")}; choose that rail`] : []),
  ];
}

/** @param {Caveat} caveat */
function caveatRank([label, text]) {
  if (label === "simulated") return 0;
  if (VOIDING.includes(label)) return 1;
  if (EXCLUDING.includes(label)) return 3;
  // These are routine, and the second comes once for each rail.
  return label === "warmup" || text.includes("its supply is assumed") ? 4 : 2;
}

/**
 * Returns every caveat, the gravest first.
 * @param {Report} report
 */
function allCaveats(report) {
  /** @type {Caveat[]} */
  const items = [];
  for (const run of report.runs) {
    const whose = report.runs.length > 1 ? `${run.name}: ` : "";
    if (run.simulated) {
      const text = "These watts come from the virtual board. They are not a measurement.";
      items.push(["simulated", whose + text]);
    }
    for (const doubt of run.doubts) {
      items.push([doubt.flag, whose + describeDoubt(doubt, run)]);
    }
    const flags = (run.profiles ?? []).flatMap((profile) => profile.flags.split(","));
    for (const [flag, text] of Object.entries(PROFILE_MEANINGS)) {
      if (flags.includes(flag)) items.push([flag, whose + text]);
    }
  }
  for (const text of report.warnings) items.push(["warning", text]);
  for (const run of report.runs) {
    const whose = report.runs.length > 1 ? `${run.name}: ` : "";
    for (const text of adviceOnTags(run)) items.push(["warning", whose + text]);
  }
  return items.sort((a, b) => caveatRank(a) - caveatRank(b));
}

/**
 * Names each kind among the caveats, as in "gap, short and 12 warnings".
 * @param {Caveat[]} caveats
 * @param {number} unlisted warnings for which the page had no room
 */
function caveatKinds(caveats, unlisted) {
  const flags = caveats.map(([label]) => label).filter((label) => label !== "warning");
  const warnings = caveats.length - flags.length + unlisted;
  const kinds = [...new Set(flags), ...(warnings ? [counted(warnings, "warning")] : [])];
  return new Intl.ListFormat("en-GB").format(kinds);
}

/**
 * Returns a section to stand above the results, and one to follow the first of them
 * with the caveats that have no room there. The first names every kind in the second.
 * @param {Report} report
 * @param {number} widthPx of the page
 * @returns {[HTMLElement, HTMLElement | string]}
 */
export function caveatSections(report, widthPx) {
  const all = allCaveats(report);
  if (!all.length) {
    const text = "No gap, clipping, coarse sync or other fault was found.";
    return [html("p", { class: "caveats clean" }, text), ""];
  }
  let lines = 0;
  const end = all.findIndex((caveat, at) => {
    lines += Math.ceil((LETTER_PX * caveat.join(" ").length) / widthPx);
    return at > 0 && lines > CAVEAT_LINES;
  });
  const top = section(
    "What weakens this result",
    "caveats",
    caveatList(end < 0 ? all : all.slice(0, end)),
  );
  if (end < 0) return [top, ""];
  const unlisted = report.warningsLeftOut;
  const rest = section("What else weakens it", "caveats rest", caveatList(all.slice(end)));
  if (unlisted) rest.append(`leap plot printed ${counted(unlisted, "more warning")}.`);
  rest.tabIndex = -1;
  const kinds = html("strong", {}, ...unbroken(caveatKinds(all.slice(end), unlisted)));
  const go = button("Read on", () => rest.focus(), { class: "more" });
  top.append(html("p", { class: "also" }, "Also, further down: ", kinds, ". ", go));
  return [top, rest];
}
