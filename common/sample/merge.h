/* Sums samples that differ only in time and core. Memory grows with the distinct ones. */
#ifndef XT_SAMPLE_MERGE_H
#define XT_SAMPLE_MERGE_H

#include "sample/stream_writer.h"

struct merger *merger_new(void);
/* The sample needs its stack. */
bool merger_add(struct merger *merger, const struct sample *sample, struct error *error);
/* Writes the sums in the order in which they first came, and frees the merger. */
void merger_close(struct merger *merger, struct sample_writer *writer);

#endif
