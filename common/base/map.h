/* A hash map from 64-bit keys to 64-bit values, where 0 means absent. A zeroed one is empty. */
#ifndef XT_BASE_MAP_H
#define XT_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map_slot {
	uint64_t key;
	uint64_t value;
};

struct map {
	struct map_slot *slots;
	size_t mask;
	size_t count;
};

/* The slot that holds `key`, or the free one where it belongs. The map must have slots. */
static inline struct map_slot *map_probe(const struct map *map, uint64_t key)
{
	size_t at = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32 & map->mask;

	while (map->slots[at].key != key && map->slots[at].value)
		at = (at + 1) & map->mask;
	return &map->slots[at];
}

static inline uint64_t map_get(const struct map *map, uint64_t key)
{
	return map->slots ? map_probe(map, key)->value : 0;
}

/* `value` must not be 0. */
void map_put(struct map *map, uint64_t key, uint64_t value);
/* Empties the map and keeps its memory. */
void map_clear(struct map *map);
void map_free(struct map *map);

#endif
