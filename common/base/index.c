#include "base/index.h"

#include "base/mem.h"
#include "base/program.h"

static void insert(struct index *index, struct index_slot slot)
{
	size_t at = slot.hash & index->mask;

	while (index->slots[at].number)
		at = (at + 1) & index->mask;
	index->slots[at] = slot;
}

void index_add(struct index *index, uint64_t hash, size_t number)
{
	if (number >= UINT32_MAX / 2)
		die_out_of_memory();
	if (index->count++ * 3 >= index->mask * 2) {
		struct index old = *index;

		index->mask = old.slots ? old.mask * 2 + 1 : 63;
		index->slots = xcalloc(index->mask + 1, sizeof(*index->slots));
		for (size_t i = 0; old.slots && i <= old.mask; i++)
			if (old.slots[i].number)
				insert(index, old.slots[i]);
		free(old.slots);
	}
	insert(index, (struct index_slot){(uint32_t)hash, (uint32_t)number});
}

void index_free(struct index *index)
{
	free(index->slots);
	*index = (struct index){0};
}
