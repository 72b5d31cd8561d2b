/* Whether one command is slower than another, from runs that were made in pairs. */
#ifndef XT_JUDGE_PAIRS_H
#define XT_JUDGE_PAIRS_H

#include "judge/statistics.h"

/* Fewer pairs give a NAN interval and VERDICT_SAME. */
enum { PAIRS_LEAST = 8 };

/*
 * Takes one number for each run, such as its wall time; none is negative. before[i] and after[i]
 * were run next to each other, in random order. With `open_ended` the caller may look after every
 * pair and stop at any time, and the error rates hold for all the looks together.
 *
 * The change is already judged. Its `before` is the median run, and its `after` is that times the
 * ratio of a typical pair.
 */
struct change change_of_pairs(const double *before, const double *after, size_t pairs,
			      bool open_ended);

/*
 * A limit holds or is broken once the whole interval lies on one side of it. Each of these is wrong
 * at most 2.5% of the time, and far less often unless the truth is close to the limit.
 */
enum standing { STANDING_OPEN, STANDING_HOLDS, STANDING_BROKEN };

/* For --fail-above PCT. Only a real change breaks it. */
enum standing change_within(const struct change *change, double most_pct);
/* For --require-gain PCT. Only a real change meets it. */
enum standing change_gains(const struct change *change, double least_pct);

#endif
