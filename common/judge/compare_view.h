/* A comparison as rows for programs, or as a shorter table for people. */
#ifndef XT_JUDGE_COMPARE_VIEW_H
#define XT_JUDGE_COMPARE_VIEW_H

#include "judge/compare.h"

struct comparison_look {
	bool for_people;
	enum ranking_order order;
	const char *sort; /* as given; it names further columns for samples or a counter */
	struct optional_number rows; /* 0 for all; by default all, or for people a screenful */
	const char *label;	     /* if set, rows for programs end with it as `input` */
};

/* Adds the rows, real changes first, and the columns if there are none. Returns how many it left
 * out that are real changes. */
size_t comparison_view(struct view *view, const struct comparison *comparison,
		       const struct comparison_look *look);

/* Puts the rows that really changed most into `rows`, at most `most` of them. Returns how many. */
size_t comparison_most_changed(const struct comparison *comparison, const struct compared **rows,
			       size_t most);
/* Adds text such as "slower, +12%" for one of those rows. */
void compared_describe(struct buf *to, const struct compared *row);

/* Adds one line, without a newline, on the overall change; nothing for a table of metrics. */
void comparison_describe(struct buf *to, const struct comparison *comparison);
/* Such as "+12.0% (+9.1% to +15.0%), slower". */
void change_describe(struct buf *to, const struct change *change);

#endif
