/* What a page or a figure shows of one run: a window, its rails and lanes. */
#ifndef LEAP_REPORT_PLOT_SCENE_H
#define LEAP_REPORT_PLOT_SCENE_H

#include "report/energy/quantity.h"
#include "report/plot/outline.h"

#define LEAP_MOST_LANE_ROWS 16
#define LEAP_CROWD_COLUMNS 600

/* What the user asked for. */
struct leap_selection {
	const char *tag; /* or NULL */
	uint32_t rep; /* of that tag; 0 for all */
	/* On the capture's clock; infinite for no limit. */
	double from_s;
	double to_s;
	LEAP_ARRAY(const char *) rails; /* none for all */
	/* LEAP_RAIL_QUANTITIES stands for each rail's usual one. */
	enum leap_rail_quantity quantity;
	bool logarithmic;
};

/*
 * How much a page or a figure has room for. The first three limits are for all
 * rails together.
 */
struct leap_room {
	size_t bins;
	size_t samples;
	size_t selected_samples; /* where a tag or a range asks for them */
	size_t bins_per_rail;
	size_t lanes;
	size_t lane_rows; /* up to LEAP_MOST_LANE_ROWS */
	size_t bars;
	/*
	 * The quantities that were not asked for get this much more of the
	 * first three limits, as a share. With 0 they are left out.
	 */
	double others;
};

/* The plot of one series. */
struct leap_panel {
	size_t rail;
	enum leap_rail_quantity quantity;
	const struct leap_curve *curve;
	struct leap_outline outline;
};

/* The band that holds the calipers of one tag and command. */
struct leap_lane {
	const struct leap_caliper_line *line; /* for its tag and command */
	size_t rows;
	size_t calipers; /* in the window, with a bar or without */
	/*
	 * Shows the calipers that got no bar, and is empty if there are none.
	 * The window is cut into equal columns, with '#' where such a caliper
	 * lies and '.' elsewhere.
	 */
	char crowd[LEAP_CROWD_COLUMNS + 1];
};

/* A caliper in the window. */
struct leap_bar {
	const struct leap_region *region;
	size_t lane;
	size_t row; /* in its lane; bars that overlap are in different rows */
	/* On the capture's clock. */
	double begin_s;
	double end_s;
};

/* Everything that is drawn of one run. */
struct leap_scene {
	const struct leap_report *report;
	const char *tag; /* the tag that was asked for, or NULL */
	struct leap_stretch window; /* on the axis */
	bool whole; /* the window is all of the capture */
	/* The same on the capture's clock. */
	double begin_s;
	double end_s;
	/*
	 * The parts of the window that a tag or a range selects, on the axis.
	 */
	LEAP_ARRAY(struct leap_stretch) focus;
	struct leap_reading readings[LEAP_MAX_SERIES]; /* of the window */
	enum leap_rail_quantity quantity; /* as in the selection */
	bool logarithmic;
	/* The panels that were asked for come first, and then the others. */
	size_t panel_count;
	size_t other_count;
	struct leap_panel panels[LEAP_RAIL_QUANTITIES * LEAP_MAX_SERIES];
	size_t usual_rail; /* the first that was asked for, or the report's */
	/* The selection has too many samples to keep all. */
	bool selected_too_much;
	LEAP_ARRAY(struct leap_lane) lanes;
	size_t lanes_left_out; /* those that cover least of the window */
	LEAP_ARRAY(struct leap_bar) bars; /* by lane, then by start */
	/* The shortest calipers, and those that got no lane or no row. */
	size_t bars_left_out;
};

/*
 * Makes the scene that `selection` asks for. The report and the selection must
 * outlive it. Returns 0 or a negative errno. Whatever the result, the caller
 * frees the scene with leap_scene_free().
 */
int leap_scene_make(const struct leap_report *report,
		    const struct leap_selection *selection,
		    const struct leap_room *room, struct leap_scene *scene,
		    struct leap_diag *diag);

/* Frees the focus, outlines, lanes and bars. */
void leap_scene_free(struct leap_scene *scene);

/* Returns whether `tag` was asked for, and so must be shown. */
bool leap_scene_is_of(const struct leap_scene *scene, const char *tag);

/*
 * Returns where a time on the capture's clock lies in the window, from 0 to 1.
 */
double leap_scene_share(const struct leap_scene *scene, double time_s);

#endif
