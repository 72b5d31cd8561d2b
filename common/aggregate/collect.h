/*
 * Reads the samples of a command line into one aggregate, or dies. Unlike events are never added:
 * the result is that of the event asked for, or else of the commonest. With a metric, a sample
 * weighs what that counter counted for it, and is left out if it was not measured.
 */
#ifndef XT_AGGREGATE_COLLECT_H
#define XT_AGGREGATE_COLLECT_H

#include "aggregate/ranking.h"
#include "aggregate/stack_set.h"
#include "input/samples.h"

/* --event and --metric. */
extern const struct option event_option_table[];

/* How a view sums samples. It gets a state of its own for each event. */
struct collector {
	void *(*create)(const void *spec);
	bool (*add)(void *state, const struct sample *sample, struct error *error);
	void (*destroy)(void *state);
	const void *spec;
	unsigned flags; /* sample_flags */
	/* If set, an event whose samples have it comes before the commonest. */
	const char *counter;
};

/* NULL only if every input was diverted. */
void *collect(struct words files, const struct samples_options *options,
	      const struct collector *collector, struct totals *totals);

struct ranking *collect_ranking(struct words files, const struct samples_options *options,
				const struct ranking_spec *spec, struct totals *totals);
struct stack_set *collect_stacks(struct words files, const struct samples_options *options,
				 const struct stack_set_spec *spec, struct totals *totals);

#endif
