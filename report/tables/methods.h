/* A paragraph for a paper, on how a run was measured. */
#ifndef LEAP_REPORT_TABLES_METHODS_H
#define LEAP_REPORT_TABLES_METHODS_H

#include "report/tables/paper_write.h"
#include "report/tags/summary.h"

/*
 * Writes the paragraph as one line, for the figures of `rail`, in any format
 * but CSV. It states only what the run recorded. Returns 0 or -ENOMEM.
 */
int leap_methods_write(FILE *out, const struct leap_results *results,
		       size_t rail, enum leap_paper_format format,
		       struct leap_diag *diag);

#endif
