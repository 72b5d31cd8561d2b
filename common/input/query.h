/*
 * What to read of a recording, and how to see it. Every program that reads one takes these options,
 * and they apply in one order: decode, borrow stacks, name, filter, weigh by --metric.
 */
#ifndef XT_INPUT_QUERY_H
#define XT_INPUT_QUERY_H

#include "input/choose.h"
#include "names/namer.h"
#include "sample/filter.h"

enum via { VIA_EITHER, VIA_XCTRACE, VIA_BUNDLE };

/* A zeroed one asks for the usual. */
struct query {
	const char *table;
	struct optional_number run;
	int via;
	const char *toc;
	bool all_states;
	struct name_sources names;
	struct filter_options filter;
	const char *metric;
	bool ignore_failure;

	/* What query_start has opened. */
	struct toc described;	  /* by --toc */
	struct image_loads loads; /* by --images */
	struct namer *namer;
};

extern const struct option query_option_table[];
/* --duration, for a query of a program that gives rates. */
extern const struct option duration_option_table[];
/* --ignore-failure, for a query of a program that has a gate. */
extern const struct option failure_option_table[];

/* The last option group of a program. */
#define QUERY_OPTIONS(query)                       \
	{                                          \
		query_option_table, &(query), true \
	}

/* Checks the options, and opens the files that they name; or dies. */
void query_start(struct query *query);
/* Warns of binaries that were of no use. */
void query_end(struct query *query);

/* The first option that is given and that has no meaning without samples, or NULL. */
const char *query_option_for_samples(const struct query *query);
/* Unless the user offers binaries, offers those that the run directories among `files` keep. */
void query_offer_kept_binaries(struct query *query, struct words files);

#endif
