/* Runs a producer of bytes in a second thread, a few blocks ahead of the reader. */
#ifndef XT_BUNDLE_AHEAD_H
#define XT_BUNDLE_AHEAD_H

#include <stddef.h>

#include "base/error.h"

/* Writes up to `*size` bytes and says there how many: fewer only at the end. */
typedef bool producer(void *user, char *to, size_t *size, struct error *error);

/* NULL if no thread can be had. Until it is stopped, `user` belongs to the producer. */
struct ahead *ahead_start(producer *produce, void *user);
void ahead_stop(struct ahead *ahead);

/* Gives what the producer would have. Its error comes after the blocks before it. */
bool ahead_read(struct ahead *ahead, char *to, size_t *size, struct error *error);

#endif
