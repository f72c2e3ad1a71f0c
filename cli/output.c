#include "cli/output.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/safe_path.h"
#include "base/utf8.h"
#include "cli/cli.h"
#include "run/sessions.h"

#define LONGEST_CHARACTER 4

/*
 * A stream that keeps control codes from a terminal. A character may be written
 * in pieces, so its bytes are held until it is whole.
 */
struct shield {
	FILE *terminal;
	char held[LONGEST_CHARACTER + 1];
};

/* The stream of the shield that is in use, or NULL. */
static FILE *shielding;

static void release(struct shield *shield)
{
	leap_utf8_put_printable(shield->held, shield->terminal);
	memset(shield->held, 0, sizeof(shield->held));
}

static ssize_t pass_printable(void *context, const char *data, size_t bytes)
{
	struct shield *shield = context;

	for (size_t i = 0; i < bytes; i++) {
		if ((data[i] & 0xc0) != 0x80 ||
		    shield->held[LONGEST_CHARACTER - 1])
			release(shield);
		if (data[i] == '\n' || data[i] == '\t')
			fputc(data[i], shield->terminal);
		else
			shield->held[strlen(shield->held)] = data[i];
		if (leap_utf8_length(shield->held))
			release(shield);
	}
	return ferror(shield->terminal) ? 0 : (ssize_t)bytes;
}

int cli_output_shielded(FILE *to, int (*fill)(void *context, FILE *out),
			void *context)
{
	struct shield shield = { .terminal = to };
	FILE *out;
	int ret;

	if (!isatty(fileno(to)))
		return fill(context, to);
	out = fopencookie(&shield, "w",
			  (cookie_io_functions_t){ .write = pass_printable });
	if (!out)
		return leap_fail_memory(&cli_diag);
	/* Unbuffered, it stays in order with what is printed directly. */
	setvbuf(out, NULL, _IONBF, 0);
	shielding = out;
	ret = fill(context, out);
	shielding = NULL;
	fclose(out);
	return ret;
}

bool cli_output_is_terminal(FILE *out)
{
	return out == shielding;
}

bool cli_is_same_file(const char *path, const char *other)
{
	struct stat a;
	struct stat b;

	return path && other && !stat(path, &a) && !stat(other, &b) &&
	       S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

bool cli_is_same_folder(const char *path, const char *other)
{
	struct stat a;
	struct stat b;

	return !strcmp(path, other) ||
	       (!stat(path, &a) && !stat(other, &b) && a.st_dev == b.st_dev &&
		a.st_ino == b.st_ino);
}

static bool is_part_of_run(const struct leap_run *run, const char *path)
{
	static const char *const files[] = { LEAP_RUN_CAPTURE, LEAP_RUN_MARKS,
					     LEAP_RUN_CONTROL, LEAP_RUN_INFO,
					     LEAP_RUN_PROFILE, LEAP_RUN_CONSOLE,
					     LEAP_RUN_JOURNAL };

	for (size_t n = leap_session_count(run->folder.text); n; n--) {
		struct leap_path in = leap_session_folder(run->folder.text, n);

		for (size_t i = 0; i < LEAP_COUNT(files); i++)
			if (cli_is_same_file(path,
					     leap_path(in.text, files[i]).text))
				return true;
	}
	return false;
}

/* Writes to a pipe, a device or a link, which must not be replaced. */
static int write_in_place(const char *path,
			  int (*fill)(void *context, FILE *out), void *context)
{
	FILE *out = leap_fopen(path, "w");
	int failed;
	int ret;

	if (!out)
		return leap_fail_file(&cli_diag, "write", path);
	ret = cli_output_shielded(out, fill, context);
	failed = ferror(out);
	if ((fclose(out) || failed) && !ret)
		ret = leap_fail_file(&cli_diag, "write", path);
	return ret;
}

int cli_output_fill(struct leap_output *out,
		    int (*fill)(void *context, FILE *out), void *context)
{
	int ret = fill(context, out->file);

	if (!ret)
		ret = leap_check_omissions(&cli_diag);
	if (!ret)
		return leap_output_commit(out, &cli_diag);
	leap_output_abandon(out);
	return ret;
}

int cli_output_write(const char *path, const struct leap_run *const *runs,
		     size_t run_count, int (*fill)(void *context, FILE *out),
		     void *context)
{
	struct leap_output out;
	struct stat status;
	int ret;

	if (!path)
		return cli_output_shielded(stdout, fill, context);
	for (size_t i = 0; i < run_count; i++) {
		ret = leap_run_vet_output(runs[i], path, &cli_diag);
		if (ret)
			return ret;
		if (is_part_of_run(runs[i], path))
			return leap_fail(&cli_diag, -EEXIST,
					 "%s: is part of the run, and leap "
					 "never overwrites a run; give "
					 "another name",
					 path);
	}
	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		return write_in_place(path, fill, context);
	ret = leap_output_open(&out, path, &cli_diag);
	return ret ? ret : cli_output_fill(&out, fill, context);
}
