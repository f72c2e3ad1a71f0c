#include "report/plot/svg_caveat.h"

#include <stdio.h>
#include <string.h>

#include "base/print.h"

#define MOST_CAVEATS 6
#define MOST_CAUSE_BYTES 400

/* A warning that contains one of these is left out. All others are shown. */
static const char *const needless[] = {
	"its supply is assumed", /* the key says it once for all rails */
	"has no effect here",
};

static bool is_of_rail(const char *warning, const char *rail)
{
	struct leap_phrase prefix = leap_phrase("rail %s: ", rail);

	return !strncmp(warning, prefix.text, strlen(prefix.text));
}

static bool bears_on(const struct leap_svg_subject *subject,
		     const char *warning)
{
	const struct leap_report *report = subject->report;

	for (size_t i = 0; i < LEAP_COUNT(needless); i++)
		if (strstr(warning, needless[i]))
			return false;
	if (!subject->net && strstr(warning, "widens the net figures"))
		return false;
	for (size_t i = 0; i < report->rail_count; i++)
		if (subject->rails[i] &&
		    (i == report->board->rail_count ||
		     is_of_rail(warning, report->rail_names[i])))
			return true;
	for (size_t rail = 0; rail < report->rail_count; rail++)
		if (is_of_rail(warning, report->rail_names[rail]))
			return false;
	return true;
}

static void put_caveat(struct leap_svg_sheet *sheet, const char *warning)
{
	const char *colon = strstr(warning, ": ");
	const char *slash =
		colon ? memrchr(warning, '/', (size_t)(colon - warning)) : NULL;
	const char *cause = warning;
	const char *remedy;
	size_t bytes;

	if (slash && slash + 1 < colon && strncmp(warning, "rail ", 5) != 0)
		cause = slash + 1;
	remedy = strstr(cause, "; ");
	bytes = remedy ? (size_t)(remedy - cause) : strlen(cause);
	leap_svg_note(sheet, "Warning: %.*s.",
		      bytes < MOST_CAUSE_BYTES ? (int)bytes : MOST_CAUSE_BYTES,
		      cause);
}

void leap_svg_caveats(struct leap_svg_sheet *sheet,
		      const struct leap_svg_subject *subject,
		      const cJSON *warnings)
{
	size_t count = 0;

	for (const cJSON *at = warnings ? warnings->child : NULL; at;
	     at = at->next)
		if (bears_on(subject, at->valuestring) &&
		    count++ < MOST_CAVEATS)
			put_caveat(sheet, at->valuestring);
	if (count > MOST_CAVEATS)
		leap_svg_note(sheet,
			      "Further warnings, which leap plot printed: %zu.",
			      count - MOST_CAVEATS);
}
