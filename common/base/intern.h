/*
 * Numbers distinct byte strings 0, 1, 2... in the order of their arrival, and keeps one copy of
 * each. A copy never moves, is aligned to 8 and has a terminator. A zeroed table is empty.
 */
#ifndef XT_BASE_INTERN_H
#define XT_BASE_INTERN_H

#include <stdint.h>

#include "base/index.h"
#include "base/mem.h"
#include "base/str.h"

struct intern {
	struct str *items; /* by number */
	size_t count;
	size_t capacity;
	struct index index;
	struct arena copies;
};

#define INTERN_ABSENT UINT32_MAX

/* The key is new if the result equals what `count` was before the call. */
uint32_t intern_add(struct intern *table, struct str key);
uint32_t intern_find(const struct intern *table, struct str key);
void intern_free(struct intern *table);

/* The bytes of a variable as a key. A struct must have no padding. */
#define KEY_OF(variable) ((struct str){(const char *)&(variable), sizeof(variable)})

/* A copy that lasts as long as the program. Equal texts get the same address. */
struct str str_keep(struct str text);
/* The same for an allocated text, which is freed. NULL gives NULL. */
const char *lasting(char *text);

/* Copies an interned text, and up to ARENA_SLACK bytes more: a fixed size is faster to copy. */
static inline char *copy_kept(char *to, struct str text)
{
	memcpy(to, text.data, ARENA_SLACK);
	if (text.size > ARENA_SLACK)
		memcpy(to + ARENA_SLACK, text.data + ARENA_SLACK, text.size - ARENA_SLACK);
	return to + text.size;
}

#endif
