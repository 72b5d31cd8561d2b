#include "base/cache.h"

void *cache_put(struct cache *cache, uint64_t key, size_t size)
{
	struct cache_entry *entry = arena_alloc(&cache->entries, sizeof(*entry) + size);

	entry->size = size;
	map_put(&cache->places, key, (uintptr_t)entry);
	return entry->data;
}

void cache_clear(struct cache *cache)
{
	map_clear(&cache->places);
	arena_reset(&cache->entries);
}

void cache_free(struct cache *cache)
{
	map_free(&cache->places);
	arena_free(&cache->entries);
}
