/* Allocation that cannot fail: the program ends with status 2 when memory runs out. */
#ifndef XT_BASE_MEM_H
#define XT_BASE_MEM_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

__attribute__((returns_nonnull)) void *xmalloc(size_t size);
__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xrealloc(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) void *grow_array(void *array, size_t *capacity, size_t needed,
						  size_t size);

#define NEW(type) ((type *)xcalloc(1, sizeof(type)))

/* Makes room for `needed` elements in `array`, whose size_t `capacity` follows. New ones are 0. */
#define GROW(array, capacity, needed)                                                       \
	do {                                                                                \
		if ((size_t)(needed) > (capacity))                                          \
			(array) = grow_array(array, &(capacity), needed, sizeof(*(array))); \
	} while (0)

/* A growable array. A zeroed one is empty; free `items` when done. */
#define LIST(type)               \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

#define LIST_PUSH(list, ...)                                           \
	do {                                                           \
		GROW((list).items, (list).capacity, (list).count + 1); \
		(list).items[(list).count] = __VA_ARGS__;              \
		(list).count++;                                        \
	} while (0)

/* Many small blocks that never move and are freed together. A zeroed arena is empty. */
struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
	size_t used; /* bytes handed out */
};

/* This many bytes after any block may be read, so that a copy can move whole words. */
enum { ARENA_SLACK = 64 };

/* Aligned to 8 bytes, and not zeroed. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *data,
						  size_t size);
/* Gives back everything, but keeps a block for reuse. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

/* qsort that also takes an empty array at NULL. */
void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *));
/* The smallest first. */
void sort_numbers(uint64_t *numbers, size_t count);

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
