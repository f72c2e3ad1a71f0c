#include "run/flags.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"

/* In the order of enum leap_flag's bits. */
static const char *const flag_names[] = {
	"gap",		"clipped",  "short",   "outside",    "unclosed",
	"coarse-sync",	"failed",   "warmup",  "suspect",    "part-time",
	"paused",	"off-rate", "overlap", "correlated", "unresolved",
	"non-additive", "unnamed",  "exited",  "below-idle", "aperiodic",
	"timed-out",
};

struct leap_flag_names leap_flag_names(unsigned int flags, char separator)
{
	struct leap_flag_names names = { "ok" };
	char *end = names.text;

	for (size_t i = 0; i < LEAP_COUNT(flag_names); i++) {
		if (!(flags & 1U << i))
			continue;
		if (end != names.text)
			*end++ = separator;
		end = stpcpy(end, flag_names[i]);
	}
	return names;
}

unsigned int leap_flag_find(const char *name, size_t length)
{
	/* A shortcut: the reader tries every line's END as a flag. */
	if (!length || (*name >= '0' && *name <= '9'))
		return 0;
	/* A profile's flags are ordinary words in a control file. */
	for (size_t i = 0; 1U << i < LEAP_FLAG_UNRESOLVED; i++)
		if (strlen(flag_names[i]) == length &&
		    !strncasecmp(name, flag_names[i], length))
			return 1U << i;
	return 0;
}

struct leap_hint leap_flag_hint(const char *name)
{
	const char *names[LEAP_COUNT(flag_names)];
	size_t count = 0;

	for (size_t i = 0; i < LEAP_COUNT(flag_names); i++)
		if (!(LEAP_FLAGS_OF_TAGS & 1U << i))
			names[count++] = flag_names[i];
	return leap_hint(name, names, count);
}
