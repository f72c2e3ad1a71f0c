#include "run/label.h"

#include <string.h>

#include "base/array.h"

#define FIXED_KEY "label_fixed"

struct leap_commit_id leap_commit_id(const char *text)
{
	size_t digits = strspn(text, "0123456789abcdef");
	struct leap_commit_id id = { "" };

	if ((digits == 40 || digits == 64) && digits == strcspn(text, "\n"))
		memcpy(id.text, text, digits);
	return id;
}

static bool is_fixed(const cJSON *info)
{
	return cJSON_IsTrue(cJSON_GetObjectItem(info, FIXED_KEY));
}

bool leap_label_fix(cJSON *info)
{
	return is_fixed(info) || cJSON_AddTrueToObject(info, FIXED_KEY);
}

bool leap_label_is_settled(const cJSON *info)
{
	return is_fixed(info) || leap_json_text(info, "label", NULL);
}

bool leap_label_offer(cJSON *info, const cJSON *from)
{
	return is_fixed(info) || !leap_label_is_settled(from) ||
	       leap_label_copy(info, from);
}

bool leap_label_copy(cJSON *info, const cJSON *from)
{
	static const char *const keys[] = { "label", FIXED_KEY, "commit" };
	bool ok = true;

	for (size_t i = 0; i < LEAP_COUNT(keys); i++) {
		const cJSON *item = cJSON_GetObjectItem(from, keys[i]);

		cJSON_DeleteItemFromObject(info, keys[i]);
		if (item)
			ok &= leap_json_add(info, keys[i],
					    cJSON_Duplicate(item, true));
	}
	return ok;
}
