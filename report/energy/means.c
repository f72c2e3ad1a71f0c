#include "report/energy/means.h"

#include <float.h>

#include "base/minmax.h"
#include "report/energy/bound.h"

/* A cell's edges are rounded to the nanosecond, and so are its curve's. */
#define SLACK_S 2e-9
/* A mean is stored as a float, and a power as the sum of two of them. */
#define STORED_SHARE (2 * FLT_EPSILON)
/* A slow sensor's end error is looked for at so many moments in a cell. */
#define MOST_PROBES 8
/* A pulse within one of the original's own means counts this many times. */
#define PULSE_FACTOR 3
/* Beyond this many cells, the range of the whole run stands in for theirs. */
#define MOST_NEARBY_CELLS 1024

static double edge_axis_s(const struct leap_cells *cells, uint64_t cell)
{
	return leap_axis_from_stream(
		cells->axis, cells->stream, cells->segment,
		(double)leap_grid_edge_ns(&cells->grid, cell) / 1e9);
}

/* A curve follows the clock map from block to block, and is linear between. */
size_t leap_cells_edges(const struct leap_cells *cells, uint64_t page,
			double edges_s[LEAP_PAGE_CELLS + 1])
{
	uint64_t first = page * LEAP_PAGE_CELLS;
	uint64_t left = leap_grid_cells(&cells->grid) - first;
	size_t count = left < LEAP_PAGE_CELLS ? left : LEAP_PAGE_CELLS;
	int64_t begin_ns = leap_grid_edge_ns(&cells->grid, first);
	int64_t end_ns = leap_grid_edge_ns(&cells->grid, first + count);
	double begin_s = edge_axis_s(cells, first);
	double end_s = edge_axis_s(cells, first + count);
	double scale = (end_s - begin_s) / (double)(end_ns - begin_ns);

	for (size_t i = 0; i < count; i++)
		edges_s[i] = begin_s +
			     scale * (double)(leap_grid_edge_ns(&cells->grid,
								first + i) -
					      begin_ns);
	edges_s[count] = end_s;
	return count;
}

/* A place among the cells of a curve of means, with the page around it. */
struct cursor {
	const struct leap_curve *curve;
	struct leap_cells cells;
	uint64_t page_index;
	size_t count; /* of the page's cells */
	size_t at;
	double edges_s[LEAP_PAGE_CELLS + 1];
	struct leap_kept_page page;
};

static bool enter_segment(struct cursor *c, size_t segment)
{
	const struct leap_curve *curve = c->curve;

	c->cells = (struct leap_cells){
		curve->axis, curve->stream, segment,
		curve->original->file->pages[curve->stream].at[segment].grid
	};
	return leap_grid_cells(&c->cells.grid);
}

static bool enter_page(struct cursor *c, uint64_t index)
{
	c->page_index = index;
	c->count = leap_cells_edges(&c->cells, index, c->edges_s);
	c->at = 0;
	return leap_kept_page(c->curve->original, c->cells.stream,
			      c->cells.segment, index, &c->page);
}

/*
 * Moves to the last cell that begins by `time_s`, or else to the first. Returns
 * false if there is none, or if the file fails.
 */
static bool seek(struct cursor *c, const struct leap_curve *curve,
		 double time_s)
{
	size_t segments = curve->axis->tracks[curve->stream]->segments.count;
	size_t chosen = segments;
	uint64_t low = 0, high;

	c->curve = curve;
	for (size_t i = 0; i < segments; i++)
		if (enter_segment(c, i) &&
		    (chosen == segments || edge_axis_s(&c->cells, 0) <= time_s))
			chosen = i;
	if (chosen == segments || !enter_segment(c, chosen))
		return false;
	high = (leap_grid_cells(&c->cells.grid) - 1) / LEAP_PAGE_CELLS + 1;
	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		if (edge_axis_s(&c->cells, middle * LEAP_PAGE_CELLS) <= time_s)
			low = middle;
		else
			high = middle;
	}
	if (!enter_page(c, low))
		return false;
	while (c->at + 1 < c->count && c->edges_s[c->at + 1] <= time_s)
		c->at++;
	return true;
}

/* Moves to the next cell. Returns false if there is none. */
static bool advance(struct cursor *c)
{
	size_t segments =
		c->curve->axis->tracks[c->curve->stream]->segments.count;

	if (++c->at < c->count)
		return true;
	if ((c->page_index + 1) * LEAP_PAGE_CELLS <
	    leap_grid_cells(&c->cells.grid))
		return enter_page(c, c->page_index + 1);
	while (c->cells.segment + 1 < segments)
		if (enter_segment(c, c->cells.segment + 1))
			return enter_page(c, 0);
	return false;
}

/* Returns the sums over the stream's cells before the page's cell `end`. */
static struct leap_kept_sums sums_before(const struct cursor *c, size_t end)
{
	struct leap_kept_sums sums = c->page.before;

	for (size_t i = 0; i < end; i++)
		leap_kept_sums_add(&sums, &c->page.cells[i],
				   c->edges_s[i + 1] - c->edges_s[i]);
	return sums;
}

/* Returns the extremes and the largest end error of the cells in a stretch. */
static struct leap_kept_cell nearby(const struct leap_curve *curve,
				    struct leap_stretch span, size_t most_cells)
{
	struct leap_kept_cell all = { .least = INFINITY, .most = -INFINITY };
	struct cursor c;
	bool more = seek(&c, curve, span.begin_s);

	for (; more && most_cells; most_cells--) {
		const struct leap_kept_cell *cell = &c.page.cells[c.at];

		all.least = fminf(all.least, cell->least);
		all.most = fmaxf(all.most, cell->most);
		all.end_err = fmaxf(all.end_err, cell->end_err);
		more = advance(&c) && c.edges_s[c.at] < span.end_s;
	}
	if (more || !(all.least <= all.most)) {
		all.least = (float)curve->floor;
		all.most = (float)curve->ceiling;
	}
	return all;
}

/* What is known of the cell at one end of a stretch. */
struct end {
	double lumps_err; /* for where in the cell its integral lay */
	double spared_err; /* its accuracy_err that lies beyond the end */
};

/*
 * `part` is what a stretch takes of the cursor's cell. The values there, and in
 * the rest of the cell, lie between its extremes, and together give its mean.
 */
static struct end end_of(const struct cursor *c, struct leap_stretch part)
{
	const struct leap_kept_cell *cell = &c->page.cells[c->at];
	double begin_s = leap_max(c->edges_s[c->at], c->curve->span.begin_s);
	double end_s = leap_min(c->edges_s[c->at + 1], c->curve->span.end_s);
	double in_s =
		leap_min(part.end_s, end_s) - leap_max(part.begin_s, begin_s);
	double out_s = end_s - begin_s - in_s;
	double mean, above, below, share;

	if (!(in_s > 0 && out_s > 0))
		return (struct end){ 0 };
	mean = leap_curve_extent(c->curve, begin_s, end_s).integral /
	       (end_s - begin_s);
	above = leap_max(cell->most - mean, 0);
	below = leap_max(mean - cell->least, 0);
	/* The accuracy grows with the value, so a low part has less of it. */
	share = in_s * leap_max(cell->most, -cell->least) /
		((end_s - begin_s) * fabs(mean));
	return (struct end){ leap_max(leap_min(in_s * above, out_s * below),
				      leap_min(in_s * below, out_s * above)),
			     share < 1 ? (1 - share) * cell->accuracy_err : 0 };
}

/* What the cells that a stretch touches hide, taken together. */
struct hidden {
	struct leap_kept_sums sums;
	double lumps_err[2];
	double end_err[2];
};

static bool sum_hidden(const struct leap_curve *curve, struct leap_stretch span,
		       struct hidden *out)
{
	struct leap_kept_sums *sums = &out->sums;
	struct leap_kept_sums before;
	struct end ends[2] = { 0 };
	struct cursor first, last;

	if (!seek(&first, curve, span.begin_s + SLACK_S) ||
	    !seek(&last, curve,
		  leap_max(span.end_s - SLACK_S, span.begin_s + SLACK_S)))
		return false;
	ends[0] = end_of(&first, span);
	if (first.edges_s[first.at] != last.edges_s[last.at])
		ends[1] = end_of(&last, span);
	before = sums_before(&first, first.at);
	*out = (struct hidden){ sums_before(&last, last.at + 1),
				{ ends[0].lumps_err, ends[1].lumps_err },
				{ first.page.cells[first.at].end_err,
				  last.page.cells[last.at].end_err } };
	sums->inside_err = fmax(sums->inside_err - before.inside_err, 0);
	sums->scatter_squares =
		fmax(sums->scatter_squares - before.scatter_squares, 0);
	sums->accuracy_err =
		fmax(sums->accuracy_err - before.accuracy_err -
			     ends[0].spared_err - ends[1].spared_err,
		     0);
	sums->missing_s = fmax(sums->missing_s - before.missing_s, 0);
	sums->gaps -= before.gaps;
	sums->clipped -= before.clipped;
	sums->suspect -= before.suspect;
	return true;
}

static unsigned int flags_of(const struct leap_kept_sums *sums)
{
	return (sums->gaps ? LEAP_FLAG_GAP : 0) |
	       (sums->clipped ? LEAP_FLAG_CLIPPED : 0) |
	       (sums->suspect ? LEAP_FLAG_SUSPECT : 0);
}

unsigned int leap_means_flags(const struct leap_report *report, size_t rail,
			      struct leap_stretch span)
{
	unsigned int flags = 0;
	struct hidden hidden;

	for (size_t i = 0; i < report->board->rail_count; i++) {
		const struct leap_curve *curve =
			leap_report_sensed_curve(report, i);

		if (leap_curve_is_of_means(curve) &&
		    leap_rail_counts_in(report->board, i, rail))
			flags |= sum_hidden(curve, span, &hidden) ?
					 flags_of(&hidden.sums) :
					 LEAP_FLAG_GAP;
	}
	return flags;
}

/* Moving a caliper trades the values near each end for those at its mean. */
static double placement_err(const struct leap_curve *curve, double at_s,
			    double err_s, double mean)
{
	double move_s = err_s + curve->original->shift_s;
	double reach_s = move_s + 2 * curve->original->resolution_s;
	struct leap_kept_cell near;

	if (move_s == 0)
		return 0;
	near = nearby(curve,
		      (struct leap_stretch){ at_s - reach_s, at_s + reach_s },
		      MOST_NEARBY_CELLS);
	return move_s * leap_max(near.most - mean, mean - near.least);
}

void leap_means_add_hidden(const struct leap_curve *curve,
			   const double ends_s[2], const double errs_s[2],
			   struct leap_extent *inside, struct leap_reading *out)
{
	const struct leap_stretch span = { ends_s[0], ends_s[1] };
	double span_s = ends_s[1] - ends_s[0];
	struct hidden hidden;
	double scatter;

	if (!sum_hidden(curve, span, &hidden)) {
		out->energy_err_j += span_s * (curve->ceiling - curve->floor);
		inside->flags |= LEAP_FLAG_GAP;
		return;
	}
	scatter = sqrt(hidden.sums.scatter_squares);
	out->energy_err_j +=
		hidden.sums.inside_err + scatter + hidden.sums.accuracy_err;
	for (int i = 0; i < 2; i++)
		out->energy_err_j +=
			hidden.lumps_err[i] + hidden.end_err[i] +
			placement_err(curve, ends_s[i], errs_s[i], out->mean_w);
	out->scatter_err_j = (float)fmin(scatter, FLT_MAX);
	out->accuracy_err_j = (float)fmin(hidden.sums.accuracy_err, FLT_MAX);
	inside->missing_s += hidden.sums.missing_s;
	inside->flags |= flags_of(&hidden.sums);
}

/* Returns a float that is not below `value`. */
static float at_least(double value)
{
	float rounded = (float)fmax(fmin(value, FLT_MAX), -FLT_MAX);

	return rounded < value && rounded < FLT_MAX ?
		       nextafterf(rounded, INFINITY) :
		       rounded;
}

/* Returns the most that an end anywhere in `span` adds to a caliper's error. */
static double worst_end_err(const struct leap_curve *curve,
			    struct leap_stretch span, double range)
{
	const struct leap_sensor *sensor = &curve->sensor;
	double span_s = span.end_s - span.begin_s;
	bool clocked = leap_stream_is_clocked(
			       &curve->axis->header->streams[curve->stream]) &&
		       sensor->method == LEAP_AS_READ;
	int probes = clocked ? 1 :
			       (int)fmin(ceil(2 * span_s / sensor->fresh_s),
					 MOST_PROBES);
	double worst = leap_min(sensor->fresh_s, span_s) / 2 * range *
		       (clocked ? 1 : PULSE_FACTOR);

	for (int i = 0; i <= probes; i++)
		worst = leap_max(
			worst,
			leap_bound_of_end(
				curve,
				leap_min(span.begin_s + span_s * i / probes,
					 span.end_s)));
	return worst;
}

/* Means of means hide all that the finer ones did. */
static bool describe_means(const struct leap_curve *curve,
			   struct leap_stretch span, struct leap_extent *extent,
			   struct leap_kept_cell *cell)
{
	struct hidden hidden;

	if (!sum_hidden(curve, span, &hidden))
		return false;
	*cell = nearby(curve,
		       (struct leap_stretch){ span.begin_s + SLACK_S,
					      span.end_s - SLACK_S },
		       SIZE_MAX);
	cell->end_err = at_least(cell->end_err + hidden.lumps_err[0] +
				 hidden.lumps_err[1]);
	cell->scatter_err = at_least(sqrt(hidden.sums.scatter_squares));
	cell->accuracy_err = at_least(hidden.sums.accuracy_err);
	extent->gap_err += hidden.sums.inside_err;
	extent->missing_s += hidden.sums.missing_s;
	extent->flags |= flags_of(&hidden.sums);
	return true;
}

/*
 * A stretch's own sums leave out the steps at its two ends. A caliper over many
 * cells has them inside, so each cell takes them in.
 */
static struct leap_steps steps_around(const struct leap_curve *curve,
				      struct leap_stretch span)
{
	double begin_s =
		leap_curve_cell_at(curve, span.begin_s + SLACK_S).begin_s;
	double end_s = leap_curve_cell_at(curve, span.end_s - SLACK_S).end_s;
	struct leap_extent wider;

	leap_curve_measure(
		curve, leap_max(begin_s - 2 * SLACK_S, curve->span.begin_s),
		leap_min(end_s + 2 * SLACK_S, curve->span.end_s), &wider);
	return wider.steps;
}

static void describe_samples(const struct leap_curve *curve,
			     struct leap_stretch span,
			     struct leap_extent *extent,
			     struct leap_kept_cell *cell)
{
	struct leap_bound inside;

	if (curve->sensor.slack_s > 0)
		extent->steps = steps_around(curve, span);
	inside = leap_bound_of_inside(curve, extent, span.end_s - span.begin_s);
	cell->least = -at_least(-extent->min);
	cell->most = at_least(extent->max);
	cell->scatter_err = at_least(inside.scatter_j);
	cell->end_err =
		at_least(worst_end_err(curve, span, extent->max - extent->min));
	extent->gap_err += inside.whole_j - inside.scatter_j;
}

double leap_means_describe(const struct leap_curve *curve,
			   struct leap_stretch span,
			   struct leap_kept_cell *cell)
{
	struct leap_extent extent;
	double span_s;

	*cell = (struct leap_kept_cell){ .least = -at_least(-curve->floor),
					 .most = at_least(curve->ceiling) };
	if (span.begin_s < curve->span.begin_s - SLACK_S ||
	    span.end_s > curve->span.end_s + SLACK_S)
		return NAN;
	span.begin_s = leap_max(span.begin_s, curve->span.begin_s);
	span.end_s = leap_min(span.end_s, curve->span.end_s);
	span_s = span.end_s - span.begin_s;
	if (!(span_s > 0))
		return NAN;
	leap_curve_measure(curve, span.begin_s, span.end_s, &extent);
	if (extent.flags & LEAP_FLAG_GAP &&
	    extent.missing_s >= span_s - SLACK_S)
		return NAN;
	if (!leap_curve_is_of_means(curve))
		describe_samples(curve, span, &extent, cell);
	else if (!describe_means(curve, span, &extent, cell))
		return NAN;
	cell->inside_err =
		at_least(extent.gap_err + STORED_SHARE * fabs(extent.integral));
	cell->missing =
		(uint16_t)ceil(fmin(extent.missing_s / span_s, 1) * UINT16_MAX);
	cell->flags = (uint16_t)extent.flags;
	return extent.integral / span_s;
}
