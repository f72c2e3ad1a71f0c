#include "import/import.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fields.h"
#include "base/number.h"
#include "base/safe_path.h"
#include "capture/series.h"
#include "import/files/files.h"
#include "import/sink.h"
#include "run/join.h"

/* The first source to recognise a file reads it; the last takes any file. */
static const struct leap_import_source *const sources[] = {
	&leap_import_stream,	 &leap_import_zip,   &leap_import_jls,
	&leap_import_rld,	 &leap_import_ppk,   &leap_import_eembc,
	&leap_import_unreadable, &leap_import_table,
};

double import_stated_hz(const struct leap_importer *importer)
{
	double option_hz = importer->options->rate_hz;

	return option_hz > 0 ? option_hz : importer->header->board.rate_hz;
}

int import_copy_input(struct leap_importer *importer, const char *path)
{
	int fd = leap_open(path, O_WRONLY | O_CREAT | O_EXCL);
	const void *data;
	size_t bytes = 1;
	int ret = 0;

	if (fd < 0)
		return leap_fail_file(importer->diag, "create", path);
	/* Bytes are written as they come, so that a kill cannot lose them. */
	while (!ret && bytes) {
		ret = leap_text_read_some(&importer->input, &data, &bytes);
		if (!ret && leap_write_all(fd, data, bytes))
			ret = leap_fail_file(importer->diag, "write", path);
	}
	if (close(fd) && !ret)
		ret = leap_fail_file(importer->diag, "write", path);
	return ret;
}

static int open_seekable(struct leap_importer *importer)
{
	struct leap_path copy = leap_run_path(importer->run, "input");
	const char *path = importer->options->path;
	struct stat status;
	int ret = 0;

	if (stat(path, &status) || !S_ISREG(status.st_mode)) {
		path = copy.text;
		ret = import_copy_input(importer, path);
	}
	importer->fd = leap_open(path, O_RDONLY);
	if (!ret && importer->fd < 0)
		ret = leap_fail_file(importer->diag, "open", path);
	unlink(copy.text);
	return ret;
}

/* The marks of a switched load are found in a rail, so they need no column. */
static bool are_by_load(const char *marks_path)
{
	struct leap_diag quiet = { 0 };
	struct leap_marks marks;
	bool by_load;

	if (leap_marks_load_from(marks_path, &marks, &quiet))
		return false;
	by_load = marks.by_load;
	leap_marks_free(&marks);
	return by_load;
}

static int prepare(struct leap_importer *importer)
{
	const struct leap_import_options *options = importer->options;
	struct leap_header *header = importer->header;
	int ret = 0;

	snprintf(header->source, sizeof(header->source), LEAP_SOURCE_IMPORT);
	if (options->board_path)
		ret = leap_board_load_with_supply(
			options->board_path, options->volts, &header->board,
			importer->diag);
	if (options->sync_column) {
		struct leap_input *sync = &header->board.sync.input;

		*sync = leap_input_plain(0);
		leap_copy_whole_characters(sync->column, sizeof(sync->column),
					   options->sync_column);
	}
	if (ret || !options->marks_path)
		return ret;
	if (!header->board.sync.input.present &&
	    !are_by_load(options->marks_path))
		return leap_fail_line(
			importer->diag,
			options->board_path ? options->board_path :
					      options->path,
			0,
			"--marks needs the column that carries the sync line; "
			"give --sync COLUMN, or put "
			"\"sync\": {\"channel\": N} in the board file");
	return leap_run_adopt_marks(importer->run, options->marks_path,
				    importer->diag);
}

static const struct leap_import_source *recognise(const struct leap_text *input)
{
	size_t bytes;
	const unsigned char *head = leap_text_head(input, &bytes);
	size_t i = 0;

	while (i + 1 < LEAP_COUNT(sources) &&
	       !sources[i]->recognise(head, bytes))
		i++;
	return sources[i];
}

static int save_info(const struct leap_importer *importer)
{
	cJSON *info =
		leap_run_info_new(importer->run, importer->header->source);
	cJSON *origin = cJSON_AddObjectToObject(info, "import");
	bool ok = leap_json_add_text(origin, "file", importer->options->path);

	ok &= leap_json_add_text(origin, "format", importer->format);
	ok &= leap_json_add_text(origin, "understood", importer->understood);
	if (ok)
		return leap_run_info_save(importer->run, info, importer->diag);
	cJSON_Delete(info);
	return leap_fail_memory(importer->diag);
}

static void summarise(const struct leap_importer *importer,
		      struct leap_import_result *result)
{
	const struct import_sink *sink = importer->sinks[0];
	const struct leap_stream *stream = sink->stream;
	size_t rails = importer->header->board.rail_count;

	snprintf(result->summary, sizeof(result->summary),
		 "%s: %" PRIu64 " samples at %s%s Hz (%s s), %zu rail%s",
		 importer->understood, sink->scan_count - sink->opening_scans,
		 stream->stamped ? "about " : "",
		 leap_digits(stream->rate_hz, stream->stamped ? 6 : 9).text,
		 leap_digits((double)sink_end_ns(sink) / 1e9, 9).text, rails,
		 rails == 1 ? "" : "s");
	for (size_t i = 0; i < rails; i++) {
		const struct leap_rail *rail =
			&importer->header->board.rails[i];

		if (leap_rail_is_current_only(rail))
			leap_warn(
				importer->diag,
				"rail %s: has a current and no voltage, so it "
				"gives charge and amps; --volts V gives joules "
				"too",
				rail->name);
	}
}

static int convert(struct leap_importer *importer,
		   const struct leap_import_source *source)
{
	int ret = prepare(importer);

	if (!ret && source->seeks)
		ret = open_seekable(importer);
	if (!ret)
		ret = source->read(importer);
	if (ret == -EINVAL && source == &leap_import_table && !importer->writer)
		unreadable_explain(importer);
	if (ret)
		leap_writer_abandon(importer->writer);
	else
		ret = leap_writer_close(importer->writer);
	if (!ret && importer->header_is_stale)
		ret = sinks_renew_header(importer);
	return ret ? ret : save_info(importer);
}

int leap_import(const struct leap_import_options *options,
		const struct leap_run *run, struct leap_import_result *result,
		struct leap_diag *diag)
{
	struct leap_importer importer = {
		.options = options, .run = run, .diag = diag, .fd = -1
	};
	const struct leap_import_source *source;
	int ret = leap_text_open(&importer.input, options->path, diag);

	result->try_stamped = false;
	if (ret)
		return ret;
	source = options->source ? options->source : recognise(&importer.input);
	importer.format = source->name;
	importer.header = calloc(1, sizeof(*importer.header));
	if (!importer.header)
		ret = leap_fail_memory(diag);
	else if (source == &leap_import_stream)
		ret = source->read(&importer);
	else
		ret = convert(&importer, source);
	snprintf(result->summary, sizeof(result->summary), "%s",
		 importer.understood);
	result->try_stamped = importer.try_stamped;
	if (!ret && importer.sinks[0])
		summarise(&importer, result);
	for (size_t i = 0; i < LEAP_MAX_STREAMS; i++)
		sink_free(importer.sinks[i]);
	if (importer.control)
		fclose(importer.control);
	if (importer.fd >= 0)
		close(importer.fd);
	leap_text_close(&importer.input);
	free(importer.header);
	return ret;
}
