/* Tests rows against the columns and conditions of figures/family.h. */
#ifndef XT_FIGURES_CONDITION_H
#define XT_FIGURES_CONDITION_H

#include "table/row_reader.h"

struct condition {
	size_t column;
	bool negated;
	char relation;
	struct str texts;
	struct str first; /* of those, cut from the others once and not for each row */
	struct str others;
	uint64_t least;
};

/* A zeroed one holds for every row. Free `items`. */
struct conditions {
	struct condition *items;
	size_t count;
	size_t capacity;
};

/* The first of "this|that" that is there. Otherwise returns NO_COLUMN, and `missing` is set. */
size_t find_any_column(const struct columns *columns, struct str names, struct str *missing);

/* `text` may be NULL. If `missing` gets set, the conditions must not be used. */
void conditions_bind(struct conditions *conditions, const char *text, const struct columns *columns,
		     struct str *missing);
bool conditions_hold(const struct conditions *conditions, const struct row *row);

#endif
