/* Which run and which table of a recording the user means. */
#ifndef XT_INPUT_CHOOSE_H
#define XT_INPUT_CHOOSE_H

#include "base/error.h"
#include "base/options.h"
#include "table/toc.h"

struct table_request {
	const char *table; /* or NULL */
	struct optional_number run;
	bool samples_only;
	/* If set, and `table` is not, only these schemas will do. The best comes first. */
	const char *among;
	/* Among tables of samples, one that has this event, or counters, comes first. */
	const char *event;
	bool counters;
	bool needs_others; /* other tables are read along with it */
};

struct table_choice {
	const struct toc_run *run;
	const struct toc_table *table; /* the first of its schema */
};

/* Whether the table could be the choice, whatever else the recording turns out to hold. */
bool table_request_allows(const struct table_request *request, uint64_t run,
			  const struct toc_table *table);

/* The name of the table that is hoped for, or empty. `run` may be NULL. */
struct str table_request_name(const struct table_request *request, const struct toc_run *run);

/* Whether the run has that table with rows. One whose rows were not counted may have some. */
bool table_has_rows(const struct toc_run *run, struct str schema);

/* The run asked for, or else the last that is not empty. */
const struct toc_run *choose_run(const struct toc *toc, struct optional_number wanted,
				 struct error *error);

/* The error lists what there is. `choice->run` is set even then, if the run is known. */
bool choose_table(const struct toc *toc, const struct table_request *request,
		  struct table_choice *choice, struct error *error);

#endif
