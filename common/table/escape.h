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
/* As escape_add, to a text that lasts as long as the program. */
struct str escape_keep(struct str raw);
/* Adds what the stream form stands for. */
void unescape_add(struct buf *to, struct str text);

#endif
