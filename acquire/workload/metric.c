#include "acquire/workload/metric.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/utf8.h"

#define SPACE " \t\r\n"

/* With a space before the first =, the name was most likely left out. */
static bool is_name(const char *text, size_t bytes)
{
	for (size_t at = 0, step; at < bytes; at += step) {
		step = leap_utf8_printable_length(text + at);
		if (!step || text[at] == ' ')
			return false;
	}
	return bytes && bytes <= LEAP_LONGEST_METRIC_NAME;
}

int leap_metrics_add(struct leap_metrics *metrics, const char *text,
		     struct leap_diag *diag)
{
	size_t name_bytes = strcspn(text, "=");
	struct leap_metric made = { .script = text + name_bytes + 1 };

	if (!text[name_bytes] || !is_name(text, name_bytes) ||
	    !made.script[strspn(made.script, SPACE)])
		return leap_fail(diag, -EINVAL,
				 "--metric %.200s: write it as NAME=COMMAND, "
				 "with a name of one short word",
				 text);
	memcpy(made.name, text, name_bytes);
	for (size_t i = 0; i < metrics->count; i++)
		if (!strcmp(metrics->at[i].name, made.name))
			return leap_fail(diag, -EINVAL,
					 "--metric %s is given twice; give "
					 "each a name of its own",
					 made.name);
	if (metrics->count == LEAP_MOST_METRICS)
		return leap_fail(diag, -EINVAL,
				 "--metric: a run has %d metrics at most",
				 LEAP_MOST_METRICS);
	metrics->at[metrics->count++] = made;
	return 0;
}

struct leap_metric_output leap_metric_parse(const char *text, size_t bytes)
{
	struct leap_metric_output output = {
		.endless = bytes >= LEAP_METRIC_OUTPUT_BYTES
	};
	char copy[LEAP_METRIC_OUTPUT_BYTES + 1] = "";
	char *start;

	if (output.endless)
		bytes = LEAP_METRIC_OUTPUT_BYTES;
	/* A NUL would end the text early, and hide what follows it. */
	for (size_t i = 0; i < bytes; i++)
		copy[i] = (char)(text[i] ? text[i] : '?');
	while (bytes && strchr(SPACE, copy[bytes - 1]))
		copy[--bytes] = '\0';
	start = copy + strspn(copy, SPACE);
	if (output.endless || leap_parse_double(start, &output.value))
		output.value = NAN;
	memcpy(output.excerpt,
	       leap_utf8_shorten(start, sizeof(output.excerpt) - 1).text,
	       sizeof(output.excerpt) - 1);
	return output;
}
