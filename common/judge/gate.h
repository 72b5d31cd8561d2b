/* Whether a comparison lets a change through. Without a verdict, the plain change counts. */
#ifndef XT_JUDGE_GATE_H
#define XT_JUDGE_GATE_H

#include "judge/compare.h"

/* All in percent. The first two are negative unless they apply. */
struct gate {
	double fail_above;
	double require_gain;
	double min_pct;
	bool inclusive; /* rows are held to their totals and not to self */
};

static inline bool gate_is_set(const struct gate *gate)
{
	return gate->fail_above >= 0 || gate->require_gain >= 0;
}

/*
 * Returns the exit status, which is STATUS_ERROR if the data cannot decide. Adds a line to
 * `reasons` for each cause of that status, or for a pass whose interval reaches over the limit.
 */
int gate_apply(const struct gate *gate, const struct comparison *comparison, struct buf *reasons);

#endif
