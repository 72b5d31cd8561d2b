/* The events of a perf recording: what the stream calls each, and what one of its samples weighs.
 */
#ifndef XT_IMPORT_PERF_EVENTS_H
#define XT_IMPORT_PERF_EVENTS_H

#include "base/intern.h"

struct perf_event {
	struct str name;    /* never freed, like the next */
	struct str cluster; /* on processors that count an event apart for each kind of core */
	uint64_t period;    /* for samples that do not give theirs */
	bool tracepoint;
};

/* A zeroed one is empty. */
struct perf_events {
	struct intern spellings;
	struct perf_event *items; /* by spelling */
	size_t capacity;
	size_t described;     /* how many the header lists */
	struct intern claims; /* the names that are taken, each with its cluster */
};

/* Takes what follows "# event : name = " in the header. */
void perf_events_describe(struct perf_events *events, struct str description);

/*
 * The event with this spelling, which may be empty. Two that would count the same work twice never
 * share a name: the later keeps its spelling. It lasts until the next call.
 */
const struct perf_event *perf_events_find(struct perf_events *events, struct str spelling,
					  bool has_period);

void perf_events_free(struct perf_events *events);

#endif
