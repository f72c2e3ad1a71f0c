/* file_tags=slow */
/*
 * How often the intervals of each kind of --of, of pooled sessions and of
 * several baselines hold the truth, in seeded trials of a simulated machine.
 */
#include <math.h>

#include "report/check/between_runs.h"
#include "report/compare/compare_rows.h"
#include "report/energy/idle.h"
#include "tests/support/seeded.h"

/* A share near 95 % then has a standard error of 0.35 points. */
#define TRIALS 4000
#define MOST_ROUNDS 30
#define MOST_SESSIONS 3
#define MOST_BASELINES 10
#define NOISE 0.03
#define IDLE_W 2.0
/* The noise of each batch of a baseline. */
#define IDLE_NOISE_W 0.4
#define RESTLESS_NOISE_W 2

/* A unit of work takes `seconds`, at `watts` above idle. */
static const struct {
	double seconds;
	double watts;
} workloads[2] = { { 1, 4 }, { 0.6, 5 } };

struct design {
	const char *name;
	enum leap_compared by;
	unsigned int rounds;
	unsigned int sessions;
	/* Batches grow evenly to a thousandfold over this many steps. */
	unsigned int steps;
	/* Each operation has the noise, so it averages out in a large batch. */
	bool averages;
	float idle_noise_w; /* of each batch of a baseline; 0 for the usual */
	float lacking; /* the chance that a round lacks a command */
};

struct session {
	double level;
	double idle_w;
	struct leap_idle measured;
};

struct side {
	struct leap_unit units[MOST_ROUNDS];
	struct leap_summary_row row;
	struct leap_unit expected; /* the sum of the units, without noise */
};

static double draw(double mean, double noise)
{
	return mean * (1 + gsl_ran_gaussian_ziggurat(rng, noise));
}

/* Follows the steps in docs/statistics.md, for a period before and after. */
static struct leap_idle measure_idle(double idle_w, double noise_w)
{
	struct leap_stats periods[2];
	double shift_w, half_w;

	for (size_t i = 0; i < 2; i++) {
		double means_w[LEAP_IDLE_BATCHES];

		for (size_t k = 0; k < LEAP_IDLE_BATCHES; k++)
			means_w[k] = draw(idle_w, noise_w / idle_w);
		periods[i] = leap_stats_of(means_w, LEAP_IDLE_BATCHES);
	}
	shift_w = fabs(periods[0].mean - periods[1].mean);
	half_w = hypot(periods[0].ci_half, periods[1].ci_half);
	return (struct leap_idle){ (periods[0].mean + periods[1].mean) / 2,
				   (half_w + (shift_w > half_w ? shift_w : 0)) /
					   2,
				   0 };
}

static void draw_sessions(const struct design *design, bool net,
			  struct session *sessions)
{
	double spread = design->sessions > 1 ? 0.1 : 0;

	for (size_t i = 0; i < design->sessions; i++) {
		sessions[i] =
			(struct session){ .level = draw(1, spread),
					  .idle_w = draw(IDLE_W, spread) };
		if (net)
			sessions[i].measured =
				measure_idle(sessions[i].idle_w,
					     design->idle_noise_w > 0 ?
						     design->idle_noise_w :
						     IDLE_NOISE_W);
	}
}

static void execute(const struct design *design, const struct session *sessions,
		    size_t round, size_t which, bool counts, struct side *side)
{
	size_t at = round * design->sessions / design->rounds;
	const struct session *session = &sessions[at];
	double work =
		design->steps ?
			pow(1000,
			    fmin((double)round / (double)design->steps, 1)) :
			1;
	double noise = design->averages ? NOISE * 3 / sqrt(work) : NOISE;
	double seconds = work * workloads[which].seconds;
	double watts = session->level * workloads[which].watts;
	double duration_s = draw(seconds, noise);
	double energy_j = duration_s * (session->idle_w + draw(watts, noise));

	side->units[side->row.n++] = (struct leap_unit){
		.iteration = (uint32_t)round + 1,
		.session = (uint32_t)at,
		.energy_j = energy_j,
		.mean_w_by_s = energy_j,
		.duration_s = duration_s,
		.work = work,
		.idle_j = session->measured.mean_w * duration_s,
		.idle_half_j = session->measured.ci_half_w * duration_s,
	};
	if (!counts)
		return;
	side->expected.calipers++;
	side->expected.energy_j += seconds * (session->idle_w + watts);
	side->expected.idle_j += seconds * session->idle_w;
	side->expected.duration_s += seconds;
	side->expected.work += work;
}

static double truth_of(const struct side *side, enum leap_of of)
{
	const struct leap_unit *sum = &side->expected;
	double count = (double)sum->calipers;
	double net_j = sum->energy_j - sum->idle_j;
	const double truths[LEAP_OF_FACT] = {
		[LEAP_OF_ENERGY] = sum->energy_j / count,
		[LEAP_OF_NET] = net_j / count,
		[LEAP_OF_TIME] = sum->duration_s / count,
		[LEAP_OF_POWER] = sum->energy_j / sum->duration_s,
		[LEAP_OF_PER_WORK] = sum->energy_j / sum->work,
		[LEAP_OF_NET_PER_WORK] = net_j / sum->work,
	};

	return truths[of];
}

static void draw_sides(const struct design *design, enum leap_of of,
		       struct side *sides)
{
	struct session sessions[2][MOST_SESSIONS];
	bool net = leap_formula_of(of).net;
	bool apart = design->by == LEAP_TWO_RUNS;

	for (size_t k = 0; k < 2; k++) {
		sides[k].expected = (struct leap_unit){ 0 };
		sides[k].row = (struct leap_summary_row){
			.units = sides[k].units, .mean_s = 1, .mean_work = 1
		};
		if (!k || apart)
			draw_sessions(design, net, sessions[k]);
	}
	for (size_t round = 0; round < design->rounds; round++) {
		const bool has[2] = { gsl_rng_uniform(rng) >= design->lacking,
				      gsl_rng_uniform(rng) >= design->lacking };

		for (size_t k = 0; k < 2; k++)
			if (has[k])
				execute(design, sessions[apart ? k : 0], round,
					k, has[!k], &sides[k]);
	}
}

/*
 * The rows say that a unit is one second and one unit of work. That only scales
 * the sensor's errors, of which there are none.
 */
static bool ratio_covers(const struct design *design, enum leap_of of)
{
	const struct leap_report reports[2] = {
		{ .session_count = design->sessions }, { .session_count = 1 }
	};
	struct leap_comparison comparison = {
		.by = design->by,
		.asked.of = of,
		.a.report = &reports[0],
		.b.report = &reports[design->by == LEAP_TWO_RUNS],
	};
	struct leap_difference found;
	struct side sides[2];
	double truth;

	draw_sides(design, of, sides);
	assert_ok(leap_comparison_add(
		&comparison, (struct leap_side){ .row = &sides[0].row },
		(struct leap_side){ .row = &sides[1].row }, "CPU"));
	found = comparison.rows.at[0].difference;
	leap_comparison_free(&comparison);
	truth = truth_of(&sides[1], of) / truth_of(&sides[0], of);
	/* No interval claims nothing, and so it cannot be wrong. */
	return !(truth < found.ratio_low || truth > found.ratio_high);
}

static void take(const struct leap_report *report, const struct side *side,
		 enum leap_of of, struct leap_values *values)
{
	assert_ok(leap_values_begin(values, leap_formula_of(of), report,
				    side->row.n));
	for (size_t i = 0; i < side->row.n; i++)
		leap_values_add(values, &side->units[i], false);
	leap_values_end(values);
}

static bool mean_covers(const struct design *design, enum leap_of of)
{
	const struct leap_report report = { 0 };
	struct leap_estimate found;
	struct leap_values values;
	struct side sides[2];

	draw_sides(design, of, sides);
	take(&report, sides, of, &values);
	found = leap_values_estimate(&values);
	leap_values_free(&values);
	return fabs(found.value - truth_of(sides, of)) <= found.ci_half;
}

/* Tries each kind from `first` on. */
static void expect(bool (*covers)(const struct design *, enum leap_of),
		   struct design design, enum leap_of first, double most_pct)
{
	bool held = true;

	print_message("%s:", design.name);
	for (enum leap_of of = first; of < LEAP_OF_FACT; of++) {
		double pct = 0;

		for (int trial = 0; trial < TRIALS; trial++)
			pct += covers(&design, of) ? 100.0 / TRIALS : 0;
		print_message(" %s %.1f %%", leap_of_names[of], pct);
		held &= pct >= 93 && pct <= most_pct;
	}
	print_message("\n");
	assert_true(held);
}

static void test_equal_batches(void **state)
{
	struct design design = { "equal, paired", LEAP_TWO_COMMANDS, 10, 1 };

	expect(ratio_covers, design, LEAP_OF_ENERGY, 97);
	design.name = "equal, two runs";
	design.by = LEAP_TWO_RUNS;
	expect(ratio_covers, design, LEAP_OF_ENERGY, 97);
	design.name = "equal, one mean";
	expect(mean_covers, design, LEAP_OF_POWER, 97);
}

static void test_pooled_sessions(void **state)
{
	expect(ratio_covers,
	       (struct design){ "three sessions", LEAP_TWO_COMMANDS, 15, 3,
				.lacking = 0.1F },
	       LEAP_OF_ENERGY, 97);
}

static void test_a_shared_baseline_partly_cancels(void **state)
{
	struct design design = { "restless idle", LEAP_TWO_COMMANDS, 15, 1,
				 .idle_noise_w = RESTLESS_NOISE_W };

	expect(ratio_covers, design, LEAP_OF_NET_PER_WORK, 97);
	design.name = "restless idle, three sessions";
	design.sessions = 3;
	expect(ratio_covers, design, LEAP_OF_NET_PER_WORK, 97);
}

/* Satterthwaite's degrees of freedom would cover in under 90 % here. */
static void test_a_baseline_does_not_make_up_for_two_rounds(void **state)
{
	expect(ratio_covers,
	       (struct design){ "two rounds", LEAP_TWO_COMMANDS, 2, 1,
				.idle_noise_w = 1 },
	       LEAP_OF_NET_PER_WORK, 97);
}

static void test_batches_that_differ_a_thousandfold(void **state)
{
	static const struct design designs[] = {
		{ "30 growing, paired", LEAP_TWO_COMMANDS, 30, 1, 29 },
		{ "30 growing, two tags", LEAP_TWO_TAGS, 30, 1, 29 },
		{ "30 growing, noise averages", LEAP_TWO_TAGS, 30, 1, 29,
		  true },
		{ "1, 10, 100 and 5 of 1000", LEAP_TWO_TAGS, 8, 1, 3 },
	};

	for (size_t i = 0; i < LEAP_COUNT(designs); i++)
		expect(ratio_covers, designs[i], LEAP_OF_POWER, 97);
	expect(mean_covers,
	       (struct design){ "30 growing, one mean", LEAP_TWO_TAGS, 30, 1,
				29 },
	       LEAP_OF_POWER, 97);
}

/*
 * One batch says little of its own noise. Like Welch's test of two values on
 * each side, the interval then errs wide, and misses the aim of 97 % at most.
 */
static void test_one_batch_that_outweighs_the_rest(void **state)
{
	struct design design = { "1, 10, 100, 1000", LEAP_TWO_TAGS, 4, 1, 3 };

	expect(ratio_covers, design, LEAP_OF_POWER, 100);
	design.name = "1, 10, 100, 1000, one mean";
	expect(mean_covers, design, LEAP_OF_POWER, 100);
	design.name = "1, 10, 100, 1000, paired";
	design.by = LEAP_TWO_COMMANDS;
	expect(ratio_covers, design, LEAP_OF_POWER, 100);
	design.by = LEAP_TWO_TAGS;
	design.name = "1, 10, 100, 1000, noise averages";
	design.averages = true;
	expect(ratio_covers, design, LEAP_OF_POWER, 100);
}

/* The last run is the new one, which uses a fifth more. */
static bool baselines_cover(size_t count, double daily)
{
	static const struct leap_report report;
	static const struct leap_results run = { .report = &report };
	static const struct leap_summary_row row;
	struct leap_sourced runs[MOST_BASELINES + 1];
	struct leap_values values[MOST_BASELINES + 1];
	struct leap_difference found;
	struct side side = { .row.n = 10 };
	bool own_gains;

	for (size_t i = 0; i <= count; i++) {
		double level = draw(i == count ? 1.2 : 1, daily);

		for (size_t k = 0; k < side.row.n; k++)
			side.units[k].energy_j = draw(level, NOISE);
		take(&report, &side, LEAP_OF_ENERGY, &values[i]);
		runs[i] = (struct leap_sourced){ &run, &row, &values[i] };
	}
	found = leap_between_runs(runs, count, runs[count], &own_gains);
	for (size_t i = 0; i <= count; i++)
		leap_values_free(&values[i]);
	return !(1.2 < found.ratio_low || 1.2 > found.ratio_high);
}

static void test_several_baselines(void **state)
{
	static const size_t counts[] = { 2, 3, 5, MOST_BASELINES };

	for (size_t i = 0; i < 2 * LEAP_COUNT(counts); i++) {
		double daily = i % 2 ? 0 : NOISE;
		double pct = 0;

		for (int trial = 0; trial < TRIALS; trial++)
			if (baselines_cover(counts[i / 2], daily))
				pct += 100.0 / TRIALS;
		print_message("%zu baselines, %.0f %% between days: %.1f %%\n",
			      counts[i / 2], 100 * daily, pct);
		assert_true(pct >= 93 && (pct <= 98 || daily == 0));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SEEDED(test_equal_batches),
		SEEDED(test_pooled_sessions),
		SEEDED(test_a_shared_baseline_partly_cancels),
		SEEDED(test_a_baseline_does_not_make_up_for_two_rounds),
		SEEDED(test_batches_that_differ_a_thousandfold),
		SEEDED(test_one_batch_that_outweighs_the_rest),
		SEEDED(test_several_baselines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
