#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/print.h"
#include "base/suggest.h"
#include "cli/cli.h"

/* Options with no letter get getopt_long() codes from here on. */
#define FIRST_CODE 256

/* Explains the error `code` of getopt_long(), and returns the exit status. */
static int refuse(char **argv, int code, const struct option *options)
{
	const char *word = argv[optind - 1];
	const char *names[CLI_MOST_OPTIONS];
	const char *nearest;
	char name[64];
	size_t count = 0;

	if (code == ':')
		return cli_usage_error(argv[0], "%s needs a value", word);
	if (strncmp(word, "--", 2) != 0)
		return cli_usage_error(argv[0], "unknown option -%c", optopt);
	for (; options[count].name && count < CLI_MOST_OPTIONS; count++)
		names[count] = options[count].name;
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(word + 2, "="),
		 word + 2);
	nearest = leap_suggest(name, names, count);
	if (!nearest)
		return cli_usage_error(argv[0], "unknown option %s", word);
	return cli_usage_error(argv[0],
			       "cannot use option %s (did you mean --%s?)",
			       word, nearest);
}

int cli_positive(const char *command, const char *option, double *value)
{
	if (leap_parse_double(optarg, value) || *value <= 0)
		return cli_usage_error(command,
				       "%s takes a plain number above 0, such "
				       "as 2.5, not \"%s\"",
				       option, optarg);
	return 0;
}

int cli_percent(const char *command, const char *option, double *value)
{
	optarg[strcspn(optarg, " %")] = '\0';
	return cli_positive(command, option, value);
}

int cli_watts(const char *command, const char *option, double *value)
{
	if (leap_parse_quantity(optarg, "W", value) || *value < 0)
		return cli_usage_error(command,
				       "%s takes watts, such as 4.5 or 300mW, "
				       "not \"%s\"",
				       option, optarg);
	return 0;
}

int cli_count(const char *command, const char *option, uint64_t least,
	      uint32_t *value)
{
	uint64_t count;

	if (leap_parse_u64(optarg, &count) || count < least ||
	    count > UINT32_MAX)
		return cli_usage_error(
			command, "%s takes a whole number from %u, not \"%s\"",
			option, (unsigned int)least, optarg);
	*value = (uint32_t)count;
	return 0;
}

static int choose(const char *command, const struct cli_option *option)
{
	size_t first = option->choices[0] ? 0 : 1;
	const char *const *names = option->choices + first;
	size_t count = option->choice_count - first;
	char list[256] = "";

	*option->choice = first + leap_index_of(optarg, names, count);
	if (*option->choice < option->choice_count)
		return 0;
	if (option->suggests)
		return cli_usage_error(command, "no %s \"%s\"; %s",
				       option->name + strlen("--"), optarg,
				       leap_hint(optarg, names, count).text);
	for (size_t i = 0; i + 1 < count; i++)
		leap_append(list, sizeof(list), "%s%s", i ? ", " : "",
			    names[i]);
	leap_append(list, sizeof(list), " or %s", names[count - 1]);
	if (option->terse)
		return cli_usage_error(command, "%s takes %s", option->name,
				       list);
	return cli_usage_error(command, "%s takes %s, not \"%s\"", option->name,
			       list, optarg);
}

static int take_number(const char *command, const struct cli_option *option)
{
	int ret = (option->parse ? option->parse : cli_positive)(
		command, option->called ? option->called : option->name,
		option->number);

	if (!ret && option->if_below && *option->number < option->minimum)
		return cli_usage_error(command, "%s", option->if_below);
	return ret;
}

static int take(const char *command, const struct cli_option *option)
{
	if (option->take)
		return option->take(command, option->target);
	if (option->number)
		return take_number(command, option);
	if (option->count)
		return cli_count(command, option->name, option->least,
				 option->count);
	if (option->choice)
		return choose(command, option);
	if (option->listed && *option->listed < option->room)
		option->text[(*option->listed)++] = optarg;
	else if (option->if_repeated && *option->text)
		return cli_usage_error(command, "%s", option->if_repeated);
	else if (option->text)
		*option->text = optarg;
	if (option->flag)
		*option->flag = true;
	return 0;
}

/*
 * Someone who gives two of these expects both to count, and the results would
 * not show that one was dropped. Any other option is a setting, which a script
 * may give as a default and then override.
 */
static const struct {
	const char *name;
	const char *remedy;
} never_overridden[] = {
	{ "--tags", "compare each pair in turn" },
	{ "--control", "join the control files into one" },
	{ "--marks", "give the one file that belongs to this recording" },
	{ "--effective", "give it once, with commas between its tags" },
};

/*
 * Refuses or warns if optarg replaces another value of the option. `last` keeps
 * a copy of that value, since parsing may alter the original.
 */
static int vet_repeat(const char *command, const struct cli_option *option,
		      char **last)
{
	if (option->flag || option->listed || option->repeats ||
	    option->if_repeated)
		return 0;
	if (*last && strcmp(*last, optarg) != 0) {
		for (size_t i = 0; i < LEAP_COUNT(never_overridden); i++)
			if (!strcmp(option->name, never_overridden[i].name))
				return cli_usage_error(
					command,
					"%s is given twice, as \"%s\" and "
					"\"%s\"; %s",
					option->name, *last, optarg,
					never_overridden[i].remedy);
		cli_say("warning: %s is given twice, so \"%s\" replaces \"%s\"",
			option->name, optarg, *last);
	}
	free(*last);
	*last = strdup(optarg);
	if (*last)
		return 0;
	leap_fail_memory(&cli_diag);
	return cli_fail();
}

/* Returns the next word that getopt_long() will take for an option, or "". */
static const char *next_option(int argc, char **argv)
{
	for (int i = optind ? optind : 1; i < argc; i++)
		if (argv[i][0] == '-' && argv[i][1])
			return argv[i];
	return "";
}

/* Hides from getopt_long() each option that `word` abbreviates too far. */
static void name_options(const struct cli_option *options, const char *word,
			 struct option *longs)
{
	size_t length = strcspn(word, "=");

	for (const struct cli_option *row = options; row->name;
	     row++, longs++) {
		bool undercut = row->shortest && length > strlen("--") &&
				length < strlen(row->shortest) &&
				!strncmp(word, row->shortest, length);

		longs->name = undercut ? "" : row->name + strlen("--");
	}
}

/* `given` has an empty place for each option's last value. */
static int parse(int argc, char **argv, const char *help,
		 const struct cli_option *options,
		 const struct cli_parse_rules *rules, char **given)
{
	struct option longs[CLI_MOST_OPTIONS + 1] = { 0 };
	char letters[2 * CLI_MOST_OPTIONS + 3];
	char *end = stpcpy(letters, rules && rules->in_order ? "+:h" : ":h");
	int count = 0;

	for (const struct cli_option *row = options; row->name;
	     row++, count++) {
		longs[count] = (struct option){
			.has_arg = row->flag ? no_argument : required_argument,
			.val = row->letter ? row->letter : FIRST_CODE + count,
		};
		if (row->letter)
			end += sprintf(end, "%c%s", row->letter,
				       row->flag ? "" : ":");
	}
	longs[count] = (struct option){ .name = "help", .val = 'h' };
	for (;;) {
		int at = 0;
		int code;

		name_options(options, next_option(argc, argv), longs);
		code = getopt_long(argc, argv, letters, longs, NULL);
		if (code < 0)
			return CLI_PARSED;
		if (code == 'h')
			return fputs(help, stdout) < 0;
		while (at < count && longs[at].val != code)
			at++;
		if (at == count)
			return refuse(argv, code, longs);
		if ((rules && rules->vet(rules->context, &options[at])) ||
		    vet_repeat(argv[0], &options[at], &given[at]) ||
		    take(argv[0], &options[at]))
			return CLI_EXIT_UNUSABLE;
	}
}

int cli_parse(int argc, char **argv, const char *help,
	      const struct cli_option *options,
	      const struct cli_parse_rules *rules)
{
	char *given[CLI_MOST_OPTIONS] = { NULL };
	int status = parse(argc, argv, help, options, rules, given);

	for (size_t i = 0; i < CLI_MOST_OPTIONS; i++)
		free(given[i]);
	return status;
}
