#include "base/mem.h"

#include <stdint.h>
#include <string.h>

#include "base/program.h"

enum { ARENA_BLOCK = 64 * 1024 };

struct arena_block {
	struct arena_block *previous;
	size_t size;
	char data[];
};

static void *checked(void *memory)
{
	if (!memory)
		die_out_of_memory();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		die_out_of_memory();
	return checked(realloc(memory, bytes ? bytes : 1));
}

void *grow_array(void *array, size_t *capacity, size_t needed, size_t size)
{
	size_t grown = *capacity + *capacity / 2 + 8;

	if (grown < needed)
		grown = needed;
	array = xrealloc(array, grown, size);
	memset((char *)array + *capacity * size, 0, (grown - *capacity) * size);
	*capacity = grown;
	return array;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (size > arena->left || !arena->blocks) {
		size_t room = size > ARENA_BLOCK ? size : ARENA_BLOCK;
		struct arena_block *block = xmalloc(sizeof(*block) + room + ARENA_SLACK);

		block->previous = arena->blocks;
		block->size = room;
		arena->blocks = block;
		arena->next = block->data;
		arena->left = room;
	}
	arena->next += size;
	arena->left -= size;
	arena->used += size;
	return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);

	if (size)
		memcpy(copy, data, size);
	return copy;
}

void arena_reset(struct arena *arena)
{
	if (!arena->blocks)
		return;
	while (arena->blocks->previous) {
		struct arena_block *previous = arena->blocks->previous;

		free(arena->blocks);
		arena->blocks = previous;
	}
	arena->next = arena->blocks->data;
	arena->left = arena->blocks->size;
	arena->used = 0;
}

void arena_free(struct arena *arena)
{
	arena_reset(arena);
	free(arena->blocks);
	*arena = (struct arena){0};
}

void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(array, count, size, compare);
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void sort_numbers(uint64_t *numbers, size_t count)
{
	sort_array(numbers, count, sizeof(*numbers), compare_numbers);
}
