/* Tells how the sessions of a pool differ in where and how they were made. */
#ifndef LEAP_REPORT_POOL_SETUPS_H
#define LEAP_REPORT_POOL_SETUPS_H

#include "report/pool/pooling.h"

/*
 * Warns of the machines, boards, options and labels that differ from those of
 * the first part. Returns 0, or -ENOMEM with a message.
 */
int leap_pooling_warn_of_setups(const struct leap_pooling *pool,
				struct leap_diag *diag);

#endif
