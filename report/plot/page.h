/*
 * The HTML report: one file that needs no network. docs/plot.md describes it.
 */
#ifndef LEAP_REPORT_PLOT_PAGE_H
#define LEAP_REPORT_PLOT_PAGE_H

#include "report/compare/compare.h"
#include "report/plot/scene.h"
#include "report/plot/study/request.h"
#include "report/profile/shares.h"

/* What a page shows of one run. */
struct leap_page_run {
	const struct leap_scene *scene; /* of the first session */
	const struct leap_chart_request *request; /* for its directions */
	/* These are of all sessions. */
	const struct leap_report *report;
	const struct leap_summary *summary;
	const cJSON *info; /* run.json, or NULL */
	cJSON *profiles; /* an array from leap_page_add_shares(), or NULL */
};

/* Everything that a page shows. */
struct leap_page {
	const struct leap_page_run *runs;
	size_t run_count;
	const struct leap_comparison *comparisons;
	size_t comparison_count;
	const cJSON *warnings; /* an array of strings */
	size_t warnings_left_out;
};

/*
 * Returns the room for one of `run_count` runs, which keeps the page under 5
 * MB. If the user has `selected` a tag or a range, the page may be larger.
 */
struct leap_room leap_page_room(const struct leap_report *report,
				size_t run_count, bool selected);

/*
 * Appends what a page shows of one rail's shares to `profiles`, so that they
 * can be freed. `part` is their part of the page's room for profiles, from 0
 * to 1. Returns false if memory runs out.
 */
bool leap_page_add_shares(cJSON *profiles, const struct leap_shares *shares,
			  double part);

/* Writes the page. Returns 0 or -ENOMEM. A write error shows in ferror(out). */
int leap_page_write(const struct leap_page *page, FILE *out);

#endif
