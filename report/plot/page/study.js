// The figures of a study, which leap has drawn already.

import { html, note, section } from "./dom.js";

/** @import {Run, StudyFigure} from "./types.js" */

const NARROW_WINDOW = matchMedia("screen and (max-width: 600px)");

/**
 * Shows the drawing that suits the window. Its maker has escaped the users' text.
 * @param {StudyFigure} figure
 */
function studyFigure({ title, wide, narrow }) {
  const holder = html("div");
  const show = () => {
    const text = NARROW_WINDOW.matches ? narrow : (wide ?? narrow);
    holder.replaceChildren(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
  };
  show();
  NARROW_WINDOW.addEventListener("change", show);
  const caption = html("figcaption", {}, html("h3", {}, title));
  return html("figure", { class: wide ? "chart" : "chart slim" }, caption, holder);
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
