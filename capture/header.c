#include "capture/header.h"

#include <stdio.h>
#include <string.h>

bool leap_header_is_simulated(const struct leap_header *header)
{
	return !strcmp(header->source, LEAP_SOURCE_SIMULATED);
}

/*
 * A reader that knows nothing of trimming would take means for all there is. It
 * does show a caveat, and flags every result for it.
 */
static bool add_trimming(cJSON *json, const struct leap_header *header)
{
	const struct leap_trimming *trim = &header->trim;
	cJSON *about = cJSON_AddObjectToObject(json, "trimmed");
	cJSON *stream = cJSON_GetArrayItem(leap_json_item(json, "streams"), 0);
	bool ok = leap_json_add_u64(about, "id", trim->id);

	ok &= leap_json_add_u64(about, "origin", trim->origin);
	ok &= leap_json_add_number(about, "rate_hz", trim->rate_hz);
	ok &= leap_json_add_number(about, "from_s", trim->from_s);
	ok &= leap_json_add_number(about, "to_s", trim->to_s);
	ok &= leap_json_add_number(about, "offset_s", trim->offset_s);
	ok &= leap_json_add_number(about, "offset_err_s", trim->offset_err_s);
	ok &= leap_json_add(about, "was_regular",
			    cJSON_CreateBool(trim->was_regular));
	for (size_t i = 0; stream; i++, stream = stream->next) {
		cJSON_DeleteItemFromObjectCaseSensitive(stream, "caveat");
		ok &= leap_json_add_text(
			stream, "caveat",
			"this run was made by `leap trim`, and this leap is "
			"too old to give its figures; use a newer leap");
		ok &= leap_json_add_text(stream, "own_caveat",
					 header->streams[i].caveat);
		ok &= leap_json_add_number(stream, "sampled_hz",
					   leap_sampled_hz(header, i));
	}
	return ok;
}

static void read_trimming(const cJSON *json, struct leap_header *header)
{
	const cJSON *about = leap_json_item(json, "trimmed");
	const cJSON *list = leap_json_item(json, "streams");

	header->trim = (struct leap_trimming){ 0 };
	if (!leap_json_u64(about, "id", 0))
		return;
	header->trim = (struct leap_trimming){
		.id = leap_json_u64(about, "id", 0),
		.origin = leap_json_u64(about, "origin", 0),
		.rate_hz = leap_json_number(about, "rate_hz", 0),
		.from_s = leap_json_number(about, "from_s", -INFINITY),
		.to_s = leap_json_number(about, "to_s", INFINITY),
		.offset_s = leap_json_number(about, "offset_s", 0),
		.offset_err_s =
			leap_json_number(about, "offset_err_s", INFINITY),
		.was_regular =
			cJSON_IsTrue(leap_json_item(about, "was_regular")),
	};
	for (size_t i = 0; i < header->stream_count; i++) {
		const cJSON *item = cJSON_GetArrayItem(list, (int)i);
		struct leap_stream *stream = &header->streams[i];

		snprintf(stream->caveat, sizeof(stream->caveat), "%s",
			 leap_json_text(item, "own_caveat", ""));
		header->trim.sampled_hz[i] =
			leap_json_number(item, "sampled_hz", stream->rate_hz);
	}
}

char *leap_header_print(const struct leap_header *header)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_text(json, "source", header->source);
	cJSON *streams;
	char *text;

	ok &= leap_json_add_text(json, "counter", header->counter);
	ok &= leap_json_add_text(json, "boot_id", header->boot_id);
	ok &= leap_json_add(json, "board", leap_board_to_json(&header->board));
	streams = cJSON_AddArrayToObject(json, "streams");
	for (size_t i = 0; i < header->stream_count; i++)
		ok &= leap_json_add(streams, NULL,
				    leap_stream_to_json(&header->streams[i]));
	ok = ok && (!header->trim.id || add_trimming(json, header));
	text = ok ? cJSON_PrintUnformatted(json) : NULL;
	cJSON_Delete(json);
	return text;
}

static int read_streams(const cJSON *list, struct leap_header *header)
{
	const cJSON *stream;

	header->stream_count = 0;
	cJSON_ArrayForEach (stream, list) {
		if (header->stream_count == LEAP_MAX_STREAMS ||
		    leap_stream_from_json(
			    stream, &header->streams[header->stream_count++]))
			return -EINVAL;
	}
	return header->stream_count ? 0 : -EINVAL;
}

int leap_header_parse(const char *text, size_t bytes, const char *origin,
		      struct leap_header *header, struct leap_diag *diag)
{
	cJSON *json = leap_json_parse(text, bytes);
	int ret;

	snprintf(header->source, sizeof(header->source), "%s",
		 leap_json_text(json, "source", ""));
	snprintf(header->counter, sizeof(header->counter), "%s",
		 leap_json_text(json, "counter", ""));
	snprintf(header->boot_id, sizeof(header->boot_id), "%s",
		 leap_json_text(json, "boot_id", ""));
	ret = read_streams(cJSON_GetObjectItemCaseSensitive(json, "streams"),
			   header);
	if (ret)
		leap_set_error(diag,
			       "%s: its header describes no stream that this "
			       "leap can read; try a newer leap",
			       origin);
	else
		read_trimming(json, header);
	if (!ret)
		ret = leap_board_from_json(
			cJSON_GetObjectItemCaseSensitive(json, "board"),
			&header->board, diag);
	if (!ret)
		ret = leap_board_bind(&header->board, header->streams,
				      header->stream_count, origin, diag);
	cJSON_Delete(json);
	return ret;
}
