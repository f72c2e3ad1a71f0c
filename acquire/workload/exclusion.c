#include "acquire/workload/exclusion.h"

#include <stdlib.h>

#include "base/suggest.h"

static int find_value(const char *option, const struct leap_factor *factor,
		      const char *value, struct leap_diag *diag)
{
	struct leap_numeral first, last;

	for (uint64_t place = 0; place < factor->count; place++)
		if (leap_factor_is(factor, place, value))
			return 0;
	if (factor->listed.count)
		return leap_fail(diag, -EINVAL,
				 "--exclude %.200s: %s has no value \"%s\"; %s",
				 option, factor->name, value,
				 leap_hint(value, factor->listed.at,
					   factor->listed.count)
					 .text);
	return leap_fail(diag, -EINVAL,
			 "--exclude %.200s: %s has no value \"%s\"; use one "
			 "that its range from %s to %s has",
			 option, factor->name, value,
			 leap_factor_value(factor, 0, &first),
			 leap_factor_value(factor, factor->count - 1, &last));
}

int leap_exclusion_parse(const char *text, const struct leap_factors *factors,
			 struct leap_exclusion *exclusion,
			 struct leap_diag *diag)
{
	struct leap_excluded_value value = { .factor = factors->count };
	char *rest = strdup(text);

	*exclusion = (struct leap_exclusion){ .copy = rest };
	if (!rest)
		return leap_fail_memory(diag);
	if (!factors->count || text[strcspn(text, "=,")] != '=')
		return leap_fail(diag, -EINVAL,
				 "--exclude %.200s: write it as NAME=A,NAME=B, "
				 "with names that --scan gives",
				 text);
	while (rest) {
		char *piece = strsep(&rest, ",");
		const char *name =
			strchr(piece, '=') ? strsep(&piece, "=") : NULL;

		if (name)
			value.factor = leap_index_of(name, factors->names,
						     factors->count);
		if (name && value.factor == factors->count)
			return leap_fail(
				diag, -EINVAL,
				"--exclude %.200s: no --scan is named \"%s\"; "
				"%s",
				text, name,
				leap_hint(name, factors->names, factors->count)
					.text);
		if (find_value(text, &factors->at[value.factor], piece, diag))
			return -EINVAL;
		value.text = piece;
		exclusion->named |= 1U << value.factor;
		if (LEAP_PUSH(exclusion->values, value))
			return leap_fail_memory(diag);
	}
	return 0;
}

bool leap_exclusion_matches(const struct leap_exclusion *exclusion,
			    const struct leap_factors *factors,
			    const struct leap_combination *combination)
{
	uint32_t matched = 0;

	for (size_t i = 0; i < exclusion->values.count; i++) {
		const struct leap_excluded_value *value =
			&exclusion->values.at[i];

		if (leap_factor_is(&factors->at[value->factor],
				   combination->places[value->factor],
				   value->text))
			matched |= 1U << value->factor;
	}
	return (matched & combination->used) == exclusion->named;
}

void leap_exclusion_free(struct leap_exclusion *exclusion)
{
	free(exclusion->copy);
	free(exclusion->values.at);
}
