/*
 * The one aggregator of samples. It hands each to any number of collectors, such as rankings, in
 * one pass. Unlike events are never added: each has its own totals and states, and the result is
 * taken from the commonest event.
 */
#ifndef XT_AGGREGATE_PROFILE_H
#define XT_AGGREGATE_PROFILE_H

#include "aggregate/ranking.h"
#include "aggregate/stack_set.h"
#include "input/read.h"

/* One way to sum samples. */
struct collector {
	void *(*create)(const void *spec);
	bool (*add)(void *state, const struct sample *sample, struct error *error);
	void (*destroy)(void *state);
	const void *spec;
	unsigned flags; /* sample_flags */
	/* If set, an event whose samples have this counter comes before the commonest. */
	const char *counter;
	bool skips_names; /* as in struct consumer */
};

/* Their states are a struct ranking and a struct stack_set. */
struct collector ranking_collector(const struct ranking_spec *spec);
struct collector stack_set_collector(const struct stack_set_spec *spec);

struct event_sum {
	struct totals totals;
	void **states; /* by collector */
	bool has_counter;
};

/* A zeroed one is empty. */
struct profile {
	LIST(struct collector) collectors;
	bool is_baseline;	       /* for profile_collect; see namer_begin */
	LIST(struct event_sum) events; /* once finished, the one that counts is the first */
	struct intern event_names;

	/* Of the last sample. */
	struct event_sum *sum;
	const struct columns *columns;
	bool has_counter;
	const struct run_facts *facts;

	const struct run_facts *all_facts;
};

/* Call before the first sample. Returns the number for profile_state. */
size_t profile_want(struct profile *profile, struct collector collector);
/* The consumer that feeds samples to the profile. */
struct consumer profile_consumer(struct profile *profile);
bool profile_add(struct profile *profile, const struct sample *sample, struct error *error);
/* Call after the last sample, if there was one. */
bool profile_finish(struct profile *profile, const struct query *query, struct error *error);
/* Says which event counts, if there are several. */
void profile_note_event(const struct profile *profile);
void profile_free(struct profile *profile);

/* For a command: reads the files with one more collector, and returns its state; or dies. */
void *profile_collect(struct profile *profile, struct collector collector, struct words files,
		      const struct query *query);

static inline const struct totals *profile_totals(const struct profile *profile)
{
	return &profile->events.items->totals;
}

static inline void *profile_state(const struct profile *profile, size_t number)
{
	return profile->events.items->states[number];
}

#endif
