/*
 * What the libFuzzer targets share. Each defines fuzz_one, and runs in a folder of its own, where
 * it may write files. A refusal is a good outcome; a finding is a crash, a leak, an abort or a
 * `die`.
 */
#ifndef XT_TESTS_FUZZ_H
#define XT_TESTS_FUZZ_H

#include "aggregate/profile.h"
#include "binary/location.h"

void fuzz_one(struct str data);

/* If not 0, readers add only this much at a time, so that small inputs meet the ends of blocks. */
extern size_t fuzz_step;

/* Removes from `rest`, and returns, the next of the parts that a line "@@" divides it into. */
struct str fuzz_cut(struct str *rest);
/* Makes the file hold these bytes, and returns its path. */
const char *fuzz_write(const char *path, struct str bytes);
/* Reads every byte, so that ASan sees a view that lies outside its memory. */
void fuzz_touch(struct str bytes);
void fuzz_touch_chain(const struct resolution *found);

/* Adds the rows and samples of a table, or with NULL of the usual one, and then any refusal. */
void fuzz_add_table(struct buf *to, struct recording *recording, const char *schema);
/* The same for the usual table of a file. */
void fuzz_add_rows(struct buf *to, const char *path);
/* Gives the samples of the file to `take`, with their stacks. False if it was refused. */
bool fuzz_read_samples(const char *path, const struct query *query, struct sample_taker take);
/* Does with the file what xt-samples --json, xt-top and xt-fold do. */
void fuzz_samples(const char *path);

#endif
