/* Values by address range. Add ranges in any order, finish, then look up. A zeroed one is empty. */
#ifndef XT_BINARY_SPANS_H
#define XT_BINARY_SPANS_H

#include <stdint.h>

#include "base/mem.h"

struct address_span {
	uint64_t start;
	uint64_t end;
	uint64_t value;
};

struct spans {
	struct address_span *items;
	size_t count;
	size_t capacity;

	/* Set by spans_finish. */
	uint64_t start;
	uint64_t end;
	/* For each stretch of 2^shift addresses, the last range that starts at or before it. */
	uint32_t *guide;
	unsigned shift;
};

/* An empty range is dropped. */
static inline void spans_add(struct spans *spans, uint64_t start, uint64_t end, uint64_t value)
{
	if (start < end)
		LIST_PUSH(*spans, (struct address_span){start, end, value});
}

/* By start; those that start together stay in the order of their arrival. */
void spans_sort(struct spans *spans);
/* Sorts, and cuts ranges that overlap: an address belongs to the last one that covers it. */
void spans_finish(struct spans *spans);
/* Only after spans_finish. NULL if nothing covers the address. */
const struct address_span *spans_find(const struct spans *spans, uint64_t address);
/* Starts to fetch what spans_find will read, so that the misses of several tables overlap. */
void spans_prefetch(const struct spans *spans, uint64_t address);
void spans_free(struct spans *spans);

#endif
