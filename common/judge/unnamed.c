#include "judge/unnamed.h"

#include "aggregate/totals.h"

/* The columns of a ranking, or of a summary, that names would fill differently. */
#define NAME_COLUMNS STR("function file line item")

static bool is_unnamed(struct str name, struct str image)
{
	return function_is_unnamed(&(struct function){.name = name, .image = image}) ||
	       str_starts(name, WASM_UNNAMED);
}

/* Whether it asks for one function, file or line. */
static bool asks_for_one(const struct rule *rule)
{
	for (size_t i = 0; i < rule->selectors.count; i++)
		if (!rule->selectors.items[i].negated &&
		    str_has_word(NAME_COLUMNS, rule->selectors.items[i].column))
			return true;
	return false;
}

static bool depends_on_names(const struct rule *rule)
{
	bool depends = !rule->selectors.count;

	for (size_t i = 0; i < rule->selectors.count; i++) {
		const struct rule_selector *selector = &rule->selectors.items[i];

		if (!selector->negated && is_unnamed(selector->value, STR("")))
			return false;
		depends |= str_has_word(NAME_COLUMNS, selector->column);
	}
	return depends && (!rule->summed || asks_for_one(rule));
}

static struct image_doubt *doubt_in(struct doubt *doubt, struct str image)
{
	uint32_t number = intern_add(&doubt->names, image);

	if (number == doubt->images.count)
		LIST_PUSH(doubt->images, (struct image_doubt){0});
	return &doubt->images.items[number];
}

static void add_named(struct image_doubt *in, const struct rule *rule, amount value)
{
	in->has_named = true;
	in->named = asks_for_one(rule) ? in->named + value : value > in->named ? value : in->named;
}

static amount value_or_0(struct judged_row row, struct str column)
{
	amount value = judged_value(row, columns_find(row.row->columns, column));

	return value == AMOUNT_NONE ? 0 : value;
}

static void add_figure(struct doubt *doubt, const struct rule *rule, struct judged_row row)
{
	struct str metric = row_named(row.row, "metric");
	struct str item = row_named(row.row, "item");

	if (str_is(metric, "unnamed_pct"))
		doubt_in(doubt, STR(""))->unnamed += value_or_0(row, STR("value"));
	else if (str_eq(metric, rule->subject) && !is_unnamed(item, STR("")) &&
		 rule_selects(rule, row.row))
		add_named(doubt_in(doubt, STR("")), rule, value_or_0(row, STR("value")));
}

/* Small shares are rounded to nothing, so their weights are added in their place. */
static void add_ranked(struct doubt *doubt, const struct rule *rule, struct judged_row row)
{
	struct str image = row_named(row.row, "image");
	struct str weight = rule->subject;

	doubt->unnamed_in_all = value_or_0(row, STR(UNNAMED_COLUMN));
	doubt->whole = str_ends(weight, "_pct") ? value_or_0(row, STR("whole")) : 0;
	weight.size -= doubt->whole ? strlen("_pct") : 0;
	if (is_unnamed(row_named(row.row, "function"), image)) {
		doubt->unnamed_self += value_or_0(row, STR("self"));
		if (rule_selects_apart_from(rule, row.row, NAME_COLUMNS))
			doubt_in(doubt, image)->unnamed += value_or_0(row, weight);
	} else if (rule_selects(rule, row.row)) {
		add_named(doubt_in(doubt, image), rule, value_or_0(row, rule->subject));
	}
}

void doubt_add(struct doubt *doubt, const struct rule *rule, struct judged_row row)
{
	const struct columns *columns = row.row->columns;

	if (!depends_on_names(rule))
		return;
	if (str_has_word(STR("cpu_self_pct cycles_self_pct wall_self_pct samples_self_pct"),
			 rule->subject))
		add_figure(doubt, rule, row);
	else if (rule_is_of_ranking(rule) && columns_find(columns, STR("function")) != NO_COLUMN &&
		 (rule->selectors.count || columns_find(columns, STR("pc")) == NO_COLUMN))
		add_ranked(doubt, rule, row);
}

amount doubt_most(const struct doubt *doubt, const struct rule *rule, struct str *image)
{
	amount unseen = doubt->unnamed_in_all - doubt->unnamed_self;
	amount most = AMOUNT_NONE;
	bool found = false;

	for (size_t i = 0; i < doubt->images.count; i++)
		found |= doubt->images.items[i].has_named && asks_for_one(rule);
	/* One more round is for an image that has no row. */
	for (size_t i = 0; i <= doubt->images.count; i++) {
		bool has_rows = i < doubt->images.count;
		struct image_doubt in = has_rows ? doubt->images.items[i] : (struct image_doubt){0};
		amount more = in.unnamed + (unseen > 0 ? unseen : 0);

		if (more && doubt->whole)
			more = amount_of_real(100 * amount_real(more) / amount_real(doubt->whole));
		if (more && (in.has_named || !found) && in.named + more > most) {
			most = in.named + more;
			*image = in.unnamed ? doubt->names.items[i] : STR("");
		}
	}
	return str_ends(rule->subject, "_pct") && most > 100 * AMOUNT_ONE ? 100 * AMOUNT_ONE : most;
}

void doubt_free(struct doubt *doubt)
{
	intern_free(&doubt->names);
	free(doubt->images.items);
}
