#include "base/intern.h"

#include "base/hash.h"
#include "base/program.h"

struct intern_slot {
	uint32_t hash;
	uint32_t taken; /* the item's number + 1 */
};

static struct intern_slot *probe(const struct intern *table, struct str key, uint32_t hash)
{
	for (size_t at = hash & table->mask;; at = (at + 1) & table->mask) {
		struct intern_slot *slot = &table->slots[at];

		if (!slot->taken ||
		    (slot->hash == hash && str_eq(table->items[slot->taken - 1], key)))
			return slot;
	}
}

static void grow(struct intern *table)
{
	size_t mask = table->slots ? table->mask * 2 + 1 : 63;
	struct intern_slot *slots = xcalloc(mask + 1, sizeof(*slots));

	if (mask > UINT32_MAX)
		die_out_of_memory();
	for (size_t i = 0; table->slots && i <= table->mask; i++) {
		size_t at = table->slots[i].hash & mask;

		if (!table->slots[i].taken)
			continue;
		while (slots[at].taken)
			at = (at + 1) & mask;
		slots[at] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->mask = mask;
}

uint32_t intern_add(struct intern *table, struct str key)
{
	if (!table->slots || table->count * 2 > table->mask)
		grow(table);

	uint32_t hash = (uint32_t)hash_bytes(key.data, key.size);
	struct intern_slot *slot = probe(table, key, hash);

	if (!slot->taken) {
		char *copy = arena_alloc(&table->copies, key.size + 1);

		if (key.size)
			memcpy(copy, key.data, key.size);
		copy[key.size] = '\0';
		LIST_PUSH(*table, (struct str){copy, key.size});
		*slot = (struct intern_slot){hash, (uint32_t)table->count};
	}
	return slot->taken - 1;
}

uint32_t intern_find(const struct intern *table, struct str key)
{
	if (!table->slots)
		return INTERN_ABSENT;
	return probe(table, key, (uint32_t)hash_bytes(key.data, key.size))->taken - 1;
}

void intern_free(struct intern *table)
{
	free(table->items);
	free(table->slots);
	arena_free(&table->copies);
	*table = (struct intern){0};
}

struct str str_keep(struct str text)
{
	static struct intern kept;
	uint32_t number = intern_add(&kept, text);

	return kept.items[number];
}
