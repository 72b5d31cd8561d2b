/* Unaligned little-endian loads, and searches that take eight bytes at a step. */
#ifndef XT_BASE_BYTES_H
#define XT_BASE_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "xt needs a little-endian machine"
#endif

static inline uint16_t load_u16(const void *at)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static inline uint32_t load_u32(const void *at)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static inline uint64_t load_u64(const void *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* A "mark" is the top bit of a byte. This marks exactly the bytes of `word` that equal `byte`. */
static inline uint64_t mark_equal(uint64_t word, char byte)
{
	uint64_t difference = word ^ EACH_BYTE(byte);

	return ~(((difference & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | difference) & EACH_BYTE(0x80);
}

/* Marks the bytes that are not printable ASCII: below 0x20, or 0x7f and above. */
static inline uint64_t mark_unprintable(uint64_t word)
{
	uint64_t low = word & EACH_BYTE(0x7f);

	return (~(low + EACH_BYTE(0x60)) | (low + EACH_BYTE(1)) | word) & EACH_BYTE(0x80);
}

/* The position of the first marked byte. There must be one. */
static inline unsigned first_mark(uint64_t marks)
{
	return (unsigned)__builtin_ctzll(marks) / 8;
}

/* The first `count` bytes of a word, for a count below 8. */
static inline uint64_t first_bytes(uint64_t word, unsigned count)
{
	return word & ((UINT64_C(1) << (count * 8)) - 1);
}

/* memcpy without the call, for the short texts that rows are made of. Returns the end. */
static inline char *copy_bytes(char *to, const char *from, size_t size)
{
	if (size > 32) {
		memcpy(to, from, size);
	} else if (size >= 16) {
		memcpy(to, from, 16);
		memcpy(to + size - 16, from + size - 16, 16);
	} else if (size >= 8) {
		memcpy(to, from, 8);
		memcpy(to + size - 8, from + size - 8, 8);
	} else if (size >= 4) {
		memcpy(to, from, 4);
		memcpy(to + size - 4, from + size - 4, 4);
	} else if (size) {
		to[0] = from[0];
		to[size / 2] = from[size / 2];
		to[size - 1] = from[size - 1];
	}
	return to + size;
}

#endif
