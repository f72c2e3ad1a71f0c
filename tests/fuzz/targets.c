/* The list of targets, and the scratch folder that they run in. */
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

/* Each has a folder of that name in inputs/. */
static const struct target {
	const char *name;
	void (*run)(const struct fuzz_input *input);
} targets[] = {
	{ "arguments", fuzz_arguments },
	{ "board", fuzz_board },
	{ "budget", fuzz_budget },
	{ "capture", fuzz_capture },
	{ "context", fuzz_context },
	{ "control", fuzz_control },
	{ "design", fuzz_design },
	{ "eembc", fuzz_eembc },
	{ "ftdi", fuzz_ftdi },
	{ "git", fuzz_git },
	{ "iio", fuzz_iio },
	{ "info", fuzz_info },
	{ "jls", fuzz_jls },
	{ "joulescope", fuzz_joulescope },
	{ "journal", fuzz_journal },
	{ "kept", fuzz_kept },
	{ "load", fuzz_load },
	{ "log", fuzz_log },
	{ "marks", fuzz_marks },
	{ "mcc", fuzz_mcc },
	{ "pi5", fuzz_pi5 },
	{ "powersensor", fuzz_powersensor },
	{ "ppk", fuzz_ppk },
	{ "ppk2", fuzz_ppk2 },
	{ "ppk2_live", fuzz_ppk2_live },
	{ "profile", fuzz_profile },
	{ "recording", fuzz_recording },
	{ "rld", fuzz_rld },
	{ "sigrok", fuzz_sigrok },
	{ "spec", fuzz_spec },
	{ "stpower", fuzz_stpower },
	{ "stream", fuzz_stream },
	{ "sync", fuzz_sync },
	{ "table", fuzz_table },
};

static struct leap_path root;
static struct leap_path scratch;

void fuzz_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vdprintf(STDERR_FILENO, format, args);
	va_end(args);
	dprintf(STDERR_FILENO, "\n");
	abort();
}

void fuzz_write(const char *path, const void *data, size_t bytes)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);

	fuzz_require(fd >= 0 && !leap_write_all(fd, data, bytes));
	close(fd);
}

void fuzz_write_text(const char *path, const char *text)
{
	fuzz_write(path, text, strlen(text));
}

void fuzz_copy_run(const char *name)
{
	static const char *const files[] = { LEAP_RUN_CAPTURE, LEAP_RUN_CONTROL,
					     LEAP_RUN_INFO };
	struct leap_path stored =
		leap_path(leap_path(root.text, "tests/data").text, name);
	struct leap_diag diag = { 0 };

	for (size_t i = 0; i < LEAP_COUNT(files); i++)
		if (leap_file_copy(leap_path(stored.text, files[i]).text,
				   leap_path("run", files[i]).text, &diag))
			fuzz_fail("%s", diag.error);
}

void fuzz_copy_stored_run(void)
{
	fuzz_copy_run("version-1");
}

static int remove_below(const char *path, const struct stat *status, int type,
			struct FTW *place)
{
	return place->level ? remove(path) : 0;
}

static void remove_scratch(void)
{
	rmdir(scratch.text);
}

void fuzz_run(const char *target, const struct fuzz_input *input)
{
	struct leap_diag diag = { 0 };
	size_t i = 0;

	while (strcmp(targets[i].name, target) != 0)
		if (++i == LEAP_COUNT(targets))
			fuzz_fail("no target \"%s\"", target);
	if (!scratch.text[0]) {
		fuzz_require(getcwd(root.text, sizeof(root.text)));
		fuzz_require(!leap_make_scratch_folder(&scratch, &diag));
		atexit(remove_scratch);
		/* Otherwise each import would wait for git. */
		setenv("PATH", scratch.text, 1);
	}
	fuzz_require(!chdir(scratch.text) && !mkdir("run", 0777));
	targets[i].run(input);
	fuzz_require(!nftw(".", remove_below, 8, FTW_DEPTH | FTW_PHYS));
	fuzz_require(!chdir(root.text));
}
