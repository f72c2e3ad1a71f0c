#include "report/tables/atom.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/file_name.h"
#include "base/number.h"
#include "base/print.h"
#include "base/safe_path.h"
#include "base/utf8.h"
#include "report/tables/row_writer.h"
#include "report/tags/groups.h"

/* Atom-LEAP spelt this rail's labels unlike the others'. */
static bool is_bridge(const char *rail)
{
	return !strcmp(rail, "Bridge");
}

/* These layouts cannot say that a figure is of only part of a caliper. */
static struct leap_numeral figure(const struct leap_reading *reading,
				  bool power)
{
	if (reading->flags & LEAP_FLAG_OUTSIDE)
		return leap_six_digits(NAN);
	return leap_six_digits(power ? reading->mean_w : reading->energy_j);
}

static void put_current(FILE *out, const char *rail,
			const struct leap_reading *reading, bool mean)
{
	double value = mean ? reading->mean_a : reading->charge_c;

	leap_print(out, "%s_%s = %s\n", rail,
		   mean ? "Average_Current (A)" : "Charge (C)",
		   leap_six_digits(reading->flags & LEAP_FLAG_OUTSIDE ? NAN :
									value)
			   .text);
}

static void put_stanza(FILE *out, const struct leap_report *report,
		       const struct leap_region *region, bool with_command,
		       bool with_current)
{
	const struct leap_caliper_line *caliper = region->caliper;
	const struct leap_reading *readings =
		leap_region_readings(report, region);

	leap_print(out, "%s (%s)\n\n",
		   *caliper->description ? caliper->description : caliper->tag,
		   caliper->tag);
	for (int power = 0; power < 2; power++) {
		for (size_t i = 0; i < report->board->rail_count; i++) {
			if (with_current &&
			    leap_rail_lacks_power(report->board, i)) {
				put_current(out, report->rail_names[i],
					    &readings[i], power);
				continue;
			}
			leap_utf8_put_printable(report->rail_names[i], out);
			fprintf(out, "_%s%s(%c) = %s\n",
				power ? "Average_Power" : "Energy",
				is_bridge(report->rail_names[i]) ? "" : " ",
				power ? 'W' : 'J',
				figure(&readings[i], power).text);
		}
	}
	if (with_command && caliper->command)
		leap_print(out, "# command: %s\n", caliper->command);
	if (region->flags)
		fprintf(out, "# flags: %s\n",
			leap_flag_names(region->flags, ',').text);
	fputc('\n', out);
}

void leap_atom_stanzas(FILE *out, const struct leap_report *report,
		       bool extended)
{
	bool several = leap_report_has_several_commands(report);

	for (size_t i = 0; i < report->region_count; i++)
		if (extended ||
		    leap_report_region(report, i)->caliper->tag[0] != '@')
			put_stanza(out, report, leap_report_region(report, i),
				   several, extended);
}

static void put_tag_table(FILE *out, const struct leap_report *report,
			  const struct leap_group *group)
{
	size_t rails = report->board->rail_count;

	for (size_t i = 0; i < 2 * rails; i++) {
		const char *rail =
			report->rail_names[i < rails ? i : i - rails];

		fputs(i ? "\t" : "# ", out);
		leap_tsv_put(out, leap_phrase("%s (%c)",
					      is_bridge(rail) ? "BR" : rail,
					      i < rails ? 'J' : 'W')
					  .text);
	}
	for (size_t n = 0; n < group->count; n++) {
		const struct leap_reading *readings = leap_region_readings(
			report, *LEAP_BIG_AT(group->members, n));

		for (size_t i = 0; i < 2 * rails; i++)
			fprintf(out, "%c%s", i ? '\t' : '\n',
				figure(&readings[i < rails ? i : i - rails],
				       i >= rails)
					.text);
	}
	fputc('\n', out);
}

static struct leap_path
tag_path(const char *folder, const struct leap_group *group, const char *ending)
{
	const char *tag = group->members[0]->caliper->tag;

	return leap_path(
		folder,
		leap_phrase("%s%s", leap_file_name(tag).text, ending).text);
}

/*
 * Lists each row's flags, or with `commands` its command. If no row has any, it
 * removes the file.
 */
static int save_notes(const char *path, const struct leap_group *group,
		      bool commands, struct leap_diag *diag)
{
	struct leap_output out = { 0 };

	for (size_t n = 0; n < group->count; n++) {
		const struct leap_region *region =
			LEAP_BIG_PEEK(*LEAP_BIG_AT(group->members, n));
		const char *command =
			commands ? LEAP_BIG_PEEK(region->caliper)->command :
				   NULL;

		if (commands ? !command : !region->flags)
			continue;
		if (!out.file) {
			int ret = leap_output_open(&out, path, diag);

			if (ret)
				return ret;
			fprintf(out.file, "row\t%s\n",
				commands ? "command" : "flags");
		}
		fprintf(out.file, "%zu\t", n + 1);
		leap_tsv_put(out.file,
			     commands ?
				     command :
				     leap_flag_names(region->flags, ',').text);
		fputc('\n', out.file);
	}
	if (out.file)
		return leap_output_commit(&out, diag);
	leap_unlink(path, 0);
	return 0;
}

static int save_tag(const char *folder, const struct leap_report *report,
		    const struct leap_group *group, bool with_commands,
		    struct leap_diag *diag)
{
	struct leap_output out;
	struct leap_path commands = tag_path(folder, group, ".commands");
	int ret = save_notes(tag_path(folder, group, ".flags").text, group,
			     false, diag);

	if (!ret && with_commands)
		ret = save_notes(commands.text, group, true, diag);
	else if (!ret)
		leap_unlink(commands.text, 0);
	if (!ret)
		ret = leap_output_open(
			&out, tag_path(folder, group, ".tsv").text, diag);
	if (ret)
		return ret;
	put_tag_table(out.file, report, group);
	return leap_output_commit(&out, diag);
}

static int save_simulated(const char *folder, struct leap_diag *diag)
{
	struct leap_output out;
	int ret = leap_output_open(&out, leap_path(folder, "SIMULATED").text,
				   diag);

	if (ret)
		return ret;
	fputs("These tables are simulated: they come from leap's virtual "
	      "board, not from an instrument.\n",
	      out.file);
	return leap_output_commit(&out, diag);
}

int leap_atom_save(const char *folder, const struct leap_report *report,
		   bool own_tags, struct leap_diag *diag)
{
	bool several = leap_report_has_several_commands(report);
	struct leap_groups groups;
	int ret = leap_make_folders(folder, diag);

	if (!ret && report->simulated)
		ret = save_simulated(folder, diag);
	else if (!access(leap_path(folder, "SIMULATED").text, F_OK))
		leap_warn(diag,
			  "%s: holds simulated tables from before; remove "
			  "those and SIMULATED, or use a new folder",
			  folder);
	if (ret)
		return ret;
	if (leap_groups_make(report, false, &groups))
		return leap_fail_memory(diag);
	for (size_t i = 0; i < groups.list.count && !ret; i++)
		if (own_tags ||
		    groups.list.at[i].members[0]->caliper->tag[0] != '@')
			ret = save_tag(folder, report, &groups.list.at[i],
				       several, diag);
	leap_groups_free(&groups);
	return ret;
}
