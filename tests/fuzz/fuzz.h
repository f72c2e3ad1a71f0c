/*
 * Fuzz targets. Each takes any bytes, and aborts where leap breaks a promise.
 * libfuzzer.c searches for such bytes, and replay.c runs those in inputs/.
 * Both start in the repository's root.
 */
#ifndef LEAP_TESTS_FUZZ_H
#define LEAP_TESTS_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "run/folder.h"

struct fuzz_input {
	const uint8_t *data;
	size_t bytes;
	size_t variant; /* any number; it picks among a target's commands */
};

/* No target has more. */
#define FUZZ_VARIANTS 18

#define FUZZ_PICK(input, list) ((list)[(input)->variant % LEAP_COUNT(list)])

/* Runs it in a scratch folder that is empty but for an empty run/. */
void fuzz_run(const char *target, const struct fuzz_input *input);

void fuzz_fail(const char *format, ...) LEAP_PRINTF(1)
	__attribute__((noreturn));

#define fuzz_require(condition)                                            \
	do {                                                               \
		if (!(condition))                                          \
			fuzz_fail("%s:%d: not so: %s", __FILE__, __LINE__, \
				  #condition);                             \
	} while (0)

void fuzz_write(const char *path, const void *data, size_t bytes);
void fuzz_write_text(const char *path, const char *text);

/*
 * Fills run/ with the capture, calipers and run.json of a run in tests/data/.
 */
void fuzz_copy_run(const char *name);

/* Does so with version-1. */
void fuzz_copy_stored_run(void);

/*
 * Runs one of leap's commands, given as words between spaces, and returns its
 * status. A refusal must come with a reason. Messages must be free of control
 * codes, and so must the output, unless it is in a --format for programs.
 */
int fuzz_command(const char *line);

/* One of the commands that read run/. */
void fuzz_analyse(const struct fuzz_input *input);

void fuzz_arguments(const struct fuzz_input *input);
void fuzz_board(const struct fuzz_input *input);
void fuzz_budget(const struct fuzz_input *input);
void fuzz_capture(const struct fuzz_input *input);
void fuzz_context(const struct fuzz_input *input);
void fuzz_control(const struct fuzz_input *input);
void fuzz_design(const struct fuzz_input *input);
void fuzz_eembc(const struct fuzz_input *input);
void fuzz_ftdi(const struct fuzz_input *input);
void fuzz_git(const struct fuzz_input *input);
void fuzz_iio(const struct fuzz_input *input);
void fuzz_info(const struct fuzz_input *input);
void fuzz_jls(const struct fuzz_input *input);
void fuzz_joulescope(const struct fuzz_input *input);
void fuzz_journal(const struct fuzz_input *input);
void fuzz_load(const struct fuzz_input *input);
void fuzz_log(const struct fuzz_input *input);
void fuzz_marks(const struct fuzz_input *input);
void fuzz_mcc(const struct fuzz_input *input);
void fuzz_pi5(const struct fuzz_input *input);
void fuzz_powersensor(const struct fuzz_input *input);
void fuzz_ppk(const struct fuzz_input *input);
void fuzz_ppk2(const struct fuzz_input *input);
void fuzz_ppk2_live(const struct fuzz_input *input);
void fuzz_kept(const struct fuzz_input *input);
void fuzz_profile(const struct fuzz_input *input);
void fuzz_recording(const struct fuzz_input *input);
void fuzz_rld(const struct fuzz_input *input);
void fuzz_sigrok(const struct fuzz_input *input);
void fuzz_spec(const struct fuzz_input *input);
void fuzz_stpower(const struct fuzz_input *input);
void fuzz_stream(const struct fuzz_input *input);
void fuzz_sync(const struct fuzz_input *input);
void fuzz_table(const struct fuzz_input *input);

#endif
