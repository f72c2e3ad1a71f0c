// The figures of a study, which leap has drawn already.

import { html, note, section, tappedPoint } from "./dom.js";
import { drawnToWidth } from "./fit.js";

/** @import {Run, StudyFigure} from "./types.js" */

const NARROW_PX = 576;

/**
 * Shows the drawing that suits the width. Its maker has escaped the users' text.
 * @param {StudyFigure} figure
 */
function studyFigure({ title, wide, narrow }) {
  const holder = drawnToWidth((widthPx) => {
    const text = widthPx <= NARROW_PX ? narrow : (wide ?? narrow);
    return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  });
  // Its bars may reach far from a point, so the marker stands for it.
  const tapped = tappedPoint(
    holder,
    ".point > path[transform]",
    (marker) => marker.parentNode?.querySelector("title")?.textContent ?? "",
  );
  const caption = html("figcaption", {}, html("h3", {}, title));
  return html("figure", { class: wide ? "chart" : "chart slim" }, caption, tapped, holder);
}

/** @param {Run} run */
export function studySection({ study, simulated }) {
  if (!study?.figures.length && !study?.undrawn.length) return "";
  return section(
    `The study${simulated ? " (simulated)" : ""}`,
    "study",
    ...study.figures.map(studyFigure),
    note(
      study.undrawn.length ? `Not drawn here: ${study.undrawn.join("; ")}. ` : "",
      "For any such figure as a file, use leap plot RUN --x NAME --y NAME -o FILE.svg.",
    ),
  );
}

/**
 * Returns what a section says if it is of one session among several.
 * @param {Run} run
 */
export function firstSessionNote({ sessions }) {
  if (!sessions) return "";
  return html(
    "p",
    { class: "caveats session" },
    `This section is of ${sessions[0]} alone, the first of ${sessions.length} sessions. `,
    "For another, give its folder to leap plot.",
  );
}
