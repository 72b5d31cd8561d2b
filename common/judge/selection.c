#include "judge/selection.h"

#include "aggregate/ranking.h"
#include "table/catalogue.h"

amount judged_value(struct judged_row row, size_t place)
{
	amount value = AMOUNT_NONE;

	if (place != NO_COLUMN && row.numbers)
		value = row.numbers[place].exact;
	if (value == AMOUNT_NONE && !amount_parse(row_field(row.row, place), &value))
		return AMOUNT_NONE;
	return value;
}

static const struct rule_selector *find_selector(const struct rule *rule, struct str column)
{
	for (size_t i = 0; i < rule->selectors.count; i++)
		if (str_eq(rule->selectors.items[i].column, column))
			return &rule->selectors.items[i];
	return NULL;
}

bool rule_selects_by(const struct rule *rule, const char *column)
{
	return find_selector(rule, str_of(column)) != NULL;
}

bool rule_is_of_ranking(const struct rule *rule)
{
	return str_has_word(STR("self self_pct total total_pct samples"), rule->subject);
}

struct str rule_missing_column(const struct rule *rule, const struct columns *columns)
{
	for (size_t i = 0; i < rule->selectors.count; i++)
		if (columns_find(columns, rule->selectors.items[i].column) == NO_COLUMN)
			return rule->selectors.items[i].column;
	return STR("");
}

/* In a ranking, a thread is also selected by the name of its pool. */
static bool matches(const struct rule *rule, const struct rule_selector *selector, struct str field)
{
	return str_eq(field, selector->value) ||
	       (str_is(selector->column, "thread") && rule_is_of_ranking(rule) &&
		str_eq(thread_pool_of(field), selector->value));
}

bool rule_selects_apart_from(const struct rule *rule, const struct row *row, struct str columns)
{
	for (size_t i = 0; i < rule->selectors.count; i++) {
		const struct rule_selector *selector = &rule->selectors.items[i];

		if (matches(rule, selector,
			    row->fields[columns_find(row->columns, selector->column)]) ==
			    selector->negated &&
		    !str_has_word(columns, selector->column))
			return false;
	}
	return true;
}

bool rule_names_one_row(const struct rule *rule, const struct columns *columns)
{
	/* The first of these that a table has tells its rows apart. */
	struct str names =
		STR("depth pc line tid pid core function category caller library image item");

	while (names.size) {
		struct str name = str_cut(&names, ' ');
		const struct rule_selector *selector = find_selector(rule, name);

		if (columns_find(columns, name) != NO_COLUMN)
			return selector && !selector->negated &&
			       !str_has_word(STR("depth line"), name);
	}
	return false;
}

bool rule_is_about_groups(const struct rule *rule, const struct columns *columns)
{
	const struct known_table *known = known_table_of_columns(columns);

	return rule->selectors.count && rule_is_of_ranking(rule) && known &&
	       known->kind == TABLE_OF_RANKING;
}

/* Functions of one name in two images stay apart. */
static void name_group(struct buf *to, const struct rule *rule, const struct row *row)
{
	to->size = 0;
	for (size_t i = 0; i < row->columns->count; i++) {
		struct str name = row->columns->names[i];
		const struct rule_selector *selector = find_selector(rule, name);
		struct str field = row->fields[i];

		if (selector && !selector->negated)
			field = selector->value;
		else if (selector && str_is(name, "thread"))
			field = thread_pool_of(field);
		if (field.size &&
		    (selector || (str_is(name, "image") && rule_selects_by(rule, "function")))) {
			buf_add_item(to, ", ", name);
			buf_printf(to, "=%.*s", STR_ARG(field));
		}
	}
}

static amount value_of(struct judged_row row, const char *column)
{
	return judged_value(row, columns_find(row.row->columns, str_of(column)));
}

/* Totals of functions overlap, and those of lines and of calls are not a function's. */
static bool has_totals_of_groups(const struct rule *rule, const struct columns *columns)
{
	return columns_find(columns, STR("function")) == NO_COLUMN ||
	       (rule_selects_by(rule, "function") &&
		columns_find(columns, STR("line")) == NO_COLUMN &&
		columns_find(columns, STR("depth")) == NO_COLUMN);
}

void group_sums_add(struct group_sums *groups, const struct rule *rule, struct judged_row row,
		    amount value)
{
	name_group(&groups->key, rule, row.row);

	uint32_t number = intern_add(&groups->keys, buf_str(&groups->key));
	size_t event = columns_find(row.row->columns, STR("event"));

	if (number == groups->list.count)
		LIST_PUSH(groups->list, (struct group_sum){groups->keys.items[number],
							   str_keep(row_field(row.row, event)),
							   .whole = value_of(row, "whole")});

	struct group_sum *group = &groups->list.items[number];
	amount self = value_of(row, "self");

	group->rows++;
	group->value += value;
	if (self == AMOUNT_NONE || group->whole != value_of(row, "whole"))
		group->whole = AMOUNT_NONE;
	else
		group->weight += self;
	group->overlaps =
		str_starts(rule->subject, "total") && !has_totals_of_groups(rule, row.row->columns);
}

bool group_sum_value(const struct group_sum *group, const struct rule *rule, amount *value,
		     struct error *error)
{
	*value = group->value;
	if (group->overlaps)
		return fail(
			error,
			"the totals of these rows do not add up to that of %.*s; judge self, or "
			"give the profile and select by one column",
			STR_ARG(group->where));
	if (group->rows > 1 && str_ends(rule->subject, "_pct") && group->whole > 0)
		*value = rounded_percent((uint64_t)(group->weight / AMOUNT_ONE),
					 (uint64_t)(group->whole / AMOUNT_ONE));
	return true;
}

void group_sums_free(struct group_sums *groups)
{
	free(groups->list.items);
	intern_free(&groups->keys);
	buf_free(&groups->key);
	*groups = (struct group_sums){0};
}
