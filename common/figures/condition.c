#include "figures/condition.h"

#include "base/number.h"

size_t find_any_column(const struct columns *columns, struct str names, struct str *missing)
{
	size_t at = NO_COLUMN;

	for (struct str rest = names; rest.size && at == NO_COLUMN;)
		at = columns_find(columns, str_cut(&rest, '|'));
	if (at == NO_COLUMN)
		*missing = names;
	return at;
}

void conditions_bind(struct conditions *conditions, const char *text, const struct columns *columns,
		     struct str *missing)
{
	conditions->count = 0;
	for (struct str rest = str_of(text); rest.size;) {
		struct str whole = str_cut(&rest, ',');
		struct condition condition = {.negated = str_starts(whole, "!")};

		whole = str_skip(whole, condition.negated);

		struct str name = {whole.data, strcspn(whole.data, "=~>")};

		condition.column = find_any_column(columns, name, missing);
		condition.relation = whole.data[name.size];
		condition.texts = str_skip(whole, name.size + 1);
		condition.others = condition.texts;
		condition.first = str_cut(&condition.others, '|');
		if (condition.relation == '>')
			parse_u64(condition.texts, &condition.least);
		LIST_PUSH(*conditions, condition);
	}
}

static bool relates(const struct condition *condition, struct str field)
{
	uint64_t number;

	if (condition->relation == '>')
		return parse_u64(field, &number) && number >= condition->least;
	if (!field.size)
		return !condition->texts.size || str_ends(condition->texts, "|");
	if (!condition->texts.size)
		return false;
	for (struct str text = condition->first, rest = condition->others;;
	     text = str_cut(&rest, '|')) {
		if (condition->relation == '=' ? str_eq(field, text)
					       : str_contains_nocase(field, text))
			return true;
		if (!rest.size)
			return false;
	}
}

bool conditions_hold(const struct conditions *conditions, const struct row *row)
{
	for (size_t i = 0; i < conditions->count; i++) {
		const struct condition *condition = &conditions->items[i];

		if (relates(condition, row->fields[condition->column]) == condition->negated)
			return false;
	}
	return true;
}
