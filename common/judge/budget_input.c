#include "judge/budget_input.h"

#include "input/any_rows.h"
#include "judge/figures.h"
#include "metric/summary.h"

/* Apple's columns are spelled with hyphens, and xt's figures with underscores. */
static bool names_a_figure(const struct rules *rules)
{
	for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++)
		if (str_find(rule->subject, STR("_")) && !str_is(rule->subject, "run_ns"))
			return true;
	return false;
}

void budget_add_view(struct budget *budget, const struct view *view, struct error *error)
{
	struct buf header = {0};
	struct row row = {0};

	for (size_t i = 0; i < view->columns.count; i++)
		buf_add_item(&header, "\t", view->columns.items[i].name);
	row.columns = columns_keep(buf_str(&header), STR(""));
	while (row.number < view_rows(view) && !error->message) {
		row.fields = view->cells.items + row.number++ * view->columns.count;
		budget_add(budget, &row, error);
	}
	buf_free(&header);
}

static void add_rows(struct budget *budget, struct input *input, struct scope *scope,
		     struct error *error)
{
	struct any_rows *rows = any_rows_of(input);

	for (struct row row; !error->message && any_rows_next(rows, &row);)
		if (scope_apply(scope, &row, NULL, error))
			budget_add(budget, &row, error);
	if (any_rows_close(rows, error))
		scope_confirm(scope, error);
}

bool budget_read(struct budget *budget, const struct rules *rules, const char *path,
		 const struct input_options *options, struct scope *scope, struct error *error)
{
	const struct summary_options every_item = {.worst.given = true, .quiet = true};
	bool summarises = names_a_figure(rules);
	struct input input = {0};
	struct view summary = {0};

	if (summarises && path_is_recording(path))
		summary_fill(&summary, path, scope, options, &every_item, error);
	else if (!input_open(&input, path, options, error))
		error_prefix(error, "%s", input.name);
	else if (summarises && (!input.rows || rows_are_exported(&input) ||
				rows_are_samples(&input, &(struct figures_spec){0})))
		summary_fill_from(&summary, &input, scope, &every_item, error);
	else
		add_rows(budget, &input, scope, error);
	if (view_rows(&summary))
		budget_add_view(budget, &summary, error);
	view_free(&summary);
	input_close(&input);
	return !error->message;
}
