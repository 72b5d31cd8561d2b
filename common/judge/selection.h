/*
 * Which rows a rule is about. In a ranking it is about groups of them: `image=app: self_pct < 50`
 * judges the image as a whole, also where the rows are functions.
 */
#ifndef XT_JUDGE_SELECTION_H
#define XT_JUDGE_SELECTION_H

#include "base/intern.h"
#include "judge/rule.h"
#include "table/row_reader.h"
#include "table/view.h"

/* A row, with the numbers of its fields if those are at hand. */
struct judged_row {
	const struct row *row;
	const struct number *numbers;
};

amount judged_value(struct judged_row row, size_t place);

bool rule_selects_by(const struct rule *rule, const char *column);
/* Whether its subject is one of the columns that every ranking starts with. */
bool rule_is_of_ranking(const struct rule *rule);
/* The first column that the rule selects by and the table lacks, or an empty text. */
struct str rule_missing_column(const struct rule *rule, const struct columns *columns);
/* Whether it selects the row, whatever that has in those columns, which are separated by spaces. */
bool rule_selects_apart_from(const struct rule *rule, const struct row *row, struct str columns);

static inline bool rule_selects(const struct rule *rule, const struct row *row)
{
	return rule_selects_apart_from(rule, row, STR(""));
}

/* Whether it can select only one row of such a table, however many were cut from it. */
bool rule_names_one_row(const struct rule *rule, const struct columns *columns);

struct group_sum {
	struct str where; /* such as "thread=worker" */
	struct str event;
	uint64_t rows;
	amount value;
	amount weight; /* behind a share */
	amount whole;
	bool overlaps; /* a sample may be in the total of several of its rows */
};

/* A zeroed one is empty. */
struct group_sums {
	LIST(struct group_sum) list;
	struct intern keys;
	struct buf key;
};

bool rule_is_about_groups(const struct rule *rule, const struct columns *columns);
/* `value` is that of the rule's subject. */
void group_sums_add(struct group_sums *groups, const struct rule *rule, struct judged_row row,
		    amount value);
/* False if the rows do not tell. */
bool group_sum_value(const struct group_sum *group, const struct rule *rule, amount *value,
		     struct error *error);
void group_sums_free(struct group_sums *groups);

#endif
