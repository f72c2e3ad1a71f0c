// Shows how exactly the samples' clock is related to the host's.

import { html, note, section } from "./dom.js";
import { drawnToWidth } from "./fit.js";
import { scatter } from "./scatter.js";
import { counted, rounded, roundedBound, roundedTo } from "./units.js";

/** @import {Clock, Run} from "./types.js" */

/** @param {Clock} clock */
function describeClock(clock) {
  const drift = `drift ${clock.driftPpm?.toFixed(2) ?? "NA"} ppm`;
  /** @type {Record<string, string>} */
  const methods = {
    wire: `by wire, ${clock.matched} of ${clock.expected} edges matched, ${drift}`,
    load: `by a load's pattern, strength ${rounded(clock.strength ?? 0, 2)}, ${drift}`,
    host: "stamped by the host",
    arrival: "by arrival times alone (coarse-sync)",
  };
  const bound = `bound ${roundedBound(clock.medianS, "s")} (worst ${roundedBound(clock.worstS, "s")})`;
  return ` ${methods[clock.method]}, ${bound}`;
}

/** @param {Clock} clock */
function clockFigure(clock) {
  const { bounds, residuals } = clock;
  const caption = html("figcaption", {}, html("strong", {}, clock.device), describeClock(clock));
  if (clock.method === "host") return html("figure", {}, caption);
  /** @type {(width: number) => Node} */
  const chart = (width) =>
    scatter({
      width,
      title: "Sync residuals and bound over time",
      unit: "s",
      xLabel: "time (s)",
      xRange: [bounds[0][0], bounds[bounds.length - 1][0]],
      whole: false,
      dots: residuals,
      band: bounds.map(([timeS, errS]) => [timeS, -errS, errS]),
      level: 0,
      describe: ([timeS, offS]) =>
        `The edge at ${timeS.toFixed(3)}\u00a0s is off by ${roundedTo(offS, Math.abs(offS), "s")}`,
    });
  return html("figure", {}, caption, drawnToWidth(chart));
}

/** @param {Run} run */
export function syncSection(run) {
  let text =
    "The band is the bound on where a caliper lies. Only a wire has edges, and so residuals.";
  if (!run.clocks.length) {
    text = "This run has no marks, so its calipers go by the recording's own clock.";
  } else if (run.clocks.some((clock) => clock.residuals.length)) {
    text =
      "Each dot is an edge less its mark; of many, the outermost are drawn. An edge is seen only " +
      "to within a sample, so the dots fill that width evenly. Together they give the band, " +
      "which is the bound on where a caliper lies.";
  }
  return section(
    "Sync",
    "sync",
    ...run.clocks.map(clockFigure),
    note(
      text,
      run.clocksLeftOut ? ` ${counted(run.clocksLeftOut, "more segment")}: see leap sync.` : "",
    ),
  );
}
