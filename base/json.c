#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/number.h"
#include "base/print.h"
#include "base/suggest.h"
#include "base/utf8.h"

bool leap_json_add(cJSON *parent, const char *key, cJSON *item)
{
	if (key ? cJSON_AddItemToObject(parent, key, item) :
		  cJSON_AddItemToArray(parent, item))
		return true;
	cJSON_Delete(item);
	return false;
}

bool leap_json_add_number(cJSON *parent, const char *key, double value)
{
	return leap_json_add(parent, key,
			     isfinite(value) ?
				     cJSON_CreateRaw(leap_exact(value).text) :
				     cJSON_CreateNull());
}

bool leap_json_add_text(cJSON *parent, const char *key, const char *text)
{
	char *valid = text ? leap_utf8_mend(text) : NULL;
	bool ok = leap_json_add(parent, key,
				text ? cJSON_CreateString(valid) :
				       cJSON_CreateNull());

	free(valid);
	return ok;
}

bool leap_json_add_u64(cJSON *parent, const char *key, uint64_t value)
{
	return leap_json_add_text(parent, key,
				  leap_phrase("%" PRIu64, value).text);
}

bool leap_json_add_i64(cJSON *parent, const char *key, int64_t value)
{
	return leap_json_add_text(parent, key,
				  leap_phrase("%" PRId64, value).text);
}

cJSON *leap_json_finish(cJSON *json, bool ok)
{
	if (ok)
		return json;
	cJSON_Delete(json);
	return NULL;
}

double leap_json_number(const cJSON *object, const char *key, double fallback)
{
	const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);

	return cJSON_IsNumber(item) ? item->valuedouble : fallback;
}

const char *leap_json_text(const cJSON *object, const char *key,
			   const char *fallback)
{
	const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);

	return cJSON_IsString(item) ? item->valuestring : fallback;
}

uint64_t leap_json_u64(const cJSON *object, const char *key, uint64_t fallback)
{
	uint64_t value;

	return leap_parse_u64(leap_json_text(object, key, ""), &value) ?
		       fallback :
		       value;
}

int64_t leap_json_i64(const cJSON *object, const char *key, int64_t fallback)
{
	int64_t value;

	return leap_parse_i64(leap_json_text(object, key, ""), &value) ?
		       fallback :
		       value;
}

int leap_json_choice(const cJSON *object, const char *key,
		     const char *const *names, size_t count)
{
	size_t i = leap_index_of(leap_json_text(object, key, ""), names, count);

	return i < count ? (int)i : -1;
}

const char *leap_json_excess(const char *text, size_t bytes, size_t most_values)
{
	bool in_string = false;
	size_t values = 1;
	size_t depth = 0;

	for (size_t i = 0; i < bytes; i++) {
		bool opens = text[i] == '[' || text[i] == '{';

		in_string ^= text[i] == '"';
		if (in_string) {
			i += text[i] == '\\';
			continue;
		}
		values += opens || text[i] == ',';
		depth += opens;
		depth -= depth && (text[i] == ']' || text[i] == '}');
		if (depth > LEAP_MAX_JSON_DEPTH || values > most_values)
			return text + i;
	}
	return NULL;
}

cJSON *leap_json_parse(const char *text, size_t bytes)
{
	cJSON *json;

	if (bytes > LEAP_MAX_JSON_BYTES ||
	    leap_json_excess(text, bytes, LEAP_MAX_JSON_VALUES))
		return NULL;
	errno = 0;
	json = cJSON_ParseWithLength(text, bytes);
	if (!json && errno == ENOMEM)
		leap_note_omission();
	return json;
}

char *leap_json_load_text(const char *path, size_t *bytes)
{
	struct leap_diag ignored = { 0 };
	struct stat status;
	char *text;
	int ret;

	if (stat(path, &status) || status.st_size > LEAP_MAX_JSON_BYTES ||
	    leap_file_vet(path, &ignored))
		return NULL;
	ret = leap_file_read(path, LEAP_MAX_JSON_BYTES, &text, bytes, &ignored);
	if (ret == -ENOMEM)
		leap_note_omission_for(ret, &ignored);
	return ret ? NULL : text;
}

cJSON *leap_json_load(const char *path)
{
	size_t bytes;
	char *text = leap_json_load_text(path, &bytes);
	cJSON *json;

	leap_note_subject(LEAP_SUBJECT_READ, path);
	json = text ? leap_json_parse(text, bytes) : NULL;
	leap_note_subject(LEAP_SUBJECT_READ, "");
	free(text);
	return json;
}

int leap_json_save(const char *path, const cJSON *json, struct leap_diag *diag)
{
	char *text = cJSON_Print(json);
	struct leap_output out;
	int ret;

	if (!text)
		return leap_fail_memory(diag);
	ret = leap_output_open(&out, path, diag);
	if (!ret) {
		fprintf(out.file, "%s\n", text);
		ret = leap_output_commit(&out, diag);
	}
	free(text);
	return ret;
}
