/* Numbers to and from text, whatever the locale. A parser takes the whole text or fails. */
#ifndef XT_BASE_NUMBER_H
#define XT_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"
#include "base/str.h"

/* What put_u64 and put_hex may write to, which is more than they use. */
enum { NUMBER_ROOM = 32 };

char *put_wide_u64(char *to, uint64_t value);

/* This and put_hex return the end of the digits. */
static inline char *put_u64(char *to, uint64_t value)
{
	*to = (char)('0' + value);
	return value < 10 ? to + 1 : put_wide_u64(to, value);
}

/* The last `count` of the 8 hexadecimal digits of `value`. */
static inline char *put_hex_word(char *to, uint32_t value, unsigned count)
{
	uint64_t word = value;

	word = (word | word << 16) & UINT64_C(0x0000ffff0000ffff);
	word = (word | word << 8) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word | word << 4) & EACH_BYTE(0x0f);
	word += EACH_BYTE('0') + ((word + EACH_BYTE(6)) >> 4 & EACH_BYTE(1)) * ('a' - '0' - 10);
	word = __builtin_bswap64(word << (64 - 8 * count));
	memcpy(to, &word, 8);
	return to + count;
}

static inline char *put_hex(char *to, uint64_t value)
{
	unsigned count = (unsigned)(67 - __builtin_clzll(value | 1)) / 4;

	if (count > 8)
		to = put_hex_word(to, (uint32_t)(value >> 32), count - 8);
	return put_hex_word(to, (uint32_t)value, count > 8 ? 8 : count);
}

/* How many digits the text starts with. */
size_t count_digits(struct str text);
bool parse_u64(struct str text, uint64_t *value);
/* With or without "0x". */
bool parse_hex(struct str text, uint64_t *value);
/* A decimal such as "1.25", times `unit`, exactly; what is finer than 1 is dropped. */
bool parse_scaled(struct str text, uint64_t unit, uint64_t *value);
/* "500ms", "1.5s", "2m" and the like, as nanoseconds. Only 0 needs no unit. */
bool parse_duration(struct str text, uint64_t *ns);
/* Nanoseconds, or "MM:SS.mmm.uuu" as in the Allocations List, perhaps after hours. */
bool parse_time(struct str text, uint64_t *ns);
/* The nanoseconds in one "ms" and so on, or 0. */
uint64_t duration_unit(struct str name);
/* Removes the unit from a text such as "150MB", and returns it. It may be empty. */
struct str cut_unit(struct str *text);
/* Whether the text is a number as JSON spells them, without an exponent. */
bool is_plain_number(struct str text);

/* The value of a hexadecimal digit, or -1. */
static inline int hex_digit(char c)
{
	if (is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* How many of the bytes that `word` starts with are decimal digits. */
static inline unsigned word_digit_count(uint64_t word)
{
	uint64_t values = word ^ EACH_BYTE('0');
	uint64_t marks =
		(((values & EACH_BYTE(0x7f)) + EACH_BYTE(0x76)) | values) & EACH_BYTE(0x80);

	return marks ? first_mark(marks) : 8;
}

/* The number that the first `count` bytes of `word` spell, for 1 to 8 digits. */
static inline uint64_t word_digit_value(uint64_t word, unsigned count)
{
	word = (word & EACH_BYTE(0x0f)) << (64 - 8 * count);
	word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
	return (word * 10000 + (word >> 32)) & UINT64_C(0xffffffff);
}

/* The sum, or UINT64_MAX if it does not fit. */
static inline uint64_t add_capped(uint64_t a, uint64_t b)
{
	return b < UINT64_MAX - a ? a + b : UINT64_MAX;
}

#endif
