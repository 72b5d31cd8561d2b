#include "judge/runs.h"

#include <math.h>
#include <unistd.h>

#include "aggregate/collect.h"
#include "base/map.h"
#include "base/program.h"
#include "figures/family.h"
#include "figures/power.h"

static bool exists(const char *path)
{
	return strcmp(path, "-") == 0 || access(path, F_OK) == 0;
}

/* The longest start that is a path wins, so that both it and the label can hold colons. */
static void split_label(struct run *run, const char *operand)
{
	char *path = str_dup(str_of(operand));
	char *colon = NULL;

	while (!exists(path) && (colon = strrchr(path, ':')))
		*colon = '\0';
	run->label = colon && operand[colon - path + 1] ? operand + (colon - path) + 1 : operand;
	if (!exists(path)) {
		free(path);
		path = str_dup(str_of(operand));
	}
	run->path = path;
}

/* The metric that --sort names, unless that is a column. */
static const char *chosen_metric(const struct run *run, const struct run_spec *spec)
{
	const char *name = spec->table.column;

	return run->kind == FIGURES_SUMMARY &&
			       table_find_column(&run->table, str_of(name)) == NO_COLUMN
		       ? name
		       : NULL;
}

/* Leaves the chosen metric; or else all but the length of the recording, which is no result. */
static void keep_metrics(struct run *run, const struct run_spec *spec)
{
	struct view *view = &run->table;
	const char *chosen = chosen_metric(run, spec);
	size_t at = table_find_column(view, STR("metric"));
	bool *stays = xcalloc(view_rows(view) + 1, sizeof(*stays));

	for (size_t row = 0; row < view_rows(view); row++) {
		struct str metric = view_cell(view, row, at);

		stays[row] = chosen ? str_is(metric, chosen) : !str_is(metric, "seconds");
	}
	view_keep_rows(view, stays);
	free(stays);
	if (chosen && !view_rows(view))
		die("%s: it has no metric \"%s\"; xt-summary shows those it has", run->path,
		    chosen);
}

struct reading {
	struct run *run;
	struct figures_spec figures;
};

static bool take_table(void *context, struct input *input, struct error *error)
{
	struct reading *reading = context;

	if (!input->rows || rows_are_samples(input, &reading->figures))
		return false;
	figures_read_rows(&reading->run->table, input, &reading->figures, error);
	return true;
}

static void read_samples_or_rows(struct reading *reading, const struct run_spec *spec)
{
	struct samples_options options = spec->samples;
	struct run *run = reading->run;
	const char *path = run->path;

	options.divert = take_table;
	options.context = reading;
	run->ranking = collect_ranking(options_input_files((struct words){&path, 1}), &options,
				       &spec->ranking, &run->totals);
	if (run->ranking && (scope_selects(&spec->scope) || spec->scope.duration.given))
		die("%s is a profile, to which --pid, --process, --from, --to and --duration do "
		    "not apply; filter it with xt-samples",
		    path);
}

void run_read(struct run *run, const char *operand, const struct run_spec *spec)
{
	struct reading reading = {run, {&spec->samples.input, &spec->scope, spec->table.by}};
	struct error error = {0};

	split_label(run, operand);

	enum figures_kind kind = figures_of_recording(run->path, &reading.figures);

	if (kind)
		figures_read(&run->table, kind, run->path, &reading.figures, &error);
	else
		read_samples_or_rows(&reading, spec);
	die_on(&error);
	run->kind = figures_of_view(&run->table);
	if (run->kind == FIGURES_POWER && spec->table.by)
		run->kind = FIGURES_NONE;
	for (size_t i = 0; i < run->table.columns.count && run->kind == FIGURES_POWER; i++)
		power_describe_column(&run->table.columns.items[i]);
	if (run->kind == FIGURES_SUMMARY)
		keep_metrics(run, spec);
}

void run_free(struct run *run)
{
	free(run->path);
	if (run->ranking)
		ranking_free(run->ranking);
	view_free(&run->table);
}

static bool is_alloc_rate(struct str column)
{
	return str_is(column, "category") || str_ends(column, "_per_s") ||
	       str_is(column, "persistent_bytes");
}

static bool is_alloc_count(struct str column)
{
	return str_is(column, "category") || str_is(column, "allocs") || str_is(column, "events") ||
	       str_is(column, "persistent_bytes");
}

static bool all_have_rates(const struct compared_table *tables, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct view *view = &tables[i].view;
		size_t at = table_find_column(view, STR("events_per_s"));

		if (view_rows(view) && !view_cell(view, 0, at).size)
			return false;
	}
	return true;
}

/* The metric of a summary's key, if that has an item; else an empty text. */
static struct str itemised_metric(struct str key)
{
	struct str metric = str_cut(&key, '\t');

	str_cut(&key, '\t');
	return str_cut(&key, '\t').size ? metric : STR("");
}

/* Makes the items of each metric its parts, as functions are of a profile. */
static void weigh_items(struct comparison *comparison)
{
	struct compared *rows = comparison->rows.items;
	double *sums = xcalloc(comparison->rows.count, sizeof(*sums));
	struct intern metrics = {0};

	for (size_t i = 0; i < comparison->rows.count; i++)
		sums[intern_add(&metrics, itemised_metric(rows[i].key))] +=
			fmax(rows[i].self.after, 0);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		struct str metric = itemised_metric(rows[i].key);

		rows[i].is_item = metric.size;
		rows[i].whole = sums[intern_find(&metrics, metric)];
	}
	intern_free(&metrics);
	free(sums);
}

static bool has_both_sides(const struct compared *row)
{
	return !isnan(row->self.before) && !isnan(row->self.after);
}

/* NULL for a metric of no family. */
static const struct family *family_of_row(const struct compared *row, bool *needs_rows)
{
	struct str key = row->key;

	return family_of_metric(str_cut(&key, '\t'), needs_rows);
}

/* A table without rows has no worst one, yet its other figures show that it was recorded. */
static void settle_summary(struct comparison *comparison)
{
	struct compared *rows = comparison->rows.items;
	struct map recorded = {0};
	bool needs_rows = false;

	if (str_starts(comparison->key_names, "metric\tunit\titem\t"))
		weigh_items(comparison);
	for (size_t i = 0; i < comparison->rows.count; i++)
		if (has_both_sides(&rows[i]))
			map_put(&recorded, (uintptr_t)family_of_row(&rows[i], &needs_rows), 1);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct family *family = family_of_row(&rows[i], &needs_rows);

		rows[i].is_item |= !has_both_sides(&rows[i]) && family && needs_rows &&
				   map_get(&recorded, (uintptr_t)family);
	}
	if (comparison->rows.count) {
		comparison->headline = rows->key;
		rows->is_item = false;
	}
	map_free(&recorded);
}

/* Of a program's figures, takes those that do not grow with the length where there are such. */
static struct comparison *compare_figures(const struct run *first,
					  const struct compared_table *tables, size_t before,
					  size_t count, const struct run_spec *run_spec,
					  struct error *error)
{
	struct table_spec spec = run_spec->table;
	struct str headline = {0};

	if (chosen_metric(first, run_spec))
		spec.column = NULL;
	if (first->kind == FIGURES_POWER) {
		spec.takes = power_is_level;
		headline = power_headline(&first->table);
	} else if (first->kind == FIGURES_ALLOCS) {
		bool rates = all_have_rates(tables, count);

		spec.takes = rates ? is_alloc_rate : is_alloc_count;
		headline = rates ? STR("events_per_s") : STR("events");
	}

	struct comparison *comparison = compare_tables(tables, before, count, &spec, error);

	if (comparison && !spec.column && headline.size)
		comparison->headline = headline;
	if (comparison && first->kind == FIGURES_SUMMARY && !chosen_metric(first, run_spec))
		settle_summary(comparison);
	return comparison;
}

struct comparison *runs_compare(const struct run *before, size_t before_count,
				const struct run *after, size_t after_count,
				const struct run_spec *spec)
{
	size_t count = before_count + after_count;
	struct compared_run *profiles = xcalloc(count, sizeof(*profiles));
	struct compared_table *tables = xcalloc(count, sizeof(*tables));
	struct comparison *comparison = NULL;
	struct error error = {0};

	for (size_t i = 0; i < count; i++) {
		const struct run *run = i < before_count ? before + i : after + (i - before_count);

		if (!run->ranking != !before->ranking)
			fail(&error, "%s is a profile and %s is a table; give two of a kind",
			     (run->ranking ? run : before)->path,
			     (run->ranking ? before : run)->path);
		if (run->kind != before->kind)
			fail(&error, "%s and %s hold unlike figures; give two of a kind",
			     before->path, run->path);
		profiles[i] =
			(struct compared_run){run->path, run->ranking, run->totals, run->work};
		tables[i] = (struct compared_table){run->path, run->table, run->work};
	}
	if (!before->ranking && (spec->basis == BASIS_SHARE || spec->basis == BASIS_RATE))
		fail(&error,
		     "--normalize is for profiles; --work A,B divides the numbers of tables");
	if (!error.message)
		comparison = before->ranking ? compare_runs(profiles, before_count, count,
							    &spec->ranking, spec->basis, &error)
					     : compare_figures(before, tables, before_count, count,
							       spec, &error);
	free(profiles);
	free(tables);
	die_on(&error);
	return comparison;
}
