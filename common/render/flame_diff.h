/* A flame graph in the colours of a comparison, with what is gone as a second tree. */
#ifndef XT_RENDER_FLAME_DIFF_H
#define XT_RENDER_FLAME_DIFF_H

#include "judge/compare.h"
#include "render/flame.h"

/* Set the first two and zero the rest. It must outlive the writing of the flame. */
struct flame_diff {
	const struct comparison *comparison; /* of two runs, by function */
	const struct summed_stacks *before;  /* sorted, and not as text */

	struct summed_stacks gone; /* those of `before` with a function that is gone */
	const struct flame *flame;
	function_id *identities[2];
	uint64_t *weights_before; /* of each call in the first tree */
};

/* Gives the flame its scheme and subtitle, and a tree for `gone`, without calls, if it has any. */
void flame_diff_begin(struct flame_diff *diff, struct flame *flame, uint64_t weight_before);
/* Call once the first tree has its calls. */
void flame_diff_match_calls(struct flame_diff *diff);
void flame_diff_free(struct flame_diff *diff);

#endif
