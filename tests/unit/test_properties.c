/* What must hold for any input, tried on seeded random ones. */
#include <inttypes.h>

#include "report/export/export.h"
#include "tests/support/idle_options.h"
#include "tests/support/recording.h"

#define SEEDS 40
#define SCANS 3000
#define PIECES 40
#define TEXT_BYTES 64

static unsigned short seed[3];
static double from_s;
static double to_s;

static void reseed(unsigned short number)
{
	seed[0] = 0x330e;
	seed[1] = number;
	seed[2] = (unsigned short)(number * 40503U);
}

static size_t below(size_t count)
{
	return (size_t)nrand48(seed) % count;
}

/* Of any size from one bit to `bits`. */
static uint64_t any_count(size_t bits)
{
	uint64_t high = (uint32_t)jrand48(seed);

	return (high << 32 | (uint32_t)jrand48(seed)) >> (63 - below(bits));
}

static double any_positive(void)
{
	double digits = 1 + erand48(seed);

	return ldexp(digits, (int)below(40) - 20);
}

/* Starts with `first` and ends in a letter, with awkward text between. */
static void any_text(char text[TEXT_BYTES], char first)
{
	static const char *const parts[] = { ",",  ";", "\"", " ",  "=", "#",
					     "\\", "1", "2s", "NA", "é", "€" };
	char *end = text;

	*end++ = first;
	for (size_t count = below(12); count; count--)
		end = stpcpy(end, parts[below(LEAP_COUNT(parts))]);
	stpcpy(end, "z");
}

/*
 * Two rails of noise at any rate. With `gaps`, some scans and values are lost.
 */
static struct recording *any_recording(enum leap_sample_kind kind, bool stamped,
				       bool gaps)
{
	struct recording *r = recording_new();
	int64_t step_ns = 10000 * (int64_t)(1 + below(100));
	double sums[2] = { 0 };
	int64_t stamp_ns = 0;

	recording_stream(r, kind, 1e9 / (double)step_ns, 2)->stamped = stamped;
	recording_rail(r, "A", 0);
	recording_rail(r, "B", 1);
	recording_begin(r);
	for (size_t i = 0; i < SCANS; i++) {
		bool flawed = gaps && i > 10 && i < SCANS - 10 && i % 250 == 0;
		size_t lost = flawed && below(2) ? 1 + below(300) : 0;
		double scan[2];

		for (size_t n = 0; n < 2; n++) {
			sums[n] *= kind == LEAP_COUNTER;
			scan[n] = sums[n] += 0.5 + erand48(seed);
		}
		if (lost)
			assert_ok(leap_writer_gap(r->writer, 0, lost,
						  LEAP_GAP_DEVICE));
		else if (flawed)
			scan[below(2)] = NAN;
		stamp_ns += (int64_t)lost * step_ns;
		recording_put(r, 0, scan, stamped ? &stamp_ns : NULL, 1);
		to_s = (double)stamp_ns / 1e9;
		stamp_ns += stamped ? step_ns / 2 + (int64_t)below(step_ns) :
				      step_ns;
	}
	recording_end(r);
	from_s = erand48(seed) * to_s / 100;
	to_s *= 1 - erand48(seed) / 100;
	return r;
}

/* The whole, and then its pieces: from under a sample to several blocks. */
static const char *any_partition(void)
{
	static char control[(PIECES + 1) * 80];
	double begin_s = from_s;

	sprintf(control, "whole, whole, %.12fs, %.12fs\n", from_s, to_s);
	for (size_t i = 1; i <= PIECES; i++) {
		double share = 1e-5 + pow(erand48(seed), 6) / 3;
		double end_s =
			i < PIECES ? begin_s + share * (to_s - begin_s) : to_s;

		sprintf(strchr(control, 0), "piece, piece, %.12fs, %.12fs\n",
			begin_s, end_s);
		begin_s = end_s;
	}
	return control;
}

static void check_sums(const struct leap_report *report, size_t rail, bool gaps)
{
	const struct leap_region *whole = report->regions;
	struct leap_reading all = leap_region_readings(report, whole)[rail];
	double energy_j = 0, covered_s = 0, peak_w = 0;

	for (size_t i = 1; i <= PIECES; i++) {
		const struct leap_reading *piece =
			leap_region_readings(report, whole + i) + rail;

		energy_j += piece->energy_j;
		covered_s += piece->coverage * whole[i].duration_s;
		peak_w = fmax(peak_w, piece->peak_w);
	}
	assert_near(energy_j / all.energy_j, 1, 1e-11);
	/* A total's is that of its least covered rail. */
	if (rail < report->board->rail_count)
		assert_near(covered_s / whole->duration_s, all.coverage, 1e-9);
	assert_near(peak_w / all.peak_w, 1, 1e-12);
	assert_int_equal(!!(all.flags & LEAP_FLAG_GAP), gaps);
}

static void adjacent_calipers_add_up(void **state)
{
	for (unsigned short number = 0; number < 12 * 10; number++) {
		bool gaps = number / 6 % 2;
		const struct leap_reading *whole;
		struct recording *r;

		reseed(number);
		r = any_recording(number % 3, number / 3 % 2, gaps);
		recording_report(r, any_partition());
		assert_int_equal(r->report.rail_count, 3);
		for (size_t rail = 0; rail < 3; rail++)
			check_sums(&r->report, rail, gaps);
		whole = leap_region_readings(&r->report, r->report.regions);
		assert_near((whole[0].energy_j + whole[1].energy_j) /
				    whole[2].energy_j,
			    1, 1e-12);
	}
}

/* Leaves `r` with the capture that its exported table gives. */
static void export_and_import(struct recording *r)
{
	struct leap_path table = scratch_path("table.csv");
	struct leap_import_result result;
	FILE *out = fopen(table.text, "w");
	struct leap_run run;

	require(out, "cannot create %s", table.text);
	assert_ok(leap_csv_export(
		&r->report, &(struct leap_export_options){ 0 }, out, &diag));
	assert_int_equal(fclose(out), 0);
	assert_ok(leap_run_create(&run, scratch_path("run").text, "", &diag));
	assert_ok(import_with_idle_options(
		&(struct leap_import_options){ .path = table.text }, &run,
		&result));
	r->path = leap_run_path(&run, LEAP_RUN_CAPTURE);
}

static void an_export_imports_with_the_same_energies(void **state)
{
	for (unsigned short number = 0; number < 12 * 3; number++) {
		struct leap_reading before[PIECES + 1][2];
		const char *control;
		struct recording *r;

		reseed(number);
		r = any_recording(number % 3, number / 3 % 2, number / 6 % 2);
		control = any_partition();
		recording_report(r, control);
		for (size_t i = 0; i <= PIECES; i++)
			memcpy(before[i],
			       leap_region_readings(&r->report,
						    r->report.regions + i),
			       sizeof(before[i]));
		export_and_import(r);
		recording_report(r, control);
		for (size_t n = 0; n < 2 * (size_t)(PIECES + 1); n++) {
			const struct leap_reading *old = &before[n / 2][n % 2];
			const struct leap_reading *new =
				leap_region_readings(
					&r->report, r->report.regions + n / 2) +
				n % 2;

			if (old->flags & LEAP_FLAG_GAP)
				assert_true(new->flags &LEAP_FLAG_GAP);
			else
				assert_near(new->energy_j / old->energy_j, 1,
					    1e-8);
		}
	}
}

static void any_moments(struct leap_caliper_line *caliper)
{
	struct leap_moment *start = &caliper->start;
	struct leap_moment *end = &caliper->end;

	start->base = end->base = LEAP_TIME_TICKS + below(LEAP_TIME_UTC);
	start->ticks = any_count(start->base == LEAP_TIME_TICKS ? 63 : 61);
	end->ticks = start->ticks + any_count(60);
	if (start->base == LEAP_TIME_CAPTURE) {
		start->capture_s = any_positive() - 1;
		end->capture_s = start->capture_s + any_positive();
	}
	if (start->base == LEAP_TIME_MONOTONIC)
		caliper->clock = below(LEAP_CLOCK_DEVICE + 1);
	if (!below(8))
		end->base = LEAP_TIME_NONE;
}

static void assert_same_text(const char *got, const char *expected)
{
	assert_string_equal(got ? got : "(none)",
			    expected ? expected : "(none)");
}

static void calipers_read_back(void **state)
{
	for (unsigned short number = 0; number < 50 * SEEDS; number++) {
		struct leap_path path = scratch_path("control");
		struct leap_caliper_line put = { 0 };
		const struct leap_caliper_line *got;
		FILE *out = fopen(path.text, "w");
		struct leap_control control;
		char texts[4][TEXT_BYTES];

		reseed(number);
		for (size_t i = 0; i < LEAP_COUNT(texts); i++)
			any_text(texts[i], "a#\"7"[below(4)]);
		put.description = texts[0];
		put.tag = texts[1];
		put.command = below(2) ? texts[2] : NULL;
		put.thread = below(2) ? texts[3] : NULL;
		any_moments(&put);
		put.work = below(2) ? any_positive() : NAN;
		put.round = below(2) ? (int64_t)any_count(63) : -1;
		put.iteration = (uint32_t)any_count(32);
		put.flags = (unsigned int)any_count(9);
		require(out, "cannot create %s", path.text);
		leap_control_put(out, &put);
		assert_int_equal(fclose(out), 0);

		assert_ok(leap_control_load(path.text, &control, &diag));
		assert_int_equal(control.calipers.count, 1);
		got = control.calipers.at;
		assert_same_text(got->description, put.description);
		assert_same_text(got->tag, put.tag);
		assert_same_text(got->command, put.command);
		assert_same_text(got->thread, put.thread);
		assert_int_equal(got->start.base, put.start.base);
		assert_int_equal(got->start.ticks, put.start.ticks);
		assert_int_equal(got->end.base, put.end.base);
		assert_true(!put.end.base || got->end.ticks == put.end.ticks);
		assert_true(isnan(put.work) ? isnan(got->work) :
					      got->work == put.work);
		assert_int_equal(got->round, put.round);
		assert_int_equal(got->iteration, put.iteration);
		assert_int_equal(got->clock, put.clock);
		assert_int_equal(got->flags & ~LEAP_FLAG_UNCLOSED,
				 put.flags & ~LEAP_FLAG_UNCLOSED);
		leap_control_free(&control);
	}
}

static void any_marks(struct leap_marks *marks)
{
	struct leap_mark mark = { .seq = any_count(40),
				  .after_ticks = any_count(63) };

	*marks = (struct leap_marks){ .ticks_per_second = 1e9 + any_positive(),
				      .by_load = below(2) };
	sprintf(marks->boot_id, "%" PRIx64, any_count(64));
	if (below(2))
		any_text(marks->rail, 'r');
	for (int64_t i = (int64_t)below(100); i < 100; i++) {
		struct leap_pair pair = { .ticks = mark.after_ticks,
					  .monotonic_ns = 1000 * i };

		mark.seq += 1 + below(2);
		mark.level = mark.seq % 2;
		mark.before_ticks = mark.after_ticks + 1 + any_count(40);
		mark.after_ticks = mark.before_ticks + any_count(20);
		assert_ok(LEAP_PUSH(marks->edges, mark));
		assert_ok(LEAP_PUSH(marks->pairs, pair));
	}
}

static void marks_read_back(void **state)
{
	for (unsigned short number = 0; number < 5 * SEEDS; number++) {
		struct leap_path path = scratch_path("marks");
		struct leap_marks put, got;

		reseed(number);
		any_marks(&put);
		assert_ok(leap_marks_save(path.text, &put, &diag));
		assert_ok(leap_marks_load(path.text, &got, &diag));
		assert_true(got.ticks_per_second == put.ticks_per_second);
		assert_int_equal(got.by_load, put.by_load);
		assert_string_equal(got.boot_id, put.boot_id);
		assert_string_equal(got.rail, put.rail);
		assert_int_equal(got.edges.count, put.edges.count);
		assert_int_equal(got.pairs.count, put.pairs.count);
		for (size_t i = 0; i < put.edges.count; i++) {
			assert_memory_equal(&got.edges.at[i], &put.edges.at[i],
					    offsetof(struct leap_mark, level) +
						    sizeof(bool));
			assert_memory_equal(&got.pairs.at[i], &put.pairs.at[i],
					    offsetof(struct leap_pair, raw_ns));
		}
		leap_marks_free(&put);
		leap_marks_free(&got);
	}
}

static void any_input(struct leap_input *input, int number)
{
	input->present = true;
	if (below(2))
		input->number = number;
	else
		any_text(input->column, 'c');
	input->gain = below(2) ? 1 : -any_positive();
	input->offset = below(2) ? 0 : any_positive();
}

static void any_rail(struct leap_rail *rail, int place)
{
	char text[TEXT_BYTES];

	any_text(text, ' ');
	snprintf(rail->name, sizeof(rail->name), "%d%s", place, text);
	rail->stream = below(LEAP_MAX_STREAMS);
	rail->sense = below(LEAP_SENSE_ENERGY + 1);
	any_input(&rail->input, 2 * place);
	if (rail->sense == LEAP_SENSE_SHUNT)
		rail->ohms = any_positive();
	if (rail->sense <= LEAP_SENSE_CURRENT && below(2))
		any_input(&rail->supply, 2 * place + 1);
	else if (rail->sense <= LEAP_SENSE_CURRENT)
		rail->supply_v = any_positive();
	/* Columns of one name would be one channel. */
	if (*rail->input.column)
		sprintf(strchr(rail->input.column, 0), "%d", 2 * place);
	if (*rail->supply.column)
		sprintf(strchr(rail->supply.column, 0), "%d", 2 * place + 1);
	rail->part_of = (int)below((size_t)place + 1) - 1;
	rail->tolerance_pct = below(2) ? 0 : erand48(seed);
}

static void assert_same_input(const struct leap_input *got,
			      const struct leap_input *put)
{
	assert_int_equal(got->present, put->present);
	assert_true(!put->present ||
		    (leap_input_same(got, put) && got->gain == put->gain &&
		     got->offset == put->offset));
}

static void boards_read_back(void **state)
{
	static struct leap_board put, got;

	for (unsigned short number = 0; number < 5 * SEEDS; number++) {
		struct leap_path path = scratch_path("board");
		cJSON *json;

		reseed(number);
		put = (struct leap_board){ .rate_hz = 1 + any_positive() };
		any_text(put.name, 'b');
		put.may_overlap = below(2);
		put.rail_count = 1 + below(LEAP_MAX_RAILS);
		for (size_t i = 0; i < put.rail_count; i++)
			any_rail(&put.rails[i], (int)i);
		json = leap_board_to_json(&put);
		assert_ok(leap_json_save(path.text, json, &diag));
		cJSON_Delete(json);

		assert_ok(leap_board_load(path.text, &got, &diag));
		assert_string_equal(got.name, put.name);
		assert_true(got.rate_hz == put.rate_hz &&
			    got.may_overlap == put.may_overlap);
		assert_int_equal(got.rail_count, put.rail_count);
		for (size_t i = 0; i < put.rail_count; i++) {
			const struct leap_rail *a = &got.rails[i];
			const struct leap_rail *b = &put.rails[i];

			assert_string_equal(a->name, b->name);
			assert_true(a->stream == b->stream &&
				    a->sense == b->sense &&
				    a->part_of == b->part_of);
			assert_true(a->ohms == b->ohms &&
				    a->supply_v == b->supply_v &&
				    a->tolerance_pct == b->tolerance_pct);
			assert_same_input(&a->input, &b->input);
			assert_same_input(&a->supply, &b->supply);
		}
	}
}

/* By each scan's index. */
static struct {
	unsigned char codes[sizeof(double) * 5 * SCANS];
	int64_t stamps_ns[SCANS];
	size_t kept;
} written;

/* Any bits at all, in batches of any size, between gaps and flushes. */
static void write_any_scans(struct recording *r)
{
	const struct leap_stream *stream = r->header.streams;
	size_t scan_bytes = leap_stream_scan_bytes(stream);

	for (size_t i = 0; i < SCANS * scan_bytes; i++)
		written.codes[i] = (unsigned char)below(256);
	for (size_t i = 0; i < SCANS; i++)
		written.stamps_ns[i] = (int64_t)(i * 1000000 + below(1000000));
	written.kept = 0;
	for (size_t at = 0, count; at < SCANS; at += count) {
		count = 1 + any_count(9) % (SCANS - at);
		if (at && !below(6)) {
			assert_ok(leap_writer_gap(r->writer, 0, count,
						  LEAP_GAP_WRITER));
			continue;
		}
		recording_put(r, 0, written.codes + at * scan_bytes,
			      stream->stamped ? written.stamps_ns + at : NULL,
			      count);
		written.kept += count;
		if (!below(6))
			assert_ok(leap_writer_flush(r->writer));
	}
}

static void check_block(const struct leap_capture *capture, size_t at)
{
	const struct leap_block block = leap_capture_block(capture, 0, at);
	const struct leap_stream *stream =
		leap_capture_header(capture)->streams;
	size_t bytes = leap_code_bytes(stream->code);

	for (size_t n = 0; n < stream->channel_count; n++) {
		const char *part = recording_part(capture, at, n);

		for (size_t i = 0; i < block.scan_count; i++) {
			size_t scan = block.first_index + i;

			assert_memory_equal(
				part + i * bytes,
				written.codes + (scan * stream->channel_count +
						 n) * bytes,
				bytes);
		}
	}
	if (!stream->stamped)
		return;
	assert_memory_equal(recording_part(capture, at, LEAP_PART_STAMPS),
			    written.stamps_ns + block.first_index,
			    block.scan_count * sizeof(int64_t));
}

static void samples_read_back_bit_for_bit(void **state)
{
	for (unsigned short number = 0; number < 2 * SEEDS; number++) {
		struct recording *r = recording_new();
		const struct leap_track *track;
		struct leap_stream *stream;

		reseed(number);
		stream = recording_stream(r, number % 3, 1000, 1 + below(5));
		stream->code = number % (LEAP_F64 + 1);
		stream->stamped = number % 2;
		recording_rail(r, "A", 0);
		recording_begin(r);
		write_any_scans(r);
		recording_end(r);
		track = leap_capture_track(r->capture, 0);
		assert_int_equal(track->scan_count, written.kept);
		for (size_t i = 0; i < track->block_count; i++)
			check_block(r->capture, i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(adjacent_calipers_add_up),
		cmocka_unit_test(an_export_imports_with_the_same_energies),
		cmocka_unit_test(calipers_read_back),
		cmocka_unit_test(marks_read_back),
		cmocka_unit_test(boards_read_back),
		cmocka_unit_test(samples_read_back_bit_for_bit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
