#ifndef XT_BASE_HASH_H
#define XT_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"

#define HASH_ODD UINT64_C(0x9e3779b97f4a7c15)

uint64_t hash_bytes(const void *data, size_t size);

/* Folds `value` into a running hash. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9) + value;
	hash = (hash ^ hash >> 32) * HASH_ODD;
	return hash ^ hash >> 31;
}

/* Both halves of the product. Written so that GCC keeps it in registers. */
static inline uint64_t hash_fold(uint64_t a, uint64_t b)
{
	return a * b ^ (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
}

enum { HASH_PADDING = 64 };

/* HASH_PADDING bytes of ones, then as many zeros; and as many to mix in. */
extern const uint64_t hash_masks[16];
extern const uint64_t hash_salt[8];

/*
 * For names, of which a stream has millions. Their lengths vary at random, and hash_bytes branches
 * on the length; this does not. HASH_PADDING bytes from `data` on must be readable.
 */
static inline uint64_t hash_padded(const char *data, size_t size, uint64_t seed)
{
	if (size > HASH_PADDING)
		return hash_mix(seed, hash_bytes(data, size));

	const char *mask = (const char *)hash_masks + HASH_PADDING - size;
	uint64_t hash = seed + size;

#pragma GCC unroll 4
	for (size_t i = 0; i < 8; i += 2)
		hash += hash_fold((load_u64(data + 8 * i) & load_u64(mask + 8 * i)) ^ hash_salt[i],
				  (load_u64(data + 8 * i + 8) & load_u64(mask + 8 * i + 8)) ^
					  hash_salt[i + 1]);
	return hash;
}

#endif
