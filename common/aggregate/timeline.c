#include "aggregate/timeline.h"

#include "base/hash.h"
#include "base/intern.h"
#include "base/number.h"

/* A tenth of this is still more than any picture is wide. */
enum { MOST_PICTURE_BUCKETS = 50000 };

struct timeline *timeline_new(const struct timeline_spec *spec)
{
	struct timeline *timeline = NEW(struct timeline);

	timeline->spec = spec;
	timeline->bucket_ns = spec->bucket_ns;
	timeline->first = UINT64_MAX;
	timeline->ranking = ranking_new(&spec->lanes);
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	ranking_free(timeline->ranking);
	index_free(&timeline->numbers);
	free(timeline->buckets.items);
	free(timeline->lanes.items);
	free(timeline);
}

static void add_bucket(struct timeline *timeline, struct bucket more)
{
	uint64_t hash = hash_mix(more.lane, more.index);
	struct index_search search = index_search(&timeline->numbers, hash);

	for (uint32_t number; (number = index_next(&search));) {
		struct bucket *bucket = &timeline->buckets.items[number - 1];

		if (bucket->index == more.index && bucket->lane == more.lane) {
			bucket->weight += more.weight;
			bucket->samples += more.samples;
			return;
		}
	}
	LIST_PUSH(timeline->buckets, more);
	index_add(&timeline->numbers, hash, timeline->buckets.count);
	timeline->first = more.index < timeline->first ? more.index : timeline->first;
	timeline->last = more.index > timeline->last ? more.index : timeline->last;
}

/* This works in place, since no more new buckets are written than old ones have been read. */
static void coarsen(struct timeline *timeline)
{
	size_t count = timeline->buckets.count;

	index_free(&timeline->numbers);
	timeline->buckets.count = 0;
	timeline->bucket_ns *= 10;
	timeline->first /= 10;
	timeline->last /= 10;
	for (size_t i = 0; i < count; i++) {
		struct bucket bucket = timeline->buckets.items[i];

		bucket.index /= 10;
		add_bucket(timeline, bucket);
	}
}

bool timeline_add(struct timeline *timeline, const struct sample *sample, struct error *error)
{
	if (!sample->has_time)
		return fail(error, "a sample has no time; folded stacks, reports of sample, Deep "
				   "Copy and the rows of xt-samples --merge have none");
	if (!ranking_add(timeline->ranking, sample, error))
		return false;
	add_bucket(timeline, (struct bucket){sample->time / timeline->bucket_ns,
					     ranking_last_row(timeline->ranking), sample->weight,
					     sample->count});
	while (timeline->spec->may_coarsen &&
	       timeline->last - timeline->first > MOST_PICTURE_BUCKETS)
		coarsen(timeline);
	return true;
}

/* "7 P" for a core, "Main Thread 5001" for a thread. */
static struct str label_of(const struct timeline *timeline, const struct ranked *row)
{
	struct buf label = {0};

	for (struct str rest = ranked_label(&timeline->spec->lanes, row); rest.size;) {
		struct str field = str_cut(&rest, '\t');

		if (field.size)
			buf_add_item(&label, " ", field);
	}

	struct str kept = str_keep(label.size ? buf_str(&label) : STR("[unknown]"));

	buf_free(&label);
	return kept;
}

struct numbered_lane {
	struct lane lane;
	uint32_t number;
	uint64_t order; /* its name, if that is a number */
};

static int compare_lanes(const void *first, const void *second)
{
	const struct numbered_lane *a = first;
	const struct numbered_lane *b = second;

	if (a->order != b->order)
		return COMPARE(a->order, b->order);
	return a->lane.weight != b->lane.weight ? COMPARE(b->lane.weight, a->lane.weight)
						: str_compare(a->lane.key, b->lane.key);
}

static int compare_buckets(const void *first, const void *second)
{
	const struct bucket *a = first;
	const struct bucket *b = second;

	return a->index != b->index ? COMPARE(a->index, b->index) : COMPARE(a->lane, b->lane);
}

bool timeline_finish(struct timeline *timeline, struct error *error)
{
	const struct ranked_list *rows = ranking_finish(timeline->ranking, error);

	if (!rows)
		return false;

	struct numbered_lane *lanes = xcalloc(rows->count, sizeof(*lanes));
	uint32_t *places = xcalloc(rows->count, sizeof(*places));
	size_t count = 0;

	/* A function that only calls others has a row, but no bucket. */
	for (size_t i = 0; i < timeline->buckets.count; i++)
		places[timeline->buckets.items[i].lane] = 1;
	for (uint32_t i = 0; i < rows->count; i++) {
		const struct ranked *row = &rows->items[i];
		struct str key = row->key;

		if (!places[i])
			continue;
		lanes[count] = (struct numbered_lane){
			{key, label_of(timeline, row), row->tally.self}, i, UINT64_MAX};
		parse_u64(str_cut(&key, '\t'), &lanes[count].order);
		count++;
	}
	sort_array(lanes, count, sizeof(*lanes), compare_lanes);
	for (uint32_t i = 0; i < count; i++) {
		places[lanes[i].number] = i;
		LIST_PUSH(timeline->lanes, lanes[i].lane);
	}
	for (size_t i = 0; i < timeline->buckets.count; i++)
		timeline->buckets.items[i].lane = places[timeline->buckets.items[i].lane];
	sort_array(timeline->buckets.items, timeline->buckets.count, sizeof(struct bucket),
		   compare_buckets);
	free(lanes);
	free(places);
	return true;
}

static void *create(const void *spec)
{
	return timeline_new(spec);
}

static bool add(void *timeline, const struct sample *sample, struct error *error)
{
	return timeline_add(timeline, sample, error);
}

static void destroy(void *timeline)
{
	timeline_free(timeline);
}

struct collector timeline_collector(const struct timeline_spec *spec)
{
	return (struct collector){create, add, destroy, spec, ranking_sample_flags(&spec->lanes)};
}
