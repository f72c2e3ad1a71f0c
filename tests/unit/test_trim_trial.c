/*
 * How often the error of a caliper that is added to a trimmed run covers the
 * known energy of a bursty load, and the figure of the original. The table in
 * docs/trim.md holds what this prints.
 */
/* file_tags=slow */
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/analysis.h"
#include "report/trimming.h"
#include "tests/support/sensors.h"

#define SEEDS 8
#define CALIPERS 500 /* for each seed */
#define CELLS 200 /* in each recording */
#define ROUNDING_J 1e-7

static const struct trial {
	struct sensor sensor;
	double rate_hz; /* of the means */
	double burst_s; /* the shortest burst, which the sensor can still see */
} trials[] = {
	/* clang-format off */
	{ { "DAQ at 10 kHz, with 2 W of noise", LEAP_POINT, 10000, { .update_s = 0 }, BACK_END, 0, 2, 0.01, NULL }, 10, 0.001 },
	{ { "means at 1 kHz", LEAP_MEAN, 1000, { .update_s = 0 }, NOBODY, 0, 0.2, 0.01, NULL }, 10, 0.002 },
	{ { "RAPL, read at 100 Hz", LEAP_COUNTER, 100, { .update_s = 1.0 / 1024 }, BACK_END, 0.02, 0, 61e-6, NULL }, 1, 0.02 },
	{ { "NVML's counter, read at 50 Hz", LEAP_COUNTER, 50, { .update_s = 0.1 }, BACK_END, 0.02, 0, 1e-3, NULL }, 1, 0.3 },
	{ { "NVML's 1 s mean, read at 50 Hz", LEAP_POINT, 50, { .update_s = 0.1, .window_s = 1 }, BACK_END, 0.02, 0.2, 1e-3, NULL }, 2, 0.5 },
	{ { "a Jetson's lag, read at 100 Hz", LEAP_POINT, 100, { .update_s = 0.00084, .lag_s = 0.43 }, BACK_END, 0.02, 0.05, 0.15, NULL }, 1, 0.3 },
	{ { "a 1 Hz wall meter, logged at 10 Hz", LEAP_POINT, 10, { .update_s = 1, .window_s = 1 }, USER, 0.05, 0.2, 0.1, NULL }, 0.1, 2 },
	{ { "a delayed, lagging counter at 20 Hz", LEAP_COUNTER, 20, { .of_s = { 0.2, 0, 0.1, 0.4 } }, USER, 0.05, 0, 1e-3, NULL }, 0.5, 0.5 },
	/* clang-format on */
};

static struct load load;

/* Bursts of up to 15 times the floor, about one in each of the means. */
static void make_bursts(const struct trial *trial, gsl_rng *rng)
{
	double at_s = 0;

	for (load.count = 0; at_s < CELLS / trial->rate_hz; load.count++) {
		bool bursts = load.count % 2;

		load.from_s[load.count] = at_s;
		load.watts[load.count] =
			bursts ? gsl_ran_flat(rng, 100, 300) : 20;
		at_s += bursts ? trial->burst_s * gsl_ran_flat(rng, 1, 4) :
				 4 * trial->burst_s +
					 gsl_ran_exponential(
						 rng, 1 / trial->rate_hz);
	}
}

static struct leap_path run_of(const struct recording *r)
{
	struct leap_path folder = scratch_path("original");

	assert_int_equal(mkdir(folder.text, 0777), 0);
	assert_int_equal(link(r->path.text,
			      leap_path(folder.text, LEAP_RUN_CAPTURE).text),
			 0);
	return folder;
}

static struct leap_analysis *open_run(const char *folder)
{
	const struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_REPORT
	};
	struct leap_analysis *analysis;

	warnings[0] = '\0';
	assert_ok(leap_analysis_open(folder, &options, &analysis, &diag));
	return analysis;
}

static struct leap_analysis *trim(const char *folder, const char *name,
				  struct leap_trim_options options)
{
	struct leap_path output = scratch_path(name);
	struct leap_trim_tally tally;

	assert_ok(leap_trim_run(folder, output.text, &options, &tally, &diag));
	return open_run(output.text);
}

struct tally {
	size_t count;
	size_t covered;
	size_t near_original;
	double err_pcts[SEEDS * CALIPERS];
};

static struct leap_reading read_span(const struct leap_analysis *run,
				     double begin_s, double end_s)
{
	struct leap_reading got;

	leap_report_window(leap_analysis_report(run), begin_s, end_s, &got);
	return got;
}

static void try_caliper(const struct leap_analysis *run, double begin_s,
			double end_s, const struct leap_reading *original,
			struct tally *tally)
{
	struct leap_reading got = read_span(run, begin_s, end_s);
	double truth_j = load_j(&load, begin_s, end_s);
	double err_j = got.energy_err_j + ROUNDING_J;

	assert_int_equal(got.flags & ~(unsigned int)LEAP_FLAG_SHORT, 0);
	tally->covered += fabs(got.energy_j - truth_j) <= err_j;
	tally->near_original +=
		fabs(got.energy_j - original->energy_j) <= err_j;
	tally->err_pcts[tally->count++] = 100 * got.energy_err_j / truth_j;
}

/* Half the calipers begin and end at a step, where a mean misleads the most. */
static double draw_time_s(double at_s, bool at_step)
{
	size_t i = 0;

	while (at_step && i + 1 < load.count && load.from_s[i] <= at_s)
		i++;
	return at_step ? load.from_s[i] : at_s;
}

enum {
	ORIGINAL,
	MEANS,
	TWICE,
	STRETCH,
	KINDS
};

static void try_load(const struct trial *trial, gsl_rng *rng,
		     struct tally tallies[KINDS])
{
	double cell_s = 1 / trial->rate_hz, length_s = CELLS * cell_s;
	struct leap_analysis *runs[KINDS];
	struct leap_path folder;

	make_bursts(trial, rng);
	folder = run_of(sensor_record(&trial->sensor, &load, length_s, rng));
	runs[ORIGINAL] = open_run(folder.text);
	runs[MEANS] = trim(folder.text, "means",
			   (struct leap_trim_options){ trial->rate_hz,
						       -INFINITY, INFINITY });
	runs[TWICE] =
		trim(leap_analysis_run(runs[MEANS])->folder.text, "twice",
		     (struct leap_trim_options){ 0.37 * trial->rate_hz,
						 0.1 * length_s, INFINITY });
	runs[STRETCH] = trim(folder.text, "stretch",
			     (struct leap_trim_options){ 0, 0.1 * length_s,
							 0.9 * length_s });
	for (int i = 0; i < CALIPERS; i++) {
		double begin_s = draw_time_s(
			gsl_ran_flat(rng, 0.1, 0.55) * length_s, i % 2);
		double end_s = draw_time_s(
			begin_s + cell_s * exp(gsl_ran_flat(rng, log(0.01),
							    log(50))),
			i % 2);
		struct leap_reading original =
			read_span(runs[ORIGINAL], begin_s, end_s);

		for (int kind = 0; kind < KINDS; kind++)
			try_caliper(runs[kind], begin_s, end_s, &original,
				    &tallies[kind]);
		assert_true(
			isnan(read_span(runs[MEANS], begin_s, end_s).peak_w));
	}
	for (int kind = 0; kind < KINDS; kind++)
		leap_analysis_close(runs[kind]);
}

static void test_the_bound_covers_bursts(void **state)
{
	static struct tally tallies[KINDS];
	const struct trial *trial = *state;
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
	double covered_pcts[KINDS], median_pcts[KINDS];

	memset(tallies, 0, sizeof(tallies));
	for (unsigned long seed = 1; seed <= SEEDS; seed++) {
		gsl_rng_set(rng, seed);
		try_load(trial, rng, tallies);
	}
	gsl_rng_free(rng);
	for (int kind = 0; kind < KINDS; kind++) {
		struct tally *tally = &tallies[kind];

		covered_pcts[kind] =
			100 * (double)tally->covered / (double)tally->count;
		median_pcts[kind] =
			gsl_stats_median(tally->err_pcts, 1, tally->count);
	}
	print_message(
		"# simulated | %s | %g Hz | %.2f %% | %.2f %% | %.2f %% | "
		"%.2g %% | %.2g %% |\n",
		trial->sensor.name, trial->rate_hz, covered_pcts[ORIGINAL],
		covered_pcts[MEANS], covered_pcts[TWICE], median_pcts[ORIGINAL],
		median_pcts[MEANS]);
	for (int kind = 0; kind < KINDS; kind++)
		assert_int_equal(tallies[kind].near_original,
				 tallies[kind].count);
	assert_true(covered_pcts[MEANS] >= 99.8);
	assert_true(covered_pcts[TWICE] >= 99.8);
	assert_near(covered_pcts[STRETCH], covered_pcts[ORIGINAL], 0.5);
	assert_near(median_pcts[STRETCH], median_pcts[ORIGINAL],
		    0.05 * median_pcts[ORIGINAL]);
}

/* The mean around the clipped sample is far below the limit. */
static void test_clipping_and_a_caveat_reach_a_new_caliper(void **state)
{
	struct recording *r = recording_new();
	struct leap_stream *stream = recording_stream(r, LEAP_POINT, 1000, 1);
	struct leap_analysis *run;

	(void)state;
	stream->channels->clip_high = 9;
	strcpy(stream->caveat, "is not calibrated");
	recording_rail(r, "rail", 0);
	recording_begin(r);
	recording_steady(r, 0, 1, 1550);
	recording_steady(r, 0, 9, 1);
	recording_steady(r, 0, 1, 2450);
	recording_end(r);
	run = trim(run_of(r).text, "means",
		   (struct leap_trim_options){ 10, -INFINITY, INFINITY });
	assert_has(warnings, "is not calibrated");
	assert_null(strstr(warnings, "too old"));
	assert_int_equal(read_span(run, 0.5, 2).flags,
			 LEAP_FLAG_CLIPPED | LEAP_FLAG_SUSPECT);
	assert_int_equal(read_span(run, 1.6, 3).flags, LEAP_FLAG_SUSPECT);
	leap_analysis_close(run);
}

int main(void)
{
	struct CMUnitTest tests[1 + LEAP_COUNT(trials)] = { cmocka_unit_test(
		test_clipping_and_a_caveat_reach_a_new_caliper) };

	for (size_t i = 0; i < LEAP_COUNT(trials); i++)
		tests[1 + i] = (struct CMUnitTest){
			.name = trials[i].sensor.name,
			.test_func = test_the_bound_covers_bursts,
			.initial_state = (void *)&trials[i],
		};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
