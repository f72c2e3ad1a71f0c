#include "import/table/pairing.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "import/table/headings.h"

#define NO_RAILS                                                            \
	"limit|pl|psys pl|min|max|minimum|maximum|peak|cap|tdp|budget|"     \
	"apparent|reactive|range|std|stddev|setpoint|threshold|crit|error|" \
	"uncertainty"
#define NO_SUPPLIES                                                         \
	NO_RAILS "|shunt|vshunt|vsh|ushunt|sense|vsense|drop|vdrop|burden|" \
		 "ripple|trigger|trig|sync|gpio|marker"
#define INPUTS "in|input|vin|uin|iin"
#define OUTPUTS "out|output|vout|uout|iout"

static bool is_letter(char byte)
{
	return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
	       (byte & 0x80);
}

struct import_name pairing_stem(const struct table_column *column, bool whole)
{
	const char *at = column->name;
	struct import_name out = { "" };
	size_t length = 0;

	while (*at) {
		size_t span = 0;
		struct import_unit unit;
		char word[LEAP_NAME_SIZE];

		while (is_letter(at[span]))
			span++;
		if (strchr("([", *at))
			span = strcspn(at, ")]") + !!strpbrk(at, ")]");
		span += !span;
		snprintf(word, sizeof(word), "%.*s", (int)span, at);
		at += span;
		unit = strchr("([", *word) && heading_has_compound(word) ?
			       heading_stated_unit(word) :
			       unit_leading(word);
		/* Outside brackets, "ADC" is a converter and not amps DC. */
		if (!strcasecmp(word, "adc"))
			unit.symbol = 0;
		/* EnergiBridge's "(W)" over joules is no part of a name. */
		if (unit.symbol == 'W' && column->unit.symbol == 'J' &&
		    *word == '(')
			continue;
		if ((unit.symbol && unit.symbol == column->unit.symbol &&
		     (!*at || span > 1)) ||
		    (!whole && is_letter(*word) &&
		     !strchr(name_words(word).text + 1, ' ')[1] &&
		     name_fits(word, QUANTITY_WORDS)))
			continue;
		if (length ? strchr(" _./", *word) &&
				     strchr(" _./", out.text[length - 1]) :
			     strchr(isdigit((unsigned char)*at) ? " _./" :
								  " _./-",
				    *word) != NULL)
			continue;
		memcpy(out.text + length, word, span);
		length += span;
	}
	while (length && strchr(" _./", out.text[length - 1]))
		out.text[--length] = '\0';
	return out;
}

/* A machine may have more cores than a run has rails. */
static bool is_single_core(const char *name)
{
	return !strncasecmp(name, "core ", 5) && strspn(name + 5, DIGITS);
}

bool pairing_holds(const struct table_rails *rails, size_t index, char symbol)
{
	const struct table_column *column = &rails->columns->at[index];

	if (rails->layout->dialect->only_watts && !column->unit_given &&
	    (symbol == 'A' || symbol == 'J' || is_single_core(column->name)))
		return false;
	return column->role == ROLE_NUMBER && column->unit.symbol == symbol &&
	       index != rails->clock->column && index != rails->columns->sync &&
	       (column->unit_given ||
		(!name_fits(column->name,
			    symbol == 'V' ? NO_SUPPLIES : NO_RAILS) &&
		 !name_fits(column->name, rails->layout->dialect->no_rails)));
}

/* Is pairing_stem() for comparing names, to which the form of brackets is
 * nothing. */
static struct import_name owner(const struct table_column *column)
{
	struct table_column plain = *column;

	heading_use_plain_brackets(plain.name);
	return pairing_stem(&plain, false);
}

/* Drops the quantity's letter, so that "Vin" goes with "Iin". */
static struct import_name family(const struct table_column *column)
{
	struct import_name name = owner(column);
	const char *rest = name.text + 1;

	if (!*name.text || !strchr(column->unit.symbol == 'V' ? "VvUu" :
				   column->unit.symbol == 'A' ? "Ii" :
								"Pp",
				   *name.text))
		return name;
	rest += strspn(rest, " _-");
	if (rest[strspn(rest, DIGITS)] == '\0' ||
	    name_fits(rest, "in|out|bus|bat|batt|load|dd|cc|core"))
		memmove(name.text, rest, strlen(rest) + 1);
	return name;
}

static bool belong_together(const struct table_column *a,
			    const struct table_column *b)
{
	return !strcasecmp(owner(a).text, owner(b).text) ||
	       !strcasecmp(family(a).text, family(b).text);
}

size_t pairing_find(const struct table_rails *rails, char symbol, size_t like,
		    size_t *first)
{
	size_t count = 0;

	for (size_t i = rails->layout->width; i-- > 0;) {
		if (!pairing_holds(rails, i, symbol) ||
		    (like != NO_COLUMN &&
		     !belong_together(&rails->columns->at[i],
				      &rails->columns->at[like])))
			continue;
		count++;
		if (first)
			*first = i;
	}
	return count;
}

size_t pairing_count(const struct table_rails *rails, char symbol)
{
	return pairing_find(rails, symbol, NO_COLUMN, NULL);
}

static bool are_opposite(const char *a, const char *b)
{
	return (name_fits(a, INPUTS) && name_fits(b, OUTPUTS)) ||
	       (name_fits(a, OUTPUTS) && name_fits(b, INPUTS));
}

size_t pairing_supply(const struct table_rails *rails, size_t current)
{
	size_t column = NO_COLUMN;

	if (pairing_find(rails, 'V', current, &column) == 1)
		return column;
	if (pairing_find(rails, 'V', NO_COLUMN, &column) == 1 &&
	    !are_opposite(rails->columns->at[current].name,
			  rails->columns->at[column].name) &&
	    ((pairing_count(rails, 'A') == 1 &&
	      !rails->layout->dialect->own_supplies) ||
	     !*owner(&rails->columns->at[column]).text))
		return column;
	return NO_COLUMN;
}

/* Whether the name says only what the column measures, and not of what. */
static bool has_no_owner(const struct table_column *column)
{
	const struct import_name name = owner(column);

	return !*name.text ||
	       word_is_among(name.text, "e|total|counter|consumed|consumption");
}

size_t pairing_power(const struct table_rails *rails, size_t energy)
{
	size_t column = NO_COLUMN;

	if (!pairing_holds(rails, energy, 'J'))
		return NO_COLUMN;
	for (const char *symbol = "WA"; *symbol; symbol++) {
		if (pairing_find(rails, *symbol, energy, &column) == 1)
			return column;
		if (pairing_find(rails, *symbol, NO_COLUMN, &column) == 1 &&
		    pairing_count(rails, 'J') == 1 &&
		    has_no_owner(&rails->columns->at[energy]))
			return column;
	}
	return NO_COLUMN;
}

/* Stated watts come first, because with AC they are not volts times amps. */
bool pairing_is_rail(const struct table_rails *rails, size_t index)
{
	enum leap_sample_kind kind = rails->sink->stream->kind;
	size_t powers = pairing_count(rails, 'W');

	if (pairing_holds(rails, index, 'J'))
		return kind == LEAP_COUNTER ?
			       pairing_find(rails, 'J', index, &powers) &&
				       powers == index :
			       !powers && !pairing_count(rails, 'A');
	if (pairing_holds(rails, index, 'W'))
		return kind != LEAP_COUNTER ||
		       !pairing_find(rails, 'J', index, NULL);
	return pairing_holds(rails, index, 'A') && kind != LEAP_COUNTER &&
	       !pairing_find(rails, 'W', index, NULL) &&
	       (rails->layout->dialect->own_supplies ||
		pairing_count(rails, 'A') > powers);
}

static bool lacks_supply(const struct table_rails *rails, size_t index)
{
	return rails->columns->at[index].unit.symbol == 'A' &&
	       rails->layout->options->volts == 0 &&
	       pairing_supply(rails, index) == NO_COLUMN;
}

/* A Monsoon logs a channel without a voltage even if it is not connected. */
bool pairing_is_spare(const struct table_rails *rails, size_t index)
{
	if (!rails->layout->dialect->own_supplies ||
	    !lacks_supply(rails, index))
		return false;
	for (size_t i = 0; i < rails->layout->width; i++)
		if (pairing_is_rail(rails, i) && !lacks_supply(rails, i))
			return true;
	return false;
}
