#include "report/energy/rail_notes.h"

#include <string.h>

#include "base/number.h"
#include "base/print.h"
#include "report/energy/curve.h"
#include "report/energy/trimmed.h"

#define NAMES_BYTES 256

typedef struct leap_sensor_text describer(const struct leap_sensor *sensor);

static struct leap_sensor_text text_of(const struct leap_report *report,
				       size_t rail, describer *describe)
{
	const struct leap_curve *curve = leap_report_sensed_curve(report, rail);
	struct leap_sensor_text kept = { "" };

	if (!curve->original)
		return describe(&curve->sensor);
	leap_append(kept.text, sizeof(kept.text), "%s",
		    curve->original->sensor);
	return kept;
}

/* Names all rails with the same text as `rail`, if it is the first of them. */
static struct leap_rail_note note_of(const struct leap_report *report,
				     size_t rail, describer *describe,
				     const char *before, const char *between)
{
	struct leap_sensor_text own = text_of(report, rail, describe);
	struct leap_rail_note note = { "" };
	char names[NAMES_BYTES] = "";
	size_t unnamed = 0;

	for (size_t i = 0; *own.text && i < report->board->rail_count; i++) {
		const char *name = report->rail_names[i];

		if (strcmp(text_of(report, i, describe).text, own.text) != 0)
			continue;
		if (i < rail)
			return note;
		if (strlen(names) + strlen(name) + 3 > sizeof(names))
			unnamed++;
		else
			leap_append(names, sizeof(names), "%s%s",
				    *names ? ", " : "", name);
	}
	if (*own.text)
		leap_append(note.text, sizeof(note.text), "%s%s%s%s%s", before,
			    names,
			    unnamed ?
				    leap_phrase(" and %zu more", unnamed).text :
				    "",
			    between, own.text);
	return note;
}

struct leap_rail_note leap_rail_note(const struct leap_report *report,
				     size_t rail)
{
	return note_of(report, rail, leap_sensor_describe, "The sensor of ",
		       " ");
}

struct leap_rail_title leap_rail_title(const struct leap_report *report,
				       size_t rail)
{
	const struct leap_board *board = report->board;
	struct leap_rail_title title;
	const char *joint = " = ";

	snprintf(title.text, sizeof(title.text), "%s",
		 report->rail_names[rail]);
	for (size_t i = 0; rail == board->rail_count && i < rail; i++) {
		if (board->rails[i].part_of >= 0)
			continue;
		leap_append(title.text, sizeof(title.text), "%s%s", joint,
			    board->rails[i].name);
		joint = " + ";
	}
	return title;
}

/* Returns what the user may not expect of the response, and what to do. */
static struct leap_sensor_text surprise(const struct leap_sensor *sensor)
{
	static const char *const sources[] = { "the load's bursts",
					       "the steps of a slow counter" };
	const struct leap_response *is = &sensor->response;
	double measured_s = sensor->measured_update_s;
	struct leap_sensor_text out = { "" };

	if (sensor->part_time)
		leap_append(out.text, sizeof(out.text),
			    "its readings cover only %s of every %s, so it is "
			    "flagged `part-time`; a load that repeats at that "
			    "pace can be misread however long it runs, so %s",
			    leap_si(is->window_s, "s").text,
			    leap_si(sensor->fresh_s, "s").text,
			    is->update_s < sensor->poll_s &&
					    is->update_s <= is->window_s ?
				    "read it more often" :
				    "vary the load's timing, or use another "
				    "sensor");
	else if (sensor->doubtful)
		leap_append(out.text, sizeof(out.text),
			    "%s reading may or may not %s %s, and the error "
			    "allows for both; if you know, state it, as in "
			    "--response %s=%s",
			    sensor->known_as,
			    is->lag_s > 0 ? "lag by" : "be a mean over",
			    leap_si(is->lag_s + is->window_s, "s").text,
			    is->lag_s > 0 ? "lag" : "window",
			    leap_digits(is->lag_s + is->window_s, 3).text);
	else if (sensor->known_as && is->window_s > 0)
		leap_append(out.text, sizeof(out.text),
			    "is taken for %s reading, over %s, so its power is "
			    "moved earlier; if it is not, give --response "
			    "window=SECONDS",
			    sensor->known_as, leap_si(is->window_s, "s").text);
	else if (leap_response_states(is, LEAP_UPDATE) && is->update_s > 0 &&
		 measured_s > 1.5 * sensor->fresh_s)
		leap_append(
			out.text, sizeof(out.text),
			"its readings change only every %s, not every %s as "
			"stated; correct the response, or leave `update` "
			"out of it",
			leap_si(measured_s, "s").text,
			leap_si(is->update_s, "s").text);
	else if (sensor->spiky && !leap_response_states(is, LEAP_UPDATE))
		leap_append(
			out.text, sizeof(out.text),
			"its means are 0 but for one in every %s, which is "
			"taken for %s; if they are %s, give --response "
			"update=%s",
			leap_si(measured_s, "s").text, sources[sensor->counts],
			sources[!sensor->counts],
			leap_digits(sensor->counts ? 0 : measured_s, 3).text);
	else if (!sensor->counts && sensor->resolved &&
		 measured_s == is->update_s &&
		 !leap_response_states(is, LEAP_UPDATE))
		leap_append(out.text, sizeof(out.text),
			    "its readings change only every %s, which is taken "
			    "for the sensor's update period; if it is the load "
			    "that changes so, give --response update=0",
			    leap_si(measured_s, "s").text);
	return out;
}

static void warn_of_suspect(const struct leap_report *report, size_t rail,
			    struct leap_diag *diag)
{
	const struct leap_curve *power = leap_report_sensed_curve(report, rail);
	const char *name = report->rail_names[rail];

	if (power->stuck)
		leap_warn(
			diag,
			"rail %s: its sensor never changed, and gave %s %s "
			"throughout; it may be stuck or not connected, so try "
			"it under a load that varies",
			name, leap_digits(power->most, 6).text,
			power->series.quantity == LEAP_RAIL_POWER ? "W" : "A");
	else if (power->below_parts)
		leap_warn(diag,
			  "rail %s: reads less than its parts, so it and the "
			  "total are flagged `suspect`; check its sensor and "
			  "their part_of, or leave it out",
			  name);
	else if (power->misfit)
		leap_warn(diag,
			  "rail %s: its readings fall faster than a lag of %s "
			  "allows, so it is flagged `suspect`; state the true "
			  "lag, as in --response lag=0",
			  name,
			  leap_si(power->sensor.response.lag_s, "s").text);
	else if (power->stills.count && !power->suspect)
		leap_warn(diag,
			  "rail %s: its counter stood still for a while, first "
			  "at %s s, so calipers there are flagged `suspect`; "
			  "if the rail really drew nothing, give --response "
			  "update=0",
			  name,
			  leap_decimals(leap_axis_to_capture(
						report->axis,
						power->stills.at->begin_s),
					3)
				  .text);
}

void leap_warn_of_rails(const struct leap_report *report, bool any_polarity,
			struct leap_diag *diag)
{
	const struct leap_header *header = report->axis->header;

	if (report->maker->in.kept) {
		leap_kept_warn(report->maker->in.kept, "rail_warnings", diag);
		return;
	}
	for (size_t i = 0; i < header->stream_count; i++)
		if (header->streams[i].caveat[0])
			leap_warn(diag, "%s: %s", header->streams[i].device,
				  header->streams[i].caveat);
	for (size_t i = 0; i < report->board->rail_count; i++) {
		const struct leap_reading whole = leap_report_whole(report)[i];
		const struct leap_rail *rail = &report->board->rails[i];
		bool amps = leap_rail_is_current_only(rail);
		struct leap_rail_note note =
			note_of(report, i, surprise, "rail ", ": ");

		if (leap_rail_assumes_supply(rail))
			leap_warn(diag,
				  "rail %s: its supply is assumed to be %s V, "
				  "not measured; any sag or offset is missing "
				  "from the stated error",
				  rail->name,
				  leap_digits(rail->supply_v, 6).text);
		if (*note.text)
			leap_warn(diag, "%s", note.text);
		warn_of_suspect(report, i, diag);
		if (!any_polarity &&
		    (whole.mean_w < 0 || (amps && whole.mean_a < 0)))
			leap_warn(diag,
				  "rail %s: its mean %s is negative; if its "
				  "polarity is reversed, give it a negative "
				  "gain in the board file",
				  rail->name, amps ? "current" : "power");
		if (whole.flags & LEAP_FLAG_CLIPPED)
			leap_warn(diag,
				  "rail %s: clipped samples make its %s "
				  "too low; use a wider range or less gain",
				  rail->name, amps ? "charge" : "energy");
	}
}
