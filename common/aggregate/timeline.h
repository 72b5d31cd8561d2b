/* Weight over time, in lanes. */
#ifndef XT_AGGREGATE_TIMELINE_H
#define XT_AGGREGATE_TIMELINE_H

#include "aggregate/profile.h"
#include "aggregate/ranking.h"
#include "base/index.h"

struct timeline_spec {
	struct ranking_spec lanes;
	uint64_t bucket_ns;
	/* It is for a picture, so buckets may grow tenfold whenever there are far too many. */
	bool may_coarsen;
};

/* Only those that hold a sample exist. */
struct bucket {
	uint64_t index; /* its start is index * bucket_ns */
	uint32_t lane;
	uint64_t weight;
	uint64_t samples;
};

struct lane {
	struct str key;	  /* the fields that ranking_key_names lists, separated by tabs */
	struct str label; /* kept until the program ends */
	uint64_t weight;
};

struct timeline {
	const struct timeline_spec *spec;
	uint64_t bucket_ns;
	uint64_t first; /* index, like the next */
	uint64_t last;
	LIST(struct bucket) buckets;
	LIST(struct lane) lanes;

	struct ranking *ranking;
	struct index numbers; /* of `buckets` */
};

/* The spec must outlive the timeline. */
struct timeline *timeline_new(const struct timeline_spec *spec);
struct collector timeline_collector(const struct timeline_spec *spec);
void timeline_free(struct timeline *timeline);
bool timeline_add(struct timeline *timeline, const struct sample *sample, struct error *error);

/*
 * Fills in the lanes: those with numbers for names in that order, and others heaviest first. Sorts
 * the buckets by time and then lane.
 */
bool timeline_finish(struct timeline *timeline, struct error *error);

#endif
