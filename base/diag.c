#include "base/diag.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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
