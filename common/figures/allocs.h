/*
 * Where memory went, from any of the tables about it: the Statistics and the List of Allocations,
 * Leaks, and the VM Tracker's regions. xt-allocs(1) describes the columns.
 */
#ifndef XT_FIGURES_ALLOCS_H
#define XT_FIGURES_ALLOCS_H

#include "input/recording.h"
#include "table/view.h"

/* A zeroed one asks for every category of allocations, the most frequent first. */
struct allocs_spec {
	bool leaks;
	bool totals;
	int by;		  /* 1 for the first of ALLOCS_GROUPINGS, or 0 */
	const char *sort; /* a column, or NULL */
	double min_rate;  /* events a second */
	bool marks_cut;	  /* with the column `cut`, if rows were left out */
	uint64_t rows;	  /* 0 for all */
};

#define ALLOCS_GROUPINGS "category|caller|library"

/*
 * Fills an empty view, whose first column is the name of the group. For allocations the columns are
 * category allocs allocs_per_s events events_per_s persistent_bytes transient_bytes total_bytes.
 * A note says why any of them is empty.
 */
bool allocs_view(struct recording *recording, const struct allocs_spec *spec, struct view *view,
		 struct error *error);

#endif
