/* Describes a run's machine, for the paragraph of methods. */
#ifndef LEAP_REPORT_TABLES_METHODS_HOST_H
#define LEAP_REPORT_TABLES_METHODS_HOST_H

#include "base/json.h"
#include "report/tables/paper.h"

/*
 * Returns a clause such as "the host (2 logical CPUs) ran Debian", which
 * `texts` owns, or NULL if run.json's `machine` says nothing.
 */
const char *leap_methods_host(struct leap_paper *texts, const cJSON *machine);

#endif
