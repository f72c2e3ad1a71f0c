/* leap import: another tool's recording becomes a run. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "acquire/machine/git.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/response_option.h"
#include "import/import.h"

/* --kind takes each enum leap_sample_kind, and then this. */
#define KIND_HOLD (LEAP_COUNTER + 1)

/* clang-format off */
static const char usage[] =
	"Usage: leap import FILE -o RUN [-b BOARD] [-r HZ] [--volts V] [OPTION]...\n"
	"\n"
	"Makes a run of another tool's recording, known by its content. A FILE of - is\n"
	"standard input. The options from --dialect on settle what a table leaves open.\n"
	"\n"
	"Options:\n"
	"  -o, --output RUN        the run folder to create\n"
	"  -b, --board FILE        which of a table's columns make which rails\n"
	"  -r, --rate HZ           a table's rows per second (the board's)\n"
	"      --volts V           the supply of rails whose board names none\n"
	"      --response RESPONSE\n"
	"                          how the sensor follows the power, in seconds, such as\n"
	"                          update=0.1,window=1,lag=0.43,delay=0\n"
	"      --marks MARKS       the sync marks, or their folder; the calipers beside\n"
	"                          them come too\n"
	"      --sync COLUMN       the column or logic input that carries the sync line\n"
	"      --label TEXT        names the run in a history (the git commit)\n"
	"      --dialect DIALECT   the tool that wrote it\n"
	"      --time COLUMN       the column of times; none leaves the times to -r\n"
	"      --device COLUMN     the column that names each row's device, or none\n"
	"      --unit COLUMN=UNIT  such as mW, uA, V, J, ms or none; may be repeated\n"
	"      --kind point|mean|hold|counter\n"
	"                          a value is that of an instant, of the time since the\n"
	"                          last row or until the next, or a running total\n"
	"      --dates dmy|mdy     how to read 01/02/2025\n"
	"      --decimal point|comma\n"
	"                          how to read 1.234 and 1,234\n"
	"\n"
	"Examples:\n"
	"  leap import nvidia-smi.csv -o run\n"
	"  leap import tegrastats.log -o run\n"
	"  leap import volts.csv -b board.json -r 10000 -o run\n"
	"  leap import current.csv --volts 3.3 --marks marks -o run\n";
/* clang-format on */

static void do_nothing(int number)
{
	(void)number;
}

/*
 * Ctrl-C reaches both ends of a pipe, and `leap acquire -o -` then still has to
 * send the end of its run. So the first Ctrl-C is ignored while a run arrives
 * through a pipe, and a second one ends the import.
 */
static void survive_one_interrupt(const char *path, bool receiving)
{
	const struct sigaction once = { .sa_handler = do_nothing,
					.sa_flags = (int)(SA_RESETHAND |
							  SA_RESTART) };
	static struct sigaction before;
	struct stat status;

	if (!receiving) {
		sigaction(SIGINT, &before, NULL);
		return;
	}
	sigaction(SIGINT, NULL, &before);
	if (before.sa_handler == SIG_DFL && !stat(path, &status) &&
	    !S_ISREG(status.st_mode))
		sigaction(SIGINT, &once, NULL);
}

static int import_once(const struct leap_import_options *options,
		       const char *folder, struct leap_run *run,
		       struct leap_import_result *result)
{
	int ret = leap_run_create(run, folder, "import", &cli_diag);

	if (ret)
		return ret;
	ret = leap_import(options, run, result, &cli_diag);
	if (ret)
		leap_run_discard(run);
	return ret;
}

/* A label that came with the recording gives way only to the user's. */
static int save_label(const struct leap_run *run, const cJSON *label,
		      bool given)
{
	struct leap_path path = leap_run_path(run, LEAP_RUN_INFO);
	cJSON *info = label->child ? leap_json_load(path.text) : NULL;
	int ret = 0;

	if (info && (given || !leap_label_is_settled(info)))
		ret = leap_label_copy(info, label) ?
			      leap_json_save(path.text, info, &cli_diag) :
			      leap_fail_memory(&cli_diag);
	cJSON_Delete(info);
	return ret;
}

static int import(struct leap_import_options *options, const char *folder,
		  const char *label_text)
{
	struct leap_import_result result = { 0 };
	struct leap_run run;
	cJSON *label;
	int ret = leap_git_label(label_text, NULL, &label, &cli_diag);

	if (!ret)
		ret = import_once(options, folder, &run, &result);
	if (result.try_stamped) {
		leap_warn(&cli_diag,
			  "%s: the rows do not suit regular timing, so leap "
			  "reads them again with their own times",
			  options->path);
		options->stamped = true;
		ret = import_once(options, folder, &run, &result);
	}
	if (!ret)
		ret = save_label(&run, label, label_text);
	cJSON_Delete(label);
	if (ret)
		return cli_fail();
	for (char *rest = result.summary; rest;)
		cli_say("%s", strsep(&rest, "\n"));
	cli_say("next: leap report %s", run.folder.text);
	return 0;
}

int cli_import(int argc, char **argv)
{
	static const char *const orders[] = { NULL, "dmy", "mdy" };
	static const char *const decimals[] = { NULL, "point", "comma" };
	static const char decimal_marks[] = { 0, '.', ',' };
	const char *const kinds[] = {
		leap_kind_names[LEAP_POINT], leap_kind_names[LEAP_MEAN],
		leap_kind_names[LEAP_COUNTER], [KIND_HOLD] = "hold"
	};
	size_t kind = SIZE_MAX;
	size_t order = 0;
	size_t decimal = 0;
	struct leap_import_options options = { .on_receiving =
						       survive_one_interrupt };
	const char *folder = NULL;
	const char *response = NULL;
	const char *label = NULL;
	const struct cli_option rows[] = {
		{ "--output", 'o', .text = &folder },
		{ "--board", 'b', .text = &options.board_path },
		{ "--rate", 'r', .number = &options.rate_hz, .called = "-r" },
		{ "--volts", .number = &options.volts },
		CLI_RESPONSE_OPTION(&response),
		{ "--marks", .text = &options.marks_path },
		{ "--sync", .text = &options.sync_column },
		{ "--label", .text = &label },
		{ "--dialect", .text = &options.dialect },
		{ "--time", .text = &options.time_column },
		{ "--device", .text = &options.device_column },
		{ "--unit", .text = options.units,
		  .listed = &options.unit_count, .room = LEAP_IMPORT_MAX_UNITS,
		  .if_repeated = "--unit is given too often" },
		{ "--kind", CLI_CHOICE(&kind, kinds), .terse = true },
		{ "--dates", CLI_CHOICE(&order, orders), .terse = true },
		{ "--decimal", CLI_CHOICE(&decimal, decimals), .terse = true },
		{ 0 },
	};
	int status = cli_parse(argc, argv, usage, rows, NULL);

	if (status != CLI_PARSED)
		return status;
	if (argc - optind != 1)
		return cli_usage_error("import", "give one FILE to import");
	if (!folder)
		return cli_usage_error("import",
				       "name the run to create with -o RUN");
	if (cli_parse_response(argv[0], response, &options.response))
		return CLI_EXIT_UNUSABLE;
	options.kind_given = kind != SIZE_MAX;
	options.holds = kind == KIND_HOLD;
	if (options.kind_given)
		options.kind =
			options.holds ? LEAP_MEAN : (enum leap_sample_kind)kind;
	options.dates = orders[order];
	options.decimal_mark = decimal_marks[decimal];
	options.path =
		strcmp(argv[optind], "-") != 0 ? argv[optind] : "/dev/stdin";
	return import(&options, folder, label);
}
