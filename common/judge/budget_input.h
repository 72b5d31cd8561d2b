/* Gives a budget the rows that its rules are about: those of an input, or else its summary. */
#ifndef XT_JUDGE_BUDGET_INPUT_H
#define XT_JUDGE_BUDGET_INPUT_H

#include "input/input.h"
#include "judge/budget.h"
#include "metric/scope.h"

bool budget_read(struct budget *budget, const struct rules *rules, const char *path,
		 const struct input_options *options, struct scope *scope, struct error *error);

void budget_add_view(struct budget *budget, const struct view *view, struct error *error);

#endif
