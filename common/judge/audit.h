/*
 * Gives each rule of a budget what it is about: a ranking of the samples, the figures of the
 * summary, the rows of a table, or the fields of snapshots. That depends on the rule and on the
 * kind of input, and never on the other rules.
 */
#ifndef XT_JUDGE_AUDIT_H
#define XT_JUDGE_AUDIT_H

#include "figures/results.h"
#include "judge/budget.h"

/*
 * Asks the results for what the rules need; read them next. `results` is NULL if there is no
 * recording. `given` are the categories of --rules, or NULL. Free the audit also after an error.
 */
struct audit *audit_new(const struct rules *rules, struct results *results,
			struct categories *given, bool has_fields, struct error *error);
/* Fails if no rule has a use for --rules or for --duration, where that is given. */
bool audit_confirm_options(const struct audit *audit, struct error *error);
void audit_free(struct audit *audit);

/* `fields` is the view of snapshots_view_fields if there are any, else NULL. */
bool audit_finish(struct audit *audit, const struct view *fields, struct judgements *judgements,
		  struct error *error);

#endif
