#include "base/split.h"

#include "base/bytes.h"
#include "base/mem.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum { STEP = 64 };

/* A bit for each of STEP bytes, set where the byte matches. */
static inline uint64_t matches(const char *at, char byte)
{
	uint64_t bits = 0;

#if defined(__SSE2__)
#pragma GCC unroll 4
	for (int i = 0; i < STEP; i += 16) {
		__m128i block = _mm_loadu_si128((const void *)(at + i));

		bits |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_set1_epi8(byte)))
			<< i;
	}
#elif defined(__aarch64__)
	const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
	uint8x16_t found[4];

	for (int i = 0; i < 4; i++)
		found[i] = vandq_u8(
			vceqq_u8(vld1q_u8((const uint8_t *)at + 16 * i), vdupq_n_u8((uint8_t)byte)),
			weights);

	uint8x16_t sums = vpaddq_u8(vpaddq_u8(found[0], found[1]), vpaddq_u8(found[2], found[3]));

	bits = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
	for (int i = 0; i < STEP; i++)
		bits |= (uint64_t)(at[i] == byte) << i;
#endif
	return bits;
}

/* Writes a place whether or not a bit is left, since a wrong guess costs more than that. */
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
			uint64_t bits = matches(text.data + at, separator);

			to = take_all(to, at, bits);
			idle = bits ? 0 : idle + 1;
			/* In a long piece the library is faster, as it knows the processor. */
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
		to = take_all(to, 0, matches(padded, separator));
	} else if (at < size) {
		to = take_all(to, at,
			      matches(text.data + size - STEP, separator) >> (STEP - (size - at)));
	}
	*to = size;
	ends->count = (size_t)(to - ends->items) + 1;
}
