/*
 * Small numbers by 64-bit hash, in as little memory as can be, for look-ups so frequent that the
 * processor's cache is their limit. It trusts the hash: among a million entries, two are confused
 * once in some millions of runs. A zeroed one is empty.
 */
#ifndef XT_BASE_MEMO_H
#define XT_BASE_MEMO_H

#include <stdint.h>

#include "base/mem.h"

enum { MEMO_NUMBER_BITS = 24 };

struct memo {
	uint64_t *
		slots; /* the high bits of the hash, then the number; the low bits chose the slot */
	size_t mask;
	LIST(struct memo_entry {
		uint64_t hash;
		uint32_t number;
	})
	entries;
};

static inline void memo_prefetch(const struct memo *memo, uint64_t hash)
{
	if (memo->slots)
		__builtin_prefetch(&memo->slots[hash & memo->mask]);
}

/* 0 if it is absent. */
static inline uint32_t memo_get(const struct memo *memo, uint64_t hash)
{
	for (size_t at = hash & memo->mask; memo->slots; at = (at + 1) & memo->mask) {
		uint64_t slot = memo->slots[at];

		if (!((slot ^ hash) >> MEMO_NUMBER_BITS) || !slot)
			return slot & ((1U << MEMO_NUMBER_BITS) - 1);
	}
	return 0;
}

/* A number that is 0 or too large is not kept. */
void memo_put(struct memo *memo, uint64_t hash, uint32_t number);
void memo_free(struct memo *memo);

#endif
