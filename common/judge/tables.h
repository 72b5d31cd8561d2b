/*
 * Compares tables of one shape. Columns of text are the key, and each number of a row becomes a
 * row of the comparison, with the name of its column as the last field of the key.
 */
#ifndef XT_JUDGE_TABLES_H
#define XT_JUDGE_TABLES_H

#include "judge/compare.h"

/*
 * One run, held whole. Any view can be compared: only its column names and its cells with their
 * numbers are used. An empty cell means not measured.
 */
struct compared_table {
	const char *name; /* for messages */
	struct view view;
	double work; /* divides every number, unless it is 0 */
};

struct table_spec {
	const char *by;			  /* the one key, by which rows are summed; or NULL */
	const char *column;		  /* the one column to compare, or NULL */
	bool (*takes)(struct str column); /* if set, which others to look at */
};

/* The first `before` of the tables are the baseline. NULL if they cannot be compared. */
struct comparison *compare_tables(const struct compared_table *tables, size_t before, size_t count,
				  const struct table_spec *spec, struct error *error);

#endif
