/* A snapshot as lines. */
#ifndef XT_POLL_LINES_H
#define XT_POLL_LINES_H

#include "poll/poll.h"

/* The one line of NDJSON that xt-poll(1) describes. */
void snapshot_add_json(struct buf *to, const struct snapshot *snapshot);
/* A line for each endpoint, for reading. */
void snapshot_add_log(struct buf *to, const struct snapshot *snapshot);

#endif
