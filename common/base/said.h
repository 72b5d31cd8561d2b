/* What another program printed into a file, which may be megabytes of it. */
#ifndef XT_BASE_SAID_H
#define XT_BASE_SAID_H

#include "base/buf.h"

uint64_t said_size(int fd);
void said_add_part(struct buf *to, int fd, uint64_t offset, size_t size);
/* The end of the file, as far back as is worth searching for a known message. */
void said_add_tail(struct buf *to, int fd);
/* Quotes the last few lines, on lines of their own, to end an error with. */
void said_add_last_lines(struct buf *to, const char *who, struct str said);

#endif
