// Nested tags, or a profile's stacks, as a flame graph, whose widths are joules.

import { across, button, html, note, section } from "./dom.js";
import { counted, roughly } from "./units.js";

/** @import {Flame, Frame, Maybe, Run} from "./types.js" */

/** @typedef {{frame: Frame, children: Branch[], parent: Branch | null}} Branch */

const FRAME_PX = 24;

/** @param {Branch[]} branches */
function sumJ(branches) {
  return branches.reduce((sum, branch) => sum + branch.frame.totalJ, 0);
}

/**
 * @param {Flame} flame
 * @param {string} tag of the root
 * @returns {Branch}
 */
function grow({ frames, totalJ }, tag) {
  const frame = { tag, depth: -1, totalJ, selfJ: 0, leftOut: 0 };
  /** @type {Branch[]} */
  const path = [{ frame, children: [], parent: null }];
  for (const each of frames) {
    const parent = path[each.depth];
    path[each.depth + 1] = { frame: each, children: [], parent };
    parent.children.push(path[each.depth + 1]);
  }
  return path[0];
}

/** @typedef {{branch: Branch, from: number, to: number}} Box */

/**
 * Returns where each frame is drawn, as shares of the width. Each row's go from left to right.
 * @param {Branch} widest what spans the whole width
 * @param {number} narrowest the least share of the width that is drawn
 */
function layFlame(widest, narrowest) {
  /** @type {Box[]} */
  const boxes = [{ branch: widest, from: 0, to: 1 }];
  for (const { branch, from, to } of boxes) {
    // Children in several threads can add up to more than their parent.
    const perJ = (to - from) / Math.max(branch.frame.totalJ, sumJ(branch.children));
    let at = from;
    for (const child of branch.children) {
      const width = perJ * child.frame.totalJ;
      if (width >= narrowest) boxes.push({ branch: child, from: at, to: at + width });
      at += width;
    }
  }
  for (let up = widest.parent; up; up = up.parent) boxes.unshift({ branch: up, from: 0, to: 1 });
  return boxes;
}

/**
 * Returns the index of the box to which a key leads from the one at `at`, or -1.
 * @param {Box[]} boxes
 * @param {number} at
 * @param {string} key
 */
function boxByKey(boxes, at, key) {
  const { branch } = boxes[at];
  if (key === "ArrowUp") return boxes.findIndex((box) => box.branch.parent === branch);
  if (key === "ArrowDown") return boxes.findIndex((box) => box.branch === branch.parent);
  const beside = at + (key === "ArrowLeft" ? -1 : 1);
  return boxes[beside]?.branch.frame.depth === branch.frame.depth ? beside : -1;
}

/**
 * The graph is one tab stop, within which the arrow keys move. A line below it tells of
 * the frame in focus, whose own label may be cut short.
 * @param {Flame} flame
 * @param {string} rootName
 * @param {number} narrowest the least share of the width that is drawn
 * @param {(frame: Frame) => Maybe} marginOf gives what a frame's joules may be off by
 */
export function flamePicture(flame, rootName, narrowest, marginOf) {
  const picture = html("div", { class: "frames" });
  const told = html("p", { class: "tapped" });
  /** @type {(frame: Frame) => [string, string]} */
  const describe = (frame) => {
    const { tag, totalJ, selfJ, leftOut } = frame;
    const marginJ = marginOf(frame);
    const label = `${tag} ${roughly(totalJ, marginJ, "J")}`;
    const perJ = 100 / flame.totalJ;
    const share = `, ${roughly(perJ * totalJ, perJ * Number(marginJ), "%")} of all`;
    const rest = leftOut ? `; ${counted(leftOut, "caliper")} left out` : "";
    return [
      label,
      `${label}${flame.totalJ > 0 ? share : ""}; self ${roughly(selfJ, marginJ, "J")}${rest}`,
    ];
  };
  /** @type {(widest: Branch) => HTMLElement} */
  const draw = (widest) => {
    const boxes = layFlame(widest, narrowest);
    const frames = boxes.map(({ branch, from, to }, at) => {
      const row = branch.frame.depth + 1;
      const [label, title] = describe(branch.frame);
      const frame = button(to - from > 0.02 ? label : "", () => draw(branch).focus(), {
        class: `frame shade${row % 3}`,
        style: `${across(from, to)};bottom:${row * FRAME_PX}px`,
        title,
        "aria-label": title,
        "data-joules": branch.frame.totalJ,
        tabindex: branch === widest ? 0 : -1,
      });
      frame.addEventListener("focus", () => {
        picture.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
        frame.tabIndex = 0;
        told.textContent = title;
      });
      frame.addEventListener("keydown", (event) => {
        if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
        event.preventDefault();
        frames[boxByKey(boxes, at, event.key)]?.focus();
      });
      return frame;
    });
    picture.replaceChildren(...frames);
    picture.style.height = `${(boxes[boxes.length - 1].branch.frame.depth + 2) * FRAME_PX}px`;
    return frames[widest.frame.depth + 1];
  };
  draw(grow(flame, rootName));
  return html("div", {}, html("div", { class: "tall" }, picture), told);
}

/**
 * Returns a function for the error of a tag's frame. A frame that is no row of the table,
 * such as a prefix of tags, has the share of the whole capture's.
 * @param {Run} run
 * @param {number} rail
 * @returns {(frame: Frame) => Maybe}
 */
function tagErrors(run, rail) {
  /** @type {Map<string, number>} */
  const shares = new Map();
  for (const { tag, command, meanJ, errJ } of run.tags.filter((row) => row.rail === rail)) {
    const share = meanJ ? Number(errJ) / Math.abs(meanJ) : 0;
    for (const label of [tag, `${tag} of ${command}`]) {
      shares.set(label, Math.max(share, shares.get(label) ?? 0));
    }
  }
  return ({ tag, totalJ }) => totalJ * (shares.get(tag) ?? shares.get("@capture") ?? 0);
}

/**
 * @param {Run} run
 * @param {number} rail
 * @returns {HTMLElement | string}
 */
export function flameSection(run, rail) {
  const { frames, leftOut, overlaps } = run.flames[rail];
  if (!frames.length) return "";
  return section(
    `Energy flame graph, on ${run.rails[rail]}${run.simulated ? " (simulated)" : ""}`,
    "flame",
    flamePicture(run.flames[rail], "all tags", 0, tagErrors(run, rail)),
    note(
      "Each tag's calipers together, above the tag that they lie in. A click widens one.",
      " The arrow keys move among them.",
      overlaps
        ? " Calipers overlap in different threads. Each gets the whole rail, so their sum is more than was used. `leap profile RUN --by tag` shares it out."
        : "",
      leftOut
        ? ` Not drawn, but in the totals: the ${counted(leftOut, "tag")} that used least.`
        : "",
    ),
  );
}
