/* Writes a stream's means to the capture, and what they hide to kept.leap. */
#include <float.h>
#include <stdlib.h>

#include "report/energy/means.h"
#include "report/energy/measure.h"
#include "report/energy/reading.h"
#include "report/trim/trim.h"

struct averager {
	struct leap_trim *job;
	size_t stream;
	const struct leap_stream *about; /* of the means */
	/* The stream's kept series, their sums so far, and the page in hand. */
	size_t count;
	const struct leap_curve *curves[LEAP_MOST_KEPT_SERIES];
	struct leap_kept_sums sums[LEAP_MOST_KEPT_SERIES];
	struct leap_kept_page pages[LEAP_MOST_KEPT_SERIES];
};

static float narrowed(double value)
{
	return fabs(value) <= FLT_MAX ? (float)value : NAN;
}

static void add_err(float *sum, double more)
{
	if (more > 0)
		*sum = nextafterf((float)fmin(*sum + more, FLT_MAX), FLT_MAX);
}

/* Describes one cell of a series, and returns its mean. */
static double describe(const struct averager *a, const struct leap_curve *curve,
		       struct leap_stretch span, struct leap_kept_cell *cell)
{
	double mean = leap_means_describe(curve, span, cell);
	struct leap_reading own;

	if (isnan(mean))
		return mean;
	own = leap_reading_instruments_error(a->job->report->maker->curves,
					     curve->series.rail, span);
	if (curve->series.quantity == LEAP_RAIL_CURRENT) {
		add_err(&cell->accuracy_err, own.charge_err_c);
	} else {
		add_err(&cell->accuracy_err, own.accuracy_err_j);
		add_err(&cell->inside_err,
			own.energy_err_j - own.accuracy_err_j);
	}
	return mean;
}

static double mean_v(const struct averager *a, size_t rail,
		     struct leap_stretch span)
{
	const struct leap_curve *curve =
		&a->job->report->maker->curves[LEAP_RAIL_VOLTAGE].of[rail];
	double begin_s = fmax(span.begin_s, curve->span.begin_s);
	double end_s = fmin(span.end_s, curve->span.end_s);

	if (!(begin_s < end_s))
		return NAN;
	return leap_curve_extent(curve, begin_s, end_s).integral /
	       (end_s - begin_s);
}

/* Under a measured supply, the mean `before` a current is its rail's power. */
static void put_codes(const struct averager *a, struct leap_series series,
		      struct leap_stretch span, double mean, double before,
		      float *codes)
{
	const struct leap_rail *rail =
		&a->job->header->board.rails[series.rail];
	float *input = &codes[rail->input.channel];

	if (leap_rail_assumes_supply(rail)) {
		*input = narrowed(mean / rail->supply_v);
	} else if (!rail->supply.present) {
		*input = narrowed(mean);
	} else if (series.quantity == LEAP_RAIL_CURRENT) {
		float volts = narrowed(mean_v(a, series.rail, span));

		*input = narrowed(mean);
		codes[rail->supply.channel] = volts;
		codes[rail->covariance.channel] =
			narrowed(before - (double)*input * volts);
	}
}

static int put_scan(const struct averager *a, const float *codes,
		    int64_t stamp_ns)
{
	return leap_writer_append(a->job->writer, a->stream,
				  &(struct leap_scans){ .codes = codes,
							.stamps_ns = &stamp_ns,
							.count = 1 });
}

/* Each page is one block, since a curve follows the map from block to block. */
static int put_page(struct averager *a, const struct leap_cells *cells,
		    uint64_t index)
{
	double edges_s[LEAP_PAGE_CELLS + 1];
	size_t count = leap_cells_edges(cells, index, edges_s);
	int ret = leap_trim_go_on(a->job);

	for (size_t i = 0; i < a->count; i++)
		a->pages[i] = (struct leap_kept_page){ .before = a->sums[i] };
	for (size_t at = 0; at < count && !ret; at++) {
		const struct leap_stretch span = { edges_s[at],
						   edges_s[at + 1] };
		double before = NAN;
		float codes[LEAP_MAX_CHANNELS] = { 0 };

		for (size_t i = 0; i < a->count; i++) {
			struct leap_kept_cell *cell = &a->pages[i].cells[at];
			double mean = describe(a, a->curves[i], span, cell);

			leap_kept_sums_add(&a->sums[i], cell,
					   span.end_s - span.begin_s);
			put_codes(a, a->curves[i]->series, span, mean, before,
				  codes);
			before = mean;
		}
		ret = put_scan(
			a, codes,
			leap_grid_edge_ns(&cells->grid,
					  index * LEAP_PAGE_CELLS + at + 1));
	}
	if (!ret)
		ret = leap_writer_flush(a->job->writer);
	return ret ? ret :
		     leap_trim_put_record(a->job, LEAP_KEPT_PAGE, a->stream,
					  a->pages,
					  a->count * sizeof(*a->pages));
}

/* A stretch gets whole cells, as far as its segment has samples. */
static struct leap_kept_grid grid_of(const struct averager *a, size_t segment)
{
	const struct leap_segment *whole =
		&a->job->report->axis->tracks[a->stream]->segments.at[segment];
	struct leap_stretch span = leap_trim_span(a->job, a->stream, segment);
	double rate_hz = a->about->rate_hz;

	return (struct leap_kept_grid){
		rate_hz,
		llround(1e9 * fmax(floor(span.begin_s * rate_hz) / rate_hz,
				   whole->begin_s)),
		llround(1e9 * fmin(ceil(span.end_s * rate_hz) / rate_hz,
				   whole->end_s)),
	};
}

static int put_segment(void *averager, size_t segment)
{
	struct averager *a = averager;
	const struct leap_cells cells = { a->job->report->axis, a->stream,
					  segment, grid_of(a, segment) };
	const float opening[LEAP_MAX_CHANNELS] = { 0 };
	uint64_t count = leap_grid_cells(&cells.grid);
	int ret = leap_trim_put_record(a->job, LEAP_KEPT_GRID, a->stream,
				       &cells.grid, sizeof(cells.grid));

	if (!ret)
		ret = put_scan(a, opening, cells.grid.begin_ns);
	for (uint64_t i = 0; i * LEAP_PAGE_CELLS < count && !ret; i++)
		ret = put_page(a, &cells, i);
	return ret;
}

int leap_trim_put_means(struct leap_trim *job, size_t stream)
{
	struct averager *a = calloc(1, sizeof(*a));
	size_t listed;
	int ret;

	if (!a)
		return leap_fail_memory(job->diag);
	a->job = job;
	a->stream = stream;
	a->about = &job->header->streams[stream];
	listed = leap_trim_curves(job, a->curves);
	for (size_t i = 0; i < listed; i++)
		if (a->curves[i]->stream == stream)
			a->curves[a->count++] = a->curves[i];
	ret = leap_trim_put_segments(job, stream, put_segment, a);
	free(a);
	return ret;
}
