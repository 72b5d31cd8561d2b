/*
 * Finds the entries of a table by their hash. It holds only their numbers, which start at 1; the
 * caller owns the entries and compares them. A zeroed one is empty.
 *
 *	struct index_search search = index_search(&index, hash);
 *	for (uint32_t number; (number = index_next(&search));)
 *		if (matches(number))
 *			return number;
 *	index_add(&index, hash, new_number);
 */
#ifndef XT_BASE_INDEX_H
#define XT_BASE_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct index_slot {
	uint32_t hash;
	uint32_t number;
};

struct index {
	struct index_slot *slots;
	size_t mask;
	size_t count;
};

struct index_search {
	const struct index *index;
	size_t at;
	uint32_t hash;
};

static inline struct index_search index_search(const struct index *index, uint64_t hash)
{
	return (struct index_search){index, (uint32_t)hash & index->mask, (uint32_t)hash};
}

/* The next entry that may match, or 0. */
static inline uint32_t index_next(struct index_search *search)
{
	while (search->index->slots) {
		struct index_slot slot = search->index->slots[search->at];

		search->at = (search->at + 1) & search->index->mask;
		if (slot.hash == search->hash || !slot.number)
			return slot.number;
	}
	return 0;
}

void index_add(struct index *index, uint64_t hash, size_t number);
void index_free(struct index *index);

#endif
