/* Finds whatever makes the mean and interval of a summary's row misleading. */
#ifndef LEAP_REPORT_TAGS_DOUBTS_H
#define LEAP_REPORT_TAGS_DOUBTS_H

#include "report/tags/causes.h"

enum leap_doubt {
	LEAP_DOUBT_OVERLAP,
	LEAP_DOUBT_WARMUP,
	LEAP_DOUBT_TREND,
	LEAP_DOUBT_CORRELATED,
	LEAP_DOUBT_OUTLIERS,
	LEAP_DOUBT_SHORT,
	LEAP_DOUBT_TIMED_OUT,
	LEAP_DOUBTS
};

/* A word for each, to mark a row with. Some are also the names of flags. */
extern const char *const leap_doubt_names[LEAP_DOUBTS];

/* What a row shows. A trend, correlation and outliers follow any warm-up. */
struct leap_findings {
	unsigned int doubts; /* has the bit `1 << doubt` of each */
	size_t warmup; /* how many values it takes */
	double trend_pct;
	size_t outliers;
	/* The recorded condition that may explain each doubt. */
	struct leap_blame blames[LEAP_DOUBTS];
};

/* Examines a row. It looks for causes only if given the row's `summary`. */
struct leap_findings leap_row_findings(const struct leap_summary *summary,
				       const struct leap_summary_row *row);

/* Returns the `doubts` of those findings. */
unsigned int leap_row_doubts(const struct leap_summary_row *row);

static inline bool leap_doubts_have(unsigned int doubts, enum leap_doubt doubt)
{
	return doubts >> doubt & 1;
}

#endif
