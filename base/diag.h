/*
 * Carries errors and warnings to the user.
 *
 * Functions return 0 or a negative errno. A function that takes a struct
 * leap_diag also leaves a message there when it fails, in the form
 * "FILE:LINE: cause; remedy". Only cli/ prints those messages.
 */
#ifndef LEAP_BASE_DIAG_H
#define LEAP_BASE_DIAG_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks a function whose argument number `at` is a printf() format. */
#define LEAP_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/*
 * The errno for a link that root must not follow; see base/safe_path.h. No
 * system call that leap makes returns it.
 */
#define LEAP_EPLANTED ENOLINK

/* The last error, and where warnings go. A zeroed one is ready for use. */
struct leap_diag {
	char error[1024];
	/* Receives each warning at once. NULL drops the warnings. */
	void (*on_warning)(void *context, const char *message);
	void *context;
	size_t warning_count;
	/* The format of the warning being passed on, which tells its kind. */
	const char *warning_format;
	/* The warnings are for a short text, so they should keep to a line. */
	bool wants_brevity;
};

/*
 * Formats "PATH:LINE: " and a message, and passes that on as a warning or
 * stores it as the error. A `path` of NULL and a `line` of 0 are left out. The
 * message may quote the error that it replaces. Call it through the macros
 * below.
 */
void leap_diagnose(struct leap_diag *diag, bool warning, const char *path,
		   uint64_t line, const char *format, ...) LEAP_PRINTF(5);

/* Stores an error, given as a format and its arguments. */
#define leap_set_error(diag, ...) \
	leap_diagnose(diag, false, NULL, 0, __VA_ARGS__)

/* Stores an error, given as a path, a line, a format and its arguments. */
#define leap_set_line_error(diag, ...) leap_diagnose(diag, false, __VA_ARGS__)

/* Passes on a warning, given as a format and its arguments. */
#define leap_warn(diag, ...) leap_diagnose(diag, true, NULL, 0, __VA_ARGS__)

/* Passes on a warning, given as a path, a line, a format and its arguments. */
#define leap_warn_line(diag, ...) leap_diagnose(diag, true, __VA_ARGS__)

/* Works like leap_set_error(), and evaluates to `code`. */
#define leap_fail(diag, code, ...) (leap_set_error(diag, __VA_ARGS__), (code))

/* Works like leap_set_line_error(), and evaluates to -EINVAL. */
#define leap_fail_line(...) (leap_set_line_error(__VA_ARGS__), -EINVAL)

/* What a message about memory names: a file being read, or else the job's. */
enum leap_subject {
	LEAP_SUBJECT_JOB, /* a run, or the file that the work grows with */
	LEAP_SUBJECT_READ,
};

/*
 * Notes what the process is working on, since the code in which memory runs out
 * seldom knows that. A `path` of "" ends the note.
 */
void leap_note_subject(enum leap_subject kind, const char *path);

/*
 * Notes that a temporary folder refused to hold `bytes` of what would otherwise
 * be in memory, with the errno `number`. `folder` must stay valid, and NULL
 * ends the note.
 */
void leap_note_full_folder(const char *folder, int number, size_t bytes);

/*
 * Stores "SUBJECT: out of memory; remedy", or else the cause and the remedy for
 * a folder that this thread has noted since the last call.
 */
void leap_set_memory_error(struct leap_diag *diag);

/* Stores that message, and returns -ENOMEM. */
static inline int leap_fail_memory(struct leap_diag *diag)
{
	leap_set_memory_error(diag);
	return -ENOMEM;
}

/*
 * Notes that code which cannot fail has left something out for want of memory,
 * such as a warning or a file that is optional. Results are suspect from then
 * on.
 */
void leap_note_omission(void);

/* Does the same for another cause, which is a negative errno and its error. */
void leap_note_omission_for(int code, const struct leap_diag *cause);

/* Returns 0, or else the errno and the message of the first such omission. */
int leap_check_omissions(struct leap_diag *diag);

/* Stores "PATH: cannot ACTION: reason; remedy" for the errno `number`. */
void leap_set_file_error(struct leap_diag *diag, int number, const char *action,
			 const char *path);

/* Stores that message for the current errno, and returns the errno negated. */
static inline int leap_fail_file(struct leap_diag *diag, const char *action,
				 const char *path)
{
	int code = -errno;

	leap_set_file_error(diag, -code, action, path);
	return code < 0 ? code : -EIO;
}

#endif
