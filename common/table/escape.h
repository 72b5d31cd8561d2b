/*
 * Text as the stream holds it, which is also how xt holds it in memory: valid UTF-8 with no
 * control characters, where \t \n \r and \\ stand for those four. Within a frame of a `stack` or
 * `addrs` field, \x3b stands for ';'.
 */
#ifndef XT_TABLE_ESCAPE_H
#define XT_TABLE_ESCAPE_H

#include "base/buf.h"

/* Adds any bytes in stream form. A run of other controls or broken UTF-8 becomes one U+FFFD. */
void escape_add(struct buf *to, struct str raw);
/* Whether escape_add would add the text as it is. */
bool escape_is_plain(struct str raw);
/* As escape_add, but returns a copy that is kept until the program ends. */
struct str escape_keep(struct str raw);
/* Adds what the stream form stands for. */
void unescape_add(struct buf *to, struct str text);

/*
 * Whether the text is all printable ASCII and has neither of the two characters. Fast at any
 * length.
 */
static ALWAYS_INLINE bool is_plain_ascii(struct str text, char one, char other)
{
	typedef signed char block __attribute__((vector_size(16)));
	const char *at = text.data;
	size_t size = text.size;
	uint64_t words[2] = {EACH_BYTE(' '), EACH_BYTE(' ')};
	block marks = {0};
	block bytes;

	/* The last block overlaps the one before, and a short text's parts overlap each other. */
	if (size >= 16) {
		memcpy(words, at + size - 16, 16);
	} else if (size >= 8) {
		words[0] = load_u64(at);
		words[1] = load_u64(at + size - 8);
	} else if (size >= 4) {
		words[0] = load_u32(at) | (uint64_t)load_u32(at + size - 4) << 32;
	} else if (size) {
		words[0] = words[0] << 24 | (uint64_t)(uint8_t)at[0] << 16 |
			   (uint64_t)(uint8_t)at[size / 2] << 8 | (uint8_t)at[size - 1];
	}
	memcpy(&bytes, words, 16);
	for (size_t done = 0;; done += 16) {
		marks |= (block)((bytes < ' ') | (bytes == 0x7f) | (bytes == (signed char)one) |
				 (bytes == (signed char)other));
		if (done + 16 >= size)
			break;
		memcpy(&bytes, at + done, 16);
	}
	memcpy(words, &marks, 16);
	return !(words[0] | words[1]);
}

#endif
