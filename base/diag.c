#include "base/diag.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static pthread_mutex_t notes_lock = PTHREAD_MUTEX_INITIALIZER;
static char subjects[LEAP_SUBJECT_READ + 1][512];
static struct leap_diag first_omission;
static int first_omission_code;

static _Thread_local struct full_folder {
	const char *path;
	int number;
	size_t bytes;
} full_folder;

void leap_diagnose(struct leap_diag *diag, bool warning, const char *path,
		   uint64_t line, const char *format, ...)
{
	/* The arguments may point into the error that this one replaces. */
	char message[sizeof(diag->error)] = "";
	va_list args;

	if (path && line)
		snprintf(message, sizeof(message), "%s:%" PRIu64 ": ", path,
			 line);
	else if (path)
		snprintf(message, sizeof(message), "%s: ", path);
	va_start(args, format);
	vsnprintf(strchr(message, '\0'), sizeof(message) - strlen(message),
		  format, args);
	va_end(args);
	diag->warning_count += warning;
	diag->warning_format = format;
	if (!warning)
		memcpy(diag->error, message, sizeof(message));
	else if (diag->on_warning)
		diag->on_warning(diag->context, message);
}

static const char *file_remedy(int number)
{
	switch (number) {
	case ENOENT:
	case ENOTDIR:
	case EISDIR:
		return "; check the path";
	case EACCES:
	case EPERM:
	case EROFS:
		return "; check the permissions, or use another folder";
	case ENOSPC:
	case EDQUOT:
		return "; the disk is full: free some space, or use another";
	case EFBIG:
		return "; raise the file size limit (ulimit -f), or use "
		       "another disk";
	case ENOMEM:
		return "; end other programs, or raise any limit (ulimit -v)";
	case LEAP_EPLANTED:
		return "; root follows none, so remove it, or give the real "
		       "path";
	default:
		return "";
	}
}

void leap_set_file_error(struct leap_diag *diag, int number, const char *action,
			 const char *path)
{
	leap_set_error(diag, "%s: cannot %s: %s%s", path, action,
		       number == LEAP_EPLANTED ?
			       "it leads through another user's link in a "
			       "shared folder" :
			       strerror(number),
		       file_remedy(number));
}

void leap_note_subject(enum leap_subject kind, const char *path)
{
	pthread_mutex_lock(&notes_lock);
	snprintf(subjects[kind], sizeof(subjects[kind]), "%s", path);
	pthread_mutex_unlock(&notes_lock);
}

void leap_note_full_folder(const char *folder, int number, size_t bytes)
{
	full_folder = (struct full_folder){ folder, number, bytes };
}

static bool is_limited(int resource)
{
	struct rlimit limit;

	return !getrlimit(resource, &limit) && limit.rlim_cur != RLIM_INFINITY;
}

static void set_memory_error(struct leap_diag *diag, const char *subject)
{
	static const char less[] = "give leap less at a time: fewer calipers "
				   "or tags, or a part of a run, from `leap "
				   "trim`";

	if (full_folder.path)
		leap_set_line_error(
			diag, subject, 0,
			"cannot keep %zu MB of working results in %s: %s; %s, "
			"or %s",
			full_folder.bytes / 1000000, full_folder.path,
			strerror(full_folder.number),
			full_folder.number == EFBIG ?
				"raise the file size limit (ulimit -f)" :
				"set TMPDIR to a folder with room",
			less);
	else
		leap_set_line_error(
			diag, subject, 0, "out of memory; %s, or %s",
			is_limited(RLIMIT_AS) ? "raise the limit (ulimit -v)" :
						"end other programs",
			less);
	full_folder.path = NULL;
}

void leap_set_memory_error(struct leap_diag *diag)
{
	const char *subject = subjects[LEAP_SUBJECT_READ];

	pthread_mutex_lock(&notes_lock);
	if (!*subject)
		subject = subjects[LEAP_SUBJECT_JOB];
	set_memory_error(diag, *subject ? subject : NULL);
	pthread_mutex_unlock(&notes_lock);
}

void leap_note_omission_for(int code, const struct leap_diag *cause)
{
	pthread_mutex_lock(&notes_lock);
	if (!first_omission_code) {
		first_omission = *cause;
		first_omission_code = code;
	}
	pthread_mutex_unlock(&notes_lock);
}

void leap_note_omission(void)
{
	struct leap_diag diag = { 0 };

	leap_note_omission_for(leap_fail_memory(&diag), &diag);
}

int leap_check_omissions(struct leap_diag *diag)
{
	int ret = 0;

	pthread_mutex_lock(&notes_lock);
	if (first_omission_code)
		ret = leap_fail(diag, first_omission_code, "%s",
				first_omission.error);
	pthread_mutex_unlock(&notes_lock);
	return ret;
}
