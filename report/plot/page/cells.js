// Unpacks the cells that outline a series, and derives from them the integral
// in a range and the rows of a plot. report/plot/outline.h defines the cells.

/** @import {Panel, Timeline} from "./types.js" */

const POINT = 0;
const BIN = 2;
const GAP = 3;
const END = 4;
const KIND_BITS = 7;
const CLIPPED = 8;
const HOLED = 16;
// The relative error allowed for storing values as 32-bit floats, and for using
// the mean rate of the capture's clock throughout.
const ROUNDING_SHARE = 1e-5;

/** @typedef {[number, number, number]} Triple least, mean and greatest */
/** @typedef {[number, Triple | null]} Row */
/** @typedef {[number, number][]} Stretches */

/**
 * The least or the greatest value in a range.
 * @typedef {object} Extreme
 * @property {number} value
 * @property {boolean} sure false if it is of a bin that lies partly outside the range
 * @property {number} [cell] the first that has it
 */

export class Cells {
  /**
   * @param {Panel} panel
   * @param {Timeline} timeline
   */
  constructor(panel, timeline) {
    const text = atob(panel.cells);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const view = new DataView(bytes.buffer);
    const spanS = timeline.endS - timeline.beginS;

    this.count = panel.count;
    this.tickS = spanS / 0xffffffff;
    this.hostRate = timeline.hostS / spanS;
    this.bits = new Uint8Array(this.count);
    this.timeS = new Float64Array(this.count);
    this.values = new Float32Array(this.count);
    this.min = new Float32Array(this.count);
    this.max = new Float32Array(this.count);
    for (let i = 0, at = 0; i < this.count; i++) {
      this.bits[i] = bytes[at];
      const isBin = this.kind(i) === BIN;
      this.timeS[i] = timeline.beginS + view.getUint32(at + 1, true) * this.tickS;
      this.values[i] = view.getFloat32(at + 5, true);
      this.min[i] = view.getFloat32(at + (isBin ? 9 : 5), true);
      this.max[i] = view.getFloat32(at + (isBin ? 13 : 5), true);
      at += isBin ? 17 : 9;
    }
  }

  /** @param {number} i */
  kind(i) {
    return this.bits[i] & KIND_BITS;
  }

  /**
   * Whether cell `i` is a gap at least one column wide. Narrower gaps do not break
   * the line: many of them would look like one long gap, and hide the samples
   * between them.
   * @param {number} i
   * @param {number} columnS
   */
  isWideGap(i, columnS) {
    return this.kind(i) === GAP && this.timeS[i + 1] - this.timeS[i] >= columnS;
  }

  /**
   * Returns the index of the last cell that begins before `timeS`, or else 0.
   * @param {number} timeS
   */
  at(timeS) {
    let low = 0;
    let high = this.count - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.timeS[middle] < timeS) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /**
   * @param {number} i
   * @param {number} timeS within that cell
   */
  valueAt(i, timeS) {
    const spanS = this.timeS[i + 1] - this.timeS[i];
    if (this.kind(i) !== POINT || this.kind(i + 1) !== POINT || !spanS) {
      return this.values[i];
    }
    const share = (timeS - this.timeS[i]) / spanS;
    return this.values[i] + share * (this.values[i + 1] - this.values[i]);
  }

  /**
   * Integrates the series over a range. `error` bounds only the error that the
   * page's resolution adds, and not that of the measurement.
   * @param {number} fromS
   * @param {number} toS
   */
  measure(fromS, toS) {
    let integral = 0;
    let error = 0;
    let seconds = 0;
    const least = { value: Infinity, sure: true, cell: 0 };
    const peak = { value: -Infinity, sure: true, cell: 0 };
    /** @type {(value: number, sure: boolean, cell: number) => void} */
    const offer = (value, sure, cell) => {
      if (value < least.value || (value === least.value && sure && !least.sure)) {
        Object.assign(least, { value, sure, cell });
      }
      if (value > peak.value || (value === peak.value && sure && !peak.sure)) {
        Object.assign(peak, { value, sure, cell });
      }
    };
    let bits = 0;
    for (let i = this.at(fromS); i + 1 < this.count; i++) {
      if (this.timeS[i] >= toS) break;
      const beginS = Math.max(fromS, this.timeS[i]);
      const endS = Math.min(toS, this.timeS[i + 1]);
      if (endS < beginS) continue;
      const ends = [this.valueAt(i, beginS), this.valueAt(i, endS)];
      const partS = endS - beginS;
      const restS = this.timeS[i + 1] - this.timeS[i] - partS;
      const [above, below] = [this.max[i] - this.values[i], this.values[i] - this.min[i]];
      integral += ((ends[0] + ends[1]) / 2) * partS;
      // If the part of a bin in the range is above the bin's mean by some amount, the
      // rest is below it by the same. The bin's extremes limit both.
      error += Math.max(
        Math.min(partS * above, restS * below),
        Math.min(partS * below, restS * above),
      );
      seconds += partS;
      bits |= this.bits[i];
      // A cell that only the rounding of its time brings into the range is not of it.
      const whole = restS <= 2 * this.tickS;
      if (this.kind(i) === GAP || (!whole && partS <= 2 * this.tickS)) continue;
      if (this.kind(i) === BIN) {
        const sure = whole || this.min[i] === this.max[i];
        offer(this.min[i], sure, i);
        offer(this.max[i], sure, i);
      } else {
        offer(ends[0], true, i);
        if (this.kind(i + 1) === POINT) offer(ends[1], true, i + 1);
      }
    }
    const sampled = Number.isFinite(peak.value);
    error += Math.abs(integral) * ROUNDING_SHARE;
    if (sampled) error += 4 * this.tickS * Math.max(peak.value, -least.value);
    return {
      integral: integral * this.hostRate,
      error,
      mean: integral / seconds,
      least,
      peak,
      sampled,
      outside: seconds < toS - fromS - 4 * this.tickS,
      holed: (bits & HOLED) !== 0,
      clipped: (bits & CLIPPED) !== 0,
    };
  }

  /**
   * Returns the time of a cell's sample, or the middle of the time that it covers,
   * and how far apart such times are.
   * @param {number} i
   */
  timeOf(i) {
    const first = Math.min(i, this.count - 2);
    const stepS = Math.max(this.timeS[first + 1] - this.timeS[first], this.tickS);
    const timeS = this.timeS[i] + (this.kind(i) === POINT ? 0 : stepS / 2);
    return { timeS, stepS, binned: this.kind(i) === BIN };
  }

  /**
   * Returns what lies under a pointer that covers a range: the nearest sample if the
   * range has at most one, or else the figures of the whole cells that it touches.
   * @param {number} fromS
   * @param {number} toS
   */
  probe(fromS, toS) {
    const [first, last] = [this.at(fromS), this.at(toS)];
    const middleS = (fromS + toS) / 2;
    const under = this.at(middleS);
    const kind = this.kind(under);
    const inside = this.timeS[0] <= middleS && kind !== END;
    if (inside && last - first <= 1 && kind !== BIN && kind !== GAP) {
      const later = middleS - this.timeS[under] > this.timeS[under + 1] - middleS;
      const i = under + Number(later && kind === POINT && this.kind(under + 1) === POINT);
      const clipped = (this.bits[i] & CLIPPED) !== 0;
      return { sample: { value: this.values[i], clipped, ...this.timeOf(i) } };
    }
    const beginS = this.kind(first) < GAP ? Math.min(this.timeS[first], fromS) : fromS;
    const endS = this.kind(last) < GAP ? this.timeS[last + 1] : toS;
    const rangeS = toS > this.timeS[0] ? [beginS, endS] : [fromS, toS];
    return { rangeS, found: this.measure(rangeS[0], rangeS[1]) };
  }

  /**
   * Returns the stretches that have no samples (gaps), that lack some (holes), and
   * that are clipped.
   * @param {number} fromS
   * @param {number} toS
   * @param {number} columns
   * @returns {{gaps: Stretches, holes: Stretches, clips: Stretches}}
   */
  faults(fromS, toS, columns) {
    const columnS = (toS - fromS) / columns;
    /** @type {(has: (i: number) => unknown) => Stretches} */
    const find = (has) => {
      /** @type {Stretches} */
      const found = [];
      for (let i = this.at(fromS); i + 1 < this.count; i++) {
        if (this.timeS[i] > toS) break;
        if (!has(i)) continue;
        const last = found[found.length - 1];
        if (last && this.timeS[i] - last[1] < columnS / 4) {
          last[1] = this.timeS[i + 1];
        } else {
          found.push([this.timeS[i], this.timeS[i + 1]]);
        }
      }
      return found;
    };
    return {
      gaps: find((i) => this.isWideGap(i, columnS)),
      holes: find((i) => this.bits[i] & HOLED),
      clips: find((i) => this.bits[i] & CLIPPED),
    };
  }

  /**
   * Merges cell `first` with the following cells that end by `untilS`.
   * @param {number} first
   * @param {number} untilS
   * @returns {{next: number, triple: Triple}}
   */
  join(first, untilS) {
    let min = Infinity;
    let max = -Infinity;
    let integral = 0;
    let i = first;
    do {
      const [beginS, endS] = [this.timeS[i], this.timeS[i + 1]];
      const last = this.valueAt(i, endS);
      min = Math.min(min, this.min[i], last);
      max = Math.max(max, this.max[i], last);
      integral += ((this.values[i] + last) / 2) * (endS - beginS);
      i++;
    } while (this.kind(i) !== END && this.timeS[i + 1] <= untilS);
    const spanS = this.timeS[i] - this.timeS[first];
    const mean = spanS > 0 ? integral / spanS : this.values[first];
    return { next: i, triple: [min, mean, max] };
  }

  /**
   * Returns a few rows for each pixel column, without losing any extreme.
   * @param {number} fromS
   * @param {number} toS
   * @param {number} columns
   * @returns {Row[]}
   */
  rows(fromS, toS, columns) {
    const columnS = (toS - fromS) / columns;
    /** @type {Row[]} */
    const rows = [];
    for (let i = this.at(fromS); i < this.count && this.kind(i) !== END; ) {
      const beginS = this.timeS[i];
      const value = this.values[i];
      if (this.isWideGap(i, columnS)) {
        rows.push([beginS, null]);
        i++;
      } else {
        const { next, triple } = this.join(i, beginS + columnS);
        if (next === i + 1 && this.kind(i) === POINT) {
          rows.push([beginS, [value, value, value]]);
        } else {
          rows.push([Math.max(beginS, fromS), triple]);
          rows.push([Math.min(this.timeS[next], Math.max(toS, beginS)), triple]);
        }
        i = next;
      }
      if (beginS >= toS) break;
    }
    return rows;
  }
}
