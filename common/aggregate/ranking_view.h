/* The rows of a ranking as the table of xt-top(1). */
#ifndef XT_AGGREGATE_RANKING_VIEW_H
#define XT_AGGREGATE_RANKING_VIEW_H

#include "aggregate/ranking.h"

/* A zeroed one shows every row, by self. */
struct ranking_look {
	enum ranking_order order;
	uint64_t rows; /* 0 for all */
	double min_pct;
	bool for_programs; /* the rows say what they are; see tally_describe */
	struct str filter; /* what a label must hold, in any case */
};

/* Sorts the rows, and fills an empty view. */
void ranking_view(struct view *view, struct ranked_list *rows, const struct ranking_spec *spec,
		  const struct totals *totals, const struct ranking_look *look);

#endif
