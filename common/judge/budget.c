#include "judge/budget.h"

#include <inttypes.h>

#include "base/program.h"
#include "figures/sheet.h"
#include "import/signposts.h"
#include "judge/unnamed.h"
#include "sample/sample.h"

enum { NAMES_SHOWN = 40 };

/* Places in the present rows. The first three are set only in a table of metrics. */
struct special_columns {
	size_t metric;
	size_t value;
	size_t unit;
	size_t event;
	size_t cut;
	bool is_exported;
	bool is_ranking;
};

/* What one rule has found so far. */
struct finding {
	size_t source;
	const struct columns *columns; /* the last that it saw, which the next three are for */
	struct special_columns at;
	size_t place; /* of its subject, or NO_COLUMN */
	bool is_about_groups;
	struct group_sums groups; /* that are yet to be judged */
	bool met_columns;	  /* some row had all the columns that it names */
	uint64_t rows;
	uint64_t unmeasured; /* the line of the first selected row that lacks the subject */
	/* Rows were left out, which it may be about. None is above the bound, if that is known. */
	bool is_cut;
	amount cut_bound;
	struct doubt doubt;
	struct str event; /* of the last row of a ranking */
	/* Of the worst row. */
	enum result result;
	amount value;
	struct buf found;
	struct buf unit;
	struct buf where;
};

struct budget {
	const struct rules *rules;
	struct finding *findings;
	struct intern metrics;
	struct buf text;
};

struct budget *budget_new(const struct rules *rules)
{
	struct budget *budget = NEW(struct budget);

	budget->rules = rules;
	budget->findings = xcalloc(rules->count, sizeof(*budget->findings));
	return budget;
}

void budget_free(struct budget *budget)
{
	for (size_t i = 0; i < budget->rules->count; i++) {
		group_sums_free(&budget->findings[i].groups);
		doubt_free(&budget->findings[i].doubt);
		buf_free(&budget->findings[i].found);
		buf_free(&budget->findings[i].unit);
		buf_free(&budget->findings[i].where);
	}
	free(budget->findings);
	intern_free(&budget->metrics);
	buf_free(&budget->text);
	free(budget);
}

void budget_assign(struct budget *budget, size_t rule, size_t source)
{
	budget->findings[rule].source = source;
}

static bool is_about_weight(const struct rule *rule)
{
	return str_is(rule->subject, "self") || str_is(rule->subject, "total");
}

static void find_columns(struct finding *finding, const struct rule *rule,
			 const struct columns *columns)
{
	size_t value = columns_find(columns, STR("value"));
	size_t metric = value == NO_COLUMN ? NO_COLUMN : columns_find(columns, STR("metric"));

	finding->columns = columns;
	finding->at = (struct special_columns){
		metric,
		metric == NO_COLUMN ? NO_COLUMN : value,
		metric == NO_COLUMN ? NO_COLUMN : columns_find(columns, STR("unit")),
		columns_find(columns, STR("event")),
		columns_find(columns, STR("cut")),
		columns_find(columns, STR("schema")) != NO_COLUMN,
		columns_find(columns, STR("total_pct")) != NO_COLUMN};
	finding->place = columns_find(columns, rule->subject);
	if (finding->place == NO_COLUMN)
		finding->place = finding->at.value;
	if (rule_missing_column(rule, columns).size)
		finding->place = NO_COLUMN;
	finding->is_about_groups = rule_is_about_groups(rule, columns);
}

/* What says which row it is: the first two fields of text. */
static void describe_row(struct buf *to, const struct finding *finding, const struct row *row)
{
	const struct special_columns *at = &finding->at;
	size_t shown = 0;
	amount number;

	for (size_t i = 0; i < row->columns->count && shown < 2; i++) {
		struct str field = row->fields[i];

		if (i == finding->place || i == at->metric || i == at->unit || i == at->cut ||
		    (at->is_ranking && i > at->cut) || !field.size ||
		    amount_parse(field, &number) || row->columns->types[i] == COLUMN_FRAMES ||
		    str_is(row->columns->names[i], "schema"))
			continue;
		buf_add_item(to, ", ", row->columns->names[i]);
		buf_printf(to, "=%.*s", STR_ARG(field));
		shown++;
	}
}

static struct gauged gauge(const struct finding *finding, const struct rule *rule, struct str event)
{
	bool is_weight =
		finding->at.is_ranking ? is_about_weight(rule) : str_is(rule->subject, "weight");
	bool has_event = finding->at.event != NO_COLUMN;

	return (struct gauged){
		.unit = is_weight && has_event ? unit_name(event_unit(event)) : STR(""),
		.is_exported = finding->at.is_exported,
		.is_unknown_weight = finding->at.is_ranking && is_weight && !has_event};
}

/* Returns whether the value is the worst so far, so that the caller says where it is. */
static bool judge(struct finding *finding, const struct rule *rule, struct gauged gauged,
		  struct error *error)
{
	enum result result;

	/* Each value is judged with the sum so far, and replaces the one before. */
	if (rule->summed)
		gauged.value += finding->value;
	if (!level_test(rule, &gauged, &result, error))
		return false;

	bool further =
		rule->good & ABOVE ? gauged.value < finding->value : gauged.value > finding->value;

	if (finding->rows++ && !rule->summed && result <= finding->result &&
	    (result < finding->result || !further))
		return false;
	finding->result = result;
	finding->value = gauged.value;
	finding->found.size = finding->unit.size = finding->where.size = 0;
	if (rule->summed)
		amount_write_short(&finding->found, gauged.value, 9);
	else
		buf_add(&finding->found, gauged.text);
	buf_add(&finding->unit, gauged.unit);
	return !rule->summed;
}

static void judge_groups(struct budget *budget, struct finding *finding, const struct rule *rule,
			 struct error *error)
{
	for (size_t i = 0; i < finding->groups.list.count && !error->message; i++) {
		const struct group_sum *group = &finding->groups.list.items[i];
		struct gauged gauged = gauge(finding, rule, group->event);

		if (!group_sum_value(group, rule, &gauged.value, error))
			break;
		budget->text.size = 0;
		amount_write(&budget->text, gauged.value, str_ends(rule->subject, "_pct") ? 2 : 0);
		gauged.text = buf_str(&budget->text);
		if (judge(finding, rule, gauged, error))
			buf_add(&finding->where, group->where);
	}
	group_sums_free(&finding->groups);
	error_prefix(error, "'%.*s'", STR_ARG(rule->text));
}

static void judge_row(struct finding *finding, const struct rule *rule, struct judged_row judged,
		      struct error *error)
{
	const struct row *row = judged.row;
	struct gauged gauged = gauge(finding, rule, row_field(row, finding->at.event));
	bool needs_number = rule->failure.is_number || rule->warning.is_number;

	gauged.text = row->fields[finding->place];
	gauged.value = needs_number ? judged_value(judged, finding->place) : 0;
	if (finding->place == finding->at.value)
		gauged.unit = row_field(row, finding->at.unit);
	if (!gauged.text.size)
		fail(error, "%.*s is empty in line %" PRIu64 ", so it was not measured",
		     STR_ARG(rule->subject), row->number);
	else if (gauged.value == AMOUNT_NONE)
		fail(error, "%.*s is \"%.*s\" in line %" PRIu64 ", not a number",
		     STR_ARG(rule->subject), STR_ARG(gauged.text), row->number);
	else if (finding->is_about_groups && needs_number)
		group_sums_add(&finding->groups, rule, judged, gauged.value);
	else if (judge(finding, rule, gauged, error))
		describe_row(&finding->where, finding, row);
	error_prefix(error, "'%.*s'", STR_ARG(rule->text));
}

/* Whether each group is one row, so that the rows that were cut are groups of their own. */
static bool groups_are_rows(const struct finding *finding, const struct rule *rule)
{
	struct rule equal = *rule;
	struct rule_selector selector = rule->selectors.items[0];

	selector.negated = false;
	equal.selectors.items = &selector;
	equal.selectors.count = 1;
	return rule_names_one_row(&equal, finding->columns);
}

static void notice_cut(struct finding *finding, const struct rule *rule, struct judged_row judged)
{
	const struct row *row = judged.row;
	struct str cut = row_field(row, finding->at.cut);
	struct str ranked_by = rule->subject;

	ranked_by.size -=
		finding->at.is_ranking && str_ends(ranked_by, "_pct") ? strlen("_pct") : 0;
	if (says_rows_were_cut(cut, row->columns)) {
		finding->is_cut = true;
		finding->cut_bound = str_eq(cut, ranked_by) && (!finding->is_about_groups ||
								groups_are_rows(finding, rule))
					     ? AMOUNT_NONE
					     : -AMOUNT_NONE;
	}
	if (str_is(row_field(row, finding->at.metric), CUT_METRIC) &&
	    str_eq(row_named(row, "item"), rule->subject)) {
		finding->is_cut = true;
		finding->cut_bound = judged_value(judged, finding->at.value);
	}
}

static bool add_row(struct budget *budget, size_t source, struct judged_row judged,
		    struct error *error)
{
	const struct row *row = judged.row;

	for (size_t i = 0; i < budget->rules->count && !error->message; i++) {
		const struct rule *rule = &budget->rules->items[i];
		struct finding *finding = &budget->findings[i];

		if (finding->source != source)
			continue;
		if (UNLIKELY(row->columns != finding->columns)) {
			judge_groups(budget, finding, rule, error);
			find_columns(finding, rule, row->columns);
		}

		struct str metric = row_field(row, finding->at.metric);

		if (metric.size && budget->metrics.count < NAMES_SHOWN &&
		    !str_is(metric, CUT_METRIC))
			intern_add(&budget->metrics, metric);
		if (!finding->is_cut)
			notice_cut(finding, rule, judged);
		if (finding->place != NO_COLUMN && (finding->at.is_ranking || metric.size)) {
			doubt_add(&finding->doubt, rule, judged);
			if (!str_eq(finding->event, row_field(row, finding->at.event)))
				finding->event = str_keep(row_field(row, finding->at.event));
		}
		/* Each table of a recording has columns of its own, so it lacks none. */
		if (finding->place == NO_COLUMN && !finding->unmeasured &&
		    !finding->at.is_exported &&
		    columns_find(row->columns, STR("addrs")) == NO_COLUMN &&
		    !rule_missing_column(rule, row->columns).size && rule_selects(rule, row))
			finding->unmeasured = row->number;
		if (finding->place == NO_COLUMN ||
		    (!str_eq(row->columns->names[finding->place], rule->subject) &&
		     !str_eq(metric, rule->subject)))
			continue;
		finding->met_columns = true;
		if (rule_selects(rule, row) && !error->message)
			judge_row(finding, rule, judged, error);
	}
	return !error->message;
}

bool budget_add(struct budget *budget, size_t source, const struct row *row, struct error *error)
{
	return add_row(budget, source, (struct judged_row){row}, error);
}

static bool end_table(struct budget *budget, struct error *error)
{
	for (size_t i = 0; i < budget->rules->count && !error->message; i++)
		judge_groups(budget, &budget->findings[i], &budget->rules->items[i], error);
	return !error->message;
}

bool budget_add_view(struct budget *budget, size_t source, const struct view *view,
		     struct error *error)
{
	struct buf header = {0};
	struct row row = {0};

	for (size_t i = 0; i < view->columns.count; i++)
		buf_add_item(&header, "\t", view->columns.items[i].name);
	row.columns = columns_keep(buf_str(&header), STR(""));
	buf_free(&header);
	for (size_t at = 0; at < view->cells.count && !error->message; at += view->columns.count) {
		row.fields = view->cells.items + at;
		row.number++;
		add_row(budget, source, (struct judged_row){&row, view->numbers.items + at}, error);
	}
	return end_table(budget, error);
}

static const char *hint_for(const struct rule *rule, const struct finding *finding)
{
	if (str_starts(rule->subject, "waiting_"))
		return "; --all-states gives it";
	if (finding->at.is_ranking)
		return "; to narrow a ranking by another column, use the query, such as --thread";
	if (*signposts_hint(finding->columns))
		return signposts_hint(finding->columns);
	return finding->at.is_exported || columns_find(finding->columns, STR("addrs")) != NO_COLUMN
		       ? "; --table chooses another table"
		       : "";
}

static bool explain_nothing(const struct budget *budget, const struct rule *rule,
			    const struct finding *finding, struct error *error)
{
	struct buf known = {0};

	if (!finding->columns)
		return fail(error, "the table has no rows, so there is nothing to judge");

	struct str missing = rule_missing_column(rule, finding->columns);
	const char *hint = hint_for(rule, finding);
	bool of_metrics = !missing.size && finding->at.metric != NO_COLUMN;
	const struct str *names = of_metrics ? budget->metrics.items : finding->columns->names;

	for (size_t i = 0; i < (of_metrics ? budget->metrics.count : finding->columns->count); i++)
		buf_add_item(&known, ", ", names[i]);
	if (finding->met_columns)
		fail(error,
		     "no row matches; a selector takes the whole of a field, as it is spelled");
	else
		fail(error, "there is no %s %.*s, only %s%s", of_metrics ? "metric" : "column",
		     STR_ARG(missing.size ? missing : rule->subject), buf_cstr(&known), hint);
	error_prefix(error, "'%.*s'", STR_ARG(rule->text));
	buf_free(&known);
	return false;
}

/* Only a rule that sets an upper limit can know that the worst row was not among those cut. */
static bool cut_may_matter(const struct rule *rule, const struct finding *finding)
{
	if (!finding->is_cut || finding->place == NO_COLUMN)
		return false;
	if (!finding->rows)
		return true;
	return !rule_names_one_row(rule, finding->columns) &&
	       (rule->summed || rule->good & ABOVE || !(rule->good & BELOW) ||
		finding->cut_bound > finding->value);
}

/* A rule that finds no row counts as holding, since it may be optional. */
static bool names_may_matter(struct budget *budget, const struct rule *rule,
			     const struct finding *finding, struct error *error)
{
	struct gauged most = gauge(finding, rule, finding->event);
	struct str image = {0};
	enum result result;

	most.value = doubt_most(&finding->doubt, rule, &image);
	if (most.value == AMOUNT_NONE || !rule->failure.is_number ||
	    !level_test(rule, &most, &result, error) ||
	    (result == RESULT_FAIL) == (finding->result == RESULT_FAIL))
		return error->message != NULL;

	/* Names only add weight, so they cannot mend an upper limit. */
	if (finding->result == RESULT_FAIL && !(rule->good & ABOVE))
		return false;
	budget->text.size = 0;
	amount_write_short(&budget->text, most.value, 2);

	struct judgement could_be = {.value = str_keep(buf_str(&budget->text)),
				     .unit = level_unit(rule, most.unit)};

	budget->text.size = 0;
	judgement_describe(&budget->text, &could_be);
	return !fail(
		error,
		"'%.*s' cannot be judged: with the weight that has no name%s%.*s, a function "
		"could have %s; %s",
		STR_ARG(rule->text), image.size ? " in " : "", STR_ARG(image),
		buf_cstr(&budget->text),
		"name it with --binary (--wasm for wasm; for perf, record unstripped "
		"binaries), or select an image that has names, as in 'image=app, function!=: ...'");
}

bool budget_finish(struct budget *budget, struct judgements *judgements, struct error *error)
{
	size_t first = 0; /* of a rule and its fallbacks, that could have selected a row */
	bool judged = false;

	for (size_t i = 0; i < budget->rules->count && end_table(budget, error); i++) {
		const struct rule *rule = &budget->rules->items[i];
		struct finding *finding = &budget->findings[i];
		bool has_fallback = i + 1 < budget->rules->count && rule[1].is_fallback;

		if (!rule->is_fallback) {
			first = i;
			judged = false;
		}
		if (finding->columns &&
		    rule_missing_column(&budget->rules->items[first], finding->columns).size)
			first = i;
		if (!judged && cut_may_matter(rule, finding))
			return fail(
				error,
				"'%.*s': this rule may be about rows that were left out; give the "
				"recording, or list all rows with 0 and without --filter or "
				"--min-pct; "
				"a summary has only the worst single rows, so judge their table's "
				"column",
				STR_ARG(rule->text));
		if (!judged && names_may_matter(budget, rule, finding, error))
			return false;
		if (judged || (!finding->rows && has_fallback))
			continue;
		/* A ranking without the column to select by cannot say that there is no such row.
		 */
		if (!finding->rows && rule->is_optional &&
		    (finding->met_columns || !finding->at.is_ranking ||
		     !rule_is_of_ranking(rule))) {
			note("left out '%.*s', as no row has it", STR_ARG(rule->text));
			continue;
		}
		if (!finding->rows)
			return explain_nothing(budget, &budget->rules->items[first],
					       &budget->findings[first], error);
		if (finding->unmeasured)
			return fail(error,
				    "'%.*s': there is no %.*s in line %" PRIu64
				    ", so it was not measured",
				    STR_ARG(rule->text), STR_ARG(rule->subject),
				    finding->unmeasured);
		judged = true;
		LIST_PUSH(judgements->list,
			  (struct judgement){rule, finding->result,
					     str_keep(buf_str(&finding->found)),
					     str_keep(level_unit(rule, buf_str(&finding->unit))),
					     str_keep(buf_str(&finding->where))});
		if (finding->result > judgements->worst)
			judgements->worst = finding->result;
	}
	return !error->message && (judgements->list.count ||
				   fail(error, "every rule is optional, and none finds a row"));
}

/* People get nanoseconds and bytes in a unit that suits their size. Returns the unit if it did not.
 */
static struct str add_value(struct buf *to, const struct judgement *judgement, bool for_people)
{
	bool is_ns = str_is(judgement->unit, "ns");
	bool scales = for_people && (is_ns || str_is(judgement->unit, "bytes"));

	unit_add(to, !scales ? UNIT_ANY : is_ns ? UNIT_NS : UNIT_BYTES, judgement->value);
	return scales ? STR("") : judgement->unit;
}

void judgement_describe(struct buf *to, const struct judgement *judgement)
{
	figure_add_unit(to, add_value(to, judgement, true));
}

void judgements_view(struct view *view, const struct judgements *judgements, bool for_people)
{
	static const char *const results[] = {"pass", "warn", "fail"};
	struct buf value = {0};

	view_column(view, STR("rule"), UNIT_TEXT, 0);
	view_column(view, STR("value"), UNIT_ANY, 0);
	view_column(view, STR("unit"), UNIT_TEXT, 0);
	view_column(view, STR("result"), UNIT_TEXT, 0);
	view_column(view, STR("where"), UNIT_TEXT, STYLE_DIM);
	view_column(view, STR("advice"), UNIT_TEXT, 0);
	for (size_t i = 0; i < judgements->list.count; i++, value.size = 0) {
		const struct judgement *judgement = &judgements->list.items[i];
		struct str unit = add_value(&value, judgement, for_people);

		view_text(view, judgement->rule->text);
		view_text(view, buf_str(&value));
		view_text(view, unit);
		view_text(view, str_of(results[judgement->result]));
		view_text(view, judgement->where);
		view_text(view, judgement->result ? judgement->rule->advice : STR(""));
	}
	buf_free(&value);
}
