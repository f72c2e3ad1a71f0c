#include "acquire/workload/factor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define DIGITS "0123456789"
/* The difference of two such numbers still fits in 63 bits. */
#define MOST_DIGITS 18
#define RANGE_FORM \
	"write a range as FIRST..LAST or FIRST..LAST..STEP, such as 1..9..2"

enum {
	FIRST,
	LAST,
	STEP,
	RANGE_PARTS
};

/* A number in a range, as it was written. */
struct bound {
	bool negative;
	const char *whole;
	size_t whole_digits;
	const char *fraction;
	size_t decimals;
};

/* Returns the position after the number at `text`, or NULL if none is there. */
static const char *scan_bound(const char *text, struct bound *bound)
{
	*bound = (struct bound){ .negative = *text == '-' };
	bound->whole = text + bound->negative;
	bound->whole_digits = strspn(bound->whole, DIGITS);
	text = bound->whole + bound->whole_digits;
	if (*text == '.') {
		bound->fraction = text + 1;
		bound->decimals = strspn(bound->fraction, DIGITS);
	}
	if (!bound->whole_digits)
		return NULL;
	return bound->decimals ? bound->fraction + bound->decimals : text;
}

/* Returns how many numbers make up all of `text`, or 0 if it is no range. */
static size_t scan_range(const char *text, struct bound bounds[RANGE_PARTS])
{
	for (size_t part = FIRST; part < RANGE_PARTS; part++) {
		text = scan_bound(text, &bounds[part]);
		if (text && !*text)
			return part == FIRST ? 0 : part + 1;
		if (!text || strncmp(text, "..", 2) != 0)
			return 0;
		text += 2;
	}
	return 0;
}

/* Text such as ../data or v1..v2 is a value, but 1..9:2 is surely a slip. */
static bool resembles_range(const char *text)
{
	return strstr(text, "..") && strpbrk(text, DIGITS) &&
	       !text[strspn(text, DIGITS ".+-: ")];
}

static int64_t scaled(const struct bound *bound, size_t decimals)
{
	int64_t value = 0;

	for (size_t i = 0; i < bound->whole_digits; i++)
		value = value * 10 + (bound->whole[i] - '0');
	for (size_t i = 0; i < decimals; i++)
		value = value * 10 +
			(i < bound->decimals ? bound->fraction[i] - '0' : 0);
	return bound->negative ? -value : value;
}

/* Returns why the text is no usable range, or NULL. */
static const char *take_range(const char *text, struct leap_factor *factor)
{
	struct bound bounds[] = { [STEP] = { .whole = "1",
					     .whole_digits = 1 } };
	size_t parts = scan_range(text, bounds);
	size_t decimals = 0;
	size_t whole_digits = 0;
	int64_t span;

	if (!parts)
		return RANGE_FORM;
	for (size_t i = 0; i < parts; i++) {
		decimals = MAX(decimals, bounds[i].decimals);
		whole_digits = MAX(whole_digits, bounds[i].whole_digits);
		if (i != STEP && *bounds[i].whole == '0')
			factor->width =
				MAX(factor->width, (int)bounds[i].whole_digits);
	}
	if (whole_digits + decimals > MOST_DIGITS)
		return "a range's numbers have 18 digits at most; list them";
	if (decimals && parts <= STEP)
		return "a range with decimals needs a step, as in 0.5..2..0.25";
	factor->decimals = (int)decimals;
	factor->first = scaled(&bounds[FIRST], decimals);
	factor->step = scaled(&bounds[STEP], decimals);
	span = scaled(&bounds[LAST], decimals) - factor->first;
	if (!factor->step || (factor->step < 0 && span > 0))
		return "that step never leads to the last value; give one "
		       "above 0";
	if (span < 0 && factor->step > 0)
		factor->step = -factor->step;
	factor->count = (uint64_t)(span / factor->step) + 1;
	return NULL;
}

static int take_list(char *values, struct leap_factor *factor,
		     struct leap_diag *diag)
{
	bool warned = false;

	while (values) {
		const char *value = strsep(&values, ",");

		if (!warned && resembles_range(value)) {
			leap_warn(diag,
				  "--scan %s: in a list, \"%s\" is one value "
				  "and no range; list its numbers if you "
				  "meant those",
				  factor->name, value);
			warned = true;
		}
		if (LEAP_PUSH(factor->listed, value))
			return leap_fail_memory(diag);
	}
	factor->count = factor->listed.count;
	return 0;
}

int leap_factor_parse(const char *text, struct leap_factor *factor,
		      struct leap_diag *diag)
{
	size_t name_bytes = strcspn(text, "=");
	const char *fault;
	char *values;

	*factor = (struct leap_factor){ .name = strdup(text) };
	if (!factor->name)
		return leap_fail_memory(diag);
	if (!name_bytes || !text[name_bytes] || !text[name_bytes + 1])
		return leap_fail(diag, -EINVAL,
				 "--scan %.200s: write it as NAME=a,b,c or "
				 "NAME=FIRST..LAST",
				 text);
	factor->name[name_bytes] = '\0';
	values = factor->name + name_bytes + 1;
	if (!resembles_range(values))
		return take_list(values, factor, diag);
	fault = take_range(values, factor);
	return fault ? leap_fail(diag, -EINVAL, "--scan %.200s: %s", text,
				 fault) :
		       0;
}

const char *leap_factor_value(const struct leap_factor *factor, uint64_t place,
			      struct leap_numeral *room)
{
	int64_t value = factor->first + (int64_t)place * factor->step;
	char digits[MOST_DIGITS + 2];
	int count;

	if (factor->listed.count)
		return factor->listed.at[place];
	count = snprintf(digits, sizeof(digits), "%0*" PRIdMAX,
			 MAX(factor->width, 1) + factor->decimals,
			 imaxabs(value));
	snprintf(room->text, sizeof(room->text), "%s%.*s%s%s",
		 value < 0 ? "-" : "", count - factor->decimals, digits,
		 factor->decimals ? "." : "",
		 digits + count - factor->decimals);
	return room->text;
}

bool leap_factor_is(const struct leap_factor *factor, uint64_t place,
		    const char *text)
{
	size_t decimals = (size_t)factor->decimals;
	struct bound bound;
	const char *end;

	if (factor->listed.count)
		return !strcmp(factor->listed.at[place], text);
	end = scan_bound(text, &bound);
	if (!end || *end || bound.whole_digits + decimals > MOST_DIGITS)
		return false;
	for (size_t i = decimals; i < bound.decimals; i++)
		if (bound.fraction[i] != '0')
			return false;
	return scaled(&bound, decimals) ==
	       factor->first + (int64_t)place * factor->step;
}

void leap_factor_free(struct leap_factor *factor)
{
	free(factor->name);
	free((void *)factor->listed.at);
}
