/* Makes a board of a table's units: its rails, and how those overlap. */
#include "import/table/rails.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "import/table/headings.h"
#include "import/table/pairing.h"

#define LEAST_SUPPLY_V 0.3

/* A console's lines mark their rows as pins do. */
static bool has_pins(const struct table_columns *columns)
{
	for (size_t i = 0; i < columns->layout->width; i++)
		if (columns->at[i].role == ROLE_LOGIC ||
		    columns->at[i].role == ROLE_LOGIC_BITS ||
		    name_fits(columns->at[i].name, "uart"))
			return true;
	return false;
}

/* Chooses among the kinds that a capture has. */
static int choose_stored_kind(struct table_rails *rails)
{
	const struct leap_board *board = rails->board;
	enum leap_sample_kind *kind = &rails->sink->stream->kind;

	*kind = rails->layout->dialect->kind;
	if (rails->layout->options->kind_given) {
		*kind = rails->layout->options->kind;
		return 0;
	}
	if (board->rail_count && board->rails[0].sense == LEAP_SENSE_ENERGY)
		*kind = LEAP_COUNTER;
	else if (*kind == LEAP_COUNTER &&
		 (board->rail_count || !pairing_count(rails, 'J')))
		*kind = LEAP_POINT;
	if (board->rail_count || *kind != LEAP_POINT ||
	    pairing_count(rails, 'W') || pairing_count(rails, 'A'))
		return 0;
	for (size_t i = 0; i < rails->layout->width; i++) {
		const struct table_column *column = &rails->columns->at[i];

		if (!pairing_holds(rails, i, 'J'))
			continue;
		*kind = LEAP_COUNTER;
		if (column->rises <= 2 * column->falls + 1 &&
		    !name_fits(column->name, "cumulative|counter"))
			return header_fail(rails,
					   "\"%s\" may be a running total or "
					   "the energy of each interval; give "
					   "--kind counter or --kind mean",
					   column->name);
	}
	return 0;
}

int rails_choose_kind(struct table_rails *rails)
{
	const struct leap_import_options *options = rails->layout->options;
	const struct dialect *dialect = rails->layout->dialect;
	struct import_sink *sink = rails->sink;
	int ret;

	if (rails->clock->regular)
		return 0;
	ret = choose_stored_kind(rails);
	sink->holds = options->holds;
	if (!options->kind_given && sink->stream->kind == LEAP_POINT)
		sink->holds = dialect->logs_changes ||
			      (dialect->pins_hold && has_pins(rails->columns));
	if (sink->holds)
		sink->stream->kind = LEAP_MEAN;
	sink->logs_changes = sink->holds ?
				     !dialect->pins_hold :
				     dialect->logs_changes &&
					     sink->stream->kind == LEAP_COUNTER;
	return ret;
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, DIGITS)];
}

static bool is_taken(const struct leap_board *board, const char *name)
{
	for (size_t i = 0; i < board->rail_count; i++)
		if (!strcasecmp(board->rails[i].name, name))
			return true;
	return !strcasecmp(name, LEAP_TOTAL_RAIL);
}

static void name_rail(const struct table_rails *rails, size_t column,
		      size_t device, size_t rail_columns, char *name)
{
	const struct leap_board *board = rails->board;
	const struct dialect *dialect = rails->layout->dialect;
	const char *prefix =
		dialect->number_prefix ? dialect->number_prefix : "";
	const char *holder = rails->columns->devices[device].text;
	struct import_name own =
		pairing_stem(&rails->columns->at[column], dialect->views);
	size_t length = strlen(own.text);
	char full[3 * LEAP_NAME_SIZE];

	/* Without its quantity, "Total Power" would have the total's name. */
	if (dialect->rest_are_parts && !strcasecmp(own.text, LEAP_TOTAL_RAIL))
		own = pairing_stem(&rails->columns->at[column], true);
	/* This is what "socket0-package-power" leaves. */
	if (!dialect_is_plain(dialect) && length && own.text[length - 1] == '-')
		own.text[length - 1] = '\0';
	/* Power Gadget numbers even the only socket. */
	if (dialect->starts_at_zero && length > 2 &&
	    strchr(" _", own.text[length - 2]) && own.text[length - 1] == '0')
		own.text[length - 2] = '\0';
	if (rails->columns->device_count > 1)
		snprintf(full, sizeof(full), "%s%s%s%s",
			 is_number(holder) ? prefix : "", holder,
			 rail_columns > 1 ? "." : "",
			 rail_columns > 1 ? own.text : "");
	else
		snprintf(full, sizeof(full), "%s%s",
			 is_number(own.text) ? prefix : "",
			 *own.text ? own.text : "device");
	leap_copy_whole_characters(name, LEAP_NAME_SIZE - 24, full);
	if (!*name || is_taken(board, name))
		snprintf(name + strlen(name), 24, "_%zu",
			 device * rails->layout->width + column);
}

static void check_supply(struct table_rails *rails, size_t column)
{
	const struct table_column *about = &rails->columns->at[column];
	double largest_v = about->largest * about->unit.scale;

	if (largest_v >= LEAST_SUPPLY_V)
		return;
	header_warn(rails,
		    "\"%s\" is taken for the supply, but reaches only %s in "
		    "the first rows; if it is the drop over a shunt, give "
		    "--unit '%s=none' and --volts V",
		    about->name, leap_si(largest_v, "V").text, about->name);
}

/* Returns the volts that start a name such as "3.3V" or "1V8", or else 0. */
static double named_volts(const char *name)
{
	size_t length = strspn(name, DIGITS "+-.");
	const char *rest = name + length + 1;
	char number[32];
	double volts;

	if (!length || length > 8 || name[length] != 'V')
		return 0;
	snprintf(number, sizeof(number), "%.*s%s%.*s", (int)length, name,
		 strspn(rest, DIGITS) ? "." : "", (int)strspn(rest, DIGITS) % 8,
		 rest);
	return leap_parse_double(number, &volts) ? 0 : fabs(volts);
}

/* A supply that is not named as its current is may belong to another rail. */
static void check_named_volts(struct table_rails *rails, size_t current,
			      size_t supply)
{
	const struct table_column *all = rails->columns->at;
	double named_v = named_volts(all[current].name);
	double used_v = supply == NO_COLUMN ?
				rails->layout->options->volts :
				all[supply].largest * all[supply].unit.scale;

	if (named_v == 0 || used_v < LEAST_SUPPLY_V ||
	    fabs(used_v / named_v - 1) < 0.25 ||
	    pairing_find(rails, 'V', current, NULL) ||
	    (supply == NO_COLUMN && pairing_count(rails, 'A') == 1))
		return;
	sink_doubt(
		rails->sink,
		"\"%.40s\" is multiplied by a supply of %s, against its name; "
		"give each rail its own supply in a board file",
		all[current].name, leap_si(used_v, "V").text);
}

static bool is_part(const struct dialect *dialect, const char *name)
{
	return dialect->rest_are_parts ? !name_fits(name, dialect->wholes) :
					 name_fits(name, dialect->parts);
}

static bool rules_out_total(const struct table_rails *rails, const char *name)
{
	const struct dialect *dialect = rails->layout->dialect;

	if (name_fits(name, dialect->overlapping))
		return true;
	if (is_part(dialect, name))
		return false;
	return dialect->rest_are_parts ?
		       rails->board->rail_count > 0 :
		       dialect->addends && !name_fits(name, dialect->addends);
}

static int add_rail(struct table_rails *rails, size_t column, size_t device,
		    size_t rail_columns)
{
	const struct table_column *about = &rails->columns->at[column];
	struct leap_board *board = rails->board;
	struct leap_rail rail = { .sense = LEAP_SENSE_POWER, .part_of = -1 };
	size_t supply = NO_COLUMN;

	if (rails->sink->stream->kind == LEAP_COUNTER)
		rail.sense = LEAP_SENSE_ENERGY;
	if (about->unit.symbol == 'A') {
		rail.sense = LEAP_SENSE_CURRENT;
		supply = pairing_supply(rails, column);
		rail.supply_v =
			supply == NO_COLUMN ? rails->layout->options->volts : 0;
		if (supply == NO_COLUMN && rail.supply_v == 0)
			rail.supply_v = NAN;
	}
	rail.input =
		leap_input_plain(rails_add_channel(rails, column, device, 0));
	if (supply != NO_COLUMN)
		rail.supply = leap_input_plain(
			rails_add_channel(rails, supply, device, 0));
	if (board->rail_count == LEAP_MAX_RAILS || rail.input.number < 0 ||
	    rail.supply.number < 0)
		return header_fail(rails,
				   "more than %d rails; leave some out with "
				   "--unit COLUMN=none",
				   LEAP_MAX_RAILS);
	if (supply != NO_COLUMN && !device)
		check_supply(rails, supply);
	if (rail.sense == LEAP_SENSE_CURRENT && !device)
		check_named_volts(rails, column, supply);
	name_rail(rails, column, device, rail_columns, rail.name);
	board->may_overlap |= rules_out_total(rails, about->name);
	board->rails[board->rail_count++] = rail;
	return 0;
}

static const char *column_of(const struct table_rails *rails, size_t rail)
{
	size_t number = (size_t)rails->board->rails[rail].input.number;

	return rails->columns->at[number % rails->layout->width].name;
}

/* Whether two names start with one socket, as "S1.pkg" and "S1.cores" do. */
static bool share_socket(const char *a, const char *b)
{
	size_t length = strcspn(a, ".");

	return a[length] && !strncmp(a, b, length + 1);
}

/* A part belongs to the whole of its socket, or the nearest on its left. */
static void find_whole(struct table_rails *rails, size_t part, size_t wholes)
{
	struct leap_board *board = rails->board;
	struct leap_rail *rail = &board->rails[part];

	for (size_t i = 0; i < wholes; i++)
		if (name_fits(column_of(rails, i),
			      rails->layout->dialect->wholes) &&
		    (rail->part_of < 0 ||
		     board->rails[i].input.number < rail->input.number))
			rail->part_of = (int)i;
	for (size_t i = 0; rails->layout->dialect->is_log && i < wholes; i++)
		if (name_fits(column_of(rails, i),
			      rails->layout->dialect->wholes) &&
		    share_socket(column_of(rails, i), column_of(rails, part)))
			rail->part_of = (int)i;
	board->may_overlap |= rail->part_of < 0;
}

/* Parts are added last, so that they are what a full board leaves out. */
static int add_rails(struct table_rails *rails, bool parts, size_t columns)
{
	struct leap_board *board = rails->board;
	size_t wholes = board->rail_count;
	int ret = 0;

	for (size_t i = 0; !ret && i < rails->layout->width; i++) {
		const char *name = rails->columns->at[i].name;

		if (is_part(rails->layout->dialect, name) != parts ||
		    !rails->columns->at[i].unit.symbol ||
		    !pairing_is_rail(rails, i))
			continue;
		if (pairing_is_spare(rails, i)) {
			header_warn(
				rails,
				"\"%s\" has no voltage, and is left out, of "
				"the total too; give its supply with --volts V",
				name);
			continue;
		}
		if (parts && board->rail_count == LEAP_MAX_RAILS) {
			header_warn(rails,
				    "a run holds %d rails, so the parts from "
				    "\"%s\" on are left out",
				    LEAP_MAX_RAILS, name);
			break;
		}
		for (size_t j = 0; !ret && j < rails->columns->device_count;
		     j++)
			ret = add_rail(rails, i, j, columns);
	}
	for (size_t i = wholes; parts && i < board->rail_count; i++)
		find_whole(rails, i, wholes);
	return ret;
}

static int fail_railless(const struct table_rails *rails)
{
	if (rails->layout->dialect->advice)
		return header_fail(rails, "%s", rails->layout->dialect->advice);
	for (size_t i = 0; i < rails->layout->width; i++) {
		const struct table_column *column = &rails->columns->at[i];
		const struct sink_channel channel = {
			.name = column->name,
			.unknown_unit = column->unknown_unit,
			.column = i,
		};

		if (*column->unknown_unit &&
		    name_fits(column->name, QUANTITY_WORDS))
			return sink_refuse_unit(rails->sink, &channel);
	}
	return header_fail(rails,
			   "no column has numbers in watts, amps or joules; "
			   "give a column's unit with --unit COLUMN=UNIT, name "
			   "the tool with --dialect, or else the table needs a "
			   "board file, given with -b");
}

int rails_make_board(struct table_rails *rails)
{
	struct leap_board *board = rails->board;
	const struct dialect *dialect = rails->layout->dialect;
	bool assumes = false;
	size_t columns = 0;
	int ret;

	for (size_t i = 0; i < rails->layout->width; i++)
		columns += rails->columns->at[i].unit.symbol &&
			   pairing_is_rail(rails, i);
	if (!columns)
		return fail_railless(rails);
	if (rails->layout->headless && columns > 1 &&
	    !rails->layout->options->unit_count)
		header_warn(rails,
			    "without a header, a limit looks like a rail; "
			    "leave one out by its number, as in --unit 2=none");
	snprintf(board->name, sizeof(board->name), "%s", dialect->name);
	board->may_overlap =
		!dialect->has_total || (dialect->views && columns > 1);
	ret = add_rails(rails, false, columns);
	if (!ret)
		ret = add_rails(rails, true, columns);
	for (size_t i = 0; i < board->rail_count; i++)
		assumes |= board->rails[i].supply_v > 0;
	if (!ret && rails->layout->options->volts > 0 && !assumes)
		return header_fail(rails,
				   "no current lacks its voltage, so --volts "
				   "has no use; leave it out");
	return ret;
}
