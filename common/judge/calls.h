/* The weight of each call from one function to another. It grows with the program alone. */
#ifndef XT_JUDGE_CALLS_H
#define XT_JUDGE_CALLS_H

#include "aggregate/profile.h"

struct call_sum {
	function_id caller;
	function_id callee;
	uint64_t weight; /* in recursion, a sample counts for the outermost call of the callee */
};

struct calls;

/* Its state is a struct calls. */
struct collector calls_collector(void);
/* Call it after the last sample. The sums are in no order. */
const struct call_sum *calls_finish(struct calls *calls, size_t *count);

#endif
