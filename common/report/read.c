/* What a report is of: the run's facts, its snapshots, and which tables it has. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/program.h"
#include "base/utf8.h"
#include "figures/family.h"
#include "figures/sheet.h"
#include "figures/summary.h"
#include "input/kinds.h"
#include "input/naming.h"
#include "report/report.h"

enum { MOST_PROCESSES = 3, LONGEST_FIRST_LINE = 1024 * 1024 };

#define MINUTE (60 * NS_PER_SECOND)
#define HOUR (60 * MINUTE)

static void take_facts(struct report *report, const struct toc_run *run)
{
	for (size_t i = 0; i < TOC_FACTS; i++)
		if (!report->facts[i].size)
			report->facts[i] = run->facts[i];
	if (!report->duration_ns)
		report->duration_ns = run->duration_ns;
}

static struct report_family *add_family(struct report *report, const char *title)
{
	for (size_t i = 0; i < report->families.count; i++)
		if (strcmp(report->families.items[i].title, title) == 0)
			return &report->families.items[i];
	LIST_PUSH(report->families, (struct report_family){title});
	return &report->families.items[report->families.count - 1];
}

/* Takes over the view. */
static void add_rows(struct report_family *family, struct view *view)
{
	if (!family->figures.columns.count) {
		family->figures = *view;
		return;
	}
	for (size_t i = 0; i < view->cells.count; i++)
		view_text(&family->figures, view->cells.items[i]);
	view_free(view);
}

void report_add_figures(struct report *report, struct input *input, struct error *error)
{
	struct scope *scope = scope_new(&report->options->scope, error);
	struct view view = {0};

	summary_fill_from(&view, input, scope, &(struct summary_options){.for_people = true},
			  error);
	add_rows(add_family(report, "Figures"), &view);
	scope_free(scope);
}

/* Its tables are read together, and the busiest processes come first. */
static void fill_power(const struct report *report, struct view *view, struct error *error)
{
	struct figures_spec spec = {&report->options->samples.input, &report->options->scope};
	struct sheet sheet = {view, true, "count"};
	struct view processes = {0};

	if (figures_read(&processes, FIGURES_POWER, report->path, &spec, error)) {
		if (view_rows(&processes) > MOST_PROCESSES)
			processes.cells.count = MOST_PROCESSES * processes.columns.count;
		sheet_start(&sheet);
		sheet_add_view(&sheet, &processes);
	}
	view_free(&processes);
}

/* One table that cannot be read does not cost the report the others. */
static void read_family(struct report *report, const struct family *family, const char *table)
{
	struct input_options input = report->options->samples.input;
	struct report_family *into = add_family(report, family->title);
	struct error error = {0};
	struct scope *scope = scope_new(&report->options->scope, &error);
	struct view view = {0};

	input.request.table = table;
	notes_mute(true);
	if (family->kind != FAMILY_POWER)
		summary_fill(&view, report->path, scope, &input,
			     &(struct summary_options){.for_people = true}, &error);
	else if (!view_rows(&into->figures))
		fill_power(report, &view, &error);
	notes_mute(false);
	if (family->if_empty && view_rows(&view) && str_is(view_cell(&view, 0, 1), "0"))
		into->doubt = family->if_empty;
	if (!error.message)
		add_rows(into, &view);
	else
		view_free(&view);
	if (error.message && !into->problem)
		into->problem = str_dup(str_of(error.message));
	error_clear(&error);
	scope_free(scope);
}

static bool keeps_export(const struct run_dir *run, struct str schema)
{
	return run && path_is_file(run_dir_export_path(run->path, &(struct toc_table){schema}));
}

/* The first of the family's tables that has rows, or a track that is kept or of the template. */
static const char *table_of(const struct report *report, const struct family *family,
			    const struct toc_run *run, bool is_bundle)
{
	for (struct str rest = str_of(family->schemas); rest.size;) {
		struct str schema = str_cut(&rest, ' ');

		if (table_has_rows(run, schema, is_bundle))
			return str_keep(schema).data;
	}
	if (family->templates && keeps_export(report->run_dir, str_of(family->schemas)))
		return family->schemas;
	for (struct str rest = str_of(family->templates); rest.size && is_bundle;)
		if (str_eq(str_cut(&rest, ' '), run->facts[TOC_TEMPLATE]))
			return family->schemas;
	return NULL;
}

/* Returns whether there are samples. What goes wrong here does so again when they are read. */
static bool read_tables(struct report *report)
{
	const struct input_options *options = &report->options->samples.input;
	const char *path = report->path;
	struct figures_spec spec = {options, &report->options->scope};
	bool has_samples = figures_of_recording(path, &spec) == FIGURES_NONE;
	bool is_bundle = path_is_bundle(path);
	struct error error = {0};
	struct input input;

	report->wants_samples = has_samples;
	if (!is_bundle && has_samples &&
	    !(path_is_recording(path) && export_shows_several_nodes(path)))
		return true;

	const struct toc *toc = input_open_toc(&input, path, options, &error);
	const struct toc_run *run = toc ? choose_run(toc, options->request.run, &error) : NULL;

	if (run)
		take_facts(report, run);
	if (run && is_bundle && !options->request.table)
		has_samples = false;
	for (const struct family *family = families; run && family->title; family++) {
		const char *table = table_of(report, family, run, is_bundle);

		if (table && family->kind == FAMILY_SAMPLES)
			has_samples |= !options->request.table;
		else if (table)
			read_family(report, family, table);
	}
	input_close(&input);
	error_clear(&error);
	if (!has_samples && !report->wants_samples && !report->families.count) {
		if (input_open(&input, path, options, &error))
			report_add_figures(report, &input, &error);
		else
			error_prefix(&error, "%s", path);
		die_on(&error);
		input_close(&input);
	}
	return has_samples;
}

static void settle_start(struct report *report)
{
	const struct samples_options *samples = &report->options->samples;
	struct str date = str_of(report->options->start);
	struct error error = {0};

	if (samples->toc) {
		const struct toc *toc = naming_read_toc(samples->toc, &samples->input, &error);
		const struct toc_run *run =
			toc ? choose_run(toc, samples->input.request.run, &error) : NULL;

		die_on(&error);
		if (run)
			take_facts(report, run);
	}
	if (!date.size && report->run_dir)
		date = str_of(run_dir_text(report->run_dir, "start_date"));
	if (!date.size)
		date = report->facts[TOC_START_DATE];
	report->has_start = parse_date(date, &report->start);
	if (date.size && !report->has_start && (report->state || report->options->start))
		die("the start date '%.*s' is not ISO 8601 with a zone; give --start as in "
		    "2026-03-01T12:00:00.250+01:00",
		    STR_ARG(date));
}

static bool has_own_start(const struct report *report)
{
	return report->has_start && (report->path || report->options->start);
}

/* From that long before the recording to that long after. A `length` of 0 is unknown. */
static struct period around_recording(const struct report *report, uint64_t length, int64_t margin)
{
	enum { HOURS_IF_UNKNOWN = 12 };
	int64_t most = INT64_MAX / 4;
	int64_t ns = !length		       ? HOURS_IF_UNKNOWN * HOUR
		     : length < (uint64_t)most ? (int64_t)length
					       : most;

	return (struct period){report->start - margin, report->start + ns + margin};
}

static void read_snapshots(struct report *report)
{
	const struct words *derived = &report->options->derived;
	struct period period = has_own_start(report)
				       ? around_recording(report, report->duration_ns, HOUR)
				       : (struct period){INT64_MIN, INT64_MAX};
	struct error error = {0};

	if (!report->state && derived->count)
		die("--derive works on snapshots, and there are none; give them with --state");
	if (!report->state)
		return;
	snapshots_read(&report->snapshots, report->state, period, &error);
	for (size_t i = 0; i < derived->count && !error.message; i++)
		snapshots_derive(&report->snapshots, derived->items[i], &error);
	die_on(&error);

	report->apart = !report->snapshots.in_period;
	if (has_own_start(report))
		report->snapshots.origin = report->start;
	report->fields = snapshots_rank(&report->snapshots);
}

/* After the samples, which may be all that tells the recording's length. */
static void match_snapshots(struct report *report)
{
	struct snapshots *snapshots = &report->snapshots;
	const int64_t *ticks = snapshots->ticks.items;
	uint64_t length = report->cpu.whole.timed ? report_length(report) : report->duration_ns;
	struct period near = around_recording(report, length, MINUTE);

	report->apart |= ticks[0] > near.to || ticks[snapshots->ticks.count - 1] < near.from;
	if (!report->apart)
		return;
	snapshots->origin = ticks[0];
	if (report->cpu.span == SPAN_TOO_FEW)
		report->cpu.span = SPAN_APART;
	note("%s: the snapshots are from another time than the recording", report->state);
}

/* Keeps a pipe in a nameless file, which becomes standard input. */
static void keep_pipe(struct report *report)
{
	struct error error = {0};
	struct reader *reader = reader_open(report->path, &error);
	int fd = reader ? temp_file_open(&error) : -1;

	while (fd >= 0 && reader_more(reader, &error)) {
		if (!write_all(fd, reader_bytes(reader)))
			die("cannot keep the input in a temporary file: %s", strerror(errno));
		reader->at = reader->end;
	}
	error_prefix(&error, "%s", report->path);
	die_on(&error);
	reader_close(reader);
	dup2(fd, STDIN_FILENO);
	if (fd != STDIN_FILENO)
		close(fd);
	lseek(STDIN_FILENO, 0, SEEK_SET);
	report->path = "-";
}

/* By its first line. Trace events have a "ts" too, but theirs is a number. */
static bool holds_snapshots(const char *path)
{
	struct error unreadable = {0};
	struct reader *reader = path_is_file(path) ? reader_open(path, &unreadable) : NULL;
	struct str bytes = reader && reader_peek(reader, LONGEST_FIRST_LINE, &unreadable)
				   ? reader_bytes(reader)
				   : STR("");
	struct str rest = str_trim(without_bom(bytes));
	struct str line = str_cut(&rest, '\n');
	json_t *first = str_starts(line, "{") && line.size < LONGEST_FIRST_LINE
				? json_loadb(line.data, line.size, JSON_DECODE_INT_AS_REAL, NULL)
				: NULL;
	bool holds = json_is_string(json_object_get(first, "ts"));

	json_decref(first);
	reader_close(reader);
	error_clear(&unreadable);
	return holds;
}

/* The file itself, or that of the run directory. */
static const char *snapshots_at(const char *path)
{
	struct error error = {0};
	const struct run_dir *run = run_dir_at(path, &error);
	const char *file = run ? run_dir_file(run, "snapshots") : path;

	if (!file)
		fail(&error, "this run directory has no snapshots");
	error_prefix(&error, "%s", path);
	die_on(&error);
	return file;
}

static void open_run(struct report *report)
{
	const struct report_options *options = report->options;
	struct error error = {0};
	struct stat status;

	if (options->path && strcmp(options->path, "-") != 0) {
		if (stat(options->path, &status) != 0)
			fail(&error, "%s", strerror(errno));
		report->run_dir = run_dir_at(options->path, &error);
	}
	error_prefix(&error, "%s", options->path ? options->path : "");
	die_on(&error);

	const struct run_dir *run = report->run_dir;

	report->path = !run || run_dir_text(run, "recording") ? options->path : NULL;
	report->state = options->state ? snapshots_at(options->state)
			: run	       ? run_dir_file(run, "snapshots")
				       : NULL;
	/* A recording can end before the first request does. */
	if (report->path && report->state && !options->state &&
	    (stat(report->state, &status) != 0 || !status.st_size)) {
		note("%s is empty or missing, so the report has no snapshots", report->state);
		report->state = NULL;
	}
	if (report->path && !report->state && holds_snapshots(report->path)) {
		report->state = report->path;
		report->path = NULL;
	}
	if (run) {
		json_int_t ns = json_integer_value(json_object_get(run->metadata, "duration_ns"));

		report->duration_ns = ns > 0 ? (uint64_t)ns : 0;
	}
	if (options->scope.duration.given)
		report->duration_ns = options->scope.duration.value;
	if (!report->path && !report->state)
		die("%s holds neither a recording nor snapshots", options->path);
	if (!report->path && options->baseline)
		die("--baseline compares recordings, and there are only snapshots");
}

void report_read(struct report *report, const struct report_options *options)
{
	report->options = options;
	open_run(report);
	report_read_rules(report);
	if (report->path && !path_can_reopen(report->path) && report_rules_reread(report))
		keep_pipe(report);

	bool has_samples = report->path && read_tables(report);

	settle_start(report);
	read_snapshots(report);
	if (has_samples)
		report_read_cpu(report);
	if (report->state && has_own_start(report))
		match_snapshots(report);
	if (options->baseline)
		report_compare(report);
	if (report->rules.count)
		report_check(report);
}

void report_free(struct report *report)
{
	if (report->comparison)
		comparison_free(report->comparison);
	run_free(&report->runs[0]);
	run_free(&report->runs[1]);
	report_free_cpu(report);
	for (size_t i = 0; i < report->families.count; i++) {
		view_free(&report->families.items[i].figures);
		free(report->families.items[i].problem);
	}
	free(report->families.items);
	view_free(&report->changes);
	view_free(&report->verdicts);
	rules_free(&report->rules);
	free((void *)report->fields);
	snapshots_free(&report->snapshots);
}
