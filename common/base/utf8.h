#ifndef XT_BASE_UTF8_H
#define XT_BASE_UTF8_H

#include <stdint.h>

#include "base/buf.h"

#define UTF8_BOM "\xef\xbb\xbf"

static inline struct str without_bom(struct str text)
{
	return str_starts(text, UTF8_BOM) ? str_skip(text, sizeof(UTF8_BOM) - 1) : text;
}
#define UTF8_REPLACEMENT "\xef\xbf\xbd"

/*
 * The length of the character that `text` starts with, or 0 if those bytes are not UTF-8.
 * U+FFFE and U+FFFF, which XML forbids, count as not UTF-8.
 */
size_t utf8_decode(struct str text, uint32_t *code);

/*
 * How many bytes at the start of `text` are valid characters other than controls, which are C0,
 * DEL, C1 and the overrides of direction.
 */
size_t utf8_printable_span(struct str text);

/* Adds `text` with each run of control characters and broken UTF-8 replaced by one U+FFFD. */
void utf8_add_printable(struct buf *to, struct str text);

#endif
