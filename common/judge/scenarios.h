/* Power of one process in several scenarios, side by side. */
#ifndef XT_JUDGE_SCENARIOS_H
#define XT_JUDGE_SCENARIOS_H

#include "judge/runs.h"

/* Fails unless each run has one process, and the same one; or any one if the user `chose` them. */
bool scenarios_check(const struct run *runs, size_t count, bool chose, struct error *error);

/*
 * A row for each run. Its differences from the first are further columns for programs, and further
 * rows for people.
 */
void scenarios_view(struct view *view, const struct run *runs, size_t count, bool for_people);

#endif
