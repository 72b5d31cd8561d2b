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

/* Both halves of the product. */
static inline uint64_t hash_fold(uint64_t a, uint64_t b)
{
	__extension__ unsigned __int128 product = (unsigned __int128)a * b;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/*
 * For names, of which a stream has millions. Their lengths vary at random, and hash_bytes branches
 * on the length; this does not from 9 to 64 bytes. The 8 bytes from `data` on must be readable.
 */
static inline uint64_t hash_padded(const char *data, size_t size)
{
	if (size <= 8)
		return size ? hash_fold((load_u64(data) << (64 - 8 * size)) ^ HASH_ODD,
					UINT64_C(0xbf58476d1ce4e5b9) + 2 * size)
			    : 0;
	if (size > 64)
		return hash_bytes(data, size);

	const size_t last = size - 8;
	uint64_t hash = size * HASH_ODD;

#pragma GCC unroll 4
	for (size_t at = 0; at < 64; at += 16)
		hash += hash_fold(load_u64(data + (at < last ? at : last)) ^ HASH_ODD * (at + 3),
				  load_u64(data + (at + 8 < last ? at + 8 : last)) ^
					  HASH_ODD * (at + 11));
	return hash;
}

#endif
