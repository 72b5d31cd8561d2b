/*
 * From the running totals that each core keeps to what one sample counted. A total also holds the
 * work of whatever else ran there, so a sample has deltas only if the one before it on its core is
 * also the one before it of its thread, and no sample is missing between them.
 */
#ifndef XT_IMPORT_DELTAS_H
#define XT_IMPORT_DELTAS_H

#include "sample/sample.h"

/*
 * `interval` is the time between samples. If it is 0, or they are not `timed` but taken on events,
 * the samples themselves must show it.
 */
struct deltas *deltas_new(uint64_t interval, bool timed);
/* Turns the sample's `count` further fields from totals into deltas, or empties them. */
bool deltas_take(struct deltas *deltas, struct sample *sample, size_t count, struct error *error);
/* Notes how many samples got no deltas, and why. */
void deltas_note(const struct deltas *deltas);
void deltas_free(struct deltas *deltas);

#endif
