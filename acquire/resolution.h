/* How finely a rig's sensors resolve time, as far as its header tells. */
#ifndef LEAP_ACQUIRE_RESOLUTION_H
#define LEAP_ACQUIRE_RESOLUTION_H

#include "capture/header.h"

/* Returns the longest period or response of any rail, or 0 without rails. */
double leap_slowest_response_s(const struct leap_header *header);

#endif
