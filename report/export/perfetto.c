/* Chrome's trace-event JSON: what goes into it, and at what resolution. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/print.h"
#include "report/energy/curve.h"
#include "report/export/perfetto_events.h"

/* Viewers that run in a browser fail at about a million events. */
#define MOST_EVENTS 1000000
/* The leading tracks share this many steps, and the others as many again. */
#define MOST_STEPS 400000
#define DIGITS 9

/* Returns the time from the first sample of any rail to the last. */
static struct leap_stretch sampled_span(const struct leap_report *report)
{
	const struct leap_axis *axis = report->axis;
	struct leap_stretch span = { axis->begin_s, axis->end_s };

	for (size_t i = 0; i < report->board->rail_count; i++) {
		const struct leap_curve *curve =
			leap_report_sensed_curve(report, i);

		span.begin_s = fmin(span.begin_s, curve->span.begin_s);
		span.end_s = fmax(span.end_s, curve->span.end_s);
	}
	return span;
}

/*
 * Returns false if the slice is outside the samples. An unclosed caliper gives
 * a slice of no length.
 */
static bool place_slice(const struct leap_report *report,
			struct leap_stretch sampled, struct leap_slice *slice)
{
	const struct leap_region *region = slice->region;
	const struct leap_caliper_line *caliper = region->caliper;
	struct leap_place start = { .axis_s = region->begin_axis_s };
	double end_s = region->end_axis_s;

	if (isnan(start.axis_s)) {
		if (caliper->clock == LEAP_CLOCK_DEVICE ||
		    leap_axis_place(report->axis, &caliper->start,
				    caliper->clock, &start))
			return false;
		end_s = start.axis_s;
	}
	slice->span.begin_s = fmax(start.axis_s, sampled.begin_s);
	slice->span.end_s = fmin(end_s, sampled.end_s);
	return slice->span.begin_s <= slice->span.end_s;
}

/*
 * Lists the slices, and makes windows of those with `tag`, or of all for NULL.
 */
static int gather(struct leap_perfetto *trace, const char *tag,
		  struct leap_diag *diag)
{
	const struct leap_report *report = trace->report;
	struct leap_stretch sampled = sampled_span(report);
	size_t absent = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		struct leap_slice slice = { .region = &report->regions[i] };
		bool chosen = !tag || !strcmp(slice.region->caliper->tag, tag);

		if (!place_slice(report, sampled, &slice))
			absent += chosen;
		else if (LEAP_PUSH(trace->slices, slice) ||
			 (chosen && slice.span.begin_s < slice.span.end_s &&
			  LEAP_PUSH(trace->windows, slice.span)))
			return leap_fail_memory(diag);
	}
	if (!trace->windows.count)
		return leap_fail(diag, -ENODATA,
				 "%s: every caliper of \"%s\" is unclosed, of "
				 "no length or outside the samples; see `leap "
				 "report`",
				 report->run_name,
				 tag ? tag : LEAP_TAG_CAPTURE);
	if (absent)
		leap_warn(diag,
			  "%s: calipers left out, as they are outside the "
			  "samples or on a device's own clock: %zu",
			  report->run_name, absent);
	trace->whole =
		leap_stretches_join(trace->windows.at, &trace->windows.count);
	return 0;
}

static int compare_to_window(const void *key, const void *item)
{
	const struct leap_slice *slice = key;
	const struct leap_stretch *window = item;

	return (slice->span.end_s > window->end_s) -
	       (slice->span.begin_s < window->begin_s);
}

/* Keeps the slices that lie within a window, and lists their ends. */
static int keep_slices(struct leap_perfetto *trace)
{
	size_t count = 0;

	if (LEAP_RESERVE(trace->cuts_s, 2 * trace->slices.count))
		return -ENOMEM;
	for (size_t i = 0; i < trace->slices.count; i++) {
		const struct leap_slice *slice = &trace->slices.at[i];
		const struct leap_stretch *window =
			bsearch(slice, trace->windows.at, trace->windows.count,
				sizeof(*window), compare_to_window);

		if (!window || slice->span.end_s > window->end_s)
			continue;
		trace->cuts_s.at[trace->cuts_s.count++] = slice->span.begin_s;
		trace->cuts_s.at[trace->cuts_s.count++] = slice->span.end_s;
		trace->slices.at[count++] = *slice;
	}
	trace->slices.count = count;
	gsl_sort(trace->cuts_s.at, 1, trace->cuts_s.count);
	return 0;
}

struct lane {
	size_t number;
	const struct leap_slice *innermost;
};

static int compare_names(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : !b - !a;
}

static int compare_threads(const struct leap_slice *left,
			   const struct leap_slice *right)
{
	const struct leap_caliper_line *a = left->region->caliper;
	const struct leap_caliper_line *b = right->region->caliper;
	int order = compare_names(a->process, b->process);

	return order ? order : compare_names(a->thread, b->thread);
}

/*
 * Orders by thread, and then outer before inner. Of two slices with the same
 * times, the later line of the control file is the outer one.
 */
static int compare_slices(const void *left, const void *right)
{
	const struct leap_slice *a = left;
	const struct leap_slice *b = right;
	int order = compare_threads(a, b);

	if (order)
		return order;
	if (a->span.begin_s != b->span.begin_s)
		return a->span.begin_s < b->span.begin_s ? -1 : 1;
	if (a->span.end_s != b->span.end_s)
		return a->span.end_s > b->span.end_s ? -1 : 1;
	return LEAP_ORDER(b->region, a->region);
}

/* Puts the slice in the lane if it nests there, and returns whether it does. */
static bool fit(struct lane *lane, struct leap_slice *slice)
{
	while (lane->innermost &&
	       lane->innermost->span.end_s <= slice->span.begin_s)
		lane->innermost = lane->innermost->parent;
	if (lane->innermost && lane->innermost->span.end_s < slice->span.end_s)
		return false;
	slice->parent = lane->innermost;
	lane->innermost = slice;
	return true;
}

static size_t open_lane(struct leap_perfetto *trace,
			const struct leap_caliper_line *caliper, bool overflow)
{
	const char *process = caliper->process;

	return leap_perfetto_new_lane(
		trace,
		leap_perfetto_quote(trace, "%s%s%s%s%s%s",
				    LEAP_OPTIONAL("process ", process),
				    process ? ", " : "",
				    caliper->thread ? "thread " : "calipers",
				    caliper->thread ? caliper->thread : "",
				    overflow ? " (overlapping)" : ""));
}

static bool add_known(cJSON *object, const char *key, double value)
{
	return !isfinite(value) ||
	       cJSON_AddRawToObject(object, key,
				    leap_digits(value, DIGITS).text);
}

/* Adds a figure of each rail's reading under `key`, unless no rail has it. */
static bool add_figures(cJSON *args, const char *key, size_t offset,
			const struct leap_report *report,
			const struct leap_reading *readings)
{
	cJSON *rails = NULL;
	bool ok = true;

	for (size_t i = 0; i < report->board->rail_count; i++) {
		double value;

		memcpy(&value, (const char *)&readings[i] + offset,
		       sizeof(value));
		if (isfinite(value) && !rails)
			rails = cJSON_AddObjectToObject(args, key);
		ok &= add_known(rails, report->rail_names[i], value);
	}
	return ok;
}

static bool add_charges(cJSON *args, const struct leap_report *report,
			const struct leap_reading *readings)
{
	static const struct {
		const char *key;
		size_t offset;
	} figures[] = {
		{ "charge_c", offsetof(struct leap_reading, charge_c) },
		{ "charge_err_c", offsetof(struct leap_reading, charge_err_c) },
		{ "mean_a", offsetof(struct leap_reading, mean_a) },
		{ "peak_a", offsetof(struct leap_reading, peak_a) },
		{ "mean_v", offsetof(struct leap_reading, mean_v) },
	};
	bool ok = true;

	for (size_t i = 0; i < LEAP_COUNT(figures); i++)
		ok &= add_figures(args, figures[i].key, figures[i].offset,
				  report, readings);
	return ok;
}

/*
 * Returns a slice's arguments, named as in regions.tsv. Unknowns are left out.
 */
static cJSON *describe(struct leap_perfetto *trace,
		       const struct leap_region *region)
{
	const struct leap_report *report = trace->report;
	const struct leap_caliper_line *caliper = region->caliper;
	cJSON *args = cJSON_CreateObject();
	cJSON *energy = cJSON_AddObjectToObject(args, "energy_j");
	cJSON *error = cJSON_AddObjectToObject(args, "energy_err_j");
	cJSON *peak = cJSON_AddObjectToObject(args, "peak_w");
	bool ok = true;

	for (size_t i = 0; i < report->rail_count; i++) {
		const struct leap_reading *reading =
			&leap_region_readings(report, region)[i];
		const char *rail = report->rail_names[i];

		ok &= add_known(energy, rail, reading->energy_j);
		ok &= add_known(error, rail, reading->energy_err_j);
		ok &= add_known(peak, rail, reading->peak_w);
	}
	ok &= leap_json_add_text(args, "flags",
				 leap_flag_names(region->flags, '+').text);
	ok &= leap_json_add_number(args, "rep", caliper->rep);
	if (caliper->iteration)
		ok &= leap_json_add_number(args, "iteration",
					   caliper->iteration);
	if (caliper->command)
		ok &= leap_json_add_text(args, "command", caliper->command);
	if (caliper->description[0])
		ok &= leap_json_add_text(args, "description",
					 caliper->description);
	ok &= add_charges(args, report, leap_region_readings(report, region));
	trace->failed |= !ok;
	return args;
}

/* Writes the slices, in as many lanes for each thread as it takes to nest. */
static void put_calipers(struct leap_perfetto *trace)
{
	LEAP_ARRAY(struct lane) lanes = { 0 };

	qsort(trace->slices.at, trace->slices.count, sizeof(*trace->slices.at),
	      compare_slices);
	for (size_t i = 0; i < trace->slices.count && !ferror(trace->out);
	     i++) {
		struct leap_slice *slice = &trace->slices.at[i];
		const struct leap_caliper_line *caliper =
			slice->region->caliper;
		size_t at = 0;

		if (i && compare_threads(slice - 1, slice))
			lanes.count = 0;
		while (at < lanes.count && !fit(&lanes.at[at], slice))
			at++;
		if (at == lanes.count) {
			const struct lane lane = {
				open_lane(trace, caliper, at > 0), slice
			};

			if (LEAP_PUSH(lanes, lane)) {
				trace->failed = true;
				break;
			}
		}
		leap_perfetto_put_slice(trace, lanes.at[at].number,
					caliper->tag, slice->span,
					describe(trace, slice->region));
	}
	free(lanes.at);
}

/* Returns the step for `rate_hz`, or 0 if the rail is sampled no faster. */
static double asked_step_s(const struct leap_report *report, size_t rail,
			   double rate_hz)
{
	size_t stream = report->board->rails[rail].stream;
	double sampled_hz = report->axis->header->streams[stream].rate_hz;

	return sampled_hz <= rate_hz * LEAP_RATE_SLACK ? 0 : 1 / rate_hz;
}

/*
 * Returns the step at which `span_s` takes the track's share of MOST_STEPS, or
 * 0 if every sample fits.
 */
static double affordable_step_s(const struct leap_perfetto *trace, size_t track,
				double span_s)
{
	const struct leap_axis *axis = trace->report->axis;
	const struct leap_exported *tracks = &trace->tracks;
	size_t stream = tracks->curves[track]->stream;
	size_t sharers = track < tracks->leading ?
				 tracks->leading :
				 tracks->count - tracks->leading;
	double scans = (double)axis->tracks[stream]->scan_count;
	double steps = MOST_STEPS / (double)sharers;
	/* Rows that come in bursts may be many more than their rate says. */
	double rate_hz = fmax(axis->header->streams[stream].rate_hz,
			      scans / (axis->end_s - axis->begin_s));

	return fmin(scans, rate_hz * span_s) <= steps ?
		       0 :
		       leap_round_step(span_s / steps);
}

static void choose_steps(struct leap_perfetto *trace, double rate_hz)
{
	const struct leap_report *report = trace->report;
	double whole_s = trace->whole.end_s - trace->whole.begin_s;
	double inside_s = 0;

	for (size_t i = 0; i < trace->windows.count; i++)
		inside_s += trace->windows.at[i].end_s -
			    trace->windows.at[i].begin_s;
	for (size_t i = 0; i < trace->tracks.count; i++) {
		size_t rail = trace->tracks.curves[i]->series.rail;

		trace->steps_s[i] =
			rate_hz > 0 ? asked_step_s(report, rail, rate_hz) :
				      affordable_step_s(trace, i, inside_s);
		trace->between_steps_s[i] =
			fmax(trace->steps_s[i],
			     affordable_step_s(trace, i, whole_s));
	}
}

/* Describes the trace in the process's name, which every viewer shows. */
static void put_title(struct leap_perfetto *trace, double step_s)
{
	const struct leap_report *report = trace->report;
	double between_s =
		gsl_stats_max(trace->between_steps_s, 1, trace->tracks.leading);
	bool uneven = trace->windows.count > 1 && between_s > step_s;
	const char *finest = report->axis->header->trim.rate_hz > 0 ?
				     "the means of a trimmed run" :
				     "every sample";
	char *title = leap_perfetto_quote(
		trace, "leap %s (%s; %s clock; %s%s%s%s)", report->run_name,
		report->source, leap_export_clock_names[trace->clock.kind],
		step_s > 0 ? "means over " : finest,
		step_s > 0 ? leap_si(step_s, "s").text : "",
		uneven ? "; between calipers, means over " : "",
		uneven ? leap_si(between_s, "s").text : "");

	leap_perfetto_new_lane(trace, title);
}

/* Returns the longest step of the tracks that do not lead. */
static double other_step_s(const struct leap_perfetto *trace)
{
	double step_s = 0;

	for (size_t i = trace->tracks.leading; i < trace->tracks.count; i++)
		step_s = fmax(step_s, trace->steps_s[i]);
	return step_s;
}

static void put_ending(struct leap_perfetto *trace)
{
	const struct leap_report *report = trace->report;
	cJSON *about = cJSON_CreateObject();
	cJSON *steps = cJSON_AddObjectToObject(about, "step_s");
	bool ok = true;

	for (size_t i = 0; i < trace->tracks.leading; i++)
		ok &= leap_json_add_number(
			steps,
			report->rail_names[trace->tracks.curves[i]
						   ->series.rail],
			trace->steps_s[i]);
	ok &= leap_json_add_text(about, "run", report->run_name);
	ok &= leap_json_add_text(about, "source", report->source);
	ok &= leap_json_add_text(about, "clock",
				 leap_export_clock_names[trace->clock.kind]);
	if (trace->tracks.count > trace->tracks.leading)
		ok &= leap_json_add_number(about, "other_step_s",
					   other_step_s(trace));
	trace->failed |= !ok;
	fputs("\n],\n\"otherData\":", trace->out);
	leap_perfetto_put_json(trace, about);
	if (trace->clock.kind == LEAP_EXPORT_PYTORCH)
		fprintf(trace->out, ",\n\"baseTimeNanoseconds\":%lld",
			(long long)trace->clock.base_ns);
	fputs("}\n", trace->out);
}

static int put_trace(struct leap_perfetto *trace, double rate_hz,
		     struct leap_diag *diag)
{
	const struct leap_report *report = trace->report;
	double step_s;

	choose_steps(trace, rate_hz);
	step_s = gsl_stats_max(trace->steps_s, 1, trace->tracks.leading);
	if (step_s > 0 && rate_hz == 0)
		leap_warn(diag,
			  "%s: the counters are means over %s, so that a "
			  "viewer can open them; --tag or --rate gives more",
			  report->run_name, leap_si(step_s, "s").text);
	if (other_step_s(trace) > step_s && rate_hz == 0)
		leap_warn(diag,
			  "%s: current and voltage are means over %s; "
			  "--quantity, --tag or --rate gives more",
			  report->run_name,
			  leap_si(other_step_s(trace), "s").text);
	fputs("{\"traceEvents\":[", trace->out);
	put_title(trace, step_s);
	put_calipers(trace);
	for (size_t i = 0; i < trace->tracks.count; i++)
		leap_perfetto_put_counter(trace, i);
	put_ending(trace);
	if (trace->event_count > MOST_EVENTS)
		leap_warn(diag,
			  "%s: the trace has %zu events, which a viewer in a "
			  "browser may not open; --tag, -e, --rate or "
			  "--quantity gives "
			  "fewer",
			  report->run_name, trace->event_count);
	return trace->failed ? leap_fail_memory(diag) : 0;
}

static unsigned int all_quantities(const struct leap_board *board)
{
	unsigned int quantities = 0;

	for (enum leap_rail_quantity q = 0; q < LEAP_RAIL_QUANTITIES; q++)
		quantities |= (unsigned int)leap_board_has(board, q) << q;
	return quantities;
}

int leap_perfetto_export(const struct leap_report *report,
			 const struct leap_export_options *options, FILE *out,
			 struct leap_diag *diag)
{
	struct leap_perfetto trace = { .report = report, .out = out };
	int ret = options->tag ?
			  leap_report_find_tag(report, options->tag, diag) :
			  0;

	if (!ret)
		ret = leap_export_list(report,
				       options->quantities ?
					       options->quantities :
					       all_quantities(report->board),
				       &trace.tracks, diag);
	if (!ret)
		ret = gather(&trace, options->tag, diag);
	if (!ret && keep_slices(&trace))
		ret = leap_fail_memory(diag);
	if (!ret)
		ret = leap_perfetto_clock_init(
			&trace.clock, report, options->clock,
			trace.whole.begin_s, trace.whole.end_s, diag);
	if (!ret)
		ret = put_trace(&trace, options->rate_hz, diag);
	free(trace.slices.at);
	free(trace.cuts_s.at);
	free(trace.windows.at);
	return ret;
}
