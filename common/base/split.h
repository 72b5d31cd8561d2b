/* Finding every separator in a text, 64 bytes at a step. */
#ifndef XT_BASE_SPLIT_H
#define XT_BASE_SPLIT_H

#include <stdint.h>

#include "base/str.h"

/* Where each piece ends: at a separator, or the last at the text's end. Free `items`. */
struct piece_ends {
	uint32_t *items;
	size_t count;
	size_t capacity;
};

/* The text is shorter than 4 GiB, and the separator is not NUL. An empty text is one piece. */
void split_text(struct piece_ends *ends, struct str text, char separator);

#endif
