/* The program leap: finds the command that was asked for, and runs it. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/suggest.h"
#include "cli/cli.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *purpose;
} commands[] = {
	{ "acquire", cli_acquire, "sample around a workload, sync and report" },
	{ "bench", cli_bench,
	  "run commands in turn, and compare their energy" },
	{ "profile", cli_profile,
	  "joules by function, thread, process, cgroup or tag" },
	{ "watch", cli_watch, "show each rail's watts as they come" },
	{ "mark", cli_mark, "run a workload that another machine samples" },
	{ "import", cli_import, "make a run from another tool's recording" },
	{ "sync", cli_sync, "align a run's samples with the host's counter" },
	{ "find", cli_find, "make calipers from wake-ups, pins or a log" },
	{ "report", cli_report, "joules and watts for each tag and rail" },
	{ "battery", cli_battery,
	  "mean and sleep current, and life on a battery" },
	{ "compare", cli_compare, "say whether B uses less energy than A" },
	{ "check", cli_check, "hold a run to a budget, for CI" },
	{ "plot", cli_plot, "draw runs as an HTML page or an SVG figure" },
	{ "export", cli_export,
	  "write a run as CSV, a Perfetto trace or folded stacks" },
	{ "trim", cli_trim, "make a smaller run, of a stretch or of means" },
	{ "verify", cli_verify, "check every block of a run for damage" },
	{ "caliper", cli_caliper, "put a caliper around a command" },
	{ "devices", cli_devices, "list the instruments and sensors found" },
	{ "doctor", cli_doctor, "check this machine, and a connected board" },
	{ "calibrate", cli_calibrate,
	  "measure offsets and gains into a board file" },
};

/* clang-format off */
static const char help_start[] =
	"Usage: leap COMMAND [OPTION]...\n"
	"\n"
	"Measures the energy of the parts of a workload. `leap COMMAND --help` lists a\n"
	"command's options, with their defaults in brackets.\n"
	"\n"
	"Commands:\n";

static const char help_end[] =
	"\n"
	"Options:\n"
	"  -h, --help     print this; after a command, its own help\n"
	"      --version  print the version\n"
	"\n"
	"Examples:\n"
	"  leap acquire -o first -- ./workload 10\n"
	"  leap report first --summary\n"
	"  leap plot first --open\n";
/* clang-format on */

static void print_help(FILE *out)
{
	fputs(help_start, out);
	for (size_t i = 0; i < LEAP_COUNT(commands); i++)
		fprintf(out, "  %-10s  %s\n", commands[i].name,
			commands[i].purpose);
	fputs(help_end, out);
}

static int dispatch(int argc, char **argv)
{
	const char *names[LEAP_COUNT(commands)];

	if (argc == 2 && !strcmp(argv[0], "help")) {
		argv[0] = argv[1];
		argv[1] = "--help";
	}
	if (!strcmp(argv[0], "--version"))
		return puts("leap " LEAP_VERSION) < 0;
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") ||
	    !strcmp(argv[0], "help")) {
		print_help(stdout);
		return 0;
	}
	for (size_t i = 0; i < LEAP_COUNT(commands); i++) {
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
		names[i] = commands[i].name;
	}
	cli_say("error: no command \"%s\"; %s", argv[0],
		leap_hint(argv[0], names, LEAP_COUNT(names)).text);
	return CLI_EXIT_UNUSABLE;
}

int main(int argc, char **argv)
{
	cli_begin();
	if (argc < 2) {
		print_help(stderr);
		return CLI_EXIT_UNUSABLE;
	}
	return cli_end(dispatch(argc - 1, argv + 1));
}
