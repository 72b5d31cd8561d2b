/* Totals by event, since unlike events are never added. A zeroed one is empty. */
#ifndef XT_AGGREGATE_EVENT_SUMS_H
#define XT_AGGREGATE_EVENT_SUMS_H

#include "aggregate/totals.h"
#include "base/intern.h"

struct event_sum {
	struct totals totals;
	/* These two are the caller's to set. */
	void *state;
	bool preferred;
};

struct event_sums {
	struct event_sum *items;
	size_t count;
	size_t capacity;
	struct intern names;
	struct event_sum *last;
};

/* Makes that event's sum the last one, adding it if it is new. */
void event_sums_turn_to(struct event_sums *sums, struct str event);

/* The sum that took the sample, which lasts until the next call; NULL on an error. */
static inline struct event_sum *event_sums_add(struct event_sums *sums, const struct sample *sample,
					       struct error *error)
{
	if (UNLIKELY(!sums->last ||
		     !str_eq(sums->last->totals.event, sample->fields[SAMPLE_EVENT])))
		event_sums_turn_to(sums, sample->fields[SAMPLE_EVENT]);
	if (totals_add(&sums->last->totals, sample))
		return sums->last;
	error_set(error, ERROR_PLAIN, "the total weight does not fit in 64 bits");
	return NULL;
}

/* Ends the adding. The preferred come first, and then the commonest; ties go by name. */
void event_sums_sort(struct event_sums *sums);
/* Calls `destroy` on each state that is set, and leaves the sums empty. */
void event_sums_free(struct event_sums *sums, void (*destroy)(void *state));

#endif
