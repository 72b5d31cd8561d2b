/* Gives a budget the rows that its rules are about: an input's own, ranked or summarised. */
#ifndef XT_JUDGE_BUDGET_INPUT_H
#define XT_JUDGE_BUDGET_INPUT_H

#include "figures/scope.h"
#include "input/input.h"
#include "judge/budget.h"

/* Dies if a profile cannot be ranked. */
bool budget_read(struct budget *budget, const struct rules *rules, const char *path,
		 const struct input_options *options, const struct scope_options *scope,
		 struct error *error);

#endif
