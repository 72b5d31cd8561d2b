/* The result of a bench in words. They are plain text, in stream form. */
#ifndef XT_BENCH_VERDICT_H
#define XT_BENCH_VERDICT_H

#include "bench/bench.h"

/* Such as "wall time". */
const char *cost_name(enum cost cost);

/* Adds one line without a newline, such as "Failed: 15% slower, over the limit of 5%". */
void bench_add_headline(struct buf *to, const struct bench *bench);
/* Adds a line for each thing that the headline and the tables do not say. */
void bench_add_remarks(struct buf *to, const struct bench *bench);

#endif
