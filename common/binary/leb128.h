/* The variable-length integers of DWARF and Mach-O. Bits beyond 64 are dropped. */
#ifndef XT_BINARY_LEB128_H
#define XT_BINARY_LEB128_H

#include "base/compiler.h"
#include "base/cursor.h"

static ALWAYS_INLINE uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;
	unsigned shift = 0;
	uint8_t byte;

	do {
		byte = cursor_u8(cursor);
		if (shift < 64) {
			value |= (uint64_t)(byte & 0x7f) << shift;
			shift += 7;
		}
	} while (byte & 0x80);
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	return cursor_leb128(cursor, false);
}

/* In two's complement, so that adding it wraps where a signed sum could overflow. */
static inline uint64_t cursor_sleb(struct cursor *cursor)
{
	return cursor_leb128(cursor, true);
}

#endif
