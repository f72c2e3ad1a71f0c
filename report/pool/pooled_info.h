/* Joins the run.json of each session into one that describes them all. */
#ifndef LEAP_REPORT_POOL_POOLED_INFO_H
#define LEAP_REPORT_POOL_POOLED_INFO_H

#include "report/pool/pooling.h"

/*
 * Adds the commands, metrics and iterations of `part`, which is the pool's
 * `session` from 0, to `*info`, which the first call makes from that part's
 * other keys. The iterations' numbers rise by `rounds_before`, and
 * `*last_round` rises to the highest. Returns 0 or -ENOMEM.
 */
int leap_pooled_info_add(cJSON **info, const struct leap_pooling_part *part,
			 size_t session, uint32_t rounds_before,
			 uint32_t *last_round);

#endif
