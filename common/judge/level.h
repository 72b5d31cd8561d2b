/* Holds one value against the levels of a rule, in the right units. */
#ifndef XT_JUDGE_LEVEL_H
#define XT_JUDGE_LEVEL_H

#include "judge/rule.h"

enum result { RESULT_PASS, RESULT_WARN, RESULT_FAIL };

/* A value, with what is known of its unit. */
struct gauged {
	struct str text;
	amount value;	 /* AMOUNT_NONE if it is no number */
	struct str unit; /* that its table states, or empty */
	/* The table does not state the unit, but its times are known to be nanoseconds. */
	bool is_exported;
	/* It is a weight, from rows that do not say of which event. */
	bool is_unknown_weight;
};

/* A level without a unit is in the value's own. It is an error if the units do not fit. */
bool level_test(const struct rule *rule, const struct gauged *gauged, enum result *result,
		struct error *error);
/* The unit to show. Where the table does not state it, the subject's name may, or else the level.
 */
struct str level_unit(const struct rule *rule, struct str stated);

#endif
