/* The names of counters and of their trigger, from the table of contents that --toc gives. */
#ifndef XT_INPUT_COUNTER_NAMES_H
#define XT_INPUT_COUNTER_NAMES_H

#include "input/query.h"

/* `run` is that of the table being read, or NULL for a stream. Free the result. */
struct counter_names *counter_names_new(const struct query *query, const struct toc_run *run);
/* The same sample with those names, until the next call. NULL on an error. */
struct sample *counter_names_apply(struct counter_names *names, struct sample *sample,
				   struct error *error);

#endif
