/*
 * What the libFuzzer targets share. Each defines fuzz_one, and runs in a folder of its own, where
 * it may write files. A refusal is a good outcome; a finding is a crash, a leak, an abort or a
 * `die`.
 */
#ifndef XT_TESTS_FUZZ_H
#define XT_TESTS_FUZZ_H

#include "binary/location.h"
#include "input/any_rows.h"
#include "input/samples.h"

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

/* Adds the rows as xt-export makes them, and then any refusal. It closes them. */
void fuzz_add_rows(struct buf *to, struct any_rows *rows);
/* Those of every state, with stacks. The path must outlast them. */
struct samples *fuzz_open_samples(const char **path);
/* Does with the file what xt-samples --json, xt-top and xt-fold do. */
void fuzz_samples(const char *path);

#endif
