/* leap's commands, run in this process with what they print held back. */
#include "base/utf8.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "tests/fuzz/fuzz.h"

#define MOST_WORDS 16

/* It fills up as a disk does, which ends an export of any length. */
struct sink {
	size_t bytes;
	bool full;
	char text[1 << 20];
};

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "check", cli_check },	    { "compare", cli_compare },
	{ "export", cli_export },   { "find", cli_find },
	{ "import", cli_import },   { "plot", cli_plot },
	{ "profile", cli_profile }, { "report", cli_report },
	{ "sync", cli_sync },	    { "trim", cli_trim },
	{ "verify", cli_verify },
};

static ssize_t keep(void *context, const char *data, size_t bytes)
{
	struct sink *sink = context;

	sink->full |= bytes >= sizeof(sink->text) - sink->bytes;
	if (sink->full)
		return 0;
	*(char *)mempcpy(sink->text + sink->bytes, data, bytes) = '\0';
	sink->bytes += bytes;
	return (ssize_t)bytes;
}

static FILE *open_sink(struct sink *sink)
{
	FILE *file = fopencookie(sink, "w",
				 (cookie_io_functions_t){ .write = keep });

	fuzz_require(file);
	sink->bytes = 0;
	sink->full = false;
	return file;
}

static void require_printable(const char *line, const struct sink *sink)
{
	size_t length;

	for (size_t at = 0; at < sink->bytes && !sink->full; at += length) {
		const char *byte = sink->text + at;

		length = *byte == '\n' || *byte == '\t' ?
				 1 :
				 leap_utf8_printable_length(byte);
		if (!length)
			fuzz_fail("leap %s: printed byte 0x%02x after: %.*s",
				  line, *byte & 0xff, at < 80 ? (int)at : 80,
				  sink->text + (at < 80 ? 0 : at - 80));
	}
}

static int dispatch(const char *line)
{
	char *words[MOST_WORDS + 1] = { NULL };
	char copy[256];
	int count = 0;

	snprintf(copy, sizeof(copy), "%s", line);
	for (char *rest = copy; rest && count < MOST_WORDS;)
		words[count++] = strsep(&rest, " ");
	optind = 0;
	for (size_t i = 0; i < LEAP_COUNT(commands); i++)
		if (!strncmp(line, commands[i].name, strcspn(line, " ")))
			return commands[i].run(count, words);
	fuzz_fail("no command: %s", line);
}

int fuzz_command(const char *line)
{
	static struct sink output, messages;
	FILE *before[] = { stdout, stderr };
	int status;

	stdout = open_sink(&output);
	stderr = open_sink(&messages);
	status = dispatch(line);
	fclose(stdout);
	fclose(stderr);
	stdout = before[0];
	stderr = before[1];
	require_printable(line, &messages);
	if (!strstr(line, "--format "))
		require_printable(line, &output);
	if (status == CLI_EXIT_UNUSABLE && !messages.full &&
	    !(messages.bytes && strstr(messages.text, "leap: error: ")))
		fuzz_fail("leap %s: refused for no reason: %.*s", line,
			  (int)messages.bytes, messages.text);
	return status;
}

void fuzz_analyse(const struct fuzz_input *input)
{
	static const char *const lines[FUZZ_VARIANTS] = {
		"report run",
		"sync run",
		"report run --format=atom -t tables",
		"report run --summary --format json",
		"report run --rounds",
		"report run run/. run/./.",
		"verify run",
		"compare run run",
		"compare run",
		"check run --budget usual --allow-simulated",
		"check run --budget usual --allow-simulated --format=junit",
		"export run --format csv",
		"export run --format csv --rate 10",
		"export run --format perfetto",
		"export run --format folded",
		"plot run -o - --format html",
		"plot run -o - --format svg",
		"plot run -o - --format svg --x time --pareto --log",
	};

	fuzz_write_text("usual",
			"{\"budgets\": [{\"tag\": \"@command\", \"max_j\": 9, "
			"\"max_rss_mib\": 1, \"max_written_mib\": 1}, "
			"{\"tag\": \"step\", \"max_w\": 50}]}");
	fuzz_command(FUZZ_PICK(input, lines));
}
