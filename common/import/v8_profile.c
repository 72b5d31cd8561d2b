#include "import/v8_profile.h"

#include <math.h>

#include "base/map.h"
#include "sample/stack.h"

#define DAMAGED "; the profile is damaged"

static bool is_id(double id)
{
	return fabs(id) < 0x1p53 && id == (double)(int64_t)id;
}

static inline bool find_node(const struct map *places, double id, const char *role, uint32_t *place,
			     struct error *error)
{
	if (!is_id(id))
		return fail(error, "%s is not given as a node id" DAMAGED, role);
	*place = (uint32_t)map_get(places, (uint64_t)(int64_t)id) - 1;
	return *place != UINT32_MAX ||
	       fail(error, "%s has the unknown node id %.0f" DAMAGED, role, id);
}

static bool link_nodes(struct v8_profile *profile, struct map *places, struct error *error)
{
	struct v8_node *nodes = profile->nodes.items;

	for (size_t i = 0; i < profile->nodes.count; i++) {
		if (!is_id(nodes[i].id))
			return fail(error, "a node has no id" DAMAGED);
		if (map_get(places, (uint64_t)(int64_t)nodes[i].id))
			return fail(error, "two nodes have the id %.0f" DAMAGED, nodes[i].id);
		map_put(places, (uint64_t)(int64_t)nodes[i].id, i + 1);
		nodes[i].parent = V8_NO_PARENT;
	}
	for (size_t i = 0; i < profile->links.count; i++) {
		struct v8_link link = profile->links.items[i];
		uint32_t parent;
		uint32_t child;

		if (!find_node(places, link.parent, "a parent", &parent, error) ||
		    !find_node(places, link.child, "a child", &child, error))
			return false;
		if (nodes[child].parent != V8_NO_PARENT && nodes[child].parent != parent)
			return fail(
				error,
				"node %.0f has two parents, so the nodes form a cycle or are no "
				"tree" DAMAGED,
				link.child);
		nodes[child].parent = parent;
	}
	return true;
}

static bool measure_depths(struct v8_profile *profile, struct error *error)
{
	struct v8_node *nodes = profile->nodes.items;

	for (uint32_t i = 0; i < profile->nodes.count; i++) {
		uint32_t depth = 0;
		uint32_t at = i;

		for (; at != V8_NO_PARENT && !nodes[at].depth; at = nodes[at].parent)
			if (++depth > profile->nodes.count)
				return fail(error,
					    "the nodes form a cycle through node %.0f" DAMAGED,
					    nodes[at].id);
		depth += at == V8_NO_PARENT ? 0 : nodes[at].depth;
		for (at = i; at != V8_NO_PARENT && !nodes[at].depth; at = nodes[at].parent)
			nodes[at].depth = depth--;
	}
	return true;
}

static int compare_chunks(const void *first, const void *second)
{
	const struct v8_chunk *a = first;
	const struct v8_chunk *b = second;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->first, b->first);
}

/* Turns the deltas into times. The events of a trace may be in any order. */
static void add_up_deltas(struct v8_profile *profile)
{
	double time = 0;

	if (!profile->chunks.count)
		LIST_PUSH(profile->chunks, (struct v8_chunk){.count = profile->deltas.count});
	sort_array(profile->chunks.items, profile->chunks.count, sizeof(struct v8_chunk),
		   compare_chunks);
	for (size_t i = 0; i < profile->chunks.count; i++) {
		struct v8_chunk chunk = profile->chunks.items[i];

		for (size_t at = chunk.first; at < chunk.first + chunk.count; at++)
			profile->deltas.items[at] = time += profile->deltas.items[at];
	}
}

static double microseconds(const struct v8_profile *profile, double start_or_end)
{
	return start_or_end * (profile->nested ? 1e6 : 1);
}

/* The time of each sample, from the origin that this sets. NULL if the lists do not fit. */
static const double *find_times(struct v8_profile *profile, double *origin, struct error *error)
{
	bool deltas = profile->deltas.count || !profile->timestamps.count;
	struct v8_numbers *list = deltas ? &profile->deltas : &profile->timestamps;
	size_t count = profile->samples.count;
	double *times = list->items;

	if (list->count != count && (deltas || list->count != count + 1)) {
		fail(error, "its arrays are of unequal length: %zu samples, but %zu %s" DAMAGED,
		     count, list->count, deltas ? "timeDeltas" : "timestamps");
		return NULL;
	}
	*origin = microseconds(profile, profile->start);
	if (deltas) {
		add_up_deltas(profile);
		return times;
	}
	/* The old form rounds its start to a second. */
	if (profile->nested || isnan(*origin))
		*origin = times[0];
	for (size_t i = 0; i < list->count; i++)
		times[i] -= *origin;
	if (list->count == count)
		return times;

	/*
	 * An extra time is the start, unless it is the end time that DevTools makes up from the
	 * mean gap.
	 */
	double mean = (times[count - 1] - times[0]) / (double)(count > 1 ? count - 1 : 1);

	return fabs(times[count] - times[count - 1] - mean) < 1 ? times : times + 1;
}

static void merge(struct v8_tick *items, size_t middle, size_t end, struct v8_tick *spare)
{
	size_t first = middle;

	/* Few samples are out of order, and not by far. */
	while (first && items[first - 1].time > items[middle].time)
		first--;
	memcpy(spare, items + first, (middle - first) * sizeof(*items));
	for (size_t to = first, left = 0, right = middle; to < right; to++)
		items[to] = right < end && items[right].time < spare[left].time ? items[right++]
										: spare[left++];
}

/* Stable, which qsort is not. */
static void sort_ticks(struct v8_ticks *ticks)
{
	struct v8_tick *spare = xmalloc(ticks->count * sizeof(*spare));

	for (size_t run = 1; run < ticks->count; run *= 2)
		for (size_t at = 0; at + run < ticks->count; at += 2 * run)
			if (ticks->items[at + run - 1].time > ticks->items[at + run].time)
				merge(ticks->items + at, run,
				      ticks->count - at < 2 * run ? ticks->count - at : 2 * run,
				      spare);
	free(spare);
}

static uint64_t duration(const struct v8_profile *profile)
{
	double length = microseconds(profile, profile->end - profile->start);

	return length > 0 && length < V8_LONGEST ? (uint64_t)llround(length * 1000) : 0;
}

/*
 * Bun takes no samples while it waits, so whatever ran last would be given the wait. Its profiles
 * are known by a clock that counts from 1970, and by having no node for the engine.
 */
static void find_pauses(const struct v8_profile *profile, struct v8_ticks *ticks)
{
	const double year_2001 = 1e15;
	size_t count = ticks->count - 1;

	if (profile->has_engine || profile->nested || !(profile->start > year_2001) || !count)
		return;

	uint64_t *gaps = xcalloc(count, sizeof(*gaps));

	for (size_t i = 0; i < count; i++)
		ticks->paused += gaps[i] = v8_tick_weight(ticks, i);
	sort_numbers(gaps, count);
	ticks->usual = gaps[(count - 1) / 2];
	for (size_t i = 0; i < count; i++)
		ticks->paused -= v8_tick_weight(ticks, i);
	free(gaps);
}

static void time_last_tick(const struct v8_profile *profile, struct v8_ticks *ticks)
{
	int64_t first = ticks->items[0].time;
	int64_t span = ticks->items[ticks->count - 1].time - first;
	int64_t rest = (int64_t)duration(profile) - first;

	if (ticks->count > 1)
		ticks->last = ((uint64_t)span - ticks->paused) / (ticks->count - 1);
	else
		ticks->last = (uint64_t)(rest > 0 ? rest : first > 0 ? first : 0);
}

static bool take_samples(struct v8_profile *profile, const struct map *places,
			 struct v8_ticks *ticks, struct error *error)
{
	const double *times =
		profile->has_times ? find_times(profile, &ticks->origin, error) : NULL;

	if (error->message)
		return false;
	ticks->samples = ticks->count = profile->samples.count;
	ticks->items = xcalloc(ticks->count, sizeof(*ticks->items));
	for (size_t i = 0; i < ticks->count; i++) {
		struct v8_tick *tick = &ticks->items[i];

		if (!find_node(places, profile->samples.items[i], "a sample", &tick->node, error))
			return false;
		if (times && !(fabs(times[i]) < V8_LONGEST))
			return fail(error,
				    "the time of sample %zu is no number, or too large" DAMAGED,
				    i + 1);
		tick->time = times ? llround(times[i] * 1000) : 0;
		tick->count = 1;
	}
	ticks->timed = times != NULL;
	if (ticks->timed) {
		sort_ticks(ticks);
		find_pauses(profile, ticks);
		time_last_tick(profile, ticks);
	}
	return true;
}

static bool take_hits(const struct v8_profile *profile, struct v8_ticks *ticks, struct error *error)
{
	ticks->items = xcalloc(profile->nodes.count + 1, sizeof(*ticks->items));
	for (uint32_t i = 0; i < profile->nodes.count; i++) {
		const struct v8_node *node = &profile->nodes.items[i];

		if (!is_id(node->hits) || node->hits < 0 || node->hits > UINT32_MAX)
			return fail(error, "the hitCount of node %.0f is not a count" DAMAGED,
				    node->id);
		if (node->hits > 0)
			ticks->items[ticks->count++] = (struct v8_tick){0, i, (uint32_t)node->hits};
		ticks->samples += (uint64_t)node->hits;
	}
	return true;
}

/* A node takes a few bytes of the file, but each stage walks its whole stack. */
static bool check_depths(const struct v8_profile *profile, const struct v8_ticks *ticks,
			 struct error *error)
{
	bool *counted = xcalloc(profile->nodes.count, sizeof(*counted));
	uint64_t frames = 0;

	for (size_t i = 0; i < ticks->count && !error->message; i++) {
		uint32_t node = ticks->items[i].node;
		uint32_t depth = counted[node] ? 0 : profile->nodes.items[node].depth;

		counted[node] = true;
		frames += depth > STACK_DEEP ? depth : 0;
		if (depth > STACK_DEEPEST)
			fail(error, STACK_TOO_DEEP);
		else if (frames > STACK_MOST_DEEP_FRAMES)
			fail(error, STACKS_TOO_DEEP "; record less of the deep recursion");
	}
	free(counted);
	return !error->message;
}

static void use_up(struct v8_numbers *numbers)
{
	free(numbers->items);
	*numbers = (struct v8_numbers){0};
}

bool v8_profile_ticks(struct v8_profile *profile, struct v8_ticks *ticks, struct error *error)
{
	struct map places = {0};

	*ticks = (struct v8_ticks){.origin = NAN, .spread = duration(profile)};
	if (link_nodes(profile, &places, error) && measure_depths(profile, error)) {
		if (profile->samples.count || profile->deltas.count)
			take_samples(profile, &places, ticks, error);
		else
			take_hits(profile, ticks, error);
		check_depths(profile, ticks, error);
	}
	map_free(&places);
	use_up(&profile->samples);
	use_up(&profile->deltas);
	use_up(&profile->timestamps);
	return !error->message;
}

void v8_ticks_sum(struct v8_ticks *ticks, size_t nodes)
{
	if (!ticks->timed || ticks->count > UINT32_MAX)
		return;

	struct v8_tick *sums = xcalloc(nodes, sizeof(*sums));
	size_t count = 0;

	for (size_t i = 0; i < ticks->count; i++) {
		sums[ticks->items[i].node].time += (int64_t)v8_tick_weight(ticks, i);
		sums[ticks->items[i].node].count++;
	}
	for (uint32_t node = 0; node < nodes; node++)
		if (sums[node].count)
			sums[count++] = (struct v8_tick){sums[node].time, node, sums[node].count};
	free(ticks->items);
	*ticks = (struct v8_ticks){sums, count, .summed = true, .samples = ticks->samples};
}
