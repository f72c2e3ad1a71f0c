/* Texts in which {NAME} stands for a parameter's value. */
#ifndef LEAP_ACQUIRE_WORKLOAD_TEMPLATE_H
#define LEAP_ACQUIRE_WORKLOAD_TEMPLATE_H

#include "acquire/workload/exclusion.h"

/* Returns a bit for each factor that `text` names. `text` may be NULL. */
uint32_t leap_template_uses(const char *text,
			    const struct leap_factors *factors);

/*
 * Returns a copy of `text`, to free(), with the combination's values in it, or
 * NULL without memory. The combination must have each factor that `text` names.
 * A value is not looked at again, so one that holds {NAME} stays as it is.
 */
char *leap_template_fill(const char *text, const struct leap_factors *factors,
			 const struct leap_combination *combination);

/*
 * Warns if `text`, which may be NULL, has a word in braces that is nearly a
 * factor's name. Other braces are the shell's or a program's.
 */
void leap_template_warn_of_slip(const char *text,
				const struct leap_factors *factors,
				struct leap_diag *diag);

#endif
