/* Finding every separator in a text, 64 bytes at a step. */
#ifndef XT_BASE_SPLIT_H
#define XT_BASE_SPLIT_H

#include <stdint.h>

#include "base/str.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum { MATCH_STEP = 64 };

/* A bit for each of MATCH_STEP bytes, set where the byte matches. */
static inline uint64_t byte_matches(const char *at, char byte)
{
	uint64_t bits = 0;

#if defined(__SSE2__)
#pragma GCC unroll 4
	for (int i = 0; i < MATCH_STEP; i += 16) {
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
	for (int i = 0; i < MATCH_STEP; i++)
		bits |= (uint64_t)(at[i] == byte) << i;
#endif
	return bits;
}

/* The size of the piece at `at`. MATCH_STEP bytes from there must be readable, even past `end`. */
static inline size_t piece_size(const char *at, const char *end, char separator)
{
	uint64_t bits = byte_matches(at, separator);
	size_t left = (size_t)(end - at);
	size_t size = bits ? (size_t)__builtin_ctzll(bits) : left;

	if (!bits && left > MATCH_STEP) {
		const char *found = memchr(at + MATCH_STEP, separator, left - MATCH_STEP);

		size = found ? (size_t)(found - at) : left;
	}
	return size < left ? size : left;
}

/* Where each piece ends: at a separator, or the last at the text's end. Free `items`. */
struct piece_ends {
	uint32_t *items;
	size_t count;
	size_t capacity;
};

/* The text is shorter than 4 GiB, and the separator is not NUL. An empty text is one piece. */
void split_text(struct piece_ends *ends, struct str text, char separator);

#endif
