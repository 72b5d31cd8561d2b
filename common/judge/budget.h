/* Holds rows against rules. What cannot be judged is an error, and never a pass. */
#ifndef XT_JUDGE_BUDGET_H
#define XT_JUDGE_BUDGET_H

#include "judge/rule.h"
#include "table/row_reader.h"
#include "table/view.h"

enum result { RESULT_PASS, RESULT_WARN, RESULT_FAIL };

/* The rules must outlast the budget. */
struct budget *budget_new(const struct rules *rules);
void budget_free(struct budget *budget);

bool budget_add(struct budget *budget, const struct row *row, struct error *error);
/* Fills the view with a row for each rule, and gives the worst result. */
bool budget_finish(struct budget *budget, struct view *view, bool for_people, enum result *worst,
		   struct error *error);

#endif
