/* leap trim: makes a smaller run, of a stretch of time or of means. */
#include "base/number.h"
#include "base/print.h"
#include "cli/cli.h"
#include "cli/event_options.h"
#include "cli/options.h"
#include "report/trimming.h"

/* clang-format off */
static const char help[] =
	"Usage: leap trim RUN -o SMALL [--rate HZ] [--from S] [--to S]\n"
	"\n"
	"Writes a smaller run: a stretch of RUN, or means at a lower rate, or both.\n"
	"RUN's own calipers keep their energy, charge, error and flags. Those that are\n"
	"added later get the wider error of the means. RUN is not changed.\n"
	"\n"
	"A stretch keeps the calipers and iterations that lie wholly within it, and the\n"
	"idle baseline. Times stay on RUN's clock, as in the column start_s.\n"
	"\n"
	"Options:\n"
	"  -o, --output RUN  the new run's folder, which must not exist\n"
	"  -r, --rate HZ     keep means at this rate (the samples as they are)\n"
	"      --from S      begin at this time, in seconds (the start)\n"
	"      --to S        end at this time (the end)\n"
	"\n"
	"Examples:\n"
	"  leap trim soak -o soak-10hz --rate 10\n"
	"  leap trim soak -o wake-up --from 3600 --to 3605\n";
/* clang-format on */

static struct leap_phrase size_text(uint64_t bytes)
{
	double value = (double)bytes;
	struct leap_prefix prefix = leap_si_scale(&value, 1, 999.5);

	return leap_phrase("%s %sB", leap_digits(value, 3).text, prefix.symbol);
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void print_tally(const char *output, const struct leap_trim_tally *tally)
{
	size_t lost = tally->iterations - tally->kept_iterations;

	leap_print(stdout, "%s: %s, from a capture of %s", output,
		   size_text(tally->bytes).text,
		   size_text(tally->original_bytes).text);
	/* The count leaves out leap's own calipers, which a 0 would deny. */
	if (tally->kept)
		printf("; %zu caliper%s kept", tally->kept,
		       plural(tally->kept));
	putchar('\n');
	if (tally->outside || tally->across)
		printf("Left out: %zu caliper%s outside the stretch, and %zu "
		       "cut off by its ends.\n",
		       tally->outside, plural(tally->outside), tally->across);
	if (lost)
		printf("Left out: %zu of %zu @command caliper%s, not wholly "
		       "within the stretch.\n",
		       lost, tally->iterations, plural(tally->iterations));
	if (tally->idle_outside)
		puts("The idle baseline keeps its figures, though not all of "
		     "its samples.");
	if (tally->lacks_pins)
		puts("Left out: the pins, which have no means.");
	if (tally->lacks_profile)
		puts("Left out: the profile, whose fit needs all the samples.");
	fflush(stdout);
	if (tally->bytes >= tally->original_bytes)
		leap_warn(&cli_diag,
			  "%s: is no smaller than its original; give a lower "
			  "--rate, or a shorter stretch",
			  output);
}

int cli_trim(int argc, char **argv)
{
	struct leap_trim_options wanted = { 0, -INFINITY, INFINITY };
	struct leap_trim_tally tally;
	const char *output = NULL;
	const struct cli_option options[] = {
		{ "--output", 'o', .text = &output },
		{ "--rate", 'r', .number = &wanted.rate_hz },
		{ "--from", .number = &wanted.from_s, .parse = cli_seconds },
		{ "--to", .number = &wanted.to_s, .parse = cli_seconds },
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	if (argc - optind != 1)
		return cli_usage_error(argv[0], "give one run folder");
	if (!output || !*output)
		return cli_usage_error(argv[0], "name the new run with -o");
	if (wanted.rate_hz == 0 && isinf(wanted.from_s) && isinf(wanted.to_s))
		return cli_usage_error(argv[0],
				       "say what to keep, with --rate, "
				       "--from or --to");
	if (wanted.from_s >= wanted.to_s)
		return cli_usage_error(argv[0], "--from must be before --to");
	if (leap_trim_run(argv[optind], output, &wanted, &tally, &cli_diag))
		return cli_fail();
	print_tally(output, &tally);
	return 0;
}
