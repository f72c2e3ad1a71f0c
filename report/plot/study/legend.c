/* Draws the legend above a sweep or a scatter, in as many rows as it takes. */
#include <math.h>

#include "report/plot/study/names.h"
#include "report/plot/study/parts.h"

#define SMALL_EM 7
#define ROW 10
#define SAMPLE 16 /* the width of a marker on its line */
#define SPACE 8

/* Entries stand in columns of one width. */
struct legend {
	struct leap_canvas *canvas;
	double name_em;
	struct leap_spot next;
};

struct leap_phrase leap_reference_stroke(size_t index)
{
	static const char *const dashes[LEAP_CHART_REFERENCES] = {
		"5 3", "0.5 2", "5 2 0.5 2", "2 2"
	};

	return leap_phrase("class=\"reference\" stroke=\"currentColor\" "
			   "stroke-width=\"0.7\" stroke-dasharray=\"%s\"",
			   dashes[index]);
}

struct leap_chart_marker leap_standing_marker(enum leap_standing standing,
					      size_t shape)
{
	static const double radii[] = { 3.2, 2.6, 1.9 };

	return (struct leap_chart_marker){ shape, radii[standing],
					   standing == LEAP_NEAR_FRONT,
					   standing == LEAP_BEHIND_FRONT };
}

static void end_row(struct legend *legend)
{
	if (legend->next.x > LEAP_SVG_MARGIN)
		legend->next = (struct leap_spot){ LEAP_SVG_MARGIN,
						   legend->next.y + ROW };
}

/* Writes an entry's name, and returns the middle of the room for its sample. */
static struct leap_spot put_name(struct legend *legend, const char *name)
{
	struct leap_canvas *canvas = legend->canvas;
	double width = SAMPLE + 3 + SMALL_EM * legend->name_em;
	struct leap_spot spot;

	if (legend->next.x + width > canvas->sheet.width)
		end_row(legend);
	spot = (struct leap_spot){ legend->next.x + SAMPLE / 2.0,
				   legend->next.y + ROW / 2.0 };
	leap_svg_text(canvas->sheet.out, legend->next.x + SAMPLE + 3,
		      spot.y + 2.5, "class=\"entry\" " LEAP_CHART_SMALL,
		      leap_name_fit(canvas, name, name, legend->name_em).text,
		      legend->name_em);
	legend->next.x += width + SPACE;
	return spot;
}

static void put_sample_line(FILE *out, struct leap_spot spot,
			    const char *attributes)
{
	leap_svg_line(
		out,
		(struct leap_box){ spot.x - SAMPLE / 2.0, spot.y, SAMPLE, 0 },
		attributes);
}

static void put_styles(struct legend *legend)
{
	const struct leap_chart *chart = legend->canvas->chart;
	FILE *out = legend->canvas->sheet.out;

	for (size_t i = 0; i < chart->style_count; i++) {
		struct leap_spot spot =
			put_name(legend, chart->styles[i].name.text);

		fprintf(out, "<g %s>",
			leap_canvas_colour(chart->styles[i].colour));
		if (chart->plan.kind == LEAP_CHART_SWEEP &&
		    !chart->categories.count)
			put_sample_line(out, spot, LEAP_CHART_INK);
		leap_canvas_marker(out, spot,
				   (struct leap_chart_marker){ .shape = i,
							       .radius = 2.5 });
		fputs("</g>\n", out);
	}
}

static void put_standings(struct legend *legend)
{
	static const char *const names[] = { "on the Pareto front",
					     "cannot be told from it",
					     "behind it" };
	const struct leap_chart *chart = legend->canvas->chart;
	FILE *out = legend->canvas->sheet.out;
	bool occurs[LEAP_COUNT(names)] = { false };

	for (size_t i = 0; i < chart->points.count; i++)
		occurs[chart->points.at[i].standing] = true;
	for (enum leap_standing i = 0; i < LEAP_COUNT(names); i++) {
		struct leap_spot spot;

		if (!occurs[i])
			continue;
		legend->name_em = leap_svg_width_em(names[i]);
		spot = put_name(legend, names[i]);
		if (i == LEAP_ON_FRONT)
			put_sample_line(out, spot, LEAP_CHART_INK);
		leap_canvas_marker(out, spot, leap_standing_marker(i, 0));
	}
}

void leap_draw_legend(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	struct legend legend = { .canvas = canvas,
				 .next = { LEAP_SVG_MARGIN, canvas->sheet.y } };

	for (size_t i = 0; i < chart->style_count; i++)
		legend.name_em =
			fmax(legend.name_em,
			     leap_svg_width_em(chart->styles[i].name.text));
	for (size_t i = 0; i < chart->references.count; i++)
		legend.name_em =
			fmax(legend.name_em,
			     leap_svg_width_em(chart->references.at[i].label));
	legend.name_em = fmin(legend.name_em, (canvas->sheet.width -
					       2 * LEAP_SVG_MARGIN - SAMPLE) /
						      SMALL_EM);
	put_styles(&legend);
	for (size_t i = 0; i < chart->references.count; i++)
		put_sample_line(
			canvas->sheet.out,
			put_name(&legend, chart->references.at[i].label),
			leap_reference_stroke(i).text);
	end_row(&legend);
	if (chart->plan.kind == LEAP_CHART_PARETO)
		put_standings(&legend);
	end_row(&legend);
	canvas->sheet.y = legend.next.y;
}
