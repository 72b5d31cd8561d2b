#include "base/split.h"

#include "base/bytes.h"
#include "base/mem.h"

enum { STEP = MATCH_STEP };

/* Writes a position even if no bit is left, which is cheaper than a mispredicted branch. */
static inline uint32_t *take_first(uint32_t *to, uint32_t base, uint64_t *bits)
{
	*to = base + (uint32_t)__builtin_ctzll(*bits | UINT64_C(1) << 63);
	to += *bits != 0;
	*bits &= *bits - 1;
	return to;
}

static inline uint32_t *take_all(uint32_t *to, uint32_t base, uint64_t bits)
{
	while (bits) {
		to = take_first(to, base, &bits);
		to = take_first(to, base, &bits);
		to = take_first(to, base, &bits);
	}
	return to;
}

void split_text(struct piece_ends *ends, struct str text, char separator)
{
	/* Room for this much text is made at a time. */
	enum { STRETCH = 4096 };
	const uint32_t size = (uint32_t)text.size;
	unsigned idle = 0;
	uint32_t at = 0;
	uint32_t *to;

	ends->count = 0;
	do {
		uint32_t stop = size - at > STRETCH ? at + STRETCH : size;

		GROW(ends->items, ends->capacity, ends->count + STRETCH + 2 * STEP);
		for (to = ends->items + ends->count; at + STEP <= stop; at += STEP) {
			uint64_t bits = byte_matches(text.data + at, separator);

			to = take_all(to, at, bits);
			idle = bits ? 0 : idle + 1;
			/*
			 * memchr is faster in a long piece, as it uses the widest vectors that the
			 * processor has.
			 */
			if (idle == 3) {
				const char *next = memchr(text.data + at, separator, size - at);

				at = (next ? (uint32_t)(next - text.data) : size) - STEP;
			}
		}
		ends->count = (size_t)(to - ends->items);
	} while (size - at >= STEP);
	if (size < STEP) {
		char padded[STEP] = {0};

		copy_bytes(padded, text.data, size);
		to = take_all(to, 0, byte_matches(padded, separator));
	} else if (at < size) {
		to = take_all(to, at,
			      byte_matches(text.data + size - STEP, separator) >>
				      (STEP - (size - at)));
	}
	*to = size;
	ends->count = (size_t)(to - ends->items) + 1;
}
