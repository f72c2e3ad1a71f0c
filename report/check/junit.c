#include "report/check/junit.h"

#include <string.h>

#include "base/escape.h"
#include "report/check/check_text.h"

static void put(const char *text, FILE *out)
{
	leap_put_markup(out, LEAP_MARKUP_XML, text, strlen(text));
}

/* Viewers show a skipped test as green, so undecided is a failure. */
static void end_case(FILE *out, enum leap_verdict verdict, const char *message)
{
	const char *element = verdict == LEAP_PASSED   ? "system-out" :
			      verdict == LEAP_UNUSABLE ? "error" :
							 "failure";

	fprintf(out, "\">\n      <%s", element);
	if (verdict != LEAP_PASSED) {
		fprintf(out, " type=\"%s\" message=\"",
			leap_verdict_names[verdict]);
		put(message, out);
		fputc('"', out);
	}
	fputc('>', out);
	put(message, out);
	fprintf(out, "</%s>\n    </testcase>\n", element);
}

static void begin_case(FILE *out, const struct leap_check *check)
{
	fprintf(out, "    <testcase classname=\"leap%s\" name=\"",
		check->simulated ? ".simulated" : "");
}

static void put_property(FILE *out, const char *name, const char *value)
{
	if (!value)
		return;
	fprintf(out, "      <property name=\"%s\" value=\"", name);
	put(value, out);
	fputs("\"/>\n", out);
}

void leap_junit_write(FILE *out, const struct leap_check *check)
{
	size_t own_errors = check->error != NULL;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuites>\n"
		"  <testsuite name=\"leap check%s\" tests=\"%zu\" "
		"failures=\"%zu\" errors=\"%zu\" skipped=\"0\">\n"
		"    <properties>\n",
		check->simulated ? " (" LEAP_CHECK_SIMULATED ")" : "",
		check->findings.count + own_errors,
		check->counts[LEAP_EXCEEDED] + check->counts[LEAP_UNDECIDED],
		check->counts[LEAP_UNUSABLE] + own_errors);
	put_property(out, "run", check->run_name);
	put_property(out, "against", check->reference);
	if (check->more_baselines)
		put_property(
			out, "baselines",
			leap_phrase("%zu", check->more_baselines + 1).text);
	fputs("    </properties>\n", out);
	if (check->error) {
		begin_case(out, check);
		fputs("budget", out);
		end_case(out, LEAP_UNUSABLE, check->error);
	}
	for (size_t i = 0; i < check->findings.count; i++) {
		const struct leap_finding *finding = &check->findings.at[i];
		struct leap_phrase sentence = leap_finding_sentence(finding);

		begin_case(out, check);
		leap_finding_put_subject(out, finding, put);
		fprintf(out, " at most %s",
			leap_limit_amount(finding->limit, false).text);
		end_case(out, finding->verdict,
			 finding->error ? finding->error : sentence.text);
	}
	fputs("  </testsuite>\n</testsuites>\n", out);
}
