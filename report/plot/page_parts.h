/*
 * Builds the parts of the page's data, which page/types.js describes. Each
 * function adds to a JSON value, and returns false if memory runs out.
 */
#ifndef LEAP_REPORT_PLOT_PAGE_PARTS_H
#define LEAP_REPORT_PLOT_PAGE_PARTS_H

#include "report/plot/page.h"
#include "report/tags/tree.h"

/*
 * Adds a number with the nine digits that the tables have, or null if it is not
 * finite. With a NULL `key` it appends to an array.
 */
bool leap_page_add_number(cJSON *parent, const char *key, double value);

/* Appends the array [x, y] to `list`. */
bool leap_page_add_point(cJSON *list, double x, double y);

/* Adds the names of the flags, joined by commas, or "" if there are none. */
bool leap_page_add_flags(cJSON *parent, const char *key, unsigned int flags);

/* Adds the scene's panels, lanes and bars. */
bool leap_page_add_timeline(cJSON *run, const struct leap_scene *scene);

/* Adds each segment's clock map, with its residuals and bounds. */
bool leap_page_add_sync(cJSON *run, const struct leap_scene *scene);

/*
 * Adds the summary's rows, and each kind of doubt about those of the usual
 * rail. `share` is the run's part of the page, from 0 to 1.
 */
bool leap_page_add_tags(cJSON *run, const struct leap_scene *scene,
			const struct leap_summary *summary, double share);

/*
 * Adds the names of a study's parameters and metrics, and its figures, unless
 * the run has none of those. `share` is as above.
 */
bool leap_page_add_study(cJSON *run, const struct leap_page_run *from,
			 double share);

/* Adds the values that one of the summary's rows has of those names. */
bool leap_page_add_factors(cJSON *json, const struct leap_summary_row *row);

/* Appends a frame of a flame graph, with a node's label and energies. */
bool leap_page_add_frame(cJSON *list, const struct leap_node *node, int depth);

/* Adds each rail's tree of tags, for the flame graph. `share` is as above. */
bool leap_page_add_flames(cJSON *run, const struct leap_report *report,
			  double share);

/* Appends a comparison, with its rows and verdicts, to `list`. */
bool leap_page_add_comparison(cJSON *list,
			      const struct leap_comparison *comparison);

/* The embedded files, each ending in a NUL. The build makes their source. */
extern const unsigned char leap_asset_page[];
extern const unsigned char leap_asset_style[];
extern const unsigned char leap_asset_dygraphs[];
extern const unsigned char leap_asset_script[];

#endif
