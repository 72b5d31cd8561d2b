#include "judge/figures.h"

#include "base/program.h"
#include "figures/allocs.h"
#include "figures/power.h"
#include "figures/summary.h"
#include "import/alloc_list.h"
#include "import/cpu_table.h"
#include "input/row_kinds.h"
#include "judge/tables.h"

/* Templates that take samples too, but are about something else. */
static const struct {
	const char *template_name;
	enum figures_kind kind;
} subjects[] = {
	{"Power Profiler", FIGURES_POWER},
	{"Allocations", FIGURES_ALLOCS},
	{"Leaks", FIGURES_SUMMARY},
};

/* The list of allocations is a profile, unless its categories are asked for. */
static bool wants_categories(const struct figures_spec *spec)
{
	return str_is(str_of(spec->by), "category");
}

static enum figures_kind kind_of_schema(struct str schema, const struct figures_spec *spec)
{
	if (str_is(schema, ALLOC_LIST_SCHEMA))
		return wants_categories(spec) ? FIGURES_ALLOCS : FIGURES_NONE;
	if (is_cpu_table(schema))
		return FIGURES_NONE;
	if (power_knows_processes(schema))
		return FIGURES_POWER;
	return str_is(schema, "allocations-statistics") ? FIGURES_ALLOCS : FIGURES_SUMMARY;
}

static enum figures_kind kind_of_run(const struct toc_run *run, bool is_bundle,
				     const struct figures_spec *spec)
{
	const char *asked = spec->input->request.table;
	/* Many templates have a table for samples. Only for a profiler is an empty one the news. */
	bool skips_empty = is_bundle && !asked && !str_ends(run->facts[TOC_TEMPLATE], "Profiler");
	bool has[FIGURES_SUMMARY + 1] = {0};

	for (size_t i = 0; i < COUNT_OF(subjects) && is_bundle && !asked; i++)
		if (str_is(run->facts[TOC_TEMPLATE], subjects[i].template_name) && !spec->by)
			return subjects[i].kind;
	for (size_t i = 0; i < run->tables.count; i++) {
		const struct toc_table *table = &run->tables.items[i];

		if (skips_empty && table->counted && !table->rows && is_cpu_table(table->schema))
			continue;
		if (asked ? toc_table_answers_to(table, str_of(asked))
			  : is_bundle || table->counted)
			has[kind_of_schema(table->schema, spec)] = true;
	}
	for (enum figures_kind kind = FIGURES_NONE; kind <= FIGURES_SUMMARY; kind++)
		if (has[kind])
			return kind;
	/* A track without rows does not say what it is. */
	return asked && summary_knows(str_of(asked)) ? kind_of_schema(str_of(asked), spec)
						     : FIGURES_NONE;
}

/* Whether a file is plainly no export of figures, which spares a profile a second reading. */
static bool is_profile_or_rows(const char *path, const struct figures_spec *spec)
{
	struct input_options options = *spec->input;
	struct error error = {0};
	struct input input;

	options.hasty = options.request.samples_only = true;

	bool plain = input_open(&input, path, &options, &error) &&
		     (!input.source || !kind_of_schema(input.source->schema, spec));

	input_close(&input);
	error_clear(&error);
	return plain;
}

/* Whatever goes wrong here goes wrong again, and is reported, when the recording is read. */
enum figures_kind figures_of_recording(const char *path, const struct figures_spec *spec)
{
	bool is_bundle = path_is_bundle(path);
	enum figures_kind kind = FIGURES_NONE;

	notes_mute(true);
	if (path_can_reopen(path) && (is_bundle || !is_profile_or_rows(path, spec))) {
		struct error error = {0};
		struct input input;
		const struct toc *toc = input_open_toc(&input, path, spec->input, &error);
		const struct toc_run *run =
			toc ? choose_run(toc, spec->input->request.run, &error) : NULL;

		if (run)
			kind = kind_of_run(run, is_bundle, spec);
		input_close(&input);
		error_clear(&error);
	}
	notes_mute(false);
	return kind;
}

/* From `rows` if it is set, and else from the path. */
static bool fill_power(struct view *view, const char *path, struct row_reader *rows,
		       struct scope *scope, const struct figures_spec *spec, struct error *error)
{
	struct power *power = power_new(scope, false);

	for (struct row row; rows && row_next(rows, &row, error) && power_add(power, &row, error);)
		continue;
	if (rows ? !error->message : power_read(power, path, spec->input, error)) {
		if (power_finish(power, error))
			power_view(power, view, 0);
		else if (!rows)
			error_prefix(error, "%s", path);
	}
	power_free(power);
	return !error->message;
}

bool figures_read(struct view *view, enum figures_kind kind, const char *path,
		  const struct figures_spec *spec, struct error *error)
{
	struct summary_options quiet = {.quiet = true};
	struct allocs_spec allocs = {*spec->input, *spec->scope};
	struct scope *scope = scope_new(spec->scope, error);

	if (!scope)
		return false;
	if (kind == FIGURES_POWER)
		fill_power(view, path, NULL, scope, spec, error);
	else if (kind == FIGURES_ALLOCS)
		allocs_view(path, &allocs, view, error);
	else
		summary_fill(view, path, scope, spec->input, &quiet, error);
	scope_free(scope);
	return !error->message;
}

bool rows_are_samples(const struct input *input, const struct figures_spec *spec)
{
	return rows_have_column(input, "responsible-caller") ? !wants_categories(spec)
							     : rows_are_sample_stream(input);
}

/* With --by, exported rows are a table like any other. */
static enum figures_kind kind_of_rows(const struct input *input, const struct figures_spec *spec)
{
	if (!rows_are_exported(input))
		return FIGURES_NONE;
	if (rows_have_column(input, "count-events") ||
	    rows_have_column(input, "responsible-caller"))
		return !spec->by || wants_categories(spec) ? FIGURES_ALLOCS : FIGURES_NONE;
	if (spec->by)
		return FIGURES_NONE;
	return rows_have_column(input, "cpu-impact") || rows_have_column(input, "idle-wakeups")
		       ? FIGURES_POWER
		       : FIGURES_SUMMARY;
}

bool figures_read_rows(struct view *view, struct input *input, const struct figures_spec *spec,
		       struct error *error)
{
	enum figures_kind kind = kind_of_rows(input, spec);
	struct summary_options quiet = {.quiet = true};

	if (kind == FIGURES_ALLOCS)
		return path_can_reopen(input->path)
			       ? figures_read(view, kind, input->path, spec, error)
			       : fail(error, "pass these rows through xt-allocs 0, or give a file");

	struct scope *scope = scope_new(spec->scope, error);

	if (!scope)
		return false;
	if (kind == FIGURES_POWER)
		fill_power(view, input->path, input->rows, scope, spec, error);
	else if (kind == FIGURES_SUMMARY)
		summary_fill_from(view, input, scope, &quiet, error);
	else
		table_read(view, input->rows, scope, error);
	scope_free(scope);
	return !error->message;
}

static bool has_column(const struct view *view, const char *name)
{
	return table_find_column(view, str_of(name)) != NO_COLUMN;
}

enum figures_kind figures_of_view(const struct view *view)
{
	if (has_column(view, "process") && has_column(view, "seconds") && power_headline(view).size)
		return FIGURES_POWER;
	if (has_column(view, "category") && has_column(view, "events_per_s"))
		return FIGURES_ALLOCS;
	return has_column(view, "metric") && has_column(view, "value") ? FIGURES_SUMMARY
								       : FIGURES_NONE;
}
