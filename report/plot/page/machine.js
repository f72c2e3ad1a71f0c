// What run.json says of the machine and the instrument.

import { html, note, section, unbroken } from "./dom.js";

/** @import {Run} from "./types.js" */

/**
 * @param {unknown} value
 * @param {string} path
 * @returns {[string, string][]}
 */
function flatten(value, path) {
  if (value === null || value === "") return [];
  if (typeof value !== "object") return [[path, String(value)]];
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) {
    return flatten(value.join(", "), path);
  }
  return Object.entries(value).flatMap(([key, item]) =>
    flatten(item, path ? `${path}.${key}` : key),
  );
}

/**
 * Returns a line for each device and rail. The channels are left to run.json.
 * @param {Run} run
 * @returns {[string, string][]}
 */
function instrumentFacts(run) {
  /** @type {(list: unknown, kind: string, key: string) => [string, string][]} */
  const describe = (list, kind, key) =>
    (Array.isArray(list) ? list : []).map((item) => [
      `${kind} ${item?.[key]}`,
      flatten({ ...item, [key]: null, channels: null }, "")
        .map((fact) => fact.join(" "))
        .join(", "),
    ]);
  const { streams, board } = Object(run.info?.instrument);
  return [
    ...describe(streams, "device", "device"),
    ...describe(board?.rails, "captured rail", "name"),
  ];
}

/** @param {Run} run */
export function machineSection(run) {
  const facts = [...flatten(run.info?.machine ?? null, ""), ...instrumentFacts(run)];
  const items = facts.map(([key, text]) =>
    html(
      "div",
      { class: "fact" },
      html("dt", {}, ...unbroken(key)),
      html("dd", {}, ...unbroken(text)),
    ),
  );
  return section(
    "Machine",
    "machine",
    items.length ? html("dl", {}, ...items) : note("This run does not record its machine."),
  );
}
