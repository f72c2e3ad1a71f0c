/* Reads single facts from the kernel's files. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acquire/machine/machine_parts.h"
#include "base/host.h"
#include "base/number.h"

struct leap_phrase leap_fact_sys_line(const char *name)
{
	return leap_fact_line(leap_sysfs_root(), name);
}

struct leap_path leap_fact_proc(const char *name)
{
	struct leap_path beside = leap_path(leap_sysfs_root(), "../proc");

	return leap_path(access(beside.text, F_OK) ? "/proc" : beside.text,
			 name);
}

struct leap_phrase leap_fact_trimmed(const char *text)
{
	static const char padding[] = " \t\r\"'";
	size_t bytes;

	text += strspn(text, padding);
	bytes = strcspn(text, "\n");
	while (bytes && strchr(padding, text[bytes - 1]))
		bytes--;
	return leap_phrase("%.*s", (int)bytes, text);
}

struct leap_phrase leap_fact_line(const char *folder, const char *name)
{
	return leap_fact_trimmed(leap_file_line(folder, name).text);
}

struct leap_phrase leap_fact_field(const char *path, const char *key)
{
	struct leap_phrase fact = { "" };
	FILE *file = fopen(path, "re");
	size_t bytes = strlen(key), size = 0;
	char *line = NULL;

	if (!file)
		return fact;
	while (getline(&line, &size, file) > 0) {
		const char *rest;

		if (strncmp(line, key, bytes) != 0)
			continue;
		rest = line + bytes + strspn(line + bytes, " \t");
		if (*rest == ':' || *rest == '=') {
			fact = leap_fact_trimmed(rest + 1);
			break;
		}
	}
	free(line);
	fclose(file);
	return fact;
}

double leap_fact_number(struct leap_phrase fact)
{
	char *digits = fact.text + (fact.text[0] == '-');
	double value;

	digits[strspn(digits, ".0123456789")] = '\0';
	return leap_parse_double(fact.text, &value) ? NAN : value;
}

bool leap_is_processor_chip(const char *name)
{
	return !strcmp(name, "coretemp") || !strcmp(name, "k10temp");
}

bool leap_fact_add(cJSON *parent, const char *key, const char *text)
{
	return leap_json_add_text(parent, key, *text ? text : NULL);
}

bool leap_fact_add_state(cJSON *parent, const char *key, int state)
{
	return leap_json_add(parent, key,
			     state < 0 ? cJSON_CreateNull() :
					 cJSON_CreateBool(state));
}
