#include "capture/stream.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "capture/simd.h"

const char *const leap_kind_names[] = { "point", "mean", "counter" };
static const char *const code_names[] = { "u16", "i16", "u32",
					  "i32", "f64", "f32" };
static const char *const port_names[] = { "none", "single", "bits", "pairs" };

struct leap_channel leap_channel_plain(int number)
{
	return (struct leap_channel){
		.number = number,
		.terms = { 0, 1 },
		.term_count = 2,
		.clip_low = -INFINITY,
		.clip_high = INFINITY,
	};
}

size_t leap_code_bytes(enum leap_code code)
{
	static const size_t bytes[] = { 2, 2, 4, 4, 8, 4 };

	return bytes[code];
}

size_t leap_stream_scan_bytes(const struct leap_stream *stream)
{
	return stream->channel_count * leap_code_bytes(stream->code);
}

/*
 * Runs `step` for each code from index `from` on, with the code as the double
 * `x`. Each type has a loop of its own, so that no loop contains the switch.
 */
#define FOR_CODES_OF(type, step)                                   \
	for (size_t i = from; i < count; i++) {                    \
		const double x = (double)((const type *)codes)[i]; \
		step;                                              \
	}                                                          \
	break
#define FOR_CODES(step)                       \
	switch (stream->code) {               \
	case LEAP_U16:                        \
		FOR_CODES_OF(uint16_t, step); \
	case LEAP_I16:                        \
		FOR_CODES_OF(int16_t, step);  \
	case LEAP_U32:                        \
		FOR_CODES_OF(uint32_t, step); \
	case LEAP_I32:                        \
		FOR_CODES_OF(int32_t, step);  \
	case LEAP_F64:                        \
		FOR_CODES_OF(double, step);   \
	case LEAP_F32:                        \
		FOR_CODES_OF(float, step);    \
	}

double leap_channel_value(const struct leap_channel *channel, double code)
{
	double value = 0;

	for (size_t i = channel->term_count; i-- > 0;)
		value = value * (code - channel->origin) + channel->terms[i];
	return value;
}

void leap_stream_decode(const struct leap_stream *stream, size_t channel,
			const void *codes, size_t count, double *values)
{
	const struct leap_channel *c = &stream->channels[channel];
	const double origin = c->origin;
	const double zero = c->terms[0];
	const double slope = c->terms[1];
	size_t from = 0;

	if (c->term_count == 2) {
		from = LEAP_WIDE(leap_wide_decode(
			stream->code, codes, count, c,
			(struct leap_rescaling){ 0, 1 }, values));
		FOR_CODES(values[i] = slope * (x - origin) + zero)
	} else {
		FOR_CODES(values[i] = leap_channel_value(c, x))
	}
}

void leap_stream_find_clipped(const struct leap_stream *stream, size_t channel,
			      const void *codes, size_t count, bool *clipped)
{
	const double low = stream->channels[channel].clip_low;
	const double high = stream->channels[channel].clip_high;
	size_t from;

	if (isinf(low) && isinf(high))
		return;
	from = LEAP_WIDE(leap_wide_within(stream->code, codes, count,
					  nextafter(low, INFINITY),
					  nextafter(high, -INFINITY)));
	FOR_CODES(if (x <= low || x >= high) clipped[i] = true)
}

static bool add_channel(cJSON *list, const struct leap_channel *channel)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_number(json, "number", channel->number);
	cJSON *terms;

	if (channel->name[0])
		ok &= leap_json_add_text(json, "name", channel->name);
	terms = cJSON_AddArrayToObject(json, "terms");
	for (size_t i = 0; i < channel->term_count; i++)
		ok &= leap_json_add_number(terms, NULL, channel->terms[i]);
	ok &= leap_json_add_number(json, "origin", channel->origin);
	ok &= leap_json_add_number(json, "skew_s", channel->skew_s);
	ok &= leap_json_add_number(json, "clip_low", channel->clip_low);
	ok &= leap_json_add_number(json, "clip_high", channel->clip_high);
	ok &= leap_response_to_json(json, &channel->response);
	ok &= leap_tolerance_to_json(json, &channel->tolerance);
	if (channel->doubt)
		ok &= leap_json_add_number(json, "doubt",
					   (double)channel->doubt);
	if (channel->range)
		ok &= leap_json_add_number(json, "range",
					   (double)channel->range);
	ok &= leap_json_add_number(json, "wrap", channel->wrap);
	if (channel->port) {
		ok &= leap_json_add_text(json, "port",
					 port_names[channel->port]);
		ok &= leap_json_add_number(json, "pins", channel->pin_count);
	}
	if (channel->holds)
		ok &= leap_json_add(json, "holds", cJSON_CreateTrue());
	if (channel->covariance)
		ok &= leap_json_add(json, "covariance", cJSON_CreateTrue());
	return leap_json_add(list, NULL, json) && ok;
}

static const char *const wall_keys[] = {
	[LEAP_WALL_LOCAL] = "origin_local_ns", [LEAP_WALL_UTC] = "origin_utc_ns"
};

cJSON *leap_stream_to_json(const struct leap_stream *stream)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_text(json, "device", stream->device);
	cJSON *channels;

	if (stream->caveat[0])
		ok &= leap_json_add_text(json, "caveat", stream->caveat);
	if (stream->stamp_err_s > 0)
		ok &= leap_json_add_number(json, "stamp_err_s",
					   stream->stamp_err_s);
	ok &= leap_json_add_text(json, "kind", leap_kind_names[stream->kind]);
	ok &= leap_json_add_text(json, "code", code_names[stream->code]);
	ok &= leap_json_add_number(json, "rate_hz", stream->rate_hz);
	ok &= leap_json_add(json, "stamped", cJSON_CreateBool(stream->stamped));
	if (stream->host_clock)
		ok &= leap_json_add_i64(json, "origin_monotonic_ns",
					stream->origin_ns);
	if (stream->wall)
		ok &= leap_json_add_i64(json, wall_keys[stream->wall],
					stream->wall_origin_ns);
	channels = cJSON_AddArrayToObject(json, "channels");
	for (size_t i = 0; i < stream->channel_count; i++)
		ok &= add_channel(channels, &stream->channels[i]);
	return leap_json_finish(json, ok);
}

static int read_channel(const cJSON *json, int channel_count,
			struct leap_channel *channel)
{
	const cJSON *terms = cJSON_GetObjectItemCaseSensitive(json, "terms");
	double number = leap_json_number(json, "number", -1);
	int port = leap_json_choice(json, "port", port_names,
				    LEAP_COUNT(port_names));
	double pins = leap_json_number(json, "pins", 0);
	double doubt = leap_json_number(json, "doubt", 0);
	double range = leap_json_number(json, "range", 0);
	const cJSON *term;

	if (!(number >= 0 && number <= INT32_MAX) ||
	    !(doubt >= 0 && doubt < channel_count) ||
	    !(range >= 0 && range < channel_count))
		return -EINVAL;
	*channel = (struct leap_channel){
		.number = (int)number,
		.origin = leap_json_number(json, "origin", 0),
		.skew_s = leap_json_number(json, "skew_s", 0),
		.clip_low = leap_json_number(json, "clip_low", -INFINITY),
		.clip_high = leap_json_number(json, "clip_high", INFINITY),
		.doubt = (size_t)doubt,
		.range = (size_t)range,
		.wrap = leap_json_number(json, "wrap", 0),
	};
	if (leap_tolerance_from_json(json, &channel->tolerance))
		return -EINVAL;
	if (port > 0 && pins >= 1 && pins <= LEAP_MAX_PORT_PINS) {
		channel->port = (enum leap_port)port;
		channel->pin_count = (int)pins;
		channel->holds = cJSON_IsTrue(
			cJSON_GetObjectItemCaseSensitive(json, "holds"));
	}
	channel->covariance = cJSON_IsTrue(
		cJSON_GetObjectItemCaseSensitive(json, "covariance"));
	for (size_t key = 0; key < LEAP_RESPONSE_KEYS; key++)
		channel->response.of_s[key] = fmin(
			fmax(leap_json_number(json, leap_response_keys[key], 0),
			     0),
			LEAP_LONGEST_RESPONSE_S);
	snprintf(channel->name, sizeof(channel->name), "%s",
		 leap_json_text(json, "name", ""));
	cJSON_ArrayForEach (term, terms) {
		if (!cJSON_IsNumber(term) ||
		    channel->term_count == LEAP_MAX_TERMS)
			return -EINVAL;
		channel->terms[channel->term_count++] = term->valuedouble;
	}
	return channel->term_count >= 2 ? 0 : -EINVAL;
}

int leap_stream_from_json(const cJSON *json, struct leap_stream *stream)
{
	const cJSON *list = cJSON_GetObjectItemCaseSensitive(json, "channels");
	int kind = leap_json_choice(json, "kind", leap_kind_names,
				    LEAP_COUNT(leap_kind_names));
	int code = leap_json_choice(json, "code", code_names,
				    LEAP_COUNT(code_names));
	const cJSON *channel;

	memset(stream, 0, sizeof(*stream));
	stream->rate_hz = leap_json_number(json, "rate_hz", 0);
	if (kind < 0 || code < 0 ||
	    !(stream->rate_hz >= 1e-9 && stream->rate_hz <= 1e12))
		return -EINVAL;
	snprintf(stream->device, sizeof(stream->device), "%s",
		 leap_json_text(json, "device", ""));
	snprintf(stream->caveat, sizeof(stream->caveat), "%s",
		 leap_json_text(json, "caveat", ""));
	stream->stamp_err_s = fmax(leap_json_number(json, "stamp_err_s", 0), 0);
	stream->kind = (enum leap_sample_kind)kind;
	stream->code = (enum leap_code)code;
	stream->stamped =
		cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "stamped"));
	stream->host_clock = cJSON_HasObjectItem(json, "origin_monotonic_ns");
	stream->origin_ns = leap_json_i64(json, "origin_monotonic_ns", 0);
	for (int zone = LEAP_WALL_LOCAL; zone <= LEAP_WALL_UTC; zone++) {
		if (!cJSON_HasObjectItem(json, wall_keys[zone]))
			continue;
		stream->wall = (enum leap_wall_zone)zone;
		stream->wall_origin_ns =
			leap_json_i64(json, wall_keys[zone], 0);
	}
	cJSON_ArrayForEach (channel, list) {
		if (stream->channel_count == LEAP_MAX_CHANNELS ||
		    read_channel(channel, cJSON_GetArraySize(list),
				 &stream->channels[stream->channel_count++]))
			return -EINVAL;
	}
	return stream->channel_count ? 0 : -EINVAL;
}
