/* Runs a producer of blocks in a second thread, a few blocks ahead of their user. */
#ifndef XT_BASE_AHEAD_H
#define XT_BASE_AHEAD_H

#include "base/buf.h"
#include "base/error.h"

/* Fills an empty block. False means that this block, empty or not, is the last. */
typedef bool producer(void *user, struct buf *block, struct error *error);

/*
 * Until ahead_stop, only the producer may touch `user`. The first few blocks are made on demand, so
 * a small input needs no thread. If no thread can be started, all blocks are made on demand.
 */
struct ahead *ahead_start(producer *produce, void *user);
void ahead_stop(struct ahead *ahead);

/* The block lasts until the next. An error comes after the blocks before it. */
bool ahead_next(struct ahead *ahead, struct str *block, struct error *error);

#endif
