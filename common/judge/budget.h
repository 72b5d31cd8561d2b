/* Holds rows against rules. What cannot be judged is an error, and never a pass. */
#ifndef XT_JUDGE_BUDGET_H
#define XT_JUDGE_BUDGET_H

#include "judge/level.h"
#include "table/row_reader.h"
#include "table/view.h"

/* What came of one rule: the value of its worst row. */
struct judgement {
	const struct rule *rule;
	enum result result;
	struct str value;
	struct str unit;
	struct str where;
};

struct judgements {
	LIST(struct judgement) list;
	enum result worst;
};

/* The rules must outlast the budget. */
struct budget *budget_new(const struct rules *rules);
void budget_free(struct budget *budget);

/* Each rule sees only the rows of its source. Sources are numbers of the caller's, at first 0. */
void budget_assign(struct budget *budget, size_t rule, size_t source);
bool budget_add(struct budget *budget, size_t source, const struct row *row, struct error *error);
/* The view must keep its numbers. */
bool budget_add_view(struct budget *budget, size_t source, const struct view *view,
		     struct error *error);
/* Fills a zeroed list. Free its items. */
bool budget_finish(struct budget *budget, struct judgements *judgements, struct error *error);

/* Adds its value and unit as people read them. */
void judgement_describe(struct buf *to, const struct judgement *judgement);
void judgements_view(struct view *view, const struct judgements *judgements, bool for_people);

#endif
