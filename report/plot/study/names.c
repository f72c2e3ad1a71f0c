#include "report/plot/study/names.h"

#define ELLIPSIS "\u2026"
#define SMALL_EM 7
#define FEWEST_TRIMMED_BYTES 6
#define MOST_SPELLED_BYTES 600

static size_t shared_head(const struct leap_chart *chart)
{
	const char *first = chart->points.at->label;
	size_t bytes = strlen(first);

	for (size_t i = 1; i < chart->points.count; i++) {
		const char *label = chart->points.at[i].label;
		size_t same = 0;

		while (same < bytes && label[same] == first[same])
			same++;
		bytes = same;
	}
	while (bytes && !strchr(" /", first[bytes - 1]))
		bytes--;
	return bytes < FEWEST_TRIMMED_BYTES ? 0 : bytes;
}

static size_t shared_tail(const struct leap_chart *chart, size_t head_bytes)
{
	const char *first = chart->points.at->label;
	const char *end = first + strlen(first);
	size_t bytes = strlen(first) - head_bytes;

	for (size_t i = 1; i < chart->points.count; i++) {
		const char *label = chart->points.at[i].label + head_bytes;
		size_t length = strlen(label);
		size_t same = 0;

		while (same < bytes && same < length &&
		       label[length - same - 1] == *(end - same - 1))
			same++;
		bytes = same;
	}
	while (bytes && *(end - bytes) != ' ')
		bytes--;
	return bytes < FEWEST_TRIMMED_BYTES ? 0 : bytes;
}

void leap_names_trim(struct leap_canvas *canvas, double room_em)
{
	const struct leap_chart *chart = canvas->chart;
	bool wide = false;

	for (size_t i = 0; i < chart->points.count; i++)
		wide |= leap_svg_width_em(chart->points.at[i].label) > room_em;
	if (!wide || chart->points.count < 2)
		return;
	canvas->head_bytes = shared_head(chart);
	canvas->tail_bytes = shared_tail(chart, canvas->head_bytes);
}

struct leap_phrase leap_name_of(const struct leap_canvas *canvas,
				const struct leap_chart_point *point)
{
	size_t bytes =
		strlen(point->label) - canvas->head_bytes - canvas->tail_bytes;

	return leap_phrase("%s%.*s%s", canvas->head_bytes ? ELLIPSIS " " : "",
			   (int)bytes, point->label + canvas->head_bytes,
			   canvas->tail_bytes ? " " ELLIPSIS : "");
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
			 strlen(text) > MOST_SPELLED_BYTES ? ELLIPSIS : "");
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

	if (canvas->head_bytes || canvas->tail_bytes)
		leap_svg_note(&canvas->sheet,
			      "Each command reads: %.*s" ELLIPSIS "%s",
			      (int)canvas->head_bytes, first,
			      first + strlen(first) - canvas->tail_bytes);
	put_citations(canvas);
}
