/*
 * The energy of each caliper on each rail. docs/accuracy.md describes the
 * method. Only one thread may use a report at a time.
 */
#ifndef LEAP_REPORT_ENERGY_REPORT_H
#define LEAP_REPORT_ENERGY_REPORT_H

#include "capture/reader.h"
#include "capture/series.h"
#include "run/control.h"
#include "run/study.h"
#include "sync/map.h"

struct leap_kept;

/* What a report is made from. All of it must outlive the report. */
struct leap_report_inputs {
	const char *run_name;
	const struct leap_capture *capture;
	/* The capture's own board, or another that is bound to its streams. */
	const struct leap_board *board;
	const struct leap_marks *marks;
	const struct leap_clock_map *map;
	/*
	 * The report gives each caliper the iteration and command of the
	 * @command caliper around it.
	 */
	struct leap_control *control;
	const char *control_path; /* for messages */
	/* What a trimmed run has kept, if that applies to `board`; or NULL. */
	const struct leap_kept *kept;
	bool any_polarity; /* a negative mean gets no warning */
};

/*
 * One caliper on one rail. The fields are the columns of regions.tsv that have
 * the same names. NAN stands for an unknown number. A rail of current only has
 * no joules or watts, and the flags and coverage of its current.
 */
struct leap_reading {
	double time_err_s;
	double energy_j;
	double energy_err_j;
	double mean_w;
	double peak_w;
	double coverage;
	/* These are known if the rail has a current, which no total has. */
	double charge_c;
	double charge_err_c;
	double mean_a;
	double min_a;
	double peak_a;
	double mean_v; /* known only where the supply is measured */
	unsigned int flags;
	/* The errors' parts for small steps, which have no column. */
	float scatter_err_j;
	float scatter_err_c;
	/* The part of energy_err_j that is the instrument's stated accuracy. */
	float accuracy_err_j;
};

/*
 * Returns the part of a rail's energy_err_j that comes from its tolerance and
 * its instrument's accuracy. `readings` are those of all rails of one caliper.
 */
double leap_gain_err_j(const struct leap_board *board,
		       const struct leap_reading *readings, size_t rail);

/* A measured caliper. `start_s` is on the capture's clock. */
struct leap_region {
	const struct leap_caliper_line *caliper;
	double start_s;
	double duration_s;
	/* Its ends on the axis, or NAN if it cannot be placed in time. */
	double begin_axis_s;
	double end_axis_s;
	/* The index of its readings, or of its origin if it is pooled. */
	uint32_t record;
	unsigned int flags; /* the flags of all its readings together */
};

/*
 * A rail's power over the @idle calipers, with half the width of its confidence
 * interval. All is NAN if there are no such calipers.
 */
struct leap_idle {
	double mean_w;
	double ci_half_w;
	/*
	 * The tolerance of instruments with several ranges. The baseline may
	 * have been taken in another range than the work, so a net figure has
	 * both errors.
	 */
	double ranges_err_w;
};

/* One capture of a pooled report. */
struct leap_session {
	const struct leap_report *report;
	const cJSON *info; /* its own run.json, or NULL */
	size_t first_region; /* the index of its first in the pooled report */
	double shift_s; /* from its own axis to the pooled report's */
};

/* The regions of one run. leap_region_readings() gives their readings. */
struct leap_report {
	const char *run_name;
	const char *source;
	bool simulated;
	const struct leap_board *board;
	const struct leap_axis *axis; /* the report owns it */
	/* The board's rails, then the total where it has one. */
	size_t rail_count;
	const char *rail_names[LEAP_MAX_SERIES];
	/* A big array, in the control file's order, then @capture. */
	size_t region_count;
	struct leap_region *regions;
	struct leap_idle idle[LEAP_MAX_SERIES];
	struct leap_maker *maker;
	/* Empty unless the caller reads it in. The report frees it. */
	struct leap_study study;
	/*
	 * Only a pooled report has sessions. Its regions are theirs, one
	 * session after another, and its axis and curves are those of the
	 * first.
	 */
	size_t session_count;
	const struct leap_session *sessions;
};

/*
 * Returns the region at `index`. A loop over regions takes them through this,
 * which keeps the resident memory bounded.
 */
static inline struct leap_region *
leap_report_region(const struct leap_report *report, size_t index)
{
	return LEAP_BIG_AT(report->regions, index);
}

/* A region as its own capture's report has it. */
struct leap_origin {
	const struct leap_report *report;
	const struct leap_region *region;
	size_t session; /* from 0 */
};

/*
 * Returns where a region was measured. Use the origin to reach its samples or
 * its idle baseline. In a report that is not pooled it is the region itself.
 */
struct leap_origin leap_region_origin(const struct leap_report *report,
				      const struct leap_region *region);

/*
 * Measures every caliper, and warns of those outside the samples and of suspect
 * rails. `diag` also takes later warnings, so it must outlive the report.
 * Returns 0 or a negative errno. After success the caller frees the report with
 * leap_report_free().
 */
int leap_report_make(const struct leap_report_inputs *inputs,
		     struct leap_report *report, struct leap_diag *diag);

/* Frees the report and zeroes it. A zeroed report is harmless. */
void leap_report_free(struct leap_report *report);

/* Measures any stretch of the axis, into a reading for each of the rails. */
void leap_report_window(const struct leap_report *report, double begin_axis_s,
			double end_axis_s, struct leap_reading *readings);

/*
 * Returns the curve of a rail's power, which the report owns. The curve of a
 * total whose rails come from several devices has no pieces. Nor has that of a
 * rail that leap_rail_lacks_power() names.
 */
const struct leap_curve *leap_report_curve(const struct leap_report *report,
					   size_t rail);

/*
 * Returns the curve that a rail's flags come from, and whose sensor describes
 * it: that of its power, or of its current if it has only that.
 */
const struct leap_curve *
leap_report_sensed_curve(const struct leap_report *report, size_t rail);

/*
 * Finds the curve of a rail's power, current or voltage, which the report owns.
 * Returns 0, -ENODATA with the reason if the board does not measure the series
 * or its supply is unknown, or -ENOMEM.
 */
int leap_report_series(const struct leap_report *report,
		       struct leap_series series,
		       const struct leap_curve **curve, struct leap_diag *diag);

/*
 * Finds the mean of a series over the whole capture, in watts, amps or volts,
 * and the flags that weaken it. The mean is NAN, with the flag `outside`, if no
 * sample is known. Returns what leap_report_series() returns.
 */
int leap_report_mean(const struct leap_report *report,
		     struct leap_series series, double *mean,
		     unsigned int *flags, struct leap_diag *diag);

/* Returns whether one of the report's rails has a current. A total has none. */
bool leap_report_has_current(const struct leap_report *report, size_t rail);

/*
 * Returns 0 if the rail has joules, or else -ENODATA with the cause and the
 * remedy. `purpose` completes "so it has no joules", as in "to compare".
 */
int leap_report_need_power(const struct leap_report *report, size_t rail,
			   const char *purpose, struct leap_diag *diag);

/* Returns 0 if a caliper has this tag, or else -ENOENT with a hint. */
int leap_report_find_tag(const struct leap_report *report, const char *tag,
			 struct leap_diag *diag);

/*
 * Finds the index of the rail called `name`. For NULL that is the total, or the
 * first rail if there is no total. Returns 0, or -ENOENT with a hint.
 */
int leap_report_find_rail(const struct leap_report *report, const char *name,
			  size_t *rail, struct leap_diag *diag);

/*
 * Returns whether `rail`, at `mean_w`, reads clearly less than its parts do in
 * `rails_w`, as some vendors' RAPL `psys` does. If `parts_overlap`, only the
 * largest part counts.
 */
bool leap_is_below_parts(const struct leap_board *board, size_t rail,
			 double mean_w, const double *rails_w,
			 bool parts_overlap);

/* Returns whether the calipers come from several commands, as in a bench. */
bool leap_report_has_several_commands(const struct leap_report *report);

/*
 * Returns whether both reports have a total, and the two sum different rails.
 */
bool leap_totals_differ(const struct leap_report *a,
			const struct leap_report *b);

/*
 * Returns a region's readings, one for each of the report's rails. They are
 * valid until the next call of this function or of leap_report_whole().
 */
const struct leap_reading *
leap_region_readings(const struct leap_report *report,
		     const struct leap_region *region);

/* Returns the readings of @capture, as leap_region_readings() does. */
const struct leap_reading *leap_report_whole(const struct leap_report *report);

/*
 * Returns whether this is the report of a session that only closes a study, and
 * so has nothing but its @capture.
 */
bool leap_report_only_closes_study(const struct leap_report *report);

#endif
