#include "report/tables/stored.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/safe_path.h"
#include "report/tables/atom.h"
#include "report/tables/columns.h"
#include "report/tables/stale.h"

/*
 * Removes leap's tables, and leaves what users have put beside them. If the
 * folder is a link, it could lead anywhere, so only the link is removed.
 */
static void empty_reports(const char *path)
{
	int fd = leap_open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!folder) {
		if (fd >= 0)
			close(fd);
		leap_unlink(path, 0);
		return;
	}
	while ((entry = readdir(folder)))
		if (leap_is_tag_table(fd, entry->d_name))
			unlinkat(fd, entry->d_name, 0);
	closedir(folder);
}

void leap_stored_remove(const struct leap_run *run)
{
	leap_unlink(leap_run_path(run, LEAP_RUN_REGIONS).text, 0);
	leap_unlink(leap_run_path(run, LEAP_RUN_SUMMARY).text, 0);
	empty_reports(leap_run_path(run, LEAP_RUN_REPORTS).text);
}

/* Writes the summary's table, or the regions' if `summary` is NULL. */
static int save_table(const char *path, const struct leap_report *report,
		      const struct leap_summary *summary,
		      struct leap_diag *diag)
{
	struct leap_study_columns study = { 0 };
	struct leap_table table = { 0 };
	struct leap_output out;
	int ret = leap_output_open(&out, path, diag);

	if (ret)
		return ret;
	table.out = out.file;
	ret = leap_study_columns_add(&study, &report->study);
	if (!ret && summary)
		ret = leap_tidy_summary(&table, &study, report, summary);
	else if (!ret)
		leap_tidy_regions(&table, &study, report);
	leap_table_end(&table);
	leap_study_columns_free(&study);
	if (!ret)
		return leap_output_commit(&out, diag);
	leap_output_abandon(&out);
	return leap_fail_memory(diag);
}

int leap_stored_save(const struct leap_run *run,
		     const struct leap_report *report,
		     const struct leap_summary *summary, struct leap_diag *diag)
{
	struct leap_path reports = leap_run_path(run, LEAP_RUN_REPORTS);
	int ret = leap_check_omissions(diag);

	if (!ret)
		ret = save_table(leap_run_path(run, LEAP_RUN_REGIONS).text,
				 report, NULL, diag);
	if (!ret)
		ret = save_table(leap_run_path(run, LEAP_RUN_SUMMARY).text,
				 report, summary, diag);
	if (ret)
		return ret;
	empty_reports(reports.text);
	return leap_atom_save(reports.text, report, true, diag);
}
