/*
 * Bounded reading of binary data. A read past the end gives zeros and sets `failed`, which stays
 * set, so a parser can read a whole record and check once.
 */
#ifndef XT_BASE_CURSOR_H
#define XT_BASE_CURSOR_H

#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"
#include "base/str.h"

struct cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool failed;
};

static inline struct cursor cursor_over(struct str bytes)
{
	const uint8_t *start = (const uint8_t *)(bytes.size ? bytes.data : "");

	return (struct cursor){start, start + bytes.size, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->failed = true;
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
	if (size > cursor_left(cursor)) {
		cursor_fail(cursor);
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

/* The same bytes as a struct str, which is empty on failure. */
static inline struct str cursor_bytes(struct cursor *cursor, uint64_t size)
{
	const uint8_t *at = cursor_take(cursor, size);

	return at ? (struct str){(const char *)at, size} : STR("");
}

static inline struct cursor cursor_at(struct str bytes, uint64_t offset)
{
	struct cursor cursor = cursor_over(bytes);

	cursor_take(&cursor, offset);
	return cursor;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 1);

	return at ? *at : 0;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 2);

	return at ? load_u16(at) : 0;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 4);

	return at ? load_u32(at) : 0;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 8);

	return at ? load_u64(at) : 0;
}

/* Text up to a NUL. The cursor moves past the NUL. */
static inline struct str cursor_text(struct cursor *cursor)
{
	const uint8_t *nul = memchr(cursor->at, 0, cursor_left(cursor));
	struct str text = cursor_bytes(cursor, nul ? (uint64_t)(nul - cursor->at) : UINT64_MAX);

	cursor_take(cursor, 1);
	return text;
}

#endif
