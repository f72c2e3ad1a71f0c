// Puts the page together.

import { keepInAddress } from "./address.js";
import { caveatSections } from "./caveats.js";
import { comparisonSection } from "./compare.js";
import { html, note, section } from "./dom.js";
import { copyCanvases, fitPage } from "./fit.js";
import { flameSection } from "./flame.js";
import { machineSection } from "./machine.js";
import { profileSection } from "./profile.js";
import { firstSessionNote, studySection } from "./study.js";
import { syncSection } from "./sync.js";
import { isOfCharge, spreadSection, tagTables } from "./tags.js";
import { TimePlot } from "./timeline.js";

/** @import {Report, Run} from "./types.js" */

/** @param {Run} run */
function describeRun(run) {
  const { command, started } = run.info ?? {};
  const { file } = Object(run.info?.import);
  const parts = [
    `Source: ${run.source}`,
    typeof file === "string" ? `file: ${file === "-" ? "standard input" : file}` : "",
    Array.isArray(command) && command.length ? `command: ${command.join(" ")}` : "",
    run.sessions ? `${run.sessions.length} sessions, pooled` : "",
    typeof started === "string" && started ? `started ${started}` : "",
  ];
  const line = note(parts.filter(Boolean).join(" · "));
  line.classList.add("source");
  return line;
}

/**
 * @param {Run} run
 * @param {TimePlot} plot
 */
function runParts(run, plot) {
  const picker = plot.railPicker;
  const energy = html("div");
  const profile = html("div");
  const details = html("div");
  const tags = section("", "tags", energy);
  const heading = html("span");
  const showRail = () => {
    const rail = picker.selectedIndex;
    heading.textContent = `${isOfCharge(run, rail) ? "Charge" : "Energy"} per tag, on `;
    energy.replaceChildren(tagTables(run, rail));
    profile.replaceChildren(profileSection(run, rail));
    profile.querySelector("h2")?.after(firstSessionNote(run));
    details.replaceChildren(spreadSection(run, rail), flameSection(run, rail));
  };
  tags.querySelector("h2")?.append(heading, picker, run.simulated ? " (simulated)" : "");
  picker.addEventListener("change", showRail);
  showRail();
  const ofOneSession = [plot.element, syncSection(run), machineSection(run)];
  for (const part of ofOneSession) part.querySelector("h2")?.after(firstSessionNote(run));
  return [tags, profile, ofOneSession[0], details, ...ofOneSession.slice(1)];
}

/**
 * Redraws the plots when the width or the colour scheme changes, since a canvas does
 * not adapt by itself. To be printed, the page takes light colours and the sheet's width.
 * @param {HTMLElement} page
 * @param {TimePlot[]} plots
 */
function keepDrawn(page, plots) {
  let width = page.clientWidth;
  let printing = false;
  const draw = () => {
    document.documentElement.classList.toggle("printing", printing);
    width = page.clientWidth;
    fitPage();
    for (const plot of plots) plot.draw();
    copyCanvases(printing);
  };
  draw();
  addEventListener("resize", () => printing || page.clientWidth === width || draw());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => printing || draw());
  for (const name of ["beforeprint", "afterprint"]) {
    addEventListener(name, () => {
      printing = name === "beforeprint";
      draw();
    });
  }
}

/**
 * @param {HTMLElement} page
 * @param {Report} report
 */
function build(page, report) {
  const runs = report.runs;
  const plots = runs.map((run) => new TimePlot(run));
  const label = runs.some((run) => run.simulated) ? " (simulated)" : "";
  const what = runs.every((run) => run.powerless?.length === run.rails.length)
    ? "Charge"
    : "Energy";
  document.title = `${what} of ${runs.map((run) => run.name).join(", ")}${label}`;
  const [caveats, furtherCaveats] = caveatSections(report, page.clientWidth);
  page.append(
    html("h1", {}, document.title),
    runs.length > 1 ? "" : describeRun(runs[0]),
    caveats,
    runs.length > 1 ? "" : studySection(runs[0]),
    ...report.comparisons.map(comparisonSection),
    ...runs.map((run, i) =>
      html(
        "article",
        {},
        ...(runs.length > 1
          ? [html("h1", {}, `Run ${run.name}`), describeRun(run), studySection(run)]
          : []),
        ...runParts(run, plots[i]),
      ),
    ),
    html("footer", {}, note(`Made by leap ${report.version}, with dygraphs (MIT licence).`)),
  );
  page.querySelector(".study, .comparison, .tags")?.after(furtherCaveats);
  keepDrawn(page, plots);
  keepInAddress(plots);
}

build(
  document.getElementById("report") ?? document.body,
  JSON.parse(document.getElementById("data")?.textContent ?? ""),
);
