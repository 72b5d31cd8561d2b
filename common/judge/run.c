#include "judge/run.h"

#include <inttypes.h>

#include "base/date.h"
#include "base/number.h"
#include "base/program.h"
#include "figures/allocs.h"
#include "figures/power.h"
#include "sample/failure.h"

/* --by asks for rows as they are, unless it names what the figures are listed by. */
static enum table_kind result_kind(enum table_kind kind, const char *by)
{
	bool by_category = str_is(str_of(by), "category");

	if (table_is_result(kind))
		return kind == TABLE_OF_POWER && by ? TABLE_OF_OTHER : kind;
	if (kind == TABLE_SAMPLES || (kind == TABLE_BLOCKS && !by_category))
		return TABLE_SAMPLES;
	if (kind == TABLE_POWER)
		return by ? TABLE_OF_OTHER : TABLE_OF_POWER;
	if (kind == TABLE_FIGURES)
		return !by || str_has_word(STR("metric item unit"), str_of(by)) ? TABLE_OF_SUMMARY
										: TABLE_OF_OTHER;
	return !by || by_category ? TABLE_OF_ALLOCS : TABLE_OF_OTHER;
}

/* The columns from `cut` on say what the rows are, and measure nothing. */
static size_t count_measures(const struct row *row)
{
	size_t cut = columns_find(row->columns, STR("cut"));
	bool describes = cut != NO_COLUMN && (str_is(row->fields[cut], CUT_NONE) ||
					      says_rows_were_cut(row->fields[cut], row->columns));

	return describes ? cut : row->columns->count;
}

/* Either may be empty. The wall time is in that many nanoseconds. */
static void take_ending(struct run *run, struct str end, struct str wall, uint64_t unit)
{
	uint64_t ns;

	if (end.size)
		run->totals.facts = run_facts_keep((struct run_facts){.end = end});
	else if (parse_scaled(wall, unit, &ns))
		run->totals.facts = run_facts_keep((struct run_facts){ns, STR(END_EXIT), STR("0")});
}

static bool is_about_ending(struct str metric)
{
	return metric.size &&
	       str_has_word(STR(FAILED_METRIC " " CUT_OFF_METRIC " " WALL_METRIC), metric);
}

/* Returns whether it is a row of a summary that only says how the run ended. */
static bool take_ending_row(struct run *run, const struct row *row)
{
	struct str metric =
		run->input_kind == TABLE_OF_SUMMARY ? row_named(row, "metric") : STR("");

	take_ending(run, str_is(metric, CUT_OFF_METRIC) ? row_named(row, "item") : STR(""),
		    str_is(metric, WALL_METRIC) ? row_named(row, "value") : STR(""), NS_PER_MS);
	return is_about_ending(metric);
}

static bool check_description(struct run *run, const struct row *row, struct error *error)
{
	size_t event = columns_find(row->columns, STR("event"));

	if (event != NO_COLUMN && (columns_find(row->columns, STR("self")) != NO_COLUMN ||
				   columns_find(row->columns, STR("weight")) != NO_COLUMN))
		run->totals.event = str_keep(row->fields[event]);
	take_ending(run, row_named(row, END_COLUMN), row_named(row, WALL_COLUMN), 1);
	return !says_rows_were_cut(row_named(row, "cut"), row->columns) ||
	       fail(error,
		    "these are only some of the rows, so what is missing cannot be told from "
		    "what is gone; give 0 for all rows, as in xt-top 0, or give the recording");
}

static bool take_row(void *state, const struct row *row, struct error *error)
{
	struct run *run = state;
	struct view *view = &run->table;

	if (run->columns && !str_eq(run->columns->header, row->columns->header))
		return fail(error, "line %" PRIu64 ": the columns change; give one table",
			    row->number);
	if (!run->columns && !check_description(run, row, error))
		return false;
	if (!run->columns)
		run->measures = count_measures(row);
	if (take_ending_row(run, row))
		return true;
	for (size_t i = 0; i < run->measures; i++) {
		if (str_is(row->columns->names[i], EXIT_COLUMN))
			continue;
		if (str_starts(row->fields[i], "[{\""))
			return fail(error,
				    "line %" PRIu64 ": %.*s holds a list of objects, so this is no "
				    "table, and no profile that xt reads",
				    row->number, STR_ARG(row->columns->names[i]));
		if (!run->columns)
			view_column(view, row->columns->names[i], UNIT_ANY, 0);
		view_copy(view, row->fields[i], number_parse(row->fields[i]));
	}
	run->columns = row->columns;
	return true;
}

static void read_rows(struct run *run, struct recording *recording, struct error *error)
{
	struct results results;

	results_start(&results, recording);
	results.row = take_row;
	results.state = run;
	if (results_read(&results, error) && !run->columns)
		fail(error, "there is a header, but no rows");
	results_free(&results);
}

static void read_power(struct run *run, struct recording *recording, struct error *error)
{
	struct filter *filter = filter_new(&recording->query->filter, error);
	struct power *power = power_new(filter, false);

	if (power_read(power, recording, error) && power_finish(power, error))
		power_view(power, &run->table, 0);
	power_free(power);
	filter_free(filter);
}

/* Returns whether the run comes from the results. If not, it reads the recording by itself. */
static bool ask(struct run *run, struct results *results, const struct run_spec *spec)
{
	struct recording *recording = results->recording;
	struct error error = {0};

	run->name = recording->name;
	run->input_kind = recording_kind(recording, spec->table.by != NULL, &error);
	run->kind = result_kind(run->input_kind, spec->table.by);
	run->table.keeps_numbers = true;
	recording_die_on(recording, &error);
	if (run->kind == TABLE_SAMPLES) {
		run->collector = profile_want(&results->profile, ranking_collector(&spec->ranking));
		if (!spec->skips_calls && str_eq(ranking_key_names(&spec->ranking),
						 ranking_key_names(&compare_by_function)))
			run->calls_collector = profile_want(&results->profile, calls_collector());
		results->needs_samples = true;
	} else if (run->kind == TABLE_OF_SUMMARY && !table_is_result(run->input_kind)) {
		results_want_summary(results, &(struct summary_options){.quiet = true});
	} else {
		return false;
	}
	return true;
}

void run_ask(struct run *run, struct results *results, const struct run_spec *spec)
{
	struct error error = {0};

	if (!ask(run, results, spec))
		recording_spool(results->recording, &error);
	recording_die_on(results->recording, &error);
}

static void take_summary(struct run *run, const struct summary *summary, struct error *error)
{
	for (size_t i = 0; i < summary->parts.count; i++)
		if (summary->parts.items[i].problem && !summary->parts.items[i].is_track)
			fail(error, "%s", summary->parts.items[i].problem);

	const struct figure *figures = summary->sheet.figures.items;
	size_t count = summary->sheet.figures.count;

	/* Those about the run come before and after those of the tables. */
	for (; count && is_about_ending(figures->name); count--)
		figures++;
	while (count && is_about_ending(figures[count - 1].name))
		count--;
	figures_view(&run->table, figures, count, &(struct sheet_look){.further_items = true});
}

void run_take(struct run *run, const struct results *results)
{
	struct recording *recording = results->recording;
	struct error error = {0};

	if (run->kind == TABLE_SAMPLES) {
		run->ranking = profile_state(&results->profile, run->collector);
		if (run->calls_collector)
			run->calls = profile_state(&results->profile, run->calls_collector);
		run->totals = *profile_totals(&results->profile);
	} else if (table_is_result(run->input_kind) || run->kind == TABLE_OF_OTHER) {
		read_rows(run, recording, &error);
	} else if (run->kind == TABLE_OF_SUMMARY) {
		take_summary(run, results->summary, &error);
	} else if (run->kind == TABLE_OF_POWER) {
		read_power(run, recording, &error);
	} else {
		allocs_view(recording, &(struct allocs_spec){0}, &run->table, &error);
	}
	if (run->is_gated)
		recording_confirm_success(recording, &error);
	recording_die_on(recording, &error);
	run->failure = recording->failure;
	for (size_t i = 0; i < run->table.columns.count && run->kind == TABLE_OF_POWER; i++)
		power_describe_column(&run->table.columns.items[i]);
}

void run_read(struct run *run, struct recording *recording, const struct run_spec *spec)
{
	struct results results;
	struct error error = {0};

	results_start(&results, recording);
	if (ask(run, &results, spec))
		results_read(&results, &error);
	if (run->is_gated)
		recording_confirm_success(recording, &error);
	recording_die_on(recording, &error);
	run_take(run, &results);
	run->profile = results.profile;
	results.profile = (struct profile){0};
	results_free(&results);
}

void run_free(struct run *run)
{
	profile_free(&run->profile);
	view_free(&run->table);
}
