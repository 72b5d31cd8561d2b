/*
 * The headline figures of the tables that it is given. A table that was not recorded gives no
 * figure, and neither does one that was not measured. figures/results.h feeds it.
 */
#ifndef XT_FIGURES_SUMMARY_H
#define XT_FIGURES_SUMMARY_H

#include "aggregate/profile.h"
#include "figures/family.h"
#include "figures/sheet.h"

/* A zeroed one gives the usual summary. */
struct summary_options {
	struct optional_number
		worst;	/* items to show of each figure, 0 for all; adds single rows */
	const char *by; /* with either of these, a table is only grouped and summed */
	const char *value;
	struct categories *categories; /* of --rules, or NULL */
	bool keeps_single_rows;	       /* also without `worst` */
	bool quiet;		       /* no note of what is lacking */
};

static inline bool summary_is_custom(const struct summary_options *options)
{
	return options->by || options->value;
}

/* A table that was met. */
struct summary_part {
	struct str schema;
	const struct family *family; /* NULL if it has no figures of its own */
	bool has_rows;
	bool is_track; /* only xctrace could tell whether it was recorded */
	char *problem; /* why it could not be read */
	/* Its figures in the sheet, once the summary is finished. */
	size_t first;
	size_t count;
	struct digest *digest; /* NULL if its rows go elsewhere, or nowhere */
	bool is_left_out;
};

struct summary {
	struct summary_options options;
	struct sheet sheet;
	LIST(struct summary_part) parts;
	/* Set it if there are several tables. The filter then leaves out those that it does not
	 * fit. */
	bool has_several;
	struct summary_work *work;
};

/* `name` is for notes. It adds a collector to the profile. */
struct summary *summary_new(const struct summary_options *options, const char *name,
			    struct filter *filter, struct profile *profile);
void summary_free(struct summary *summary);

/* As for a consumer. Samples as rows are for a custom summary, and have been filtered already. */
bool summary_add(struct summary *summary, const struct row_table *table, const struct row *row,
		 struct error *error);
/* The part of that schema, which is added if it is new: as for a table that was recorded empty. */
struct summary_part *summary_part(struct summary *summary, struct str schema);
/* After the rows, and after the profile is finished if it has samples. A `failure` of the recorded
 * program becomes the first figure. */
bool summary_finish(struct summary *summary, struct str failure, struct error *error);

#endif
