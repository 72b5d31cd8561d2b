/*
 * Percentiles in bounded memory. Values are kept, and answers are exact, until an allowance that
 * many distributions share is used up. Then they go into buckets, and answers are within 1 in 128.
 */
#ifndef XT_FIGURES_DISTRIBUTION_H
#define XT_FIGURES_DISTRIBUTION_H

#include <stdbool.h>
#include <stdint.h>

#include "base/mem.h"
#include "table/quantity.h"

/* Counts of the buckets from `first` on. */
struct buckets {
	uint64_t *counts;
	uint32_t first;
	uint32_t count;
};

/* A zeroed one is empty. */
struct distribution {
	LIST(amount) values;
	bool sorted;
	bool approximate;
	struct buckets negative;
	struct buckets positive;
	uint64_t zeros;
	uint64_t count;
};

/* `allowance` is how many more values may be kept. */
void distribution_add(struct distribution *distribution, amount value, size_t *allowance);
/* By nearest rank. There must be a value. */
amount distribution_percentile(struct distribution *distribution, unsigned percent);
void distribution_free(struct distribution *distribution);

#endif
