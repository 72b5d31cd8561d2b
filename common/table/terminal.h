/* Text in the cells of a terminal. All of it must be printable UTF-8. */
#ifndef XT_TABLE_TERMINAL_H
#define XT_TABLE_TERMINAL_H

#include "base/buf.h"

#define ANSI_BOLD "\033[1m"
#define ANSI_DIM "\033[2m"
#define ANSI_RED "\033[31m"
#define ANSI_GREEN "\033[32m"
#define ANSI_YELLOW "\033[33m"
#define ANSI_RESET "\033[0m"

/* That of standard output, else $COLUMNS, else SIZE_MAX. */
size_t terminal_width(void);

size_t text_width(struct str text);
/* Adds at most `width` cells of the text, with "…" after `head` of them if it is cut. Returns the
 * cells used. */
size_t text_add_fitted(struct buf *to, struct str text, size_t width, size_t head);
/* Adds a bar that fills `share` of `width` cells, and returns the cells used. */
size_t text_add_bar(struct buf *to, double share, size_t width);

#endif
