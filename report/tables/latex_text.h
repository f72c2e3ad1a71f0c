/* Users' text in a LaTeX document that may load no package. */
#ifndef LEAP_REPORT_TABLES_LATEX_TEXT_H
#define LEAP_REPORT_TABLES_LATEX_TEXT_H

#include <stdio.h>

/*
 * Writes `text` so that it prints as itself. A character that the default fonts
 * lack prints as its code point, such as [U+4E2D], and a control character as
 * '?'. Unless `widest_em` is 0, a word that is wider than that may be broken.
 */
void leap_latex_put(FILE *out, const char *text, double widest_em);

/* Returns a slight overestimate of the text's width in Computer Modern. */
double leap_latex_em(const char *text);

#endif
