/* A paper's table in LaTeX. */
#ifndef LEAP_REPORT_TABLES_PAPER_LATEX_H
#define LEAP_REPORT_TABLES_PAPER_LATEX_H

#include "report/tables/paper_view.h"

/*
 * Writes a `table` that needs no package, or several if it is longer than a
 * page. It changes the view to fit the page of a plain article, and warns if it
 * cannot. It sets the table's `failed` if memory runs out.
 */
void leap_paper_latex(FILE *out, struct leap_paper_view *view,
		      struct leap_diag *diag);

#endif
