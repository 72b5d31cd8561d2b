/*
 * Whether weight without a name could change the result of a rule about functions. A ranking has a
 * row for each unnamed address, and all those of an image may be one function: any of its named
 * ones too.
 */
#ifndef XT_JUDGE_UNNAMED_H
#define XT_JUDGE_UNNAMED_H

#include "judge/selection.h"

struct image_doubt {
	amount named;	/* the value of the rule's subject, as far as names tell */
	amount unnamed; /* in the unit of the subject, except that shares are weights if `whole` is
			   set */
	bool has_named;
};

/* What one rule has seen. A zeroed one is empty. */
struct doubt {
	struct intern names;
	LIST(struct image_doubt) images;
	amount whole;
	amount unnamed_self;   /* of the rows that are there */
	amount unnamed_in_all; /* as rows that were cut say */
};

/* Takes every row of a ranking or a summary, also those that the rule does not select. */
void doubt_add(struct doubt *doubt, const struct rule *rule, struct judged_row row);
/*
 * The most that the subject could be with all names known, and the image where; or AMOUNT_NONE if
 * names cannot change it.
 */
amount doubt_most(const struct doubt *doubt, const struct rule *rule, struct str *image);
void doubt_free(struct doubt *doubt);

#endif
