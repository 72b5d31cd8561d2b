/* Checks one V8 profile, and makes a tree and samples in the order of time out of its lists. */
#ifndef XT_IMPORT_V8_PROFILE_H
#define XT_IMPORT_V8_PROFILE_H

#include "import/v8_file.h"

#define V8_NO_PARENT UINT32_MAX
/* Microseconds, such that sums and differences of their nanoseconds fit: 63 years. */
#define V8_LONGEST 2e15
/*
 * A gap this many times the usual one is a pause. Garbage collections also stop the sampler, but
 * are shorter.
 */
#define V8_PAUSE 50

struct v8_tick {
	int64_t time;  /* ns from `origin` if the ticks are timed; the weight if they are summed */
	uint32_t node; /* its place in the profile's nodes */
	uint32_t count;
};

struct v8_ticks {
	struct v8_tick *items; /* to be freed */
	size_t count;
	bool timed;
	bool summed;
	double origin;	  /* in microseconds on the profile's clock; NAN if unknown */
	uint64_t last;	  /* the ns of the last tick, if they are timed */
	uint64_t usual;	  /* the ns that a pause weighs; 0 unless gaps can be pauses */
	uint64_t paused;  /* the ns of pauses that no tick weighs */
	uint64_t samples; /* the sum of the counts */
	uint64_t spread;  /* the ns that all share, if they are not; 0 if unknown */
};

/*
 * Also sets each node's parent, and its depth, which is 1 for a node without one. The profile's
 * lists of numbers are used up.
 */
bool v8_profile_ticks(struct v8_profile *profile, struct v8_ticks *ticks, struct error *error);

/* The ns that a timed tick weighs. */
static inline uint64_t v8_tick_weight(const struct v8_ticks *ticks, size_t at)
{
	if (at + 1 == ticks->count)
		return ticks->last;

	uint64_t gap = (uint64_t)(ticks->items[at + 1].time - ticks->items[at].time);

	return ticks->usual && gap / V8_PAUSE >= ticks->usual ? ticks->usual : gap;
}

/* Makes timed ticks into one for each node that has any, so that its stack is walked once. */
void v8_ticks_sum(struct v8_ticks *ticks, size_t nodes);

#endif
