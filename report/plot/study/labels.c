/*
 * Labels the points of a scatter. Each label takes the nearest free place
 * around its point, and a line leads to one that is not beside it.
 */
#include <math.h>
#include <stdlib.h>

#include "report/plot/study/names.h"
#include "report/plot/study/parts.h"

#define SMALL_EM 7
#define HEIGHT 8
#define MARKER 3.5 /* half the side of a marker's box */
#define NEAREST 5.5
#define FURTHER 7
#define DISTANCES 9
#define DIRECTIONS 16
#define LONGEST_SHARE 0.4 /* of the area's width */
/* In a larger scatter, only the front is labelled. */
#define MOST_POINTS 24
/* In a larger one, a label may cover the bars of a point off the front. */
#define MOST_BARS 100
#define FEW_NUMBERS 3
#define MOST_NUMBERS 30

struct label {
	const struct leap_chart_point *point;
	struct leap_phrase text;
	bool numbered;
	struct leap_box box;
	double lean; /* from -1 left of its point to 1 right of it */
	/* The line that leads to it, which has no length if there is none. */
	struct leap_box leader;
};

struct layout {
	const struct leap_canvas *canvas;
	/* What no label may cover: markers, bars and the front's steps. */
	LEAP_ARRAY(struct leap_box) taken;
	LEAP_ARRAY(struct label) labels;
	size_t numbers; /* how many of those are numbered */
};

static bool overlap(struct leap_box a, struct leap_box b)
{
	return a.x < b.x + b.width && b.x < a.x + a.width &&
	       a.y < b.y + b.height && b.y < a.y + a.height;
}

/* `line` goes from its corner to the opposite one, and is tried at each point.
 */
static bool crosses(struct leap_box line, struct leap_box box)
{
	int steps = (int)hypot(line.width, line.height);

	for (int i = 0; i < steps; i++)
		if (overlap((struct leap_box){ line.x + line.width * i / steps,
					       line.y + line.height * i / steps,
					       0, 0 },
			    box))
			return true;
	return false;
}

static struct leap_box between(struct leap_spot a, struct leap_spot b,
			       double margin)
{
	return (struct leap_box){ fmin(a.x, b.x) - margin,
				  fmin(a.y, b.y) - margin,
				  fabs(a.x - b.x) + 2 * margin,
				  fabs(a.y - b.y) + 2 * margin };
}

static struct leap_box bar_of(const struct leap_canvas *canvas,
			      const struct leap_chart_point *point, int axis)
{
	const struct leap_estimate *at = &point->at[axis];
	double reach = fmax(fmax(at->ci_half, at->err), 0);
	struct leap_spot from = leap_canvas_spot(canvas, point);
	struct leap_spot to = from;

	*(axis == LEAP_X ? &from.x : &from.y) =
		leap_canvas_place(canvas, axis, at->value - reach);
	*(axis == LEAP_X ? &to.x : &to.y) =
		leap_canvas_place(canvas, axis, at->value + reach);
	return between(from, to, 1.5);
}

static bool is_on_front(const struct leap_chart *chart, size_t at)
{
	return chart->plan.kind == LEAP_CHART_PARETO &&
	       at < chart->points.count &&
	       chart->points.at[at].standing == LEAP_ON_FRONT;
}

static int take_room(struct layout *layout, size_t at)
{
	const struct leap_canvas *canvas = layout->canvas;
	const struct leap_chart_point *point = &canvas->chart->points.at[at];
	struct leap_spot spot = leap_canvas_spot(canvas, point);
	struct leap_box boxes[6] = { between(spot, spot, MARKER) };
	size_t count = 1;

	if (leap_point_is_starred(point))
		boxes[count++] =
			(struct leap_box){ spot.x + 2, spot.y - 6, 4, 4 };
	if (is_on_front(canvas->chart, at) ||
	    canvas->chart->points.count <= MOST_BARS) {
		boxes[count++] = bar_of(canvas, point, LEAP_X);
		boxes[count++] = bar_of(canvas, point, LEAP_Y);
	}
	if (is_on_front(canvas->chart, at + 1)) {
		struct leap_spot corner = leap_front_corner(canvas, point);

		boxes[count++] = between(spot, corner, 0.5);
		boxes[count++] = between(
			corner, leap_canvas_spot(canvas, point + 1), 0.5);
	}
	return LEAP_APPEND(layout->taken, boxes, count);
}

/* Returns whether the two lines cross. */
static bool intersect(struct leap_box a, struct leap_box b)
{
	double turn = a.width * b.height - a.height * b.width;
	double along_a =
		((b.x - a.x) * b.height - (b.y - a.y) * b.width) / turn;
	double along_b =
		((b.x - a.x) * a.height - (b.y - a.y) * a.width) / turn;

	return along_a > 0 && along_a < 1 && along_b > 0 && along_b < 1;
}

static bool is_free(const struct layout *layout, const struct label *label)
{
	const struct leap_box *area = &layout->canvas->area;
	const struct leap_box *box = &label->box;
	const struct leap_box spaced = { box->x - 2, box->y, box->width + 4,
					 box->height };

	if (box->x < area->x + 1 || box->y < area->y + 1 ||
	    box->x + box->width > area->x + area->width - 1 ||
	    box->y + box->height > area->y + area->height - 1)
		return false;
	for (size_t i = 0; i < layout->taken.count; i++)
		if (overlap(*box, layout->taken.at[i]))
			return false;
	for (size_t i = 0; i < layout->labels.count; i++) {
		const struct label *other = &layout->labels.at[i];

		if (overlap(spaced, other->box) ||
		    crosses(other->leader, *box) ||
		    crosses(label->leader, other->box) ||
		    intersect(label->leader, other->leader))
			return false;
	}
	return true;
}

/* Returns whether a reader could take the label for another point's. */
static bool is_ambiguous(const struct layout *layout, const struct label *label)
{
	const struct leap_chart *chart = layout->canvas->chart;

	for (size_t i = 0; i < chart->points.count; i++) {
		const struct leap_chart_point *point = &chart->points.at[i];
		struct leap_spot spot = leap_canvas_spot(layout->canvas, point);

		if (point != label->point &&
		    overlap(label->box, between(spot, spot, NEAREST + 2)))
			return true;
	}
	return false;
}

static void put_at(struct label *label, struct leap_spot spot, double angle,
		   int distance)
{
	double reach = NEAREST + FURTHER * distance;
	double across = cos(angle);
	double down = sin(angle);
	struct leap_box *box = &label->box;

	label->lean = fmax(-1, fmin(1, 3 * across));
	box->x = spot.x + reach * across - (1 - label->lean) / 2 * box->width;
	box->y = spot.y + reach * down -
		 (1 - fmax(-1, fmin(1, 1.2 * down))) / 2 * box->height;
	reach = distance ? reach - MARKER - 0.5 : 0;
	label->leader = (struct leap_box){ spot.x + MARKER * across,
					   spot.y + MARKER * down,
					   reach * across, reach * down };
}

/* It looks first towards the better corner, which a front leaves empty. */
static bool find_place(const struct layout *layout, struct label *label)
{
	const struct leap_chart *chart = layout->canvas->chart;
	const struct leap_chart_axis *axes = chart->plan.axes;
	struct leap_spot spot = leap_canvas_spot(layout->canvas, label->point);
	double best = atan2(axes[LEAP_Y].higher_is_better ? -1 : 1,
			    axes[LEAP_X].higher_is_better ? 1 : -1);

	label->box.width = SMALL_EM * leap_svg_width_em(label->text.text);
	label->box.height = HEIGHT;
	if (label->box.width > LONGEST_SHARE * layout->canvas->area.width)
		return false;
	for (int distance = 0; distance < DISTANCES; distance++)
		for (int i = 0; i < DIRECTIONS; i++) {
			int turns = i % 2 ? (i + 1) / 2 : -i / 2;

			/* A long line must not lead into the points behind. */
			if (label->point->standing == LEAP_ON_FRONT &&
			    chart->plan.kind == LEAP_CHART_PARETO &&
			    distance > 2 && abs(turns) > DIRECTIONS / 4)
				break;
			put_at(label, spot,
			       best + 2 * M_PI * turns / DIRECTIONS, distance);
			if (is_free(layout, label) &&
			    (distance || !is_ambiguous(layout, label)))
				return true;
		}
	return false;
}

/* Labels a point with its name, or with the number that will be its note's. */
static bool try_label(struct layout *layout, size_t at, bool numbered)
{
	const struct leap_canvas *canvas = layout->canvas;
	struct label label = { .point = &canvas->chart->points.at[at],
			       .numbered = numbered };
	size_t number = canvas->cited_count + layout->numbers + 1;

	label.text = numbered ? leap_phrase("[%zu]", number) :
				leap_name_of(canvas, label.point);
	if (!find_place(layout, &label))
		return false;
	layout->labels.at[layout->labels.count++] = label;
	layout->numbers += numbered;
	return true;
}

/* Returns whether each point got its name or, for just a few, a number. */
static bool name_points(struct layout *layout, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!try_label(layout, i, false) &&
		    (layout->numbers == FEW_NUMBERS ||
		     !try_label(layout, i, true)))
			return false;
	return true;
}

/* Of too many points, it numbers some that are spread evenly. */
static void number_points(struct layout *layout, size_t count)
{
	size_t tried = count < MOST_NUMBERS ? count : MOST_NUMBERS;

	layout->labels.count = layout->numbers = 0;
	for (size_t i = 0; i < tried; i++)
		try_label(layout, tried > 1 ? i * (count - 1) / (tried - 1) : 0,
			  true);
}

static void put_label(FILE *out, const struct label *label)
{
	const struct leap_box *box = &label->box;
	static const char *const anchors[] = { "start", "middle", "end" };
	/* The font may be narrower than the box, so the near end is fixed. */
	int anchor = (int)lround(1 - label->lean);

	if (hypot(label->leader.width, label->leader.height) > 0)
		leap_svg_line(out, label->leader,
			      "class=\"leader\" stroke=\"currentColor\" "
			      "stroke-width=\"0.3\"");
	leap_svg_text(out, box->x + anchor * box->width / 2, box->y + 6.3,
		      leap_phrase("class=\"label\" text-anchor=\"%s\" %s%s",
				  anchors[anchor], LEAP_CHART_SMALL,
				  label->point->standing == LEAP_ON_FRONT ?
					  "" :
					  " fill-opacity=\"0.6\"")
			      .text,
		      label->text.text, INFINITY);
}

/* Labels the first `needed` points, and others if there is room. */
static void choose_labels(struct leap_canvas *canvas, struct layout *layout,
			  size_t needed)
{
	size_t count = canvas->chart->points.count;

	if (!name_points(layout, needed))
		number_points(layout, needed);
	canvas->unlabelled = needed - layout->labels.count;
	for (size_t i = needed; count <= MOST_POINTS && i < count; i++)
		try_label(layout, i, false);
	for (size_t i = 0; i < layout->labels.count; i++)
		if (layout->labels.at[i].numbered)
			leap_name_cite(canvas, NULL,
				       layout->labels.at[i].point);
}

int leap_draw_labels(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	struct layout layout = { .canvas = canvas };
	size_t needed = 0;
	int ret;

	while (is_on_front(chart, needed))
		needed++;
	if (!needed && chart->points.count <= MOST_POINTS)
		needed = chart->points.count;
	if (!needed)
		return 0;
	leap_names_trim(canvas,
			LONGEST_SHARE / 2 * canvas->area.width / SMALL_EM);
	ret = LEAP_RESERVE(layout.labels, needed + MOST_POINTS);
	for (size_t i = 0; i < chart->points.count && !ret; i++)
		ret = take_room(&layout, i);
	if (!ret)
		choose_labels(canvas, &layout, needed);
	for (size_t i = 0; i < layout.labels.count; i++)
		put_label(canvas->sheet.out, &layout.labels.at[i]);
	free(layout.taken.at);
	free(layout.labels.at);
	return ret;
}
