/* The rows of a table about memory, summed by group. Memory grows with the groups alone. */
#ifndef XT_FIGURES_ALLOC_GROUPS_H
#define XT_FIGURES_ALLOC_GROUPS_H

#include "base/intern.h"
#include "figures/alloc_tables.h"
#include "figures/allocs.h"

struct alloc_group {
	struct str key; /* its parts, with tabs between */
	int64_t sums[ALLOC_FIGURES];
	bool unknown[ALLOC_FIGURES];
	bool is_total;
};

struct alloc_groups {
	const char *name; /* of the input */
	const struct alloc_table *table;
	size_t first_key;
	size_t key_count;
	LIST(struct alloc_group) list;
	struct alloc_group all; /* the sum of those that are not totals */
	double seconds;		/* 0 if unknown */
	bool only_live;		/* it is a list of blocks, and none was freed */
	struct intern keys;
};

/* Free the groups whatever this returns. */
bool alloc_groups_read(struct alloc_groups *groups, struct recording *recording,
		       const struct allocs_spec *spec, struct error *error);
void alloc_groups_free(struct alloc_groups *groups);

#endif
