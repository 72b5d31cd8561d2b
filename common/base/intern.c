#include "base/intern.h"

#include "base/hash.h"

static inline uint32_t find(const struct intern *table, struct str key, uint64_t hash)
{
	struct index_search search = index_search(&table->index, hash);

	for (uint32_t number; (number = index_next(&search));)
		if (str_eq(table->items[number - 1], key))
			return number - 1;
	return INTERN_ABSENT;
}

uint32_t intern_add(struct intern *table, struct str key)
{
	uint64_t hash = hash_bytes(key.data, key.size);
	uint32_t number = find(table, key, hash);

	if (number != INTERN_ABSENT)
		return number;

	char *copy = arena_alloc(&table->copies, key.size + 1);

	*copy_bytes(copy, key.data, key.size) = '\0';
	LIST_PUSH(*table, (struct str){copy, key.size});
	index_add(&table->index, hash, table->count);
	return (uint32_t)table->count - 1;
}

uint32_t intern_find(const struct intern *table, struct str key)
{
	return table->count ? find(table, key, hash_bytes(key.data, key.size)) : INTERN_ABSENT;
}

void intern_free(struct intern *table)
{
	free(table->items);
	index_free(&table->index);
	arena_free(&table->copies);
	*table = (struct intern){0};
}

struct str str_keep(struct str text)
{
	static struct intern kept;
	uint32_t number = intern_add(&kept, text);

	return kept.items[number];
}

const char *lasting(char *text)
{
	const char *kept = text ? str_keep(str_of(text)).data : NULL;

	free(text);
	return kept;
}
