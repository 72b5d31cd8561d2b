/*
 * Bytes by 64-bit key, within a bound on memory: for work that is done once per distinct stack or
 * address. A full cache starts again empty. Zero it and set `limit`.
 */
#ifndef XT_BASE_CACHE_H
#define XT_BASE_CACHE_H

#include "base/map.h"
#include "base/mem.h"
#include "base/str.h"

struct cache {
	size_t limit; /* bytes, with the overhead */
	struct map places;
	struct arena entries;
};

struct cache_entry {
	size_t size;
	char data[];
};

/* The bytes are aligned to 8, and last until cache_trim. `data` is NULL if the key is absent. */
static inline struct str cache_get(const struct cache *cache, uint64_t key)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): a map holds integers */
	const struct cache_entry *entry = (const void *)(uintptr_t)map_get(&cache->places, key);

	return entry ? (struct str){entry->data, entry->size} : (struct str){0};
}

/* Returns room for `size` bytes, for the caller to fill. */
void *cache_put(struct cache *cache, uint64_t key, size_t size);
void cache_clear(struct cache *cache);
void cache_free(struct cache *cache);

/* Empties the cache if it is over its limit. Call it when nothing from the cache is in use. */
static inline void cache_trim(struct cache *cache)
{
	if (cache->entries.used + cache->places.count * 4 * sizeof(struct map_slot) > cache->limit)
		cache_clear(cache);
}

#endif
