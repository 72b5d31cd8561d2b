/*
 * All that a program wants of one recording, with each table read once: aggregates of its samples,
 * the summary of all its tables, and the rows of the table that xt-export would write.
 *
 *	results_start(&results, recording);
 *	profile_want(&results.profile, ...);  results_want_summary(&results, ...);  results.row =
 *...; results_read(&results, &error);
 */
#ifndef XT_FIGURES_RESULTS_H
#define XT_FIGURES_RESULTS_H

#include "figures/summary.h"

struct results {
	struct recording *recording;
	struct profile profile; /* it has no events if there were no samples */
	bool needs_samples;	/* having none is an error */
	bool wants_samples;	/* they are read, even if they are blocks of the Allocations List */
	bool may_be_empty;	/* having nothing at all is no error */
	struct summary *summary;
	enum leniency {
		NEEDS_EVERY_TABLE,
		SKIPS_UNSUPPORTED, /* what only xctrace reads becomes the problem of its part */
		SKIPS_UNREADABLE,  /* so does what is damaged, other than the samples */
	} leniency;
	/* If set, it gets the rows that the filter keeps. */
	bool (*row)(void *state, const struct row *row, struct error *error);
	void *state;
	bool wants_all_rows; /* of an export, those of every table */

	struct filter *filter;
	struct filter *row_filter;
	struct census census;
	unsigned reading; /* what the table at hand is for */
	bool met_rows;
	bool has_sample_rows; /* they have been passed on */
	struct sample_row room;
};

void results_start(struct results *results, struct recording *recording);
/* Only the first call counts. */
void results_want_summary(struct results *results, const struct summary_options *options);
/* Errors leave the name of the recording out. */
bool results_read(struct results *results, struct error *error);
void results_free(struct results *results);

#endif
