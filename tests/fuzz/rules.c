/* A file of budgets or of categories, and then the rows to hold against it. */
#include "fuzz.h"

#include "aggregate/categories.h"
#include "base/pattern.h"
#include "input/any_rows.h"
#include "judge/budget_input.h"

/* In place of the library's, as regcomp is not xt's own and can take very long. */
bool pattern_compile(regex_t *pattern, const char *text, struct error *error)
{
	return (text[0] != ')' && regcomp(pattern, text[0] == '^' ? "^m" : "a", REG_NOSUB) == 0) ||
	       fail(error, "bad pattern");
}

/* budget_read would rank a profile for these rules, and that exits on bad input. */
static bool has_ranking_rule(const struct rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		if (rule_target(&rules->items[i]) < ON_FIELDS)
			return true;
	return false;
}

static bool add_rows(struct budget *budget, const char *path, struct error *error)
{
	struct any_rows *rows = any_rows_open(path, &(struct input_options){0});

	for (struct row row; any_rows_next(rows, &row) && budget_add(budget, &row, error);)
		continue;
	return any_rows_close(rows, error);
}

static void check_budget(const struct rules *rules, const char *path)
{
	struct error error = {0};
	struct budget *budget = budget_new(rules);
	struct view view = {0};
	enum result worst;

	if (has_ranking_rule(rules) ? add_rows(budget, path, &error)
				    : budget_read(budget, rules, path, &(struct input_options){0},
						  &(struct scope_options){0}, &error))
		budget_finish(budget, &view, true, &worst, &error);
	error_clear(&error);
	view_free(&view);
	budget_free(budget);
}

static void sort_samples(const char *rules, const char *path)
{
	struct categories *categories = categories_for(&(const char *){NULL}, rules);
	struct samples *in = fuzz_open_samples(&path);

	for (const struct sample *sample; (sample = samples_next(in));)
		fuzz_touch(categories_name(categories, categories_sort(categories, sample)));
	free(samples_close(in).message);
	categories_free(categories);
}

void fuzz_one(struct str data)
{
	const char *path = fuzz_write("rules", fuzz_cut(&data));
	struct rules budget = {0};
	struct category_rules categories = {0};
	struct error error = {0};

	if (rules_add_file(&budget, path, &error))
		check_budget(&budget, fuzz_write("input", data));
	error_clear(&error);
	if (category_rules_add_file(&categories, path, &error))
		sort_samples(path, fuzz_write("input", data));
	error_clear(&error);
	category_rules_free(&categories);
	rules_free(&budget);
}
