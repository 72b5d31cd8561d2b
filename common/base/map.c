#include "base/map.h"

#include <string.h>

#include "base/mem.h"

static void grow(struct map *map)
{
	struct map old = *map;

	map->mask = old.slots ? old.mask * 2 + 1 : 255;
	map->slots = xcalloc(map->mask + 1, sizeof(*map->slots));
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].value)
			*map_probe(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void map_put(struct map *map, uint64_t key, uint64_t value)
{
	if (!map->slots || map->count * 2 > map->mask)
		grow(map);

	struct map_slot *slot = map_probe(map, key);

	map->count += !slot->value;
	*slot = (struct map_slot){key, value};
}

void map_clear(struct map *map)
{
	if (map->count)
		memset(map->slots, 0, (map->mask + 1) * sizeof(*map->slots));
	map->count = 0;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){0};
}
