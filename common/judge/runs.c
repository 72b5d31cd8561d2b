#include "judge/runs.h"

#include <math.h>
#include <unistd.h>

#include "base/map.h"
#include "base/program.h"
#include "figures/family.h"
#include "figures/power.h"

/* The metric that --sort names, unless that is a column. */
static const char *chosen_metric(const struct run *run, const struct run_spec *spec)
{
	const char *name = spec->table.column;

	return run->kind == TABLE_OF_SUMMARY && view_find(&run->table, str_of(name)) == NO_COLUMN
		       ? name
		       : NULL;
}

static struct str cell_named(const struct view *view, size_t row, const char *column)
{
	size_t place = view_find(view, str_of(column));

	return place == NO_COLUMN ? STR("") : view_cell(view, row, place);
}

static void add_rate(struct view *view, struct number total, double seconds)
{
	view_amount(view, seconds > 0 ? amount_of_real(total.real / seconds) : AMOUNT_NONE, 3,
		    false);
}

static struct str rate_name(struct str total)
{
	return str_of(lasting(format_new("%.*s_per_s", STR_ARG(total))));
}

/* For how long the power figures of the item in that row were measured, or 0. */
static double seconds_of_item(const struct view *summary, size_t row)
{
	for (size_t i = 0; i < view_rows(summary); i++)
		if (str_is(cell_named(summary, i, "metric"), "seconds") &&
		    str_eq(cell_named(summary, i, "item"), cell_named(summary, row, "item")))
			return view_value(summary, i, view_find(summary, STR("value"))).real;
	return 0;
}

/*
 * Copies the chosen metric, or else all results. What grows with the length of a recording of power
 * is compared per second, as it is in the rows of xt-power.
 */
static void copy_metrics(struct view *to, const struct run *run, const char *chosen)
{
	const struct view *from = &run->table;

	for (size_t row = 0; row < view_rows(from); row++) {
		struct str metric = cell_named(from, row, "metric");
		double seconds =
			!chosen && power_is_traffic(metric) ? seconds_of_item(from, row) : 0;

		if (chosen ? !str_is(metric, chosen)
			   : str_has_word(STR("seconds " CUT_METRIC), metric) ||
				     (str_is(metric, "instructions") &&
				      seconds_of_item(from, row) > 0))
			continue;
		for (size_t i = 0; i < from->columns.count; i++) {
			struct str name = from->columns.items[i].name;

			if (seconds > 0 && str_is(name, "value"))
				add_rate(to, view_value(from, row, i), seconds);
			else if (seconds > 0 && !str_is(name, "item"))
				view_text(to, str_is(name, "metric") ? rate_name(metric)
								     : STR("bytes/s"));
			else
				view_copy(to, view_cell(from, row, i), view_value(from, row, i));
		}
	}
	if (chosen && !view_rows(to))
		die("%s: it has no metric \"%s\"; xt-summary shows those it has", run->name,
		    chosen);
}

static void copy_power(struct view *to, const struct view *from)
{
	size_t seconds = view_find(from, STR("seconds"));

	for (size_t i = 0; i < from->columns.count; i++)
		if (power_is_traffic(from->columns.items[i].name))
			view_column(to, rate_name(from->columns.items[i].name), UNIT_PLAIN, 0);
	for (size_t row = 0; row < view_rows(from); row++) {
		for (size_t i = 0; i < from->columns.count; i++)
			view_copy(to, view_cell(from, row, i), view_value(from, row, i));
		for (size_t i = 0; i < from->columns.count; i++)
			if (power_is_traffic(from->columns.items[i].name))
				add_rate(to, view_value(from, row, i),
					 view_value(from, row, seconds).real);
	}
}

/* The table that stands for the run. It is a copy, to be freed, for a summary and for power. */
static struct view compared_view(const struct run *run, const struct run_spec *spec)
{
	struct view view = {.keeps_numbers = true};

	if (run->kind != TABLE_OF_SUMMARY && run->kind != TABLE_OF_POWER)
		return run->table;
	for (size_t i = 0; i < run->table.columns.count; i++)
		LIST_PUSH(view.columns, run->table.columns.items[i]);
	if (run->kind == TABLE_OF_POWER)
		copy_power(&view, &run->table);
	else
		copy_metrics(&view, run, chosen_metric(run, spec));
	return view;
}

static bool is_power_result(struct str column)
{
	return power_is_level(column) || str_ends(column, "_bytes_per_s");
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
		size_t at = view_find(view, STR("events_per_s"));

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
	if (first->kind == TABLE_OF_POWER) {
		spec.takes = is_power_result;
		headline = power_headline(&first->table);
	} else if (first->kind == TABLE_OF_ALLOCS) {
		bool rates = all_have_rates(tables, count);

		spec.takes = rates ? is_alloc_rate : is_alloc_count;
		headline = rates ? STR("events_per_s") : STR("events");
	}

	struct comparison *comparison = compare_tables(tables, before, count, &spec, error);

	if (comparison && !spec.column && headline.size)
		comparison->headline = headline;
	if (comparison && first->kind == TABLE_OF_SUMMARY && !chosen_metric(first, run_spec))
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
			     (run->ranking ? run : before)->name,
			     (run->ranking ? before : run)->name);
		if (run->kind != before->kind)
			fail(&error, "%s and %s hold unlike figures; give two of a kind",
			     before->name, run->name);
		if (!run->ranking && run->totals.event.data && before->totals.event.data &&
		    !str_eq(run->totals.event, before->totals.event))
			fail(&error,
			     "%s counts \"%.*s\" and %s counts \"%.*s\"; unlike events cannot be "
			     "compared",
			     before->name, STR_ARG(before->totals.event), run->name,
			     STR_ARG(run->totals.event));
		profiles[i] = (struct compared_run){run->name, run->ranking, run->totals, run->work,
						    run->calls};
		tables[i] = (struct compared_table){run->name, compared_view(run, spec), run->work};
	}
	if (!before->ranking && (spec->basis == BASIS_SHARE || spec->basis == BASIS_RATE))
		fail(&error,
		     "--normalize is for profiles; --work A,B divides the numbers of tables");
	if (!error.message)
		comparison = before->ranking ? compare_runs(profiles, before_count, count,
							    &spec->ranking, spec->basis, &error)
					     : compare_figures(before, tables, before_count, count,
							       spec, &error);
	die_on(&error);
	if (comparison && comparison->of_tables)
		comparison_add_endings(comparison, profiles, spec->basis);
	for (size_t i = 0; i < count; i++)
		if (before->kind == TABLE_OF_SUMMARY || before->kind == TABLE_OF_POWER)
			view_free(&tables[i].view);
	free(profiles);
	free(tables);
	return comparison;
}
