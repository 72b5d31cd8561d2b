/*
 * The engine behind every summary: it selects rows, groups them into items and works out their
 * figures, in bounded memory. Sums and unions of durations count what lies in the window; other
 * statistics take each row whole.
 */
#ifndef XT_FIGURES_SERIES_H
#define XT_FIGURES_SERIES_H

#include "figures/family.h"
#include "figures/sheet.h"
#include "sample/filter.h"

/* What the series of one summary share. */
struct series_context {
	const char *name;	      /* of the input, for notes */
	struct optional_number worst; /* as in struct summary_options */
	bool keeps_single_rows;
	size_t allowance; /* see figures/distribution.h */
	double seconds;	  /* 0 if unknown; needed only for writing */

	/* What reading and writing came across. */
	bool met_unended;
	bool lacked_seconds;
	bool approximated;
};

/*
 * The standing of the item at that place in its ranking, from 0. With `all`, every item is shown
 * by default.
 */
enum figure_standing standing_of_item(const struct series_context *context, size_t place, bool all);

/* The arguments must outlive the series. */
struct series *series_new(const struct series_spec *spec, struct series_context *context);
void series_free(struct series *series);

/* Call before the first row and when the columns change. Returns a missing column, if any. */
struct str series_bind(struct series *series, const struct columns *columns);
bool series_add(struct series *series, const struct row *row, const struct span *span,
		struct error *error);
/* For a row that the window cuts or leaves out. */
void series_miss(struct series *series, const struct row *row, const struct span *span);
void series_write(struct series *series, struct sheet *sheet);

#endif
