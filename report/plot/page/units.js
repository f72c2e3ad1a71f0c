// Numbers and names as text.

/** @import {Maybe, Quantity, Tagged} from "./types.js" */

/** @type {Record<Quantity, {title: string, unit: string, sum: string, sumUnit: string}>} */
export const QUANTITIES = {
  power: { title: "Power", unit: "W", sum: "Energy", sumUnit: "J" },
  current: { title: "Current", unit: "A", sum: "Charge", sumUnit: "C" },
  voltage: { title: "Voltage", unit: "V", sum: "", sumUnit: "" },
};

/** @type {[string, number][]} */
const PREFIXES = [
  ["G", 1e9],
  ["M", 1e6],
  ["k", 1e3],
  ["", 1],
  ["m", 1e-3],
  ["µ", 1e-6],
  ["n", 1e-9],
];
/** A smaller size has an exponent, and no prefix. */
const LEAST_PREFIXED = 1e-12;

/**
 * Returns the SI prefix that suits `size`, and its factor. Seconds never get k or M.
 * @param {number} size
 * @param {string} unit
 * @returns {[string, number]}
 */
export function prefixFor(size, unit) {
  const least = Math.min(Math.abs(size) || 1, unit === "s" ? 1 : Infinity);
  return PREFIXES.find(([, factor]) => least >= factor) ?? ["n", 1e-9];
}

/**
 * @param {number} value
 * @param {number} digits
 */
export function rounded(value, digits) {
  return String(Number(value.toPrecision(digits)));
}

/**
 * @param {Maybe} value
 * @param {string} unit
 */
export function amount(value, unit, digits = 4) {
  if (value === null || !Number.isFinite(value)) return "NA";
  if (value && Math.abs(value) < LEAST_PREFIXED) return `${rounded(value, digits)}\u00a0${unit}`;
  const [prefix, factor] = prefixFor(Number(value.toPrecision(digits)), unit);
  return `${rounded(value / factor, digits)}\u00a0${prefix}${unit}`;
}

/**
 * @param {Maybe} value
 * @param {string} unit
 */
export function plusMinus(value, unit) {
  return value === null ? "NA" : `±${roundedTo(value, value, unit)}`;
}

// What follows, down to roundedBound(), keeps to the rule of report/stats/rounding.h.

/** A smaller share of a value is the error of arithmetic, and not a scatter. */
const NEGLIGIBLE = 1e-9;
/** Beyond this many digits on either side of the point, an exponent is used. */
const MOST_PLACES = 15;

/** @param {number} size */
function firstPlace(size) {
  return Math.floor(Math.log10(size));
}

/**
 * Returns the power of ten of the last of `digits` digits, after any carry.
 * @param {number} size
 * @param {number} digits
 */
function lastPlace(size, digits) {
  const place = firstPlace(size) - digits + 1;
  return place + Number(Math.round(size / 10 ** place) >= 10 ** digits);
}

/**
 * Writes `value` rounded to a multiple of ten to the power of `place`.
 * @param {number} value
 * @param {number} place
 */
function atPlace(value, place) {
  const steps = Math.round(Math.abs(value) / 10 ** place);
  const digits = steps ? firstPlace(steps) + 1 : 1;
  const near = Math.sign(value) * steps * 10 ** place;
  if (place < -MOST_PLACES || place + digits > MOST_PLACES) return rounded(near, digits);
  return near.toFixed(Math.max(-place, 0));
}

/**
 * Returns a value and its margin as text. The margin is "" if it is unknown or none.
 * @param {number} value
 * @param {number} margin NaN if it is unknown
 * @returns {[string, string]}
 */
function numerals(value, margin) {
  const size = Math.abs(value);
  if (!Number.isFinite(margin)) {
    if (!size || (size >= 1e3 && size < 1e15)) return [value.toFixed(0), ""];
    return [atPlace(value, lastPlace(size, 3)), ""];
  }
  if (margin <= NEGLIGIBLE * size) {
    return [size >= 1e5 && size < 1e15 ? value.toFixed(0) : rounded(value, 6), ""];
  }
  return [atPlace(value, lastPlace(margin, 2)), atPlace(margin, lastPlace(margin, 2))];
}

/**
 * Returns the factor of the prefix that a figure of this size takes, and the text
 * that follows its digits. A size below 10,000 needs no k.
 * @param {number} size
 * @param {string} unit
 * @returns {[number, string]}
 */
function unitFor(size, unit) {
  if (!/^[JWCAVs]$/.test(unit)) return [1, unit && `\u00a0${unit}`];
  if (size && size < LEAST_PREFIXED) return [1, `\u00a0${unit}`];
  const [prefix, factor] = prefixFor(size < 10 ? size : size / 10, unit);
  return [factor, `\u00a0${prefix}${unit}`];
}

/**
 * @param {Maybe} value
 * @param {Maybe} margin
 * @param {string} unit
 * @returns {[string, string, string]} the value, the margin and what follows them
 */
function figureParts(value, margin, unit) {
  if (value === null || !Number.isFinite(value)) return ["NA", "", ""];
  const [factor, suffix] = unitFor(Math.max(Math.abs(value), margin || 0), unit);
  return [...numerals(value / factor, (margin ?? NaN) / factor), suffix];
}

/**
 * Returns a figure such as "13.919 ± 0.014 J". The margin has two significant digits,
 * and the value ends at the same place. With a null margin, the value has three digits.
 * @param {Maybe} value
 * @param {Maybe} margin
 * @param {string} unit
 */
export function measured(value, margin, unit) {
  const [digits, half, suffix] = figureParts(value, margin, unit);
  return `${digits}${half && ` ± ${half}`}${suffix}`;
}

/**
 * Returns what measured() does, without the margin.
 * @param {Maybe} value
 * @param {Maybe} margin
 * @param {string} unit
 */
export function roundedTo(value, margin, unit) {
  const [digits, , suffix] = figureParts(value, margin, unit);
  return digits + suffix;
}

/**
 * Returns a scatter about `value`, or 0 if it is only the error of arithmetic.
 * @param {Maybe} size
 * @param {Maybe} value
 */
export function scatterOf(size, value) {
  return size && size <= NEGLIGIBLE * Math.abs(value ?? 0) ? 0 : size;
}

/**
 * Returns a value that has no interval of its own with three digits, or with fewer
 * if what it rests on is off by `margin`.
 * @param {Maybe} value
 * @param {Maybe} margin
 * @param {string} unit
 */
export function roughly(value, margin, unit) {
  const isCoarse = Number(margin) > Math.abs(value ?? 0) / 10;
  return roundedTo(value, isCoarse ? margin : null, unit);
}

/**
 * Returns an interval such as "2.71 to 2.89 J", with its ends rounded outwards.
 * @param {number} low
 * @param {number} high
 * @param {string} unit
 */
export function roundedInterval(low, high, unit) {
  const [factor, suffix] = unitFor(Math.max(-low, high), unit);
  const half = (high - low) / 2 / factor;
  if (half <= (NEGLIGIBLE * high) / factor) return roundedTo(high, null, unit);
  const place = lastPlace(half, 2);
  const step = 10 ** place;
  const from = step * Math.floor(low / factor / step + NEGLIGIBLE);
  const to = step * Math.ceil(high / factor / step - NEGLIGIBLE);
  return `${atPlace(from, place)} to ${atPlace(to, place)}${suffix}`;
}

/**
 * Returns a bound such as "±14 mJ", rounded up to two significant digits.
 * @param {Maybe} bound
 * @param {string} unit
 */
export function roundedBound(bound, unit) {
  if (!bound) return plusMinus(bound, unit);
  const step = 10 ** (firstPlace(bound) - 1);
  return plusMinus(Math.ceil((bound / step) * (1 - NEGLIGIBLE)) * step, unit);
}

/**
 * Formats `value` with enough decimals to distinguish values that are `step` apart.
 * @param {number} value
 * @param {number} step
 */
export function toStep(value, step) {
  const decimals = Math.ceil(-Math.log10(step) - 1e-9);
  return value.toFixed(Math.min(Math.max(decimals, 0), 12));
}

/**
 * Returns round values from `low` to `high`, with at most `parts` steps between them.
 * @param {number} low
 * @param {number} high
 * @param {number} parts
 * @returns {{values: number[], step: number}}
 */
export function ticksOf(low, high, parts) {
  const least = (high - low) / parts;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((n) => n * decade >= least) ?? 10);
  const first = Math.ceil(low / step);
  const values = [];
  for (let i = 0; i <= parts && (first + i) * step <= high; i++) {
    values.push((first + i) * step + 0);
  }
  return { values, step };
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Tagged} item */
export function nameOf(item) {
  return item.command ? `${item.tag}: ${item.command}` : item.tag;
}
