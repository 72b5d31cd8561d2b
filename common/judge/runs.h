/* Compares runs, whatever they hold. */
#ifndef XT_JUDGE_RUNS_H
#define XT_JUDGE_RUNS_H

#include "judge/run.h"

/* Compares two sets of runs, or dies. */
struct comparison *runs_compare(const struct run *before, size_t before_count,
				const struct run *after, size_t after_count,
				const struct run_spec *spec);

#endif
