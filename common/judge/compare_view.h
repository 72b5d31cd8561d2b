/* A comparison as rows for programs, or as a shorter table for people. */
#ifndef XT_JUDGE_COMPARE_VIEW_H
#define XT_JUDGE_COMPARE_VIEW_H

#include "judge/compare_text.h"

/* The key of the last row for programs, if there is a wall time. People get it in the headline. */
#define WALL_TIME_ROW "[wall time]"

struct comparison_look {
	bool for_people;
	enum ranking_order order;
	const char *sort; /* as given; it names further columns for samples or a counter */
	struct optional_number rows; /* 0 for all; by default all, or for people a screenful */
	const char *label;	     /* if set, rows for programs end with it as `input` */
	/* People also get callers that only inherit a change, and rows too small to matter. */
	bool with_minor_rows;
};

/* Adds the rows, real changes first, and the columns if there are none. Returns how many it left
 * out that are real changes. */
size_t comparison_view(struct view *view, const struct comparison *comparison,
		       const struct comparison_look *look);

/*
 * Puts the real changes that matter into `rows`, the largest first and at most `most` of them.
 * Returns how many. The figures to show for each are those of compared_change.
 */
size_t comparison_most_changed(const struct comparison *comparison, const struct compared **rows,
			       size_t most);

#endif
