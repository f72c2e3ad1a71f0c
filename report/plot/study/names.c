#include "report/plot/study/names.h"

#define SMALL_EM 7
#define MOST_SPELLED_BYTES 600

void leap_names_trim(struct leap_canvas *canvas, double room_em)
{
	const struct leap_chart *chart = canvas->chart;
	bool wide = false;

	for (size_t i = 0; i < chart->points.count; i++)
		wide |= leap_svg_width_em(chart->points.at[i].label) > room_em;
	if (!wide || chart->points.count < 2)
		return;
	for (size_t i = 0; i < chart->points.count; i++)
		leap_shared_ends_add(&canvas->ends, chart->points.at[i].label);
	leap_shared_ends_settle(&canvas->ends);
}

struct leap_phrase leap_name_of(const struct leap_canvas *canvas,
				const struct leap_chart_point *point)
{
	return leap_shared_ends_cut(&canvas->ends, point->label);
}

size_t leap_name_cite(struct leap_canvas *canvas, const char *text,
		      const struct leap_chart_point *point)
{
	if (canvas->cited_count == LEAP_MOST_CITED)
		return 0;
	canvas->cited[canvas->cited_count++] =
		(struct leap_citation){ text, point };
	return canvas->cited_count;
}

struct leap_phrase leap_name_fit(struct leap_canvas *canvas, const char *name,
				 const char *whole, double room_em)
{
	size_t number = leap_svg_width_em(name) > room_em ?
				leap_name_cite(canvas, whole, NULL) :
				0;

	return number ? leap_phrase("[%zu] %s", number, name) :
			leap_phrase("%s", name);
}

/* Short notes share a line, so that a long front's key stays small. */
static void put_citations(struct leap_canvas *canvas)
{
	double room_em = (canvas->sheet.width - 2 * LEAP_SVG_MARGIN) / SMALL_EM;
	char line[2 * MOST_SPELLED_BYTES] = "";

	for (size_t i = 0; i < canvas->cited_count; i++) {
		const struct leap_citation *cited = &canvas->cited[i];
		struct leap_phrase name;
		char note[MOST_SPELLED_BYTES + 32];
		const char *text = cited->text;

		if (cited->point) {
			name = leap_name_of(canvas, cited->point);
			text = name.text;
		}
		snprintf(note, sizeof(note), "[%zu] %.*s%s", i + 1,
			 MOST_SPELLED_BYTES, text,
			 strlen(text) > MOST_SPELLED_BYTES ? LEAP_ELLIPSIS :
							     "");
		if (leap_svg_width_em(line) + leap_svg_width_em(note) + 1 >
		    room_em) {
			leap_svg_note(&canvas->sheet, "%s", line);
			*line = '\0';
		}
		leap_append(line, sizeof(line), "%s%s", *line ? "; " : "",
			    note);
	}
	leap_svg_note(&canvas->sheet, "%s", line);
}

void leap_names_explain(struct leap_canvas *canvas)
{
	const char *first = canvas->chart->points.at->label;

	if (canvas->ends.head_bytes || canvas->ends.tail_bytes)
		leap_svg_note(&canvas->sheet,
			      "Each command reads: %.*s" LEAP_ELLIPSIS "%s",
			      (int)canvas->ends.head_bytes, first,
			      first + strlen(first) - canvas->ends.tail_bytes);
	put_citations(canvas);
}
