#include "report/find/battery.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "base/number.h"
#include "report/stats/stats.h"

#define HOUR_S 3600
#define DAY_S 86400
/* Without periods, the interval comes from this many equal batches. */
#define BATCHES 10
#define WHOLE_WITHIN_PERIODS 0.1
#define WHOLE_WITHIN_SHARE 0.005
/* One period is odd if it has this share of all, and this many usual ones'. */
#define ODD_SHARE 0.25
#define ODD_FACTOR 5
/*
 * The capture's ends are odd if they last, or draw, this many of the largest
 * period.
 */
#define ODD_END_FACTOR 2
#define UNEVEN_SHARE 0.25
#define CUT (LEAP_FLAG_OUTSIDE | LEAP_FLAG_UNCLOSED)

int leap_capacity_parse(const char *text, struct leap_capacity *capacity)
{
	double hours;

	*capacity = (struct leap_capacity){ NAN, NAN };
	if (!leap_parse_double(text, &hours))
		return -EINVAL;
	if (!leap_parse_quantity(text, "Ah", &hours))
		capacity->charge_c = hours * HOUR_S;
	else if (!leap_parse_quantity(text, "Wh", &hours))
		capacity->energy_j = hours * HOUR_S;
	else
		return -EINVAL;
	return hours > 0 ? 0 : -EINVAL;
}

struct planner {
	struct leap_battery *out;
	const struct leap_wakeups *events;
	struct leap_diag *diag;
	/* The edges of the periods or batches that the mean is over. */
	LEAP_ARRAY(double) edges_s;
	double scatter; /* the part of the mean's half_share that is theirs */
};

/* What is drawn in some stretches together. */
struct draw {
	double charge_c;
	double energy_j;
	double time_s;
};

static struct leap_reading read_span(const struct planner *p, double begin_s,
				     double end_s)
{
	struct leap_reading readings[LEAP_MAX_SERIES];

	leap_report_window(p->out->report, begin_s, end_s, readings);
	return readings[p->out->rail];
}

static void add_draw(struct draw *draw, const struct planner *p,
		     struct leap_stretch span)
{
	struct leap_reading reading = read_span(p, span.begin_s, span.end_s);

	/*
	 * A bridge says nothing of a sleep or an event, and the mean has the
	 * flag.
	 */
	if (span.end_s <= span.begin_s || reading.flags & LEAP_FLAG_GAP)
		return;
	draw->charge_c += reading.charge_c;
	draw->energy_j += reading.energy_j;
	draw->time_s += span.end_s - span.begin_s;
}

/*
 * Returns what a reading takes from the battery, in the unit of its capacity.
 */
static double drain(const struct planner *p, struct leap_reading reading)
{
	return isnan(p->out->capacity.charge_c) ? reading.energy_j :
						  reading.charge_c;
}

static void describe_events(const struct planner *p)
{
	const struct leap_wakeups *events = p->events;
	struct leap_battery *out = p->out;
	struct draw sleeps = { 0 }, whole = { 0 };
	double count = 0, leads_s = 0;

	for (size_t i = 0; i <= events->list.count; i++) {
		double before_s = whole.time_s;

		add_draw(&sleeps, p, leap_events_sleep(events, i));
		if (i == events->list.count || events->list.at[i].flags)
			continue;
		add_draw(&whole, p, events->list.at[i].span);
		count += whole.time_s > before_s;
		leads_s +=
			whole.time_s > before_s ? events->list.at[i].lead_s : 0;
	}
	out->sleep_a = sleeps.charge_c / sleeps.time_s;
	out->floor_a = events->curve->series.quantity == LEAP_RAIL_CURRENT ?
			       events->levels.floor :
			       NAN;
	out->sleep_w = sleeps.energy_j / sleeps.time_s;
	out->event_c = whole.charge_c / count;
	out->event_j = whole.energy_j / count;
	out->event_s = (whole.time_s - leads_s) / count;
}

/* A period runs from one event's start to the next one's. */
static int find_edges(struct planner *p)
{
	const struct leap_wakeups *events = p->events;
	double span_s = events->span.end_s - events->span.begin_s;
	int ret = 0;

	for (size_t i = 0; i < events->list.count && !ret; i++)
		if (!(events->list.at[i].flags & LEAP_FLAG_OUTSIDE))
			ret = LEAP_PUSH(p->edges_s,
					events->list.at[i].span.begin_s);
	/* One that begins with the capture still ends where it should. */
	if (!ret && p->edges_s.count == 1 && events->list.count == 2 &&
	    !(events->list.at[1].flags & LEAP_FLAG_UNCLOSED)) {
		p->edges_s.at[0] = events->list.at[0].span.end_s;
		ret = LEAP_PUSH(p->edges_s, events->list.at[1].span.end_s);
	}
	if (p->edges_s.count > 1) {
		p->out->periods = p->edges_s.count - 1;
		return ret;
	}
	p->edges_s.count = 0;
	for (int i = 0; i <= BATCHES && !ret; i++)
		ret = LEAP_PUSH(p->edges_s,
				events->span.begin_s + span_s * i / BATCHES);
	return ret;
}

/* What lies outside the whole periods must be no more than a part of one. */
static void check_ends(const struct planner *p, double most)
{
	const struct leap_stretch span = p->events->span;
	const struct leap_stretch ends[] = {
		{ span.begin_s, p->edges_s.at[0] },
		{ p->edges_s.at[p->edges_s.count - 1], span.end_s }
	};

	for (size_t i = 0; i < 2 && !(p->out->flags & LEAP_FLAG_APERIODIC);
	     i++) {
		double times =
			drain(p, read_span(p, ends[i].begin_s, ends[i].end_s)) /
			most;

		if (!(times > ODD_END_FACTOR))
			continue;
		p->out->flags |= LEAP_FLAG_APERIODIC;
		leap_warn(p->diag,
			  "%s: its %s %s draw %s times as much as any period, "
			  "and are not in the mean; "
			  "record until that has come several times, or leave "
			  "it out with %s",
			  p->out->report->run_name, i ? "last" : "first",
			  leap_si(ends[i].end_s - ends[i].begin_s, "s").text,
			  leap_digits(times, 3).text, i ? "--to" : "--from");
	}
}

/* A start-up or a quiet end is not what the device will do for months. */
static void check_periods(const struct planner *p, double *drains, double all)
{
	const double *edges_s = p->edges_s.at;
	const struct leap_stretch span = p->events->span;
	struct leap_battery *out = p->out;
	size_t largest = gsl_stats_max_index(drains, 1, out->periods);
	double most = drains[largest];
	double longest_s = 0;

	for (size_t i = 0; i < out->periods; i++)
		longest_s = leap_max(longest_s, edges_s[i + 1] - edges_s[i]);
	if (most > ODD_SHARE * all &&
	    most > ODD_FACTOR * gsl_stats_median(drains, 1, out->periods)) {
		out->flags |= LEAP_FLAG_APERIODIC;
		leap_warn(
			p->diag,
			"%s: the period from %s s draws %s %% of all; if that "
			"is a start-up, leave it out with --from, and "
			"otherwise "
			"record until it has come several times",
			out->report->run_name,
			leap_digits(leap_axis_to_capture(out->report->axis,
							 edges_s[largest]),
				    6)
				.text,
			leap_digits(100 * most / all, 2).text);
	} else if (leap_max(edges_s[0] - span.begin_s,
			    span.end_s - edges_s[out->periods]) >
		   leap_max(ODD_END_FACTOR * longest_s,
			    ODD_SHARE * ODD_SHARE * out->span_s)) {
		out->flags |= LEAP_FLAG_APERIODIC;
		leap_warn(
			p->diag,
			"%s: the events fill only %s of its %s, and the life "
			"is "
			"as if they never paused; record several whole cycles, "
			"and join each one's events with --join",
			out->report->run_name, leap_si(out->span_s, "s").text,
			leap_si(span.end_s - span.begin_s, "s").text);
	}
	check_ends(p, most);
}

/*
 * The mean is a ratio of two sums, so its interval is that of each period's
 * distance from the mean. Returns the half-width as a share, or NAN for one.
 */
static int find_scatter(const struct planner *p, double all, double *share)
{
	const double *edges_s = p->edges_s.at;
	size_t count = p->edges_s.count - 1;
	double *drains = calloc(2 * count, sizeof(*drains));
	double *misses = drains + count;

	if (!drains)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		drains[i] = drain(p, read_span(p, edges_s[i], edges_s[i + 1]));
		misses[i] = drains[i] - all * (edges_s[i + 1] - edges_s[i]) /
						p->out->span_s;
	}
	*share = leap_stats_of_series(misses, count).ci_half * (double)count /
		 all;
	if (p->out->periods)
		check_periods(p, drains, all);
	free(drains);
	return 0;
}

static void take_mean(struct leap_battery *out, struct leap_reading reading,
		      double span_s)
{
	out->span_s = span_s;
	out->mean_a = reading.charge_c / span_s;
	out->mean_w = reading.energy_j / span_s;
}

/*
 * A capture that is itself nearly whole periods gives the mean of all its
 * samples, as the instrument's own program does. Returns the share by which
 * that moves it.
 */
static double prefer_whole(const struct planner *p, double mean)
{
	const struct leap_wakeups *events = p->events;
	size_t count = events->list.count;
	double span_s = events->span.end_s - events->span.begin_s;
	struct leap_reading whole =
		read_span(p, events->span.begin_s, events->span.end_s);
	double moved = fabs(drain(p, whole) / span_s / mean - 1);

	if (p->out->periods < 2 || whole.flags != p->out->flags ||
	    (events->list.at->flags | events->list.at[count - 1].flags) & CUT ||
	    fabs(span_s / p->out->period_s - (double)count) >
		    WHOLE_WITHIN_PERIODS ||
	    !(moved < WHOLE_WITHIN_SHARE))
		return 0;
	take_mean(p->out, whole, span_s);
	p->out->periods = count;
	return moved;
}

static int find_life(struct planner *p)
{
	struct leap_battery *out = p->out;
	bool by_charge = !isnan(out->capacity.charge_c);
	double begin_s = p->edges_s.at[0];
	double end_s = p->edges_s.at[p->edges_s.count - 1];
	struct leap_reading reading = read_span(p, begin_s, end_s);
	double all = drain(p, reading);
	double scatter;

	if (!(all > 0))
		return leap_fail(
			p->diag, -ENODATA,
			"%s: rail %s draws %s on average, which gives no "
			"life; are its leads swapped, or is it charging?",
			out->report->run_name,
			out->report->rail_names[out->rail],
			leap_si(all / (end_s - begin_s), by_charge ? "A" : "W")
				.text);
	take_mean(out, reading, end_s - begin_s);
	out->flags |= reading.flags;
	out->period_s = out->periods ? out->span_s / (double)out->periods : NAN;
	if (find_scatter(p, all, &scatter))
		return leap_fail_memory(p->diag);
	if (out->periods)
		scatter += prefer_whole(p, all / out->span_s);
	p->scatter = scatter;
	out->half_share =
		scatter +
		(by_charge ? reading.charge_err_c : reading.energy_err_j) / all;
	out->sleep_share = by_charge ? out->sleep_a / out->mean_a :
				       out->sleep_w / out->mean_w;
	out->life_days = (by_charge ? out->capacity.charge_c / out->mean_a :
				      out->capacity.energy_j / out->mean_w) /
			 DAY_S;
	out->life_low_days = out->life_days / (1 + out->half_share);
	out->life_high_days = out->half_share < 1 ?
				      out->life_days / (1 - out->half_share) :
				      NAN;
	return 0;
}

static void warn_of_few(const struct planner *p)
{
	struct leap_battery *out = p->out;

	if (out->periods > 1 &&
	    (p->scatter < UNEVEN_SHARE || out->flags & LEAP_FLAG_APERIODIC))
		return;
	out->flags |= LEAP_FLAG_APERIODIC;
	leap_warn(
		p->diag, "%s: %s", out->report->run_name,
		out->periods > 1 ?
			"its periods are too uneven for their number; record "
			"for longer, or join each cycle's events with --join" :
		out->periods ? "has only one period, which gives no interval; "
			       "record several" :
		out->events  ? "has no whole period, so the life is as if this "
			       "capture were repeated; record several wake-ups" :
			       "has no wake-ups, so the life holds only if the "
			       "device never draws more than it does here");
}

static int check_rail(const struct leap_battery *out, struct leap_diag *diag)
{
	const struct leap_report *report = out->report;
	const struct leap_reading *whole =
		&leap_report_whole(report)[out->rail];
	bool by_charge = !isnan(out->capacity.charge_c);

	if (!isnan(by_charge ? whole->charge_c : whole->energy_j))
		return 0;
	return leap_fail(
		diag, -ENODATA, "%s: rail %s has no %s", report->run_name,
		report->rail_names[out->rail],
		by_charge ?
			"current; give the capacity in Wh, or another --rail" :
			"power; give the capacity in mAh, or import it with "
			"--volts");
}

int leap_battery_make(const struct leap_report *report, size_t rail,
		      const struct leap_event_search *search,
		      struct leap_capacity capacity,
		      struct leap_battery *battery, struct leap_diag *diag)
{
	struct leap_wakeups events = { NULL };
	struct planner p = { battery, &events, diag, .edges_s.at = NULL };
	double means_hz = report->axis->header->trim.rate_hz;
	int ret;

	*battery = (struct leap_battery){ report,	  rail,
					  capacity,	  .sleep_a = NAN,
					  .sleep_w = NAN, .event_c = NAN,
					  .event_j = NAN, .event_s = NAN };
	ret = check_rail(battery, diag);
	if (!ret)
		ret = leap_events_find(report, rail, search, &events, diag);
	/* A steady device has a life too, unless the user expects events. */
	if (ret == -ESRCH && isnan(search->threshold_a) &&
	    isnan(search->threshold_w))
		ret = 0;
	if (!ret && events.list.count) {
		battery->events = events.list.count;
		battery->found = leap_events_describe(&events);
		describe_events(&p);
	}
	battery->flags =
		leap_report_whole(report)[rail].flags & LEAP_FLAG_UNCLOSED;
	/* The means of a trimmed run stretch a brief event, or hide it. */
	if (means_hz > 0 &&
	    !(battery->event_s * means_hz >= LEAP_SHORT_PERIODS))
		battery->flags |= LEAP_FLAG_SHORT;
	if (!ret)
		ret = find_edges(&p) ? leap_fail_memory(diag) : find_life(&p);
	if (!ret)
		warn_of_few(&p);
	free(p.edges_s.at);
	leap_big_free(events.list.at);
	return ret;
}
