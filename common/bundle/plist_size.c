#include "bundle/plist_size.h"

#include "base/cursor.h"

enum { TRAILER_SIZE = 32, LONG_COUNT = 15 };
enum { DATA = 4, UTF16 = 6, ARRAY = 10, DICTIONARY = 13 };
/* A value costs VALUE_COST and its length, and each byte of the file pays for COST_PER_BYTE. */
enum { DEEPEST = 64, VALUE_COST = 64, COST_PER_BYTE = 256 };

struct plist {
	struct str bytes;
	uint8_t offset_size;
	uint8_t reference_size;
	uint64_t count;
	struct str offsets;
	uint64_t allowance;
};

static uint64_t take_big_endian(struct cursor *cursor, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size && !cursor->failed; i++)
		value = value << 8 | cursor_u8(cursor);
	return value;
}

/* Pays for that value, and gives the references that it holds. */
static bool visit(struct plist *plist, uint64_t number, struct cursor *references)
{
	struct cursor offset = cursor_at(plist->offsets, number * plist->offset_size);
	struct cursor value = cursor_at(plist->bytes, take_big_endian(&offset, plist->offset_size));
	uint8_t marker = cursor_u8(&value);
	int type = marker >> 4;
	bool is_list = type >= ARRAY && type <= DICTIONARY;
	uint64_t count = is_list || (type >= DATA && type <= UTF16) ? marker & 15 : 0;

	if (count == LONG_COUNT)
		count = take_big_endian(&value, (size_t)1 << (cursor_u8(&value) & 15));
	if (number >= plist->count || count > plist->bytes.size ||
	    VALUE_COST + count > plist->allowance)
		return false;
	plist->allowance -= VALUE_COST + count;
	count *= type == DICTIONARY ? 2 : 1;
	*references =
		cursor_over(cursor_bytes(&value, is_list ? count * plist->reference_size : 0));
	return !value.failed;
}

bool plist_size_is_sound(struct str bytes)
{
	struct cursor trailer = cursor_at(bytes, bytes.size - TRAILER_SIZE);
	struct plist plist = {bytes, .allowance = (uint64_t)bytes.size * COST_PER_BYTE};
	struct cursor open[DEEPEST];

	cursor_take(&trailer, 6);
	plist.offset_size = cursor_u8(&trailer);
	plist.reference_size = cursor_u8(&trailer);
	plist.count = take_big_endian(&trailer, 8);

	uint64_t top = take_big_endian(&trailer, 8);
	struct cursor offsets = cursor_at(bytes, take_big_endian(&trailer, 8));

	plist.offsets = cursor_bytes(&offsets, plist.count * plist.offset_size);
	if (offsets.failed || plist.count > bytes.size || plist.offset_size - 1U >= 8 ||
	    plist.reference_size - 1U >= 8 || !visit(&plist, top, &open[0]))
		return false;
	for (size_t depth = 1; depth;) {
		struct cursor *references = &open[depth - 1];

		if (!cursor_left(references))
			depth--;
		else if (depth == DEEPEST ||
			 !visit(&plist, take_big_endian(references, plist.reference_size),
				&open[depth++]))
			return false;
	}
	return true;
}
