/* Writes a check as Markdown for GitHub and GitLab. */
#ifndef LEAP_REPORT_CHECK_MARKDOWN_H
#define LEAP_REPORT_CHECK_MARKDOWN_H

#include "report/check/check.h"

/*
 * Writes a table with a row for each finding, whose figures may be `rounded` to
 * their uncertainty. Users' names stay text. Write
 * errors show in ferror(out).
 */
void leap_markdown_write(FILE *out, const struct leap_check *check,
			 bool rounded);

#endif
