/* A file of budgets or of categories, and then the rows to hold against it. */
#include "fuzz.h"

#include "aggregate/categories.h"
#include "base/pattern.h"
#include "judge/audit.h"

/* In place of the library's, as regcomp is not xt's own and can take very long. */
bool pattern_compile(regex_t *pattern, const char *text, struct error *error)
{
	return (text[0] != ')' && regcomp(pattern, text[0] == '^' ? "^m" : "a", REG_NOSUB) == 0) ||
	       fail(error, "bad pattern");
}

static void check_budget(const struct rules *rules, const char *path)
{
	static const struct query query;
	struct error error = {0};
	struct recording *recording = recording_open(path, &query, &error);
	struct judgements judgements = {0};
	struct view view = {0};
	struct results results;

	results_start(&results, recording);

	struct audit *audit =
		error.message ? NULL : audit_new(rules, &results, NULL, false, &error);

	if (!error.message && results_read(&results, &error) &&
	    audit_finish(audit, NULL, &judgements, &error))
		judgements_view(&view, &judgements, true);
	error_clear(&error);
	view_free(&view);
	free(judgements.list.items);
	results_free(&results);
	audit_free(audit);
	recording_close(recording);
}

static bool sort_sample(void *categories, struct sample *sample, struct error *error)
{
	(void)error;
	fuzz_touch(categories_name(categories, categories_sort(categories, sample)));
	return true;
}

static void sort_samples(const char *rules, const char *path)
{
	static const struct query query;
	struct categories *categories = categories_for(&(const char *){NULL}, rules);

	fuzz_read_samples(path, &query, (struct sample_taker){sort_sample, categories});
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
