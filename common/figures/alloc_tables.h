/* The tables about memory: how each is recognised, grouped and summed. */
#ifndef XT_FIGURES_ALLOC_TABLES_H
#define XT_FIGURES_ALLOC_TABLES_H

#include "table/columns.h"
#include "table/unit.h"

/* The categories of the Statistics that sum up others. */
#define ALLOC_GRAND_TOTAL "All Heap & Anonymous VM"
#define ALLOC_TOTALS ALLOC_GRAND_TOTAL "|All Heap Allocations|All Anonymous VM|All VM Regions"

enum { ALLOC_KEYS = 3, ALLOC_FIGURES = 5 };

struct alloc_key {
	const char *name;
	const char *column;
};

/* How many times a row counts, by whether its block is still live. */
enum alloc_rule { EACH_ROW, IF_LIVE, IF_FREED, TWICE_IF_FREED };

struct alloc_figure {
	const char *name;
	const char *column; /* that is summed; NULL counts rows */
	enum unit unit;
	const char *rate; /* the name of the figure per second, if that is shown */
	enum alloc_rule rule;
};

/* Keys are in the order of ALLOCS_GROUPINGS. A key or figure that is lacking has no name. */
struct alloc_table {
	const char *schema;
	const char *what; /* for messages */
	bool leaks;
	bool keys_together; /* by default all keys make a group, and not only the first */
	struct alloc_key keys[ALLOC_KEYS];
	struct alloc_figure figures[ALLOC_FIGURES];
	size_t order;	    /* the figure that ranks by default */
	const char *totals; /* the names of rows that sum up others, separated by '|'; or NULL */
};

/* NULL for any other table. */
const struct alloc_table *alloc_table_of_schema(struct str schema);

#endif
