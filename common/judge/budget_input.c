#include "judge/budget_input.h"

#include "aggregate/collect.h"
#include "aggregate/ranking_view.h"
#include "base/file.h"
#include "figures/summary.h"
#include "input/any_rows.h"
#include "input/row_kinds.h"
#include "judge/figures.h"

/* Apple's columns are spelled with hyphens, and xt's figures with underscores. */
static bool names_a_figure(const struct rules *rules)
{
	for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++)
		if (str_find(rule->subject, STR("_")) && !str_is(rule->subject, "run_ns"))
			return true;
	return false;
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

struct reading {
	struct budget *budget;
	const struct rules *rules;
	const char *path;
	struct figures_spec spec;
	struct scope *scope;
	struct error *error;
};

static const struct summary_options every_item = {.worst.given = true, .quiet = true};

static void read_input(const struct reading *reading, struct input *input)
{
	struct view summary = {0};

	if (names_a_figure(reading->rules) &&
	    (!input->rows || rows_are_exported(input) || rows_are_samples(input, &reading->spec)))
		summary_fill_from(&summary, input, reading->scope, &every_item, reading->error);
	else
		add_rows(reading->budget, input, reading->scope, reading->error);
	if (view_rows(&summary))
		budget_add_view(reading->budget, &summary, reading->error);
	view_free(&summary);
}

static void read_path(const struct reading *reading)
{
	struct input input = {0};
	struct view summary = {0};

	if (names_a_figure(reading->rules) && path_is_recording(reading->path))
		summary_fill(&summary, reading->path, reading->scope, reading->spec.input,
			     &every_item, reading->error);
	else if (input_open(&input, reading->path, reading->spec.input, reading->error))
		read_input(reading, &input);
	else
		error_prefix(reading->error, "%s", input.name);
	if (view_rows(&summary))
		budget_add_view(reading->budget, &summary, reading->error);
	view_free(&summary);
	input_close(&input);
}

static bool take_table(void *context, struct input *input, struct error *error)
{
	const struct reading *reading = context;
	bool is_table = input->rows && !rows_are_samples(input, &reading->spec);

	(void)error;
	if (is_table)
		read_input(reading, input);
	return is_table;
}

/* False if the input was a table, which all the rules have then seen. */
static bool read_ranking(struct reading *reading, enum rule_target target)
{
	static const char *const groupings[] = {"function", "category", "thread"};
	struct samples_options options = {*reading->spec.input, .divert = take_table,
					  .context = reading};
	struct ranking_spec spec = {groupings[target]};
	struct totals totals;
	struct view view = {0};

	spec.categories = categories_for(&spec.by, NULL);

	struct ranking *ranking =
		collect_ranking((struct words){&reading->path, 1}, &options, &spec, &totals);
	struct ranked_list *rows = ranking ? ranking_finish(ranking, reading->error) : NULL;

	if (rows && scope_selects(reading->spec.scope)) {
		fail(reading->error, "--pid, --process, --from and --to do not apply to a ranking; "
				     "filter the profile with xt-samples");
	} else if (rows) {
		ranking_view(&view, rows, &spec, &totals, &(struct ranking_look){0});
		totals_warn(&totals, ranking_shows_names(&spec));
		budget_attend(reading->budget, target);
		budget_add_view(reading->budget, &view, reading->error);
	}
	view_free(&view);
	if (ranking)
		ranking_free(ranking);
	categories_free(spec.categories);
	return rows != NULL;
}

static bool has_target(const struct rules *rules, enum rule_target target)
{
	for (size_t i = 0; i < rules->count; i++)
		if (rule_target(&rules->items[i]) == target)
			return true;
	return false;
}

/* A profile is read once for each ranking that the rules need, and once for their other figures. */
static void read_rankings(struct reading *reading)
{
	bool first = true;

	for (enum rule_target target = 0; target <= ON_RECORDING && !reading->error->message;
	     target++) {
		if (!has_target(reading->rules, target))
			continue;
		if (!first && !path_can_reopen(reading->path))
			fail(reading->error, "these rules need several views of the profile, so "
					     "give it as a file, and not in a pipe");
		else if (target < ON_FIELDS && !read_ranking(reading, target))
			return;
		else if (target >= ON_FIELDS) {
			budget_attend(reading->budget, target);
			read_path(reading);
		}
		first = false;
	}
}

bool budget_read(struct budget *budget, const struct rules *rules, const char *path,
		 const struct input_options *options, const struct scope_options *scope,
		 struct error *error)
{
	struct reading reading = {budget, rules, path, {options, scope}, scope_new(scope, error),
				  error};
	bool ranks = has_target(rules, ON_FUNCTIONS) || has_target(rules, ON_CATEGORIES) ||
		     has_target(rules, ON_THREADS);

	if (!reading.scope)
		return false;
	if (ranks && ((path_is_bundle(path) && !options->request.table) ||
		      !figures_of_recording(path, &reading.spec)))
		read_rankings(&reading);
	else
		read_path(&reading);
	scope_free(reading.scope);
	return !error->message;
}
