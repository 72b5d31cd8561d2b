/* The order of a report, and the sections that are little more than a table. */
#include "report/report.h"

#include "base/file.h"
#include "base/program.h"
#include "figures/snapshot_views.h"
#include "judge/compare_view.h"
#include "report/dir.h"
#include "report/mark.h"
#include "report/text.h"
#include "table/escape.h"

enum { MOST_INCIDENTS = 20, MOST_TICKS = 20, MOST_COLUMNS = 7, MOST_FIELDS = 200 };

static void write_title(const struct report *report)
{
	const char *path = report->options->path ? report->options->path : report->state;
	struct str name = report_metadata(report, "label");
	struct buf title = {0};

	if (!name.size && strcmp(path, "-") != 0 && !str_starts(str_of(path), "/dev/") &&
	    !str_ends(path_base(str_of(path)), "."))
		name = path_base(str_of(path));
	buf_printf(&title, "Profile report%s", name.size ? ": " : "");
	escape_add(&title, name);
	report_heading(1, buf_str(&title));
	buf_free(&title);
}

static void write_more(size_t count, const char *what)
{
	if (count)
		report_paragraph("%zu more %s.", count, what);
}

static void write_health(const struct snapshots *snapshots)
{
	struct view view = {0};
	struct buf text = {0};
	size_t count = snapshots->ticks.count;

	report_heading(2, STR("Snapshot health"));
	buf_printf(&text, "%zu snapshot%s", count, plural(count));
	if (count > 1) {
		buf_add(&text, STR(", one every "));
		unit_add_number(&text, UNIT_NS, (double)snapshots->interval);
		buf_add(&text, STR(", from "));
		snapshot_time_add(&text, snapshots, snapshots->ticks.items[0]);
		buf_add(&text, STR(" to "));
		snapshot_time_add(&text, snapshots, snapshots->ticks.items[count - 1]);
	}

	size_t more = snapshots_view_incidents(snapshots, MOST_INCIDENTS, &view);

	report_paragraph("%s%s.%s%s", buf_cstr(&text),
			 view_rows(&view) ? "" : ", with no failure and no gap",
			 snapshots->cut_off ? " The last line is cut off, and left out." : "",
			 snapshots->lost_fields ? " There were too many fields to keep all." : "");
	if (snapshots->outside)
		report_paragraph(
			"Left out: %zu more, from over an hour before or after the recording.",
			snapshots->outside);
	if (view_rows(&view)) {
		struct view endpoints = {0};

		snapshots_view_endpoints(snapshots, &endpoints);
		report_table(&endpoints);
		view_free(&endpoints);
	}
	report_table(&view);
	write_more(more, "failures and gaps follow these");
	view_free(&view);
	buf_free(&text);
}

static void write_ticks(const struct snapshots *snapshots, size_t endpoint)
{
	struct view view = {0};

	snapshots_view_ticks(snapshots, endpoint, MOST_TICKS, MOST_COLUMNS, &view);
	if (view_rows(&view)) {
		report_heading(3, endpoint == DERIVED ? STR("Derived")
						      : snapshots->endpoints.items[endpoint].name);
		if (view.title.size)
			report_paragraph("%s.", buf_cstr(&view.title));
		report_table(&view);
	}
	view_free(&view);
}

static void write_snapshots(const struct report *report)
{
	const struct snapshots *snapshots = &report->snapshots;
	struct view view = {0};

	write_health(snapshots);
	if (!snapshots->fields.count)
		return;
	report_heading(2, STR("Snapshots over time"));
	report_paragraph("Times count from %s.", snapshots->origin == report->start
							 ? "the start of the recording"
							 : "the first snapshot");
	if (report_charts_fields(report))
		report_write_timeline(report);
	for (size_t i = 0; i < snapshots->endpoints.count; i++)
		write_ticks(snapshots, i);
	write_ticks(snapshots, DERIVED);
	report_heading(2, STR("Fields"));

	size_t more = snapshots_view_fields(snapshots, MOST_FIELDS, false, &view);

	report_table(&view);
	write_more(more, "changed less, or not at all");
	view_free(&view);
}

static void write_families(const struct report *report)
{
	bool begun = false;

	for (size_t i = 0; i < report->families.count; i++) {
		const struct report_family *family = &report->families.items[i];
		struct view view = {0};
		struct buf text = {0};

		if (!family->figures.count && !family->problem)
			continue;
		if (!begun)
			report_heading(2, report->cpu.profile ? STR("Also recorded")
							      : STR("What was recorded"));
		begun = true;
		report_heading(3, str_of(family->title));
		figures_view(&view, family->figures.items, family->figures.count,
			     &(struct sheet_look){.for_people = true});
		report_table(&view);
		view_free(&view);
		markdown_add_text(&text, escape_keep(str_of(family->problem)));
		if (text.size)
			report_paragraph("Could not be read: %s.", buf_cstr(&text));
		buf_free(&text);
	}
}

static void write_comparison(const struct report *report)
{
	const struct comparison *comparison = report->comparison;
	struct buf overall = {0};
	struct buf text = {0};

	report_heading(2, STR("Against the baseline"));
	report_add_path(&text, report->options->baseline);
	comparison_describe(&overall, comparison);
	buf_add(&text, overall.size ? STR(" → this run: ") : STR(" → this run"));
	markdown_add_text(&text, buf_str(&overall));
	report_paragraph("Baseline %s.%s%s", buf_cstr(&text),
			 report->cpu.span == SPAN_OF_SNAPSHOTS ? " Both are taken whole." : "",
			 comparison_lengths_differ(comparison)
				 ? " The runs differ in length, so totals compare only if they "
				   "did the same work."
				 : "");
	report_table(&report->changes);
	write_more(report->unseen_changes, "changed; `xt-compare 0` shows all");
	buf_free(&overall);
	buf_free(&text);
}

void report_write(struct report *report)
{
	const char *directory = report->options->directory;

	if (directory) {
		report_draw_pictures(report);
		report_dir_begin(REPORT_DOCUMENT);
	}
	write_title(report);
	report_write_findings(report);
	report_write_run(report);
	if (report->state)
		write_snapshots(report);
	if (report->cpu.profile)
		report_write_cpu(report);
	write_families(report);
	if (report->comparison)
		write_comparison(report);
	if (report->judgements.list.count) {
		struct view view = {0};

		report_heading(2, STR("Budgets"));
		judgements_view(&view, &report->judgements, true);
		report_table(&view);
		view_free(&view);
	}
	if (directory)
		report_dir_commit(directory);
	else
		report_mark_add(&output, buf_str(&output));
}
