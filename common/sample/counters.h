/* Hardware counters: the further columns of samples, each holding one sample's delta. */
#ifndef XT_SAMPLE_COUNTERS_H
#define XT_SAMPLE_COUNTERS_H

#include "sample/sample.h"

/* The place of the counter that a user means, by its name or its number from 1; or NO_COLUMN. */
size_t counter_find(const struct columns *columns, const char *name);
/* Adds the names of all, each after ", " unless the buffer is empty. */
void counters_list(struct buf *to, const struct columns *columns);
/* False if it was not measured, or on an error. */
bool counter_read(const struct sample *sample, size_t place, uint64_t *value, struct error *error);

struct counter_sum {
	uint64_t value;
	bool measured;
	/* Of the samples that have both. */
	double instructions;
	double cycles;
};

/*
 * Sums by key of instructions, cycles and the counter `name`. Zero the struct; `name` is optional.
 */
struct counter_sums {
	const char *name;
	struct str found; /* its column's name, once a sample has had it */
	bool has_ipc;	  /* a sample has had instructions and cycles */
	bool active;	  /* the present columns have something to sum */
	size_t place;
	size_t instructions;
	size_t cycles;
	LIST(struct counter_sum) sums;
};

/* Call before adding samples with other columns than the last. */
void counter_sums_expect(struct counter_sums *sums, const struct columns *columns);
bool counter_sums_add(struct counter_sums *sums, size_t key, const struct sample *sample,
		      struct error *error);
struct counter_sum counter_sums_get(const struct counter_sums *sums, size_t key);
void counter_sums_free(struct counter_sums *sums);

#endif
