/* Holds rows against rules. What cannot be judged is an error, and never a pass. */
#ifndef XT_JUDGE_BUDGET_H
#define XT_JUDGE_BUDGET_H

#include "judge/rule.h"
#include "table/row_reader.h"
#include "table/view.h"

enum result { RESULT_PASS, RESULT_WARN, RESULT_FAIL };

/* What a rule is about, where a run has several tables: a ranking, snapshots, or anything else. */
enum rule_target { ON_FUNCTIONS, ON_CATEGORIES, ON_THREADS, ON_FIELDS, ON_RECORDING };

/* The rule must lie among its rules, since a fallback follows the one before. */
enum rule_target rule_target(const struct rule *rule);

/* The rules must outlast the budget. */
struct budget *budget_new(const struct rules *rules);
void budget_free(struct budget *budget);

bool budget_add(struct budget *budget, const struct row *row, struct error *error);
void budget_add_view(struct budget *budget, const struct view *view, struct error *error);
/* Later rows are only for the rules with this target. */
void budget_attend(struct budget *budget, enum rule_target target);
/* Fills the view with a row for each rule, and gives the worst result. */
bool budget_finish(struct budget *budget, struct view *view, bool for_people, enum result *worst,
		   struct error *error);

#endif
