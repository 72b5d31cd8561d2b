/* A flame graph in the colours of a comparison, with what is gone as a second tree. */
#ifndef XT_RENDER_FLAME_DIFF_H
#define XT_RENDER_FLAME_DIFF_H

#include "judge/compare.h"
#include "render/flame.h"

/*
 * Begins, grows and writes the flame. The comparison is by function. Each of the two stack sets
 * holds all the runs of its side, and `after` must have some weight.
 */
void flame_diff_draw(struct flame *flame, const struct comparison *comparison,
		     struct stack_set *const stacks[2], uint64_t weight_before,
		     const struct totals *after, double least_pixels);

#endif
