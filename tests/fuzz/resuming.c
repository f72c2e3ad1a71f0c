/* What --resume reads: the journal, and the arguments in run.json. */
#include "cli/bench_line.h"
#include "report/progress.h"
#include "tests/fuzz/fuzz.h"

/* No journal may stop a report, or keep a study from going on. */
void fuzz_journal(const struct fuzz_input *input)
{
	struct leap_diag diag = { 0 };
	struct leap_progress progress;

	fuzz_copy_stored_run();
	fuzz_write_text("run/" LEAP_RUN_INFO,
			"{\"commands\": [\"a\", \"b\"], \"arguments\": [], "
			"\"metrics\": {\"size\": \"true\"}}");
	fuzz_write_text("run/" LEAP_RUN_CONTROL,
			"a, @command, 0.1s, 0.2s, iteration=1, command=a\n"
			"b, @command, 0.3s, 0.4s, iteration=1, command=b\n");
	fuzz_write("run/" LEAP_RUN_JOURNAL, input->data, input->bytes);
	fuzz_require(!leap_progress_find("run", &progress, &diag));
	fuzz_require(progress.rounds <= 1 && !progress.holes);
	fuzz_require(!fuzz_command("report run --summary"));
}

static char *print_line(const struct cli_line *line)
{
	cJSON *json = cli_line_to_json(line);
	char *text = cJSON_PrintUnformatted(json);

	fuzz_require(text);
	cJSON_Delete(json);
	return text;
}

static int read_line(const char *text, size_t bytes, struct cli_line *line)
{
	cJSON *json = leap_json_parse(text, bytes);
	int ret = cli_line_from_json(json, LEAP_RUN_INFO, line);

	cJSON_Delete(json);
	return ret;
}

/* A line reads back as it was written. None is executed here. */
void fuzz_arguments(const struct fuzz_input *input)
{
	struct cli_line stored = { 0 };
	struct cli_line again = { 0 };

	if (!read_line((const char *)input->data, input->bytes, &stored)) {
		char *first = print_line(&stored);
		char *second;

		fuzz_require(!read_line(first, strlen(first), &again));
		fuzz_require(!cli_line_complete(&again, &stored, "run"));
		second = print_line(&again);
		fuzz_require(!strcmp(first, second));
		free(first);
		free(second);
	}
	cli_line_free(&stored);
	cli_line_free(&again);
}
