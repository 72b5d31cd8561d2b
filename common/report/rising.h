/*
 * Which functions ran more in some stretches of time than in the rest. Time is cut into slices, and
 * those are what is compared, since samples that follow one another are not independent.
 */
#ifndef XT_REPORT_RISING_H
#define XT_REPORT_RISING_H

#include "aggregate/stack_set.h"
#include "aggregate/totals.h"
#include "base/map.h"
#include "sample/intervals.h"

enum { MOST_SLICES = 1024 };

/* Slice i runs from edge i to edge i + 1. */
struct edges {
	uint64_t *items;
	size_t count;
	size_t capacity;
};

/* Set `edges`, which must outlive the struct, and zero the rest. */
struct slices {
	const struct edges *edges;
	struct map weights; /* slice and function -> total weight; function 0 stands for all */
	LIST(uint64_t) last_samples; /* by function: the last one added to its total */
	uint64_t samples;
	LIST(function_id) callers; /* by function: the heaviest */
};

void slices_add(struct slices *slices, const struct sample *sample);
/* Ends the adding. The stacks are those of the same samples. */
void slices_finish(struct slices *slices, const struct summed_stacks *stacks, size_t skipped_roots);
void slices_free(struct slices *slices);

/* Whether the function has a name, and is neither the system's nor a language's library. */
bool function_is_own(function_id id);

/* Rates are weight a second, with callees. */
struct excess {
	function_id function;
	double inside;
	double outside;
};

struct contrast {
	bool testable;	   /* each side has enough slices, and there are enough samples */
	double seconds[2]; /* outside and inside */
	struct excess all;
	/* Beyond chance, the greatest first. A caller that only passes on the work is left out. */
	LIST(struct excess) functions;
};

/*
 * `sides` are outside and inside. What lies in neither, or after `end` of the recording, does not
 * count. `totals` are those of the samples. Free `functions.items`.
 */
struct contrast slices_contrast(const struct slices *slices, const struct intervals sides[2],
				uint64_t end, const struct totals *totals);

#endif
