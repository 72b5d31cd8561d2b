/*
 * The headline figures of a recording, as rows of `metric value unit item`. A table that was not
 * recorded gives no row, and neither does a figure that was not measured.
 */
#ifndef XT_FIGURES_SUMMARY_H
#define XT_FIGURES_SUMMARY_H

#include "figures/scope.h"
#include "input/input.h"
#include "table/view.h"

/* A zeroed one gives the usual summary. */
struct summary_options {
	struct optional_number worst; /* items for each metric, 0 for all; adds the worst rows */
	const char *by;		      /* with either of these, a table is only grouped and summed */
	const char *value;
	bool for_people; /* values are rounded, in units that suit their size */
	bool quiet; /* for a gate or a comparison: every item, and no note of what is lacking */
};

/* Fills an empty view. `options` may be NULL. Errors name the file. */
bool summary_fill(struct view *view, const char *path, struct scope *scope,
		  const struct input_options *input, const struct summary_options *options,
		  struct error *error);
/* The same for an input that is open, as a pipe may be. It stays the caller's to close. */
bool summary_fill_from(struct view *view, struct input *input, struct scope *scope,
		       const struct summary_options *options, struct error *error);

/* Whether tables of this schema have figures of their own. */
bool summary_knows(struct str schema);

#endif
