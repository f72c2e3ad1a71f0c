/* leap calibrate: measures offsets and gains, and writes them into a board. */
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "capture/board/board_edit.h"
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/rig_options.h"
#include "cli/trial.h"

#define USUAL_S 2
/* A larger change means that the set-up is wrong, rather than the sensor. */
#define LARGEST_OFFSET_SHARE 0.01
#define UNSTATED_SPAN 1 /* volt, amp or watt */
#define LARGEST_GAIN_CHANGE 0.2
#define UNTRUSTED_FLAGS (LEAP_FLAG_CLIPPED | LEAP_FLAG_OUTSIDE)

/* clang-format off */
static const char help[] =
	"Usage: leap calibrate -b BOARD --zero [--rail NAME]\n"
	"       leap calibrate -b BOARD --rail NAME [--volts V] [--amps A | --watts W]\n"
	"\n"
	"Samples for a moment and writes what it finds into the board file. The old\n"
	"file is kept beside it. Use --zero before you measure a gain.\n"
	"\n"
	"Options:\n"
	"      --zero                no current flows: measure the offsets\n"
	"      --rail NAME           the rail; with --zero, all by default\n"
	"      --amps A              a known load draws this: measure the gain\n"
	"      --watts W             the same, by its power\n"
	"      --volts V             the supply is at this: measure its gain\n"
	"      --duration SECONDS    how long to sample (2)\n"
	CLI_RIG_HELP
	CLI_BREVITY_HELP("               ")
	"\n"
	"Examples:\n"
	"  leap calibrate -b board.json --zero\n"
	"  leap calibrate -b board.json --rail CPU --amps 0.998 --volts 12.04\n";
/* clang-format on */

struct calibration {
	struct leap_rig_options rig;
	const char *rail_name;
	bool zero;
	double amps;
	double watts;
	double volts;
	double duration_s;
	struct leap_board before;
	struct leap_board after;
	struct leap_board probe; /* holds only the rail that is being read */
	struct leap_analysis *analysis;
	const struct leap_header *header; /* of the trial capture */
};

/* The quantity that a rail's own sensor gives. */
static enum leap_rail_quantity sensed(const struct leap_rail *rail)
{
	return rail->sense == LEAP_SENSE_POWER ? LEAP_RAIL_POWER :
						 LEAP_RAIL_CURRENT;
}

/* Finds the mean that the trial capture gives with this rail's calibration. */
static int read_mean(struct calibration *c, const struct leap_rail *rail,
		     enum leap_rail_quantity quantity, double *mean)
{
	const struct leap_header *header = c->header;
	unsigned int flags;
	int ret;

	c->probe.rail_count = 1;
	c->probe.rails[0] = *rail;
	c->probe.rails->part_of = -1;
	ret = leap_board_bind(&c->probe, header->streams, header->stream_count,
			      c->rig.board_path, &cli_diag);
	if (!ret)
		ret = leap_analysis_redo_unwired(c->analysis, &c->probe,
						 &cli_diag);
	if (ret)
		return ret;
	if (header->streams[rail->stream].caveat[0])
		return leap_fail(&cli_diag, -EINVAL,
				 "rail %s: %s; a calibration would keep that "
				 "error, so mend it first",
				 rail->name,
				 header->streams[rail->stream].caveat);
	ret = leap_report_mean(leap_analysis_report(c->analysis),
			       (struct leap_series){ 0, quantity }, mean,
			       &flags, &cli_diag);
	if (!ret && flags & UNTRUSTED_FLAGS)
		return leap_fail(&cli_diag, -ERANGE,
				 "rail %s: its samples are clipped or missing; "
				 "mend that first, with `leap doctor`",
				 rail->name);
	return ret;
}

/* Returns the whole range of the channel that senses the last rail read. */
static double full_scale(const struct calibration *c)
{
	const struct leap_rail *probe = c->probe.rails;
	const struct leap_channel *channel =
		&c->header->streams[probe->stream]
			 .channels[probe->input.channel];
	double span = fabs((channel->clip_high - channel->clip_low) *
			   channel->terms[1]);

	return isfinite(span) ? span : UNSTATED_SPAN;
}

/* The board file gets every digit, but no load or sensor is known to seven. */
static void say_change(const struct leap_rail *rail, const char *what,
		       double value, double old)
{
	int digits = cli_is_brief(stderr) ? 4 : 7;

	cli_say("rail %s: %s %s, was %s", rail->name, what,
		leap_digits(value, digits).text, leap_digits(old, digits).text);
}

static int set_zero(struct calibration *c, struct leap_rail *rail)
{
	struct leap_rail unzeroed = *rail;
	double mean;
	int ret;

	/* No current flows, so the rail reads only its sensor's offset. */
	unzeroed.input.offset = 0;
	ret = read_mean(c, &unzeroed, sensed(rail), &mean);
	if (ret)
		return ret;
	mean *= rail->input.gain *
		(rail->sense == LEAP_SENSE_SHUNT ? rail->ohms : 1);
	if (fabs(mean - rail->input.offset) >
	    LARGEST_OFFSET_SHARE * full_scale(c))
		return leap_fail(
			&cli_diag, -ERANGE,
			"rail %s: reads %s, too far from its offset of %s to "
			"be a zero; disconnect its load, or first write the "
			"sensor's nominal offset into the board file",
			rail->name, leap_digits(mean, 4).text,
			leap_digits(rail->input.offset, 4).text);
	say_change(rail, "offset", mean, rail->input.offset);
	rail->input.offset = mean;
	return 0;
}

/* Scales a gain so that the rail's `quantity` reads as `truth`. */
static int set_gain(struct calibration *c, struct leap_rail *rail,
		    enum leap_rail_quantity quantity, double truth)
{
	bool of_supply = quantity == LEAP_RAIL_VOLTAGE;
	struct leap_input *input = of_supply ? &rail->supply : &rail->input;
	const char *what = of_supply ? "supply gain" : "gain";
	double mean;
	double gain;
	int ret = read_mean(c, rail, quantity, &mean);

	if (ret)
		return ret;
	gain = input->gain * mean / truth;
	if (!(fabs(fabs(gain / input->gain) - 1) <= LARGEST_GAIN_CHANGE))
		return leap_fail(&cli_diag, -ERANGE,
				 "rail %s: its %s would go from %s to %s, "
				 "which no tolerance explains; check the load, "
				 "and the board file's channel, ohms and gain",
				 rail->name, what,
				 leap_digits(input->gain, 4).text,
				 leap_digits(gain, 4).text);
	say_change(rail, what, gain, input->gain);
	input->gain = gain;
	return 0;
}

static int set_gains(struct calibration *c, struct leap_rail *rail)
{
	bool in_watts = rail->sense == LEAP_SENSE_POWER;
	double supply_v = rail->supply_v;
	int ret = 0;

	if ((c->volts > 0 && !rail->supply.present) ||
	    (c->amps > 0 && in_watts))
		return leap_fail(
			&cli_diag, -EINVAL,
			"rail %s measures no %s; leave that out", rail->name,
			in_watts && c->amps > 0 ? "--amps" : "--volts");
	if (c->watts > 0 && leap_rail_is_current_only(rail))
		return leap_fail(&cli_diag, -EINVAL,
				 "rail %s has no known supply, so --watts "
				 "gives no current; use --amps",
				 rail->name);
	if (c->volts > 0)
		ret = set_gain(c, rail, LEAP_RAIL_VOLTAGE, c->volts);
	if (ret || c->amps + c->watts == 0)
		return ret;
	if (in_watts)
		return set_gain(c, rail, LEAP_RAIL_POWER, c->watts);
	if (rail->supply.present)
		ret = read_mean(c, rail, LEAP_RAIL_VOLTAGE, &supply_v);
	return ret ? ret :
		     set_gain(c, rail, LEAP_RAIL_CURRENT,
			      c->amps > 0 ? c->amps : c->watts / supply_v);
}

/* A supply's divider is the same for every rail that shares it. */
static void share_supply(struct leap_board *board, const struct leap_rail *rail)
{
	for (size_t i = 0; i < board->rail_count; i++)
		if (board->rails[i].stream == rail->stream &&
		    leap_input_same(&board->rails[i].supply, &rail->supply))
			board->rails[i].supply.gain = rail->supply.gain;
}

/* Energy counters are skipped, even if one is named. */
static bool is_chosen(const struct calibration *c, const struct leap_rail *rail)
{
	return rail->sense != LEAP_SENSE_ENERGY &&
	       (!c->rail_name || !strcmp(rail->name, c->rail_name));
}

static int check_choice(const struct calibration *c)
{
	if (c->rail_name && !leap_board_rail(&c->before, c->rail_name))
		return leap_fail(
			&cli_diag, -ENOENT, "%s: has no rail \"%s\"; %s",
			c->rig.board_path, c->rail_name,
			leap_board_rail_hint(&c->before, c->rail_name).text);
	for (size_t i = 0; i < c->before.rail_count; i++)
		if (is_chosen(c, &c->before.rails[i]))
			return 0;
	return leap_fail(&cli_diag, -EINVAL,
			 "%s: an energy counter cannot be calibrated here; "
			 "choose a rail of a shunt, a current or a power",
			 c->rig.board_path);
}

static int calibrate(struct calibration *c)
{
	struct leap_path kept;
	int ret = leap_board_load(c->rig.board_path, &c->before, &cli_diag);

	c->after = c->before;
	c->rig.line = LEAP_LINE_NONE;
	if (!ret)
		ret = check_choice(c);
	if (!ret)
		ret = cli_trial(&c->rig, c->duration_s, &c->analysis);
	if (ret)
		return ret;
	c->header = leap_capture_header(leap_analysis_capture(c->analysis));
	if (leap_header_is_simulated(c->header))
		leap_warn(&cli_diag, "this calibration is simulated");
	/* The report would warn that the noise of a zero is a reversed rail. */
	cli_diag.on_warning = NULL;
	for (size_t i = 0; i < c->after.rail_count && !ret; i++) {
		struct leap_rail *rail = &c->after.rails[i];

		if (!is_chosen(c, rail))
			continue;
		ret = c->zero ? set_zero(c, rail) : set_gains(c, rail);
		if (c->volts > 0)
			share_supply(&c->after, rail);
	}
	if (!ret)
		ret = leap_board_edit(c->rig.board_path, &c->before, &c->after,
				      &kept, &cli_diag);
	if (!ret)
		cli_say("wrote %s; the old one is %s", c->rig.board_path,
			kept.text);
	return ret;
}

int cli_calibrate(int argc, char **argv)
{
	struct calibration c = { .rig.note = cli_say, .duration_s = USUAL_S };
	const struct cli_option options[] = {
		CLI_RIG_OPTIONS(&c.rig),
		{ "--zero", .flag = &c.zero },
		{ "--rail", .text = &c.rail_name },
		{ "--amps", .number = &c.amps },
		{ "--watts", .number = &c.watts },
		{ "--volts", .number = &c.volts },
		{ "--duration", .number = &c.duration_s },
		CLI_BREVITY_OPTIONS,
		{ 0 },
	};
	bool loaded;
	int ret;
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	loaded = c.amps + c.watts + c.volts > 0;
	if (optind < argc || !c.rig.board_path || c.zero == loaded ||
	    (loaded && !c.rail_name) || (c.amps > 0 && c.watts > 0))
		return cli_usage_error(
			argv[0], "give -b, and either --zero or a --rail with "
				 "its --volts and its --amps or --watts");
	ret = calibrate(&c);
	leap_analysis_close(c.analysis);
	return ret ? cli_fail() : 0;
}
