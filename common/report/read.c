/* The input of a report: the run's facts, its snapshots, and what it asks of the recording. */
#include <jansson.h>
#include <sys/stat.h>

#include "base/date.h"
#include "base/program.h"
#include "base/utf8.h"
#include "figures/snapshot_views.h"
#include "judge/compare_view.h"
#include "judge/scenarios.h"
#include "report/report.h"

enum { LONGEST_FIRST_LINE = 1024 * 1024 };

#define MINUTE (60 * NS_PER_SECOND)
#define HOUR (60 * MINUTE)

static struct report_family *add_family(struct report *report, const char *title)
{
	for (size_t i = 0; i < report->families.count; i++)
		if (strcmp(report->families.items[i].title, title) == 0)
			return &report->families.items[i];
	LIST_PUSH(report->families, (struct report_family){title});
	return &report->families.items[report->families.count - 1];
}

static void take_families(struct report *report)
{
	const struct summary *summary = report->results.summary;
	const struct sheet_look look = {.for_people = true};

	for (size_t i = 0; i < summary->parts.count; i++) {
		const struct summary_part *part = &summary->parts.items[i];
		const struct figure *figures = summary->sheet.figures.items + part->first;
		enum table_kind kind = table_kind_of(part->schema);
		const char *doubt = part->family && !part->has_rows ? part->family->if_empty : NULL;

		/*
		 * Samples have sections of their own, and an empty table among others is not worth
		 * reporting.
		 */
		if (!part->problem &&
		    (kind == TABLE_SAMPLES || (kind == TABLE_BLOCKS && report->cpu.profile) ||
		     (!part->has_rows && !doubt && summary->parts.count > 1)))
			continue;

		struct report_family *family =
			add_family(report, part->family ? part->family->title : "Figures");

		family->doubt = doubt && !part->problem ? doubt : family->doubt;
		family->problem = family->problem ? family->problem : part->problem;
		for (size_t j = 0; j < part->count; j++)
			if (figure_is_shown(&figures[j], &look))
				LIST_PUSH(family->figures, figures[j]);
	}
}

static void read_facts(struct report *report)
{
	const struct query *query = &report->options->query;
	struct recording *recording = report->recording;
	struct error error = {0};
	const struct toc_run *runs[] = {
		recording_has_tables(recording) ? recording_run(recording, &error) : NULL,
		query->toc && !error.message ? choose_run(&query->described, query->run, &error)
					     : NULL};

	for (size_t i = 0; i < COUNT_OF(runs); i++)
		for (size_t j = 0; runs[i] && j < TOC_FACTS; j++)
			report->facts[j] =
				report->facts[j].size ? report->facts[j] : runs[i]->facts[j];
	if (!error.message)
		report->duration_ns = report->has_recording ? recording_length(recording, &error)
							    : recording_facts(recording, NULL).ns;
	recording_die_on(recording, &error);
}

static void settle_start(struct report *report)
{
	struct str date = str_of(report->options->start);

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
	return report->has_start && (report->has_recording || report->options->start);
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

	bool is_operand = report->recording && report->state == report->recording->name;
	struct reader *reader = is_operand ? recording_bytes(report->recording, &error)
					   : reader_open(report->state, &error);

	error_prefix(&error, "%s", report->state);
	die_on(&error);
	snapshots_read(&report->snapshots, reader, period, &error);
	reader_close(reader);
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

/* Recognises snapshots by the first line. Trace events have a "ts" too, but theirs is a number. */
static bool holds_snapshots(struct recording *recording)
{
	struct error error = {0};

	if (!recording_is_stream(recording))
		return false;
	reader_peek(recording->text, LONGEST_FIRST_LINE, &error);
	recording_die_on(recording, &error);

	struct str rest = str_trim(without_bom(reader_bytes(recording->text)));
	struct str line = str_cut(&rest, '\n');
	json_t *first = str_starts(line, "{") && line.size < LONGEST_FIRST_LINE
				? json_loadb(line.data, line.size, JSON_DECODE_INT_AS_REAL, NULL)
				: NULL;
	bool holds = json_is_string(json_object_get(first, "ts"));

	json_decref(first);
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
	struct recording *recording =
		options->path ? recording_open_or_die(options->path, &options->query) : NULL;
	const struct run_dir *run = recording ? recording->run_dir : NULL;
	struct stat status;

	report->recording = recording;
	report->run_dir = run;
	report->has_recording = recording && (!run || run_dir_text(run, "recording"));
	report->state = options->state ? snapshots_at(options->state)
			: run	       ? run_dir_file(run, "snapshots")
				       : NULL;
	/* A recording can end before the first request does. */
	if (report->has_recording && report->state && !options->state &&
	    (stat(report->state, &status) != 0 || !status.st_size)) {
		note("%s is empty or missing, so the report has no snapshots", report->state);
		report->state = NULL;
	}
	if (report->has_recording && !report->state && holds_snapshots(recording)) {
		report->state = recording->name;
		report->has_recording = false;
	}
	if (!report->has_recording && !report->state)
		die("%s holds neither a recording nor snapshots", options->path);
	if (!report->has_recording && options->baseline)
		die("--baseline compares recordings, and there are only snapshots");
	if (!report->has_recording &&
	    (filter_selects(&options->query.filter) || query_option_for_samples(&options->query)))
		die("the query applies to a recording, and there are only snapshots");
	if (recording)
		read_facts(report);
	if (options->query.filter.duration.given)
		report->duration_ns = options->query.filter.duration.value;
}

static void read_rules(struct report *report)
{
	struct words budgets = report->options->budgets;
	struct error error = {0};

	for (size_t i = 0; i < budgets.count && !error.message; i++)
		rules_add_file(&report->rules, budgets.items[i], &error);
	die_on(&error);
	if (budgets.count && !report->rules.count)
		die("%s has no rule", budgets.items[0]);
}

static void ask_for_results(struct report *report)
{
	const struct report_options *options = report->options;
	struct results *results = &report->results;
	struct error error = {0};
	enum table_kind kind = recording_kind(report->recording, false, &error);

	recording_die_on(report->recording, &error);
	results_start(results, report->recording);
	results_want_summary(results,
			     &(struct summary_options){.categories = report->categories,
						       .keeps_single_rows = report->rules.count > 0,
						       .quiet = true});
	results->leniency = SKIPS_UNREADABLE;
	report->wants_samples = kind == TABLE_SAMPLES || kind == TABLE_BLOCKS;
	results->wants_samples = kind == TABLE_BLOCKS;
	results->may_be_empty = report->state || report->run_dir;
	report_ask_for_cpu(report);
	report->run_spec = (struct run_spec){compare_by_function};
	if (options->baseline)
		run_ask(&report->runs[1], results, &report->run_spec);
}

static void confirm_success(struct report *report, const struct recording *recording)
{
	struct error error = {0};

	if (recording_confirm_success(recording, &error))
		return;
	buf_printf(&report->gate_reasons, "%s: %s\n",
		   recording->is_baseline ? "the baseline" : "this run", error.message);
	report->gate_status = STATUS_ERROR;
	report->refuses_to_judge |= !recording->is_baseline;
	error_clear(&error);
}

static void compare_with_baseline(struct report *report)
{
	struct recording *baseline =
		recording_open_or_die(report->options->baseline, &report->options->query);
	struct run *runs = report->runs;
	struct error error = {0};

	run_take(&runs[1], &report->results);
	baseline->is_baseline = true;
	run_read(&runs[0], baseline, &report->run_spec);
	if (gate_is_set(&report->options->gate))
		confirm_success(report, baseline);
	recording_close(baseline);
	if (runs->kind == TABLE_OF_POWER && runs[1].kind == TABLE_OF_POWER)
		scenarios_check(runs, 2, false, &error);
	die_on(&error);
	runs[0].label = "baseline";
	runs[1].label = "this run";
	report->comparison = runs_compare(&runs[0], 1, &runs[1], 1, &report->run_spec);
	if (!report->gate_status)
		report->gate_status = gate_apply(&report->options->gate, report->comparison,
						 &report->gate_reasons);
	if (runs->kind == TABLE_OF_POWER)
		scenarios_view(&report->changes, runs, 2, true);
	else
		report->unseen_changes = comparison_view(&report->changes, report->comparison,
							 &(struct comparison_look){true});
	comparison_warn(report->comparison);
}

static void check_budgets(struct report *report)
{
	struct view fields = {.keeps_numbers = true};
	struct error error = {0};

	if (report->state)
		snapshots_view_fields(&report->snapshots, SIZE_MAX, true, &fields);
	audit_finish(report->audit, &fields, &report->judgements, &error);
	die_on(&error);
	view_free(&fields);
}

void report_read(struct report *report, const struct report_options *options)
{
	struct results *results = NULL;
	struct error error = {0};

	report->options = options;
	open_run(report);
	read_rules(report);
	report->categories = categories_given(options->rules);
	settle_start(report);
	read_snapshots(report);
	if (report->has_recording) {
		results = &report->results;
		ask_for_results(report);
	}
	if (report->rules.count)
		report->audit = audit_new(&report->rules, results, report->categories,
					  report->state, &error);
	die_on(&error);
	if (results) {
		results_read(results, &error);
		recording_die_on(report->recording, &error);
		report_take_cpu(report);
		take_families(report);
	}
	if (report->state && has_own_start(report))
		match_snapshots(report);
	if (report->recording && (report->audit || gate_is_set(&options->gate)))
		confirm_success(report, report->recording);
	if (options->baseline)
		compare_with_baseline(report);
	if (report->audit && !report->refuses_to_judge)
		check_budgets(report);
}

void report_free(struct report *report)
{
	if (report->comparison)
		comparison_free(report->comparison);
	run_free(&report->runs[0]);
	run_free(&report->runs[1]);
	results_free(&report->results);
	report_free_cpu(report);
	for (size_t i = 0; i < report->families.count; i++)
		free(report->families.items[i].figures.items);
	free(report->families.items);
	view_free(&report->changes);
	buf_free(&report->gate_reasons);
	audit_free(report->audit);
	categories_free(report->categories);
	free(report->judgements.list.items);
	rules_free(&report->rules);
	free((void *)report->fields);
	snapshots_free(&report->snapshots);
	recording_close(report->recording);
}
