/*
 * Finds the callers under which many small functions rose together. A rise is passed from callee to
 * caller until it is large enough to blame on one, and no further. Only the rise in the functions'
 * own weight is passed, so work that moved from one caller to another counts for nothing.
 */
#ifndef XT_JUDGE_BLAME_H
#define XT_JUDGE_BLAME_H

#include "judge/compare.h"

/* Keeps the calls of the runs in the comparison, whose rows must be judged. */
void blame_gather(struct comparison *comparison, const struct compared_run *runs);

/*
 * Says for each row whether it is such a caller. To be blamed, a function or a caller must have
 * `min_pct` of the whole and rise by over `limit` percent. Free the result.
 */
bool *blame_callers(const struct comparison *comparison, double min_pct, double limit);

#endif
