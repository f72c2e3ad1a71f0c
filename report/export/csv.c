/* A run's watts, amps and volts over time, as CSV. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/print.h"
#include "report/energy/curve.h"
#include "report/energy/means.h"
#include "report/export/export.h"
#include "report/tables/row_writer.h"

#define DIGITS 9
#define LEAST_COVERAGE 1e-6
/* These flags apply to every row of a caliper. */
#define CALIPER_FLAGS                                                  \
	(LEAP_FLAG_COARSE_SYNC | LEAP_FLAG_FAILED | LEAP_FLAG_WARMUP | \
	 LEAP_FLAG_SUSPECT | LEAP_FLAG_PART_TIME | LEAP_FLAG_PAUSED |  \
	 LEAP_FLAG_OFF_RATE)
/* With --tag, these flags mark the calipers that the summary leaves out. */
#define PARTIAL_FLAGS (LEAP_FLAG_OUTSIDE | LEAP_FLAG_UNCLOSED)
#define ROW_FLAGS (LEAP_FLAG_GAP | LEAP_FLAG_CLIPPED | LEAP_FLAG_OUTSIDE)

/* An export in progress. */
struct csv {
	const struct leap_report *report;
	const struct leap_axis *axis;
	size_t stream; /* of the first rail */
	FILE *out;
	struct leap_exported columns;
	bool held; /* rows are means, and have a duration */
	bool has_reps;
	/*
	 * The caliper being written, and the part of it that the samples span.
	 */
	uint32_t rep;
	unsigned int flags;
	double begin_axis_s;
	double end_axis_s;
	double written_axis_s; /* how far its samples' rows reach */
	/*
	 * The block at hand. A column whose samples are damaged has no trace.
	 */
	size_t segment;
	const struct leap_trace *traces[LEAP_MOST_EXPORTED];
};

/* One sample or mean of every column. */
struct row {
	double time_s; /* on the capture's own clock */
	double duration_s; /* along the axis */
	double values[LEAP_MOST_EXPORTED]; /* not finite where unknown */
	unsigned int flags;
};

static void put_header(const struct csv *csv)
{
	fputs("time (s),", csv->out);
	for (size_t i = 0; i < csv->columns.count; i++) {
		struct leap_series of = csv->columns.curves[i]->series;
		const char *unit = leap_quantities[of.quantity].unit;

		leap_csv_put(csv->out, csv->report->rail_names[of.rail],
			     leap_phrase(" (%s)", unit).text);
		fputc(',', csv->out);
	}
	if (csv->held)
		fputs("duration (s),", csv->out);
	if (csv->has_reps)
		fputs("rep,", csv->out);
	fputs("flags,source\n", csv->out);
}

static void put_seconds(FILE *out, double seconds)
{
	/* Not "-0.000000000". */
	if (fabs(seconds) < LEAP_ROUNDING_S)
		seconds = 0;
	fputs(leap_decimals(seconds, 9).text, out);
	fputc(',', out);
}

/* A row has its own flags and the caliper's, and `gap` if it has an NA. */
static void put_row(const struct csv *csv, const struct row *row)
{
	unsigned int flags = row->flags | csv->flags;

	put_seconds(csv->out, row->time_s);
	for (size_t i = 0; i < csv->columns.count; i++) {
		if (!isfinite(row->values[i]))
			flags |= LEAP_FLAG_GAP;
		fputs(leap_digits(row->values[i], DIGITS).text, csv->out);
		fputc(',', csv->out);
	}
	if (csv->held)
		put_seconds(csv->out, row->duration_s);
	if (csv->has_reps)
		fprintf(csv->out, "%" PRIu32 ",", csv->rep);
	fputs(leap_flag_names(flags, '+').text, csv->out);
	fputc(',', csv->out);
	leap_csv_put(csv->out, csv->report->source, "");
	fputc('\n', csv->out);
}

static double axis_s_of(const struct csv *csv, double stream_s)
{
	return leap_axis_from_stream(csv->axis, csv->stream, csv->segment,
				     stream_s);
}

static void put(struct csv *csv, struct row *row, double begin_axis_s,
		double end_axis_s)
{
	row->time_s = leap_axis_to_capture(csv->axis, begin_axis_s);
	row->duration_s = end_axis_s - begin_axis_s;
	put_row(csv, row);
	csv->written_axis_s = end_axis_s;
}

/* Writes one row of NA for any time between the last row and `until_axis_s`. */
static void put_gap(struct csv *csv, double until_axis_s)
{
	const struct leap_header *header = csv->axis->header;
	double from_s = fmax(csv->written_axis_s, csv->begin_axis_s);
	double to_s = fmin(until_axis_s, csv->end_axis_s);
	struct row row = { 0 };

	if (to_s - from_s <= 2 * LEAP_ROUNDING_S)
		return;
	for (size_t i = 0; i < csv->columns.count; i++)
		row.values[i] = NAN;
	/*
	 * Among point samples, the row stands where the first lost one would.
	 */
	if (!csv->held && isfinite(csv->written_axis_s)) {
		double next_s = axis_s_of(
			csv, 1 / header->streams[csv->stream].rate_hz);

		from_s += fmin(next_s - axis_s_of(csv, 0), (to_s - from_s) / 2);
	}
	put(csv, &row, from_s, csv->held ? to_s : from_s);
}

/* Returns a rebuilt curve's mean over a row, or its value at the row's time. */
static double rebuilt_value(const struct leap_curve *curve, double begin_axis_s,
			    double end_axis_s)
{
	struct leap_extent row;

	if (!leap_curve_read(curve, begin_axis_s, end_axis_s, &row))
		return NAN;
	return end_axis_s > begin_axis_s ?
		       fmin(fmax(row.integral / (end_axis_s - begin_axis_s),
				 row.min),
			    row.max) :
		       row.max;
}

/*
 * Writes the values that lie `share` of the way from sample `at` to the next.
 */
static void put_sample(struct csv *csv, size_t at, double share,
		       double begin_axis_s, double end_axis_s)
{
	struct row row;

	row.flags = 0;
	for (size_t i = 0; i < csv->columns.count; i++) {
		const struct leap_curve *curve = csv->columns.curves[i];
		const struct leap_trace *trace = csv->traces[i];

		row.values[i] = trace ? trace->values[at] : NAN;
		if (!trace)
			continue;
		if (share > 0)
			row.values[i] +=
				share * (trace->values[at + 1] - row.values[i]);
		if (curve->rebuilt.count && isfinite(row.values[i]))
			row.values[i] =
				rebuilt_value(curve, begin_axis_s, end_axis_s);
		if (trace->clipped[at] || trace->clipped[at + (share > 0)])
			row.flags |= LEAP_FLAG_CLIPPED;
		row.flags |=
			leap_means_flags(csv->report, curve->series.rail,
					 (struct leap_stretch){ begin_axis_s,
								end_axis_s }) &
			ROW_FLAGS;
	}
	put(csv, &row, begin_axis_s, end_axis_s);
}

static void put_means(struct csv *csv, const struct leap_trace *times)
{
	for (size_t i = 0; i < times->count; i++) {
		double from_s = fmax(axis_s_of(csv, times->time_s[i]),
				     csv->begin_axis_s);
		double to_s = fmin(axis_s_of(csv, times->time_s[i + 1]),
				   csv->end_axis_s);

		if (to_s - from_s > LEAP_ROUNDING_S)
			put_sample(csv, i, 0, from_s, to_s);
	}
}

/*
 * If the caliper begins or ends between two samples, that moment gets a row, so
 * that integrating the rows gives the caliper's energy.
 */
static void put_points(struct csv *csv, const struct leap_trace *times,
		       bool lead)
{
	const double ends_s[] = { csv->begin_axis_s, csv->end_axis_s };
	size_t end_count = ends_s[1] - ends_s[0] > LEAP_ROUNDING_S ? 2 : 1;
	double last_s = NAN;

	for (size_t i = 0; i < times->count; i++) {
		double now_s = axis_s_of(csv, times->time_s[i]);
		bool repeated = !i && lead &&
				now_s - csv->written_axis_s <= LEAP_ROUNDING_S;

		for (size_t e = 0; i && e < end_count; e++)
			if (ends_s[e] > last_s + LEAP_ROUNDING_S &&
			    ends_s[e] < now_s - LEAP_ROUNDING_S)
				put_sample(csv, i - 1,
					   (ends_s[e] - last_s) /
						   (now_s - last_s),
					   ends_s[e], ends_s[e]);
		if (!repeated && now_s >= ends_s[0] - LEAP_ROUNDING_S &&
		    now_s <= ends_s[1] + LEAP_ROUNDING_S)
			put_sample(csv, i, 0, now_s, now_s);
		last_s = now_s;
	}
}

static void put_block(struct csv *csv, size_t at,
		      const struct leap_block *block)
{
	const struct leap_trace *times = NULL;

	for (size_t i = 0; i < csv->columns.count; i++) {
		const struct leap_curve *curve = csv->columns.curves[i];

		csv->traces[i] = leap_block_trace(curve->reader, csv->stream,
						  at, curve->series.rail);
		times = csv->traces[i] ? csv->traces[i] : times;
	}
	if (!times)
		return;
	put_gap(csv, axis_s_of(csv, block->begin_s));
	if (times->held)
		put_means(csv, times);
	else
		put_points(csv, times, block->lead);
}

static void put_segment(struct csv *csv, const struct leap_segment *segment)
{
	struct leap_block block;
	size_t low = segment->first_block;
	size_t end = low + segment->block_count;

	for (size_t high = end; low < high;) {
		size_t middle = low + (high - low) / 2;

		block = leap_capture_block(csv->axis->capture, csv->stream,
					   middle);
		if (axis_s_of(csv, block.end_s) <
		    csv->begin_axis_s - LEAP_ROUNDING_S)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < end && !ferror(csv->out); low++) {
		block = leap_capture_block(csv->axis->capture, csv->stream,
					   low);
		if (axis_s_of(csv, block.begin_s) >
		    csv->end_axis_s + LEAP_ROUNDING_S)
			break;
		put_block(csv, low, &block);
	}
}

/* Writes a row for every sample of the caliper. All rails share a stream. */
static void put_samples(struct csv *csv)
{
	const struct leap_track *track = csv->axis->tracks[csv->stream];

	csv->written_axis_s = -INFINITY;
	for (size_t i = 0; i < track->segments.count; i++) {
		csv->segment = i;
		put_segment(csv, &track->segments.at[i]);
	}
	put_gap(csv, csv->end_axis_s);
}

static void put_average(const struct csv *csv, double time_s,
			double begin_axis_s, double end_axis_s)
{
	struct leap_reading readings[LEAP_MAX_SERIES];
	struct row row = { .time_s = time_s,
			   .duration_s = end_axis_s - begin_axis_s };

	leap_report_window(csv->report, begin_axis_s, end_axis_s, readings);
	for (size_t i = 0; i < csv->columns.count; i++) {
		struct leap_series of = csv->columns.curves[i]->series;
		const struct leap_reading *reading = &readings[of.rail];

		row.values[i] =
			reading->coverage > LEAST_COVERAGE ?
				leap_reading_mean(reading, of.quantity) :
				NAN;
		row.flags |= reading->flags & ROW_FLAGS;
	}
	put_row(csv, &row);
}

/* The steps are equal on the capture's clock, but the last may be shorter. */
static void put_averages(const struct csv *csv, double rate_hz)
{
	const struct leap_axis *axis = csv->axis;
	double first_s = leap_axis_to_capture(axis, csv->begin_axis_s);
	double from_s = csv->begin_axis_s;

	for (uint64_t n = 0; from_s < csv->end_axis_s && !ferror(csv->out);
	     n++) {
		double to_s = leap_axis_from_capture(
			axis, first_s + (double)(n + 1) / rate_hz);

		if (!(to_s < csv->end_axis_s - LEAP_ROUNDING_S))
			to_s = csv->end_axis_s;
		if (to_s <= from_s)
			continue;
		put_average(csv, first_s + (double)n / rate_hz, from_s, to_s);
		from_s = to_s;
	}
}

static int check_rate(const struct leap_report *report, double rate_hz,
		      struct leap_diag *diag)
{
	const struct leap_stream *streams = report->axis->header->streams;
	const struct leap_rail *rails = report->board->rails;
	double slowest_hz = INFINITY;
	double fastest_hz = 0;
	bool several = false;

	for (size_t i = 0; i < report->board->rail_count; i++) {
		slowest_hz = fmin(slowest_hz, streams[rails[i].stream].rate_hz);
		fastest_hz = fmax(fastest_hz, streams[rails[i].stream].rate_hz);
		several |= rails[i].stream != rails[0].stream;
	}
	if (several && rate_hz == 0)
		return leap_fail(diag, -EINVAL,
				 "%s: its rails come from several devices, "
				 "which sample at different times; average "
				 "them onto one grid, as with --rate %s",
				 report->run_name,
				 leap_digits(slowest_hz, 6).text);
	if (rate_hz > fastest_hz * LEAP_RATE_SLACK)
		return leap_fail(diag, -EINVAL,
				 "%s: was sampled at %s Hz, and --rate only "
				 "averages down; give that or less",
				 report->run_name,
				 leap_digits(fastest_hz, 6).text);
	return 0;
}

/* Chooses the caliper to write. Returns false if it is outside the samples. */
static bool select_region(struct csv *csv, const struct leap_region *region)
{
	const struct leap_axis *axis = csv->axis;

	csv->rep = region->caliper->rep;
	csv->flags = region->flags &
		     (CALIPER_FLAGS | (csv->has_reps ? PARTIAL_FLAGS : 0));
	csv->begin_axis_s = fmax(region->begin_axis_s, axis->begin_s);
	csv->end_axis_s = fmin(region->end_axis_s, axis->end_s);
	return !isnan(region->begin_axis_s) &&
	       csv->begin_axis_s <= csv->end_axis_s;
}

static int check_tag(struct csv *csv, const char *tag, struct leap_diag *diag)
{
	const struct leap_report *report = csv->report;
	const char *command = NULL;
	bool mixed = false;
	size_t count = 0;
	size_t absent = 0;
	size_t cut = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region = &report->regions[i];

		if (strcmp(region->caliper->tag, tag) != 0)
			continue;
		count++;
		mixed |= command && region->caliper->command &&
			 region->caliper->command != command;
		command = command ? command : region->caliper->command;
		if (!select_region(csv, region))
			absent++;
		else
			cut += csv->begin_axis_s - region->begin_axis_s +
				       region->end_axis_s - csv->end_axis_s >
			       LEAP_ROUNDING_S;
	}
	if (!count)
		return leap_report_find_tag(report, tag, diag);
	if (absent == count)
		return leap_fail(diag, -ENODATA,
				 "%s: every caliper of \"%s\" is unclosed or "
				 "outside the samples; see `leap report`",
				 report->run_name, tag);
	if (absent || cut)
		leap_warn(diag,
			  "%s: of %zu calipers of \"%s\", %zu are unclosed or "
			  "outside the samples and left out, and %zu are cut "
			  "to the samples",
			  report->run_name, count, tag, absent, cut);
	if (mixed)
		leap_warn(diag,
			  "%s: the calipers of \"%s\" are of several commands; "
			  "`leap report --format tsv` gives each rep's",
			  report->run_name, tag);
	return 0;
}

int leap_csv_export(const struct leap_report *report,
		    const struct leap_export_options *options, FILE *out,
		    struct leap_diag *diag)
{
	const char *tag = options->tag ? options->tag : LEAP_TAG_CAPTURE;
	size_t stream = report->board->rails[0].stream;
	struct csv csv = {
		.report = report,
		.axis = report->axis,
		.stream = stream,
		.out = out,
		.held = options->rate_hz > 0 ||
			report->axis->header->streams[stream].kind !=
				LEAP_POINT,
		.has_reps = options->tag,
	};
	int ret = check_rate(report, options->rate_hz, diag);

	if (!ret)
		ret = leap_export_list(report, options->quantities,
				       &csv.columns, diag);
	if (!ret)
		ret = check_tag(&csv, tag, diag);
	if (ret)
		return ret;
	put_header(&csv);
	for (size_t i = 0; i < report->region_count && !ferror(out); i++) {
		if (strcmp(report->regions[i].caliper->tag, tag) != 0 ||
		    !select_region(&csv, &report->regions[i]))
			continue;
		if (options->rate_hz > 0)
			put_averages(&csv, options->rate_hz);
		else
			put_samples(&csv);
	}
	return 0;
}
