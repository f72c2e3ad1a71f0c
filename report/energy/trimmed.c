#include "report/energy/trimmed.h"

#include <xxhash.h>

#include "base/number.h"
#include "report/energy/rail_notes.h"

/* A report finds these again, from the control file and run.json. */
#define REGION_FLAGS (LEAP_FLAG_FAILED | LEAP_FLAG_WARMUP | LEAP_FLAG_PAUSED)
#define KNOWN_FLAGS ((LEAP_FLAG_OFF_RATE << 1) - 1)

#define COPY_FIGURES(from)                                                  \
	.time_err_s = (from)->time_err_s, .energy_j = (from)->energy_j,     \
	.energy_err_j = (from)->energy_err_j, .mean_w = (from)->mean_w,     \
	.peak_w = (from)->peak_w, .coverage = (from)->coverage,             \
	.charge_c = (from)->charge_c, .charge_err_c = (from)->charge_err_c, \
	.mean_a = (from)->mean_a, .min_a = (from)->min_a,                   \
	.peak_a = (from)->peak_a, .mean_v = (from)->mean_v,                 \
	.scatter_err_j = (from)->scatter_err_j,                             \
	.scatter_err_c = (from)->scatter_err_c,                             \
	.accuracy_err_j = (from)->accuracy_err_j

struct leap_kept_reading leap_trimmed_reading(const struct leap_reading *from)
{
	return (struct leap_kept_reading){
		COPY_FIGURES(from),
		.flags = from->flags & ~(unsigned int)REGION_FLAGS
	};
}

/* A line may have been given a flag since, which its region then has. */
static bool find(const struct leap_kept *kept,
		 const struct leap_caliper_line *line,
		 struct leap_kept_reading *readings)
{
	struct leap_kept_key key = leap_kept_key_of(line);
	struct leap_kept_key bare = key;

	bare.flags = 0;
	return leap_kept_find(kept, key, readings) ||
	       (key.flags && leap_kept_find(kept, bare, readings));
}

bool leap_trimmed_recall(const struct leap_maker *maker,
			 const struct leap_region *region,
			 struct leap_reading *readings)
{
	const struct leap_kept *kept = maker->in.kept;
	struct leap_kept_reading stored[LEAP_MAX_SERIES];

	if (!kept)
		return false;
	if (!find(kept, region->caliper, stored)) {
		maker->report->maker->unkept_count++;
		return false;
	}
	for (size_t i = 0; i < kept->rail_count; i++)
		readings[i] = (struct leap_reading){ COPY_FIGURES(&stored[i]),
						     .flags = stored[i].flags &
							      KNOWN_FLAGS };
	return true;
}

void leap_trimmed_prepare(struct leap_curves *curves,
			  const struct leap_kept *kept)
{
	for (size_t i = 0; kept && i < LEAP_MAX_RAILS; i++) {
		struct leap_curve *curve = &curves->of[i];

		curve->original = leap_kept_series(kept, curve->series);
		if (!curve->original)
			continue;
		curve->least = curve->original->least;
		curve->most = curve->original->most;
	}
}

void leap_trimmed_adjust(struct leap_curves *curves)
{
	for (size_t i = 0; i < LEAP_MAX_SERIES; i++) {
		struct leap_curve *curve = &curves->of[i];

		/* The highest mean is no peak. */
		curve->sensor.stepped |= curve->axis->header->trim.rate_hz > 0;
		if (!curve->original)
			continue;
		curve->suspect = curve->original->suspect;
		curve->below_parts = false;
		curve->sensor.part_time = curve->original->part_time;
		curve->sensor.resolution_s = curve->original->resolution_s;
	}
}

const struct leap_board *leap_sensing_board(const struct leap_report *report)
{
	const struct leap_kept_series *kept =
		leap_report_sensed_curve(report, 0)->original;

	return kept && kept->file->board.rail_count ? &kept->file->board :
						      report->board;
}

uint64_t leap_trimmed_idle_key(const struct leap_report *report)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_caliper_line *line =
			leap_report_region(report, i)->caliper;
		struct leap_kept_key key;

		if (strcmp(line->tag, LEAP_TAG_IDLE) != 0)
			continue;
		key = leap_kept_key_of(line);
		key.flags = line->flags;
		sum += XXH3_64bits(&key, sizeof(key));
	}
	return sum;
}

bool leap_trimmed_recall_idle(struct leap_report *report,
			      struct leap_diag *diag)
{
	const struct leap_kept *kept = report->maker->in.kept;
	const cJSON *list;

	if (!kept || leap_json_u64(kept->about, "idle_key", 0) !=
			     leap_trimmed_idle_key(report))
		return false;
	list = leap_json_item(kept->about, "idle");
	for (size_t i = 0; i < report->rail_count; i++) {
		const cJSON *idle = cJSON_GetArrayItem(list, (int)i);

		report->idle[i] = (struct leap_idle){
			leap_json_number(idle, "mean_w", NAN),
			leap_json_number(idle, "ci_half_w", NAN),
			leap_json_number(idle, "ranges_err_w", NAN),
		};
	}
	leap_kept_warn(kept, "idle_warnings", diag);
	return true;
}

static struct leap_phrase stretch_text(const struct leap_trimming *trim)
{
	struct leap_phrase text = { "the time" };

	if (isfinite(trim->from_s))
		leap_append(text.text, sizeof(text.text), " from %s s",
			    leap_digits(trim->from_s, 12).text);
	if (isfinite(trim->to_s))
		leap_append(text.text, sizeof(text.text), " %sto %s s",
			    isfinite(trim->from_s) ? "" : "up ",
			    leap_digits(trim->to_s, 12).text);
	return text;
}

void leap_trimmed_warn(const struct leap_maker *maker)
{
	const struct leap_report *report = maker->report;
	const struct leap_trimming *trim = &report->axis->header->trim;
	size_t fresh = maker->unkept_count;

	if (leap_is_stretch(trim))
		leap_warn(maker->diag,
			  "%s: is trimmed to %s, so its @capture and its "
			  "summary are of that stretch, and not of the whole "
			  "original",
			  report->run_name, stretch_text(trim).text);
	if (trim->rate_hz > 0)
		leap_warn(
			maker->diag,
			"%s: is trimmed to means at %s Hz, so its curves hide "
			"peaks and all that is quicker; its own calipers keep "
			"their figures",
			report->run_name, leap_digits(trim->rate_hz, 9).text);
	if (trim->rate_hz > 0 && fresh)
		leap_warn(maker->diag,
			  "%s: %zu %s not the original's, and %s measured "
			  "from means at %s Hz, with a wider error and no "
			  "peak; for better, use the original",
			  maker->in.control_path, fresh,
			  fresh == 1 ? "caliper is" : "calipers are",
			  fresh == 1 ? "is" : "are",
			  leap_digits(trim->rate_hz, 9).text);
}

struct leap_phrase leap_trimmed_note(const struct leap_report *report)
{
	const struct leap_trimming *trim = &report->axis->header->trim;

	if (!trim->id)
		return (struct leap_phrase){ "" };
	if (!(trim->rate_hz > 0))
		return leap_phrase("The run is trimmed to %s",
				   stretch_text(trim).text);
	return leap_phrase("The run is trimmed to means at %s Hz%s%s; its own "
			   "calipers keep their figures",
			   leap_digits(trim->rate_hz, 9).text,
			   leap_is_stretch(trim) ? " of " : "",
			   leap_is_stretch(trim) ? stretch_text(trim).text :
						   "");
}
