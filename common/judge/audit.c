#include "judge/audit.h"

#include "aggregate/ranking_view.h"
#include "figures/power.h"
#include "judge/selection.h"

/* What rules are held against. Each ranking has a number of its own from the last one on. */
enum { OF_ROWS, OF_FIGURES, OF_FIELDS, OF_RANKINGS };

struct audited_ranking {
	struct ranking_spec spec;
	size_t source;
	size_t collector;
};

struct audit {
	struct budget *budget;
	struct results *results;
	struct categories *given;
	struct categories *built_in;
	struct intern groupings; /* by source, from OF_RANKINGS on */
	LIST(struct audited_ranking *) rankings;
	bool has_figures;
};

/* The coarsest ranking that has every column that the rule selects by. */
static struct str grouping_of(const struct rule *rule)
{
	for (struct str rest = STR("image category thread core function line pc");
	     rule->selectors.count && rest.size;) {
		struct str name = str_keep(str_cut(&rest, ' '));
		struct str names = ranking_key_names(&(struct ranking_spec){name.data});

		if (!rule_missing_column(rule, columns_keep(names, STR(""))).size)
			return name;
	}
	return rule->selectors.count == 1 ? rule->selectors.items->column : STR("function");
}

static void add_ranking(struct audit *audit, const char *by, struct categories *categories,
			size_t source)
{
	struct audited_ranking *ranking = NEW(struct audited_ranking);

	*ranking = (struct audited_ranking){{by, .categories = categories}, source};
	ranking->collector =
		profile_want(&audit->results->profile, ranking_collector(&ranking->spec));
	LIST_PUSH(audit->rankings, ranking);
}

/* Rules on threads sort threads, and leave the kinds of work to the built-in categories. */
static size_t want_ranking(struct audit *audit, struct str grouping)
{
	size_t known = audit->groupings.count;
	uint32_t number = intern_add(&audit->groupings, grouping);
	const char *by = audit->groupings.items[number].data;
	bool by_category = str_is(grouping, "category");

	if (number < known)
		return OF_RANKINGS + number;
	if (by_category && (!audit->given || categories_use_threads(audit->given))) {
		audit->built_in = categories_new(NULL);
		add_ranking(audit, by, audit->built_in, OF_RANKINGS + number);
	}
	if (!by_category || audit->given)
		add_ranking(audit, by, by_category ? audit->given : NULL, OF_RANKINGS + number);
	audit->results->needs_samples = true;
	return OF_RANKINGS + number;
}

/* xt's figures have underscores, where Apple's columns have hyphens and counters capitals. */
static bool names_a_figure(struct str subject)
{
	bool needs_rows;

	for (size_t i = 0; i < subject.size; i++)
		if (subject.data[i] >= 'A' && subject.data[i] <= 'Z')
			return false;
	return family_of_metric(subject, &needs_rows) || power_has_figure(subject) ||
	       (str_find(subject, STR("_")) && !str_is(subject, "run_ns"));
}

static bool take_row(void *budget, const struct row *row, struct error *error)
{
	return budget_add(budget, OF_ROWS, row, error);
}

/* `head` is the rule that this one stands in for, or itself. */
static size_t want_source(struct audit *audit, const struct rule *rule, const struct rule *head,
			  enum table_kind kind)
{
	struct results *results = audit->results;
	bool has_samples =
		kind == TABLE_SAMPLES || kind == TABLE_BLOCKS || !results->recording->query->table;

	if (!table_is_result(kind) && rule_is_of_ranking(head) && has_samples)
		return want_ranking(audit, grouping_of(rule));
	if (!table_is_result(kind) && names_a_figure(head->subject)) {
		results_want_summary(results, &(struct summary_options){.categories = audit->given,
									.keeps_single_rows = true,
									.quiet = true});
		audit->has_figures = true;
		return OF_FIGURES;
	}
	results->row = take_row;
	results->wants_all_rows = true;
	results->state = audit->budget;
	return OF_ROWS;
}

struct audit *audit_new(const struct rules *rules, struct results *results,
			struct categories *given, bool has_fields, struct error *error)
{
	struct audit *audit = NEW(struct audit);
	enum table_kind kind =
		results ? recording_kind(results->recording, true, error) : TABLE_OF_OTHER;
	const struct rule *head = rules->items;

	*audit = (struct audit){budget_new(rules), results, given};
	for (size_t i = 0; i < rules->count && !error->message; i++) {
		const struct rule *rule = &rules->items[i];

		head = rule->is_fallback ? head : rule;
		if (rule_selects_by(head, "field") && has_fields)
			budget_assign(audit->budget, i, OF_FIELDS);
		else if (results && (!rule_selects_by(head, "field") || table_is_result(kind)))
			budget_assign(audit->budget, i, want_source(audit, rule, head, kind));
		else
			fail(error, "'%.*s' needs %s, which this run lacks", STR_ARG(rule->text),
			     rule_selects_by(head, "field") ? "snapshots" : "a recording");
	}
	return audit;
}

bool audit_confirm_options(const struct audit *audit, struct error *error)
{
	if (audit->has_figures)
		return true;
	if (audit->given && intern_find(&audit->groupings, STR("category")) == INTERN_ABSENT)
		return fail(error,
			    "--rules sorts samples into categories, and no rule ranks those");
	return !audit->results->recording->query->filter.duration.given ||
	       fail(error, "--duration is for the rates of a summary, and no rule needs one");
}

void audit_free(struct audit *audit)
{
	if (!audit)
		return;
	for (size_t i = 0; i < audit->rankings.count; i++)
		free(audit->rankings.items[i]);
	categories_free(audit->built_in);
	free(audit->rankings.items);
	intern_free(&audit->groupings);
	budget_free(audit->budget);
	free(audit);
}

static void judge_ranking(struct audit *audit, const struct audited_ranking *ranking,
			  struct error *error)
{
	const struct profile *profile = &audit->results->profile;
	struct ranked_list *rows =
		ranking_finish(profile_state(profile, ranking->collector), error);
	struct view view = {.keeps_numbers = true};

	if (rows) {
		ranking_view(&view, rows, &ranking->spec, profile_totals(profile),
			     &(struct ranking_look){.for_programs = true});
		budget_add_view(audit->budget, ranking->source, &view, error);
	}
	view_free(&view);
}

bool audit_finish(struct audit *audit, const struct view *fields, struct judgements *judgements,
		  struct error *error)
{
	for (size_t i = 0; i < audit->rankings.count && !error->message; i++)
		judge_ranking(audit, audit->rankings.items[i], error);
	if (audit->has_figures && !error->message) {
		const struct sheet *sheet = &audit->results->summary->sheet;
		struct view view = {.keeps_numbers = true};

		figures_view(&view, sheet->figures.items, sheet->figures.count,
			     &(struct sheet_look){.further_items = true, .single_rows = true});
		budget_add_view(audit->budget, OF_FIGURES, &view, error);
		view_free(&view);
	}
	if (fields && !error->message)
		budget_add_view(audit->budget, OF_FIELDS, fields, error);
	return !error->message && budget_finish(audit->budget, judgements, error);
}
