#include "judge/budget.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/program.h"
#include "figures/sheet.h"
#include "import/signposts.h"
#include "sample/sample.h"

enum { NAMES_SHOWN = 40 };
/* A smaller level without a unit is more likely meant as ms or s than as nanoseconds. */
enum { LEAST_BARE_NS = 1000000 };

/* What one rule has found so far. */
struct finding {
	size_t place;	  /* of its subject in the present columns, or NO_COLUMN */
	bool resting;	  /* the present rows are for other rules */
	bool met_columns; /* some row had all the columns that it names */
	uint64_t rows;
	uint64_t unmeasured; /* the line of the first selected row that lacks the subject */
	/* Of the worst row. */
	enum result result;
	amount value;
	struct buf found;
	struct buf unit;
	struct scale scale;
	struct buf where;
};

struct budget {
	const struct rules *rules;
	struct finding *findings;
	const struct columns *columns;
	size_t metric; /* these three are places in a table of metrics, else NO_COLUMN */
	size_t value;
	size_t unit;
	size_t event;		 /* in samples, it gives the unit of `weight` */
	bool of_export;		 /* its times are nanoseconds, where other tables' may not be */
	bool of_ranking;	 /* the rows are xt-top's, which do not say what they weigh */
	const struct view *view; /* if the rows are its own, it does say */
	struct intern metrics;
	struct buf sum;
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
		buf_free(&budget->findings[i].found);
		buf_free(&budget->findings[i].unit);
		buf_free(&budget->findings[i].where);
	}
	free(budget->findings);
	intern_free(&budget->metrics);
	buf_free(&budget->sum);
	free(budget);
}

static bool selects_by(const struct rule *rule, const char *column)
{
	for (size_t i = 0; i < rule->selectors.count; i++)
		if (str_is(rule->selectors.items[i].column, column))
			return true;
	return false;
}

static bool is_about_weight(const struct rule *rule)
{
	return str_is(rule->subject, "self") || str_is(rule->subject, "total");
}

enum rule_target rule_target(const struct rule *rule)
{
	while (rule->is_fallback)
		rule--;
	if (selects_by(rule, "field"))
		return ON_FIELDS;
	if (!is_about_weight(rule) &&
	    !str_has_word(STR("self_pct total_pct samples"), rule->subject))
		return ON_RECORDING;
	return selects_by(rule, "category") ? ON_CATEGORIES
	       : selects_by(rule, "thread") ? ON_THREADS
					    : ON_FUNCTIONS;
}

void budget_attend(struct budget *budget, enum rule_target target)
{
	for (size_t i = 0; i < budget->rules->count; i++)
		budget->findings[i].resting = rule_target(&budget->rules->items[i]) != target;
}

/* The first column that the rule selects by and the table lacks, or an empty text. */
static struct str missing_selector(const struct rule *rule, const struct columns *columns)
{
	for (size_t i = 0; i < rule->selectors.count; i++)
		if (columns_find(columns, rule->selectors.items[i].column) == NO_COLUMN)
			return rule->selectors.items[i].column;
	return STR("");
}

static void find_columns(struct budget *budget, const struct columns *columns)
{
	budget->columns = columns;
	budget->value = columns_find(columns, STR("value"));
	budget->metric =
		budget->value == NO_COLUMN ? NO_COLUMN : columns_find(columns, STR("metric"));
	budget->unit = budget->metric == NO_COLUMN ? NO_COLUMN : columns_find(columns, STR("unit"));
	budget->event = columns_find(columns, STR("event"));
	budget->of_export = columns_find(columns, STR("schema")) != NO_COLUMN;
	budget->of_ranking = columns_find(columns, STR("total_pct")) != NO_COLUMN;
	for (size_t i = 0; i < budget->rules->count; i++) {
		const struct rule *rule = &budget->rules->items[i];
		struct finding *finding = &budget->findings[i];

		finding->place = columns_find(columns, rule->subject);
		if (finding->place == NO_COLUMN && budget->metric != NO_COLUMN)
			finding->place = budget->value;
		if (missing_selector(rule, columns).size)
			finding->place = NO_COLUMN;
	}
}

static bool selects(const struct rule *rule, const struct row *row)
{
	for (size_t i = 0; i < rule->selectors.count; i++) {
		const struct selector *selector = &rule->selectors.items[i];

		if (str_eq(row->fields[columns_find(row->columns, selector->column)],
			   selector->value) == selector->negated)
			return false;
	}
	return true;
}

/* A field, with what is known of its unit. */
struct reading {
	struct str text;
	struct str unit;
	struct scale scale;
	amount value; /* in that unit */
	bool may_be_ns;
};

/* Whether the user could not tell from the rule that the level would be nanoseconds. */
static bool needs_unit(const struct level *level, const struct reading *reading)
{
	return reading->may_be_ns && !level->scale.dimension && level->value > 0 &&
	       level->value < LEAST_BARE_NS * AMOUNT_ONE;
}

/* Sets `holds`. A level without a unit is in the column's own. */
static bool test(const struct rule *rule, const struct level *level, const struct reading *reading,
		 bool *holds, struct error *error)
{
	static const char *const dimensions[] = {"", "a count", "a time", "a size", "a percentage"};
	enum dimension wanted = level->scale.dimension;
	amount value = reading->value;

	*holds = true;
	if (!level->given)
		return true;
	if (!level->is_number) {
		*holds = rule->good & (str_eq(reading->text, level->text) ? EQUAL : ABOVE);
		return true;
	}
	if (needs_unit(level, reading))
		return fail(error, "%.*s %s a time, so give the level a unit, as in %.*sms%s",
			    STR_ARG(rule->subject), reading->scale.dimension ? "is" : "may be",
			    STR_ARG(level->text),
			    reading->scale.dimension ? "" : "; a count takes k, M or G");
	if (wanted && reading->scale.dimension && wanted != reading->scale.dimension)
		return fail(error, "%.*s is %s, but %.*s is %s", STR_ARG(rule->subject),
			    dimensions[reading->scale.dimension], STR_ARG(level->text),
			    dimensions[wanted]);
	if (wanted > DIMENSION_COUNT && reading->unit.size &&
	    !scale_of_unit(reading->unit).dimension)
		return fail(error,
			    "%.*s is in \"%.*s\", which is no unit that xt knows; give the level "
			    "without one",
			    STR_ARG(rule->subject), STR_ARG(reading->unit));
	if (wanted == DIMENSION_PERCENT && !reading->scale.dimension)
		return fail(error, "%.*s is not a percentage; those have names that end in _pct",
			    STR_ARG(rule->subject));
	if (wanted && !amount_scale(&value, reading->scale.factor))
		return fail(error, "%.*s is too large", STR_ARG(reading->text));
	*holds = rule->good & (value < level->value ? BELOW : value > level->value ? ABOVE : EQUAL);
	return true;
}

/* What says which row it is: the first two fields of text. */
static void describe_row(struct buf *to, const struct budget *budget, const struct row *row,
			 size_t subject)
{
	size_t shown = 0;
	amount number;

	to->size = 0;
	for (size_t i = 0; i < row->columns->count && shown < 2; i++) {
		struct str field = row->fields[i];

		if (i == subject || i == budget->metric || i == budget->unit || !field.size ||
		    amount_parse(field, &number) || row->columns->types[i] == COLUMN_FRAMES ||
		    str_is(row->columns->names[i], "schema"))
			continue;
		buf_add_item(to, ", ", row->columns->names[i]);
		buf_printf(to, "=%.*s", STR_ARG(field));
		shown++;
	}
}

static struct str spell_sum(struct buf *text, amount sum)
{
	text->size = 0;
	amount_write_short(text, sum, 9);
	return buf_str(text);
}

static struct str name_of_unit(enum unit unit)
{
	return str_of(unit == UNIT_NS ? "ns" : unit == UNIT_BYTES ? "bytes" : "count");
}

static struct str stated_unit(const struct budget *budget, const struct rule *rule, size_t place,
			      const struct row *row)
{
	if (place == budget->value)
		return row_field(row, budget->unit);
	if (budget->view && is_about_weight(rule))
		return name_of_unit(budget->view->columns.items[place].unit);
	if (budget->event != NO_COLUMN && str_is(rule->subject, "weight"))
		return name_of_unit(event_unit(row->fields[budget->event]));
	return STR("");
}

/* Where the table does not say, a small value is taken to be in the unit that the user means. */
static bool may_be_ns(const struct budget *budget, const struct rule *rule,
		      const struct reading *reading)
{
	if (!reading->unit.size && !budget->of_export &&
	    reading->value < LEAST_BARE_NS * AMOUNT_ONE)
		return false;
	if (!reading->scale.dimension)
		return budget->of_ranking && is_about_weight(rule);
	return reading->scale.dimension == DIMENSION_TIME && reading->scale.factor == 1 &&
	       !str_ends(rule->subject, "_ns");
}

static bool judge(struct budget *budget, const struct rule *rule, struct finding *finding,
		  const struct row *row, struct error *error)
{
	struct str unit = stated_unit(budget, rule, finding->place, row);
	struct reading reading = {row->fields[finding->place], unit, scale_of_unit(unit), 0};
	bool allowed;
	bool quiet;

	if (!reading.scale.dimension)
		reading.scale = scale_of_name(rule->subject);
	if (!reading.text.size)
		return fail(error, "%.*s is empty in line %" PRIu64 ", so it was not measured",
			    STR_ARG(rule->subject), row->number);
	if ((rule->failure.is_number || rule->warning.is_number) &&
	    !amount_parse(reading.text, &reading.value))
		return fail(error, "%.*s is \"%.*s\" in line %" PRIu64 ", not a number",
			    STR_ARG(rule->subject), STR_ARG(reading.text), row->number);
	reading.may_be_ns = may_be_ns(budget, rule, &reading);
	if (rule->summed) {
		/* Each row is judged with the sum so far, and replaces the one before. */
		reading.value += finding->value;
		reading.text = spell_sum(&budget->sum, reading.value);
	}
	if (!test(rule, &rule->failure, &reading, &allowed, error) ||
	    !test(rule, &rule->warning, &reading, &quiet, error))
		return false;

	enum result result = !allowed ? RESULT_FAIL : quiet ? RESULT_PASS : RESULT_WARN;
	bool further = rule->good & ABOVE ? reading.value < finding->value
					  : reading.value > finding->value;

	if (!finding->rows++ || rule->summed || result > finding->result ||
	    (result == finding->result && further)) {
		finding->result = result;
		finding->value = reading.value;
		finding->scale = reading.scale;
		finding->found.size = finding->unit.size = 0;
		buf_add(&finding->found, reading.text);
		buf_add(&finding->unit, unit);
		if (!rule->summed)
			describe_row(&finding->where, budget, row, finding->place);
	}
	return true;
}

bool budget_add(struct budget *budget, const struct row *row, struct error *error)
{
	if (row->columns != budget->columns)
		find_columns(budget, row->columns);
	if (budget->metric != NO_COLUMN && budget->metrics.count < NAMES_SHOWN)
		intern_add(&budget->metrics, row->fields[budget->metric]);
	for (size_t i = 0; i < budget->rules->count; i++) {
		const struct rule *rule = &budget->rules->items[i];
		struct finding *finding = &budget->findings[i];

		if (finding->resting)
			continue;
		if (finding->place == NO_COLUMN && !missing_selector(rule, row->columns).size &&
		    selects(rule, row))
			finding->unmeasured =
				finding->unmeasured ? finding->unmeasured : row->number;
		if (finding->place == NO_COLUMN ||
		    (!str_eq(row->columns->names[finding->place], rule->subject) &&
		     !str_eq(row->fields[budget->metric], rule->subject)))
			continue;
		finding->met_columns = true;
		if (selects(rule, row) && !judge(budget, rule, finding, row, error)) {
			error_prefix(error, "'%.*s'", STR_ARG(rule->text));
			return false;
		}
	}
	return true;
}

void budget_add_view(struct budget *budget, const struct view *view, struct error *error)
{
	struct buf header = {0};
	struct row row = {0};

	for (size_t i = 0; i < view->columns.count; i++)
		buf_add_item(&header, "\t", view->columns.items[i].name);
	row.columns = columns_keep(buf_str(&header), STR(""));
	budget->view = view;
	while (row.number < view_rows(view) && !error->message) {
		row.fields = view->cells.items + row.number++ * view->columns.count;
		budget_add(budget, &row, error);
	}
	budget->view = NULL;
	buf_free(&header);
}

static bool explain_nothing(const struct budget *budget, const struct rule *rule,
			    const struct finding *finding, struct error *error)
{
	struct buf known = {0};

	if (!budget->columns)
		return fail(error, "the table has no rows, so there is nothing to judge");

	struct str missing = missing_selector(rule, budget->columns);
	bool of_metrics = !missing.size && budget->metrics.count;
	const struct str *names = of_metrics ? budget->metrics.items : budget->columns->names;

	for (size_t i = 0; i < (of_metrics ? budget->metrics.count : budget->columns->count); i++)
		buf_add_item(&known, ", ", names[i]);
	if (finding->met_columns)
		fail(error,
		     "no row matches; a selector takes the whole of a field, as it is spelled");
	else
		fail(error, "there is no %s %.*s, only %s%s", of_metrics ? "metric" : "column",
		     STR_ARG(missing.size ? missing : rule->subject), buf_cstr(&known),
		     signposts_hint(budget->columns));
	error_prefix(error, "'%.*s'", STR_ARG(rule->text));
	buf_free(&known);
	return false;
}

/* Where the table does not state it, the subject's name may, or else the kind of the level. */
static struct str unit_of(const struct rule *rule, const struct finding *finding)
{
	const struct level *level = rule->failure.given ? &rule->failure : &rule->warning;

	if (finding->unit.size || !level->is_number)
		return buf_str(&finding->unit);
	if (finding->scale.dimension)
		return str_of(sheet_unit_of_column(rule->subject));
	return level->scale.dimension == DIMENSION_TIME	  ? STR("ns")
	       : level->scale.dimension == DIMENSION_SIZE ? STR("bytes")
							  : STR("");
}

/* People get nanoseconds and bytes in a unit that suits their size. */
static void add_value(struct view *view, const struct rule *rule, const struct finding *finding,
		      bool for_people)
{
	struct str unit = unit_of(rule, finding);
	struct buf shown = {0};

	if (for_people && (str_is(unit, "ns") || str_is(unit, "bytes")))
		unit_add(&shown, str_is(unit, "ns") ? UNIT_NS : UNIT_BYTES,
			 buf_str(&finding->found));
	view_text(view, buf_str(shown.size ? &shown : &finding->found));
	view_text(view, shown.size ? STR("") : unit);
	buf_free(&shown);
}

bool budget_finish(struct budget *budget, struct view *view, bool for_people, enum result *worst,
		   struct error *error)
{
	static const char *const results[] = {"pass", "warn", "fail"};

	size_t first = 0; /* of a rule and its fallbacks, that could have selected a row */
	bool judged = false;

	*worst = RESULT_PASS;
	view_column(view, STR("rule"), UNIT_TEXT, 0);
	view_column(view, STR("value"), UNIT_ANY, 0);
	view_column(view, STR("unit"), UNIT_TEXT, 0);
	view_column(view, STR("result"), UNIT_TEXT, 0);
	view_column(view, STR("where"), UNIT_TEXT, STYLE_DIM);
	view_column(view, STR("advice"), UNIT_TEXT, 0);
	for (size_t i = 0; i < budget->rules->count; i++) {
		const struct rule *rule = &budget->rules->items[i];
		const struct finding *finding = &budget->findings[i];

		bool has_fallback = i + 1 < budget->rules->count && rule[1].is_fallback;

		if (!rule->is_fallback) {
			first = i;
			judged = false;
		}
		if (budget->columns &&
		    missing_selector(&budget->rules->items[first], budget->columns).size)
			first = i;
		if (judged || (!finding->rows && has_fallback))
			continue;
		if (!finding->rows && rule->is_optional) {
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
		view_text(view, rule->text);
		add_value(view, rule, finding, for_people);
		view_text(view, str_of(results[finding->result]));
		view_text(view, buf_str(&finding->where));
		view_text(view, finding->result ? rule->advice : STR(""));
		*worst = finding->result > *worst ? finding->result : *worst;
	}
	return view_rows(view) || fail(error, "every rule is optional, and none finds a row");
}
