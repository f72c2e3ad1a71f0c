/*
 * Streams that do not keep to their stated rate, and sound ones that arrive
 * badly. A made-up sampler reads a made-up device, and the truth is the
 * integral of a random staircase over the host's time.
 */
#include <gsl/gsl_randist.h>

#include "base/print.h"
#include "tests/support/recording.h"

#define RATE_HZ 1000
#define WAKE_S 0.137
#define UPTIME_S 100
#define CALIPERS 8
#define LONG_STREAMS 24
#define PATTERN_MARKS 40
#define QUIET_S 1.2 /* at each end of a run, for a load's pattern */

/* A capture to make. Times are the host's, from the first scan. */
struct plan {
	const char *line; /* "none", "kmod" or "load" */
	double speed; /* the true rate over the stated one */
	double duration_s;
	double start_s; /* how long the device takes to start */
	/* It sends its scans at this interval; 0 for at once. */
	double packet_s;
	double delay_s; /* the mean delay of the sampler's wake-ups */
	double stall_at_s, stall_s; /* the sampler does not run */
	bool restarts; /* after the stall, which is then a suspend */
	double jump_s; /* of the counter, half-way */
	bool one_pattern;
};

static gsl_rng *rng;
static LEAP_ARRAY(double) marks_s;
static struct step {
	double until_s, watts;
} steps[1024];
static double first_to_last_s;

static double between(double low, double high)
{
	return gsl_ran_flat(rng, low, high);
}

static double log_between(double low, double high)
{
	return exp(between(log(low), log(high)));
}

static uint64_t ticks_at(const struct plan *plan, double host_s)
{
	if (host_s > plan->duration_s / 2)
		host_s += plan->jump_s;
	return (uint64_t)llround((UPTIME_S + host_s) * 1e9);
}

static bool is_line(const struct plan *plan, const char *line)
{
	return !strcmp(plan->line, line);
}

static void add_marks(double at_s, double until_s, size_t most, double least_s)
{
	while (most-- && (at_s += between(least_s, 4 * least_s)) < until_s)
		assert_ok(LEAP_PUSH(marks_s, at_s));
}

static void invent(const struct plan *plan)
{
	double quiet_s = is_line(plan, "load") ? QUIET_S : 0;
	double at_s = quiet_s, stretch = fmax(1, plan->duration_s / 100);

	for (size_t i = 0; i < LEAP_COUNT(steps); i++) {
		bool quiet = !i || at_s > plan->duration_s - quiet_s - 0.5;

		at_s += i ? stretch * between(0.1, 0.5) : 0;
		steps[i] = (struct step){ at_s, quiet ? 10 : between(10, 14) };
	}
	marks_s.count = 0;
	if (is_line(plan, "kmod"))
		add_marks(0, plan->duration_s, SIZE_MAX, 0.02);
	if (!quiet_s)
		return;
	add_marks(0.1, INFINITY, PATTERN_MARKS, 0.005);
	add_marks(plan->duration_s + (plan->one_pattern ? 9 : -0.9), INFINITY,
		  PATTERN_MARKS, 0.005);
}

/* The workload's, without a load's patterns. */
static double true_j(double from_s, double to_s)
{
	double joules = 0;

	for (const struct step *step = steps; from_s < to_s; step++)
		if (step->until_s > from_s) {
			joules += step->watts *
				  (fmin(step->until_s, to_s) - from_s);
			from_s = step->until_s;
		}
	return joules;
}

static double patterns_j(void)
{
	double joules = 0;

	for (size_t i = 0; i + 1 < marks_s.count; i += 2)
		if (marks_s.at[i] < first_to_last_s)
			joules += 3 * (marks_s.at[i + 1] - marks_s.at[i]);
	return joules;
}

static void write_host_side(struct recording *r, const struct plan *plan)
{
	for (int s = -1; s < plan->duration_s + plan->stall_s + 2; s++) {
		bool woken = plan->restarts && s > plan->stall_at_s;
		int64_t ns = (int64_t)(UPTIME_S + s) * 1000000000;
		int64_t awake_ns = ns - woken * llround(plan->stall_s * 1e9);

		if (!woken || s > plan->stall_at_s + plan->stall_s)
			assert_ok(leap_writer_pair(
				r->writer,
				&(struct leap_pair){ .ticks = ticks_at(plan, s),
						     .monotonic_ns = awake_ns,
						     .raw_ns = awake_ns,
						     .boottime_ns = ns,
						     .err_ticks = 50 }));
	}
	for (size_t i = 0; i < marks_s.count; i++) {
		uint64_t ticks = ticks_at(plan, marks_s.at[i]);
		const struct leap_mark mark = { .seq = i,
						.level = i % 2 == 0,
						.before_ticks = ticks - 1000,
						.after_ticks = ticks + 1000 };

		assert_ok(leap_writer_marks(r->writer, &mark, 1));
	}
}

/* Appends the scans from `*next` up to `end` one by one, as a backlog comes. */
static void deliver(struct recording *r, const struct plan *plan, long *next,
		    long end, double now_s)
{
	const struct step *step = steps;
	size_t mark = 0;

	for (; *next < end; ++*next) {
		double at_s = (double)*next / RATE_HZ / plan->speed;
		double scan[2];

		while (step->until_s <= at_s)
			step++;
		while (mark < marks_s.count && marks_s.at[mark] <= at_s)
			mark++;
		scan[1] = (double)(mark % 2);
		scan[0] =
			step->watts + (is_line(plan, "load") ? 3 * scan[1] : 0);
		assert_ok(leap_writer_append(
			r->writer, 0,
			&(struct leap_scans){ .codes = scan,
					      .count = 1,
					      .arrival_ticks =
						      ticks_at(plan, now_s) }));
	}
}

static void write_scans(struct recording *r, const struct plan *plan)
{
	double true_hz = RATE_HZ * plan->speed;
	long total = lround(plan->duration_s * true_hz), next = 0;
	double now_s = -plan->start_s;
	bool stalled = !plan->stall_s;

	assert_ok(leap_writer_start(r->writer, 0, ticks_at(plan, now_s)));
	while (next < total) {
		double sent_s;

		now_s += WAKE_S + gsl_ran_exponential(rng, plan->delay_s);
		if (!stalled && now_s > plan->stall_at_s) {
			stalled = true;
			now_s += plan->stall_s;
			if (plan->restarts) {
				next = lround(ceil(now_s * true_hz));
				assert_ok(leap_writer_gap(r->writer, 0, 0,
							  LEAP_GAP_SUSPEND));
				assert_ok(leap_writer_start(
					r->writer, 0, ticks_at(plan, now_s)));
			}
		}
		sent_s = plan->packet_s ? now_s - fmod(now_s, plan->packet_s) :
					  now_s;
		deliver(r, plan, &next,
			lround(fmin(ceil(sent_s * true_hz), (double)total)),
			now_s);
	}
	first_to_last_s = (double)(total - 1) / true_hz;
}

static struct recording *record(const struct plan *plan)
{
	struct recording *r = recording_new();
	struct leap_board_sync *sync = &r->header.board.sync;

	snprintf(r->header.source, sizeof(r->header.source), "comedi");
	snprintf(r->header.boot_id, sizeof(r->header.boot_id), "here");
	recording_stream(r, LEAP_POINT, RATE_HZ, 2);
	recording_rail(r, "CPU", 0);
	snprintf(sync->line, sizeof(sync->line), "%s", plan->line);
	if (is_line(plan, "kmod"))
		sync->input = leap_input_plain(1);
	recording_begin(r);
	invent(plan);
	write_host_side(r, plan);
	write_scans(r, plan);
	recording_end(r);
	warnings[0] = '\0';
	return r;
}

/* A device and a host as they usually are. */
static struct plan usual(const char *line, double speed, double duration_s)
{
	return (struct plan){ .line = line,
			      .speed = speed,
			      .duration_s = duration_s,
			      .start_s = between(1e-4, 0.02),
			      .packet_s = between(1e-3, 0.025),
			      .delay_s = 3e-4 };
}

static void expect_within(const struct leap_reading *got, double joules,
			  const struct plan *plan)
{
	/* On a wire, what is left is where the steps lie between samples. */
	double steps_j = is_line(plan, "kmod") ? 2e-3 + 5e-4 * joules : 0;

	require(fabs(got->energy_j - joules) <= got->energy_err_j + steps_j,
		"%g +- %g J for %g J; %s, speed %g, %g s", got->energy_j,
		got->energy_err_j, joules, plan->line, plan->speed,
		plan->duration_s);
}

/*
 * Requires the errors of @capture and of random calipers to hold. Returns the
 * reading of @capture, or NULL if sync refused.
 */
static const struct leap_reading *try_plan(const struct plan *plan)
{
	struct recording *r = record(plan);
	double quiet_s = is_line(plan, "load") ? QUIET_S : 0;
	const struct leap_reading *whole;
	double ends_s[CALIPERS][2];
	char control[CALIPERS * 64] = "";

	for (int i = 0; i < CALIPERS; i++) {
		ends_s[i][0] = between(quiet_s, plan->duration_s / 2);
		ends_s[i][1] =
			between(ends_s[i][0], plan->duration_s - quiet_s);
		leap_append(control, sizeof(control), ", part, %.0f, %.0f\n",
			    (double)ticks_at(plan, ends_s[i][0]),
			    (double)ticks_at(plan, ends_s[i][1]));
	}
	if (recording_try_report(r, control))
		return NULL;
	for (int i = 0; i < CALIPERS; i++)
		if (!(recording_readings(r, i)->flags & LEAP_FLAG_OUTSIDE))
			expect_within(recording_readings(r, i),
				      true_j(ends_s[i][0], ends_s[i][1]), plan);
	whole = recording_readings(r, CALIPERS);
	expect_within(whole,
		      true_j(0, first_to_last_s) + (quiet_s ? patterns_j() : 0),
		      plan);
	return whole;
}

static void expect_flagged(const struct plan *plan)
{
	const struct leap_reading *whole = try_plan(plan);

	require(whole, "speed %g, %g s: %s", plan->speed, plan->duration_s,
		diag.error);
	require(whole->flags & LEAP_FLAG_OFF_RATE,
		"speed %g, %g s is not flagged", plan->speed, plan->duration_s);
	assert_has(warnings, "not the 1000 that it states");
}

/* The run gains or loses at least 50 ms if it is fast, or 0.5 s if slow. */
static struct plan off_rate(const char *line, bool fast, double least,
			    double most)
{
	for (;;) {
		double drift = log_between(least, most);
		double duration_s =
			log_between(strcmp(line, "load") ? 0.3 : 4, 60);

		if (fast && drift * duration_s > 0.05 + 6e-4 * duration_s)
			return usual(line, 1 + drift, duration_s);
		if (!fast && drift / (1 + drift) * duration_s > 0.5 &&
		    duration_s / (1 + drift) > 1.5)
			return usual(line, 1 / (1 + drift), duration_s);
	}
}

static void a_wrong_rate_is_flagged_and_bounded(void **state)
{
	for (int i = 0; i < 200; i++) {
		struct plan plan = off_rate("none", i % 2, 1e-3, 1);

		expect_flagged(&plan);
	}
}

static void a_third_too_fast_is_put_right(void **state)
{
	struct plan plan = usual("none", 4.0 / 3, 60);
	const struct leap_reading *whole = try_plan(&plan);

	require(whole, "%s", diag.error);
	assert_near(whole->energy_j / true_j(0, first_to_last_s), 1, 1e-3);
	assert_true(whole->energy_err_j < 0.02 * whole->energy_j);
	assert_has(warnings, "about 133");
	assert_has(warnings, "-r");
}

static void a_stall_does_not_hide_a_fast_stream(void **state)
{
	for (int i = 0; i < 40; i++) {
		struct plan plan =
			usual("none", between(1.2, 2), between(4, 10));

		plan.stall_at_s = between(1, plan.duration_s);
		plan.stall_s = log_between(0.2, 10);
		expect_flagged(&plan);
	}
}

/* The `i`th of a series of sound streams that arrive badly. */
static struct plan sound(int i, double shortest_s, double longest_s)
{
	double speed = 1 + between(-2e-4, 2e-4);
	struct plan plan =
		usual("none", speed, log_between(shortest_s, longest_s));

	plan.start_s = log_between(1e-5, 1);
	plan.delay_s = log_between(1e-5, 0.3);
	/* Some packets beat slowly against the wake-ups. */
	plan.packet_s =
		i % 3 ? log_between(1e-3, 3) : WAKE_S * between(0.98, 1.02);
	plan.stall_at_s = between(-0.1, plan.duration_s);
	plan.stall_s = i % 2 ? log_between(0.05, 30) : 0;
	return plan;
}

/* Some of these arrive too badly to be mapped at all, but that is no flag. */
static void no_sound_stream_is_flagged(void **state)
{
	for (int i = 0; i < 1000; i++) {
		struct plan plan = sound(i, 0.02, 20);
		struct recording *r;

		plan.restarts =
			i % 10 == 1 && plan.stall_at_s > 4 &&
			plan.stall_at_s + plan.stall_s + 4 < plan.duration_s;
		plan.jump_s =
			i % 25 ? 0 : log_between(1e-3, 1) * (i % 50 ? 1 : -1);
		r = record(&plan);
		recording_try_report(r, "");
		require(!strstr(warnings, "off-rate"),
			"%g s, packets of %g s, delays of %g s, a stall of %g "
			"s at %g s, a jump of %g s: %s",
			plan.duration_s, plan.packet_s, plan.delay_s,
			plan.stall_s, plan.stall_at_s, plan.jump_s, warnings);
	}
}

/* Over 1,024 blocks, only the least delayed of the arrivals are used. */
static void thinned_arrivals_bound_and_flag_a_long_stream(void **state)
{
	for (int i = 0; i < LONG_STREAMS; i++) {
		struct plan plan = sound(i / 2, 300, 600);
		const struct leap_segment_map *map;
		struct recording *r;

		if (i % 2) {
			double pace = 1 + log_between(3e-3, 1);

			plan = usual("none", i % 4 == 1 ? pace : 1 / pace, 0);
			plan.duration_s = between(300, 400) / plan.speed;
		}
		r = record(&plan);
		assert_true(leap_capture_track(r->capture, 0)->block_count >
			    1024);
		assert_ok(recording_try_report(r, ""));
		assert_int_equal(r->map.off_rate[0] > 0, i % 2);
		assert_near(recording_readings(r, 0)->energy_j,
			    true_j(0, first_to_last_s),
			    recording_readings(r, 0)->energy_err_j);
		map = r->map.segments.at;
		for (size_t k = 0; k < map->knots.count; k++) {
			const struct leap_knot *knot = &map->knots.at[k];
			uint64_t ticks =
				ticks_at(&plan, knot->stream_s / plan.speed);

			assert_near(knot->host_s,
				    leap_map_host_s(&r->map, ticks),
				    knot->err_s);
		}
	}
}

static void a_wire_measures_the_rate_or_names_it(void **state)
{
	for (int i = 0; i < 60; i++) {
		struct plan plan = off_rate("kmod", i % 2, 6e-3, 1);
		const struct leap_reading *whole;

		if (i % 4 == 0)
			plan = usual("kmod", 1 + between(-5e-3, 5e-3), 20);
		plan.duration_s = fmax(plan.duration_s, 2);
		whole = try_plan(&plan);
		if (whole)
			assert_false(whole->flags & LEAP_FLAG_OFF_RATE);
		else
			assert_has(diag.error, "the sample rate is wrong, so");
		assert_true(whole || i % 4);
	}
}

static void a_load_measures_the_rate_or_names_or_flags_it(void **state)
{
	size_t flagged = 0, refused = 0;

	for (int i = 0; i < 60; i++) {
		struct plan plan = off_rate("load", i % 2, 2e-3, 0.3);
		const struct leap_reading *whole;

		plan.one_pattern = i % 4 > 1;
		whole = try_plan(&plan);
		if (whole)
			assert_true(whole->flags & LEAP_FLAG_OFF_RATE);
		else
			assert_has(diag.error, "the sample rate is wrong, so");
		flagged += whole != NULL;
		refused += !whole;
	}
	assert_true(flagged && refused);
}

/* Another host's marks leave it on its own clock, which nothing corrects. */
static void an_unmapped_stream_is_checked_by_its_own_host(void **state)
{
	for (int i = 0; i < 40; i++) {
		struct plan plan = off_rate("none", i % 2, 1e-3, 1);
		struct recording *r = record(&plan);
		const struct leap_marks other = { .boot_id = "there",
						  .ticks_per_second = 2e9 };
		struct leap_clock_map map;

		assert_ok(leap_sync(
			&(struct leap_sync_inputs){ r->capture,
						    &r->header.board, &other },
			&map, &diag));
		assert_int_equal(map.segments.count, 0);
		assert_true(map.off_rate[0] >= fabs(1 / plan.speed - 1));
		leap_map_free(&map);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wrong_rate_is_flagged_and_bounded),
		cmocka_unit_test(a_third_too_fast_is_put_right),
		cmocka_unit_test(a_stall_does_not_hide_a_fast_stream),
		cmocka_unit_test(no_sound_stream_is_flagged),
		cmocka_unit_test(thinned_arrivals_bound_and_flag_a_long_stream),
		cmocka_unit_test(a_wire_measures_the_rate_or_names_it),
		cmocka_unit_test(a_load_measures_the_rate_or_names_or_flags_it),
		cmocka_unit_test(an_unmapped_stream_is_checked_by_its_own_host),
	};
	int failed;

	rng = gsl_rng_alloc(gsl_rng_env_setup());
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	gsl_rng_free(rng);
	free(marks_s.at);
	return failed;
}
