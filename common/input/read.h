/*
 * Reads a table of a recording, or all of a stream, for a consumer. Samples go through the stages
 * of the query on their way. Other rows come as xt-export would write them, and the consumer
 * applies the filter to them, since it may need the rows outside the filter too.
 */
#ifndef XT_INPUT_READ_H
#define XT_INPUT_READ_H

#include "input/recording.h"

struct consumer {
	void *state;
	/* If it is NULL, those of a stream come as rows, and others are an error. */
	bool (*sample)(void *state, struct sample *sample, struct error *error);
	/*
	 * If it is NULL, only samples will do. It is called once, with no fields, for a table
	 * without rows.
	 */
	bool (*row)(void *state, const struct row_table *table, const struct row *row,
		    struct error *error);
	/* If set, it takes the rows of a bundle or an export in place of `row`. */
	bool (*source)(void *state, struct source *source, struct error *error);
	/* If set, it may take the next lines of a stream as they are; see row_reader_take_plain. */
	void (*after_sample)(void *state, struct row_reader *rows);
	/*
	 * If set, a large export is not searched for further tables before it is read. Should one
	 * turn up that is the right one, this is called, and the reading starts again.
	 */
	void (*forget)(void *state);

	/* Which table to read, where the query does not say. */
	const char *schema;
	const char *among;
	bool wants_counters;

	unsigned flags;	       /* sample_flags */
	bool wants_blocks;     /* the rows of the Allocations List as samples too */
	bool wants_row_stacks; /* `stack` and `addrs` in rows, which are otherwise left empty */
	bool skips_names;      /* it looks into the binaries itself */
	bool keeps_schema;     /* the samples are to remain a source, with all their states */
};

/* What was read. A zeroed one is empty, and several readings may add to one. */
struct census {
	uint64_t samples; /* before any stage left one out */
	uint64_t waiting; /* that were left out as not running */
	uint64_t passed;
	const struct columns *columns; /* of the last sample that the filter kept */
	struct str metric;	       /* the name of the counter, once a sample has had it */
};

bool recording_read(struct recording *recording, struct filter *filter,
		    const struct consumer *consumer, struct census *census, struct error *error);
/* After the readings: fails if no sample got through, and says why. */
bool census_confirm(const struct census *census, const struct query *query,
		    const struct filter *filter, struct error *error);
/* Fails if there were no samples, and an option of the query needs some. */
bool census_confirm_options(const struct census *census, const struct query *query,
			    struct error *error);

/* The samples of several inputs as one, with census_confirm. Errors name the file. */
bool operands_read(struct operands *operands, const struct consumer *consumer, struct error *error);

#endif
