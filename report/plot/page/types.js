// The data that report/plot/page*.c write into the page. An unknown value is null.
// Times are seconds on the capture's clock, like start_s in the tables. A property
// named like `barsLeftOut` counts the items for which the page had no room.

/** @typedef {number | null} Maybe */

/** @typedef {"power" | "current" | "voltage"} Quantity */

/**
 * Joules, their error bound, mean watts, peak watts, flags. A rail that has a current
 * also has coulombs, their error bound, mean amps, peak amps, mean volts and least amps.
 * @typedef {[Maybe, Maybe, Maybe, Maybe, string, ...Maybe[]]} Reading
 */

/**
 * The plot of one quantity of one rail.
 * @typedef {object} Panel
 * @property {number} rail
 * @property {Quantity} [quantity] power if absent
 * @property {string} cells base64, which cells.js unpacks
 * @property {number} count of the cells
 * @property {number} samples the number of cells that hold a single sample
 * @property {number} binS the longest bin, or 0
 * @property {number} periodS the time between two samples
 * @property {number} shortS a range that is shorter than this is flagged short
 * @property {boolean} stepped the rail is rebuilt from a stepping counter, so has no true peaks
 */

/** @typedef {{tag: string, command?: string}} Tagged */

/**
 * The bars of one tag. `crowd` divides the timeline into equal columns, with a # for
 * each that holds a caliper without a bar. It is empty if all `calipers` have bars.
 * @typedef {Tagged & {rows: number, calipers: number, crowd: string}} Lane
 */

/**
 * One caliper.
 * @typedef {object} Bar
 * @property {string} text
 * @property {number} lane
 * @property {number} row within that lane
 * @property {number} rep
 * @property {number} beginS
 * @property {number} endS
 * @property {number} spanS its duration_s
 * @property {Reading[]} readings by rail
 */

/**
 * The time that the plots show. With a `bar`, the figures are that caliper's.
 * @typedef {{fromS: number, toS: number, bar: Bar | null}} View
 */

/**
 * @typedef {object} Timeline
 * @property {number} beginS
 * @property {number} endS
 * @property {number} hostS its length on the host's clock, on which joules are based
 * @property {boolean} whole whether it is all of the capture
 * @property {Reading[]} readings
 * @property {Panel[]} panels
 * @property {Quantity} [quantity] what to show first, if not each rail's usual one
 * @property {boolean} [logarithmic] how to show it first
 * @property {boolean} [ofMeans] the run is trimmed to means, which stand for its samples
 * @property {Lane[]} lanes
 * @property {number} lanesLeftOut
 * @property {Bar[]} bars by lane, then by start
 * @property {number} barsLeftOut
 * @property {[number, number][]} lapses gaps whose length is unknown
 */

/**
 * A tag's charge and current on one rail.
 * @typedef {object} Charge
 * @property {Maybe} meanC
 * @property {Maybe} halfC the half-width of the 95 % confidence interval
 * @property {Maybe} errC
 * @property {Maybe} marginC
 * @property {Maybe} meanA
 * @property {Maybe} marginA
 * @property {Maybe} peakA
 * @property {Maybe} meanV
 */

/**
 * The summary of one tag on one rail. A margin is half an interval plus the error.
 * @typedef {object} TagFigures
 * @property {number} rail
 * @property {number} n
 * @property {number} leftOut the number of values that flags exclude
 * @property {string} why those flags
 * @property {string} flags
 * @property {Maybe} meanJ
 * @property {Maybe} sdJ
 * @property {Maybe} halfJ the half-width of the 95 % confidence interval
 * @property {Maybe} errJ
 * @property {Maybe} marginJ
 * @property {Maybe} medianJ
 * @property {Maybe} medianMarginJ
 * @property {Maybe} netJ
 * @property {Maybe} netMarginJ
 * @property {Maybe} meanW
 * @property {Maybe} marginW
 * @property {Maybe} meanS
 * @property {Maybe} marginS
 * @property {string[]} marks its doubts, such as "outliers"
 * @property {string[]} [advice] the warnings that go with those
 * @property {[number, number]} [summed] the fewest and most calipers that a value sums
 * @property {Charge} [charge] if the rail has a current
 * @property {(string | null)[]} [factors] the text of each of the study's `factors`
 * @property {[number, number][]} values each value's number, from 1, and its joules, or
 *   its coulombs if the rail has no power
 */

/** @typedef {Tagged & TagFigures} TagRow */

/**
 * One box of the flame graph.
 * @typedef {object} Frame
 * @property {string} tag
 * @property {number} depth
 * @property {number} totalJ
 * @property {number} selfJ
 * @property {number} leftOut
 */

/**
 * @typedef {object} Flame
 * @property {Frame[]} frames each followed by those that stand on it
 * @property {number} totalJ of all frames, drawn or not
 * @property {number} leftOut
 * @property {boolean} [overlaps] calipers overlap in different threads
 */

/**
 * One name's share of a rail, as in the table of `leap profile`.
 * @typedef {object} ShareRow
 * @property {string} name
 * @property {Maybe} selfJ
 * @property {Maybe} lowJ
 * @property {Maybe} highJ
 * @property {Maybe} totalJ
 * @property {Maybe} share
 * @property {Maybe} timeS
 * @property {Maybe} meanW
 * @property {string} flags
 * @property {boolean} added whether it is a row of leap's own, such as [idle]
 */

/**
 * The shares of one rail.
 * @typedef {object} Profile
 * @property {number} rail
 * @property {string} by "function" or "process"
 * @property {string} caveat a sentence on what shares are
 * @property {string} basis a sentence with the rail's energy and idle power
 * @property {string} unresolved a sentence with the sum of those names, or ""
 * @property {string} flags of all rows together
 * @property {ShareRow[]} rows the largest first
 * @property {number} rowsLeftOut
 * @property {number} restJ the energy of those
 * @property {Flame} flame without [idle]
 */

/**
 * The sync of one segment.
 * @typedef {object} Clock
 * @property {string} device
 * @property {string} method
 * @property {number} matched
 * @property {number} expected
 * @property {Maybe} strength
 * @property {Maybe} driftPpm
 * @property {number} medianS
 * @property {number} worstS
 * @property {[number, number][]} residuals times, each with an edge's residual in seconds
 * @property {[number, number][]} bounds times, each with the map's bound in seconds
 */

/**
 * A figure of a study, as SVG for a narrow window and, unless it is large, a wide one.
 * @typedef {{title: string, wide?: string, narrow: string}} StudyFigure
 */

/**
 * @typedef {object} Study
 * @property {string[]} factors the names of the parameters, and then of the metrics
 * @property {StudyFigure[]} figures
 * @property {string[]} undrawn the titles of those that had no room or no points
 */

/** @typedef {{flag: string, calipers: number, rails: string[]}} Doubt */

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string[]} [sessions] their names, if there are several. The timeline,
 *   the clocks and the profiles are then of the first, and all else is of all.
 * @property {Study} [study]
 * @property {string} source
 * @property {boolean} simulated
 * @property {boolean} tolerances whether the board gives every rail a tolerance
 * @property {string[]} rails
 * @property {number[]} [powerless] the rails whose power is unknown
 * @property {number} usualRail
 * @property {Doubt[]} doubts
 * @property {string[]} sensors what is assumed of each sensor that is not ideal
 * @property {Record<string, unknown>} [info] run.json
 * @property {Timeline} timeline
 * @property {Clock[]} clocks
 * @property {number} clocksLeftOut
 * @property {TagRow[]} tags
 * @property {number} tagsLeftOut
 * @property {string[]} advice each kind of doubt on the usual rail, and how many tags have it
 * @property {string} unit what a tag's n counts: "iteration" or "caliper"
 * @property {Flame[]} flames by rail
 * @property {Profile[]} [profiles] for the rails that were asked for, if the run has a profile
 */

/**
 * B against A, for one tag on one rail.
 * @typedef {object} ContrastFigures
 * @property {string} rail
 * @property {string} a
 * @property {string} b
 * @property {Maybe} aJ
 * @property {Maybe} bJ
 * @property {Maybe} aMarginJ
 * @property {Maybe} bMarginJ
 * @property {Maybe} ratio
 * @property {Maybe} low
 * @property {Maybe} high
 * @property {string} ratioText rounded to its interval
 * @property {string} lowText
 * @property {string} highText
 * @property {Maybe} p
 * @property {string} verdict
 * @property {string} [reason] why it is undecided
 * @property {string} [gist] that reason in a few words
 * @property {string} sentence
 * @property {string} flags
 */

/** @typedef {Tagged & ContrastFigures} Contrast */
/** @typedef {{rows: Contrast[], leftOut: number}} Comparison */

/**
 * @typedef {object} Report
 * @property {string} version
 * @property {string[]} warnings
 * @property {number} warningsLeftOut
 * @property {Run[]} runs
 * @property {Comparison[]} comparisons
 */

export {};
