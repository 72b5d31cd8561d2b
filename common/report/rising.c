#include "report/rising.h"

#include <math.h>

#include "sample/origin.h"

enum { LEAST_SLICES = 2, LEAST_SAMPLES = 30 };

/* An excess must be this share of all that ran inside, and this many times the rate outside. */
static const double LEAST_SHARE = 0.05;
static const double LEAST_RATIO = 1.5;
/* A callee with this much of its caller's excess accounts for it. */
static const double MOST_OF = 0.8;

static uint64_t pair_key(uint64_t high, uint32_t low)
{
	return high << 32 | low;
}

static void add_weight(struct map *map, uint64_t key, uint64_t weight)
{
	if (weight)
		map_put(map, key, map_get(map, key) + weight);
}

void slices_add(struct slices *slices, const struct sample *sample)
{
	const struct edges *edges = slices->edges;
	size_t slice = 0;

	if (edges->count < 2 || !sample->has_time || sample->time < edges->items[0] ||
	    sample->time >= edges->items[edges->count - 1])
		return;
	for (size_t end = edges->count - 1; end - slice > 1;) {
		size_t middle = (slice + end) / 2;

		*(sample->time < edges->items[middle] ? &end : &slice) = middle;
	}
	slices->samples++;
	GROW(slices->last_samples.items, slices->last_samples.capacity, function_limit());
	add_weight(&slices->weights, pair_key(slice, 0), sample->weight);
	for (size_t i = 0; i < sample->stack.depth; i++) {
		function_id function = frame_at(sample->stack.frames[i])->function;

		if (slices->last_samples.items[function] != slices->samples)
			add_weight(&slices->weights, pair_key(slice, function), sample->weight);
		slices->last_samples.items[function] = slices->samples;
	}
}

void slices_finish(struct slices *slices, const struct summed_stacks *stacks, size_t skipped_roots)
{
	struct map calls = {0};

	slices->callers.count = function_limit();
	GROW(slices->callers.items, slices->callers.capacity, slices->callers.count);
	for (size_t i = 0; i < stacks->count; i++) {
		const struct summed_stack *stack = &stacks->items[i];

		for (size_t at = skipped_roots + 1; at < stack->depth; at++) {
			function_id caller = stack->functions[at - 1];
			function_id callee = stack->functions[at];
			function_id *best = &slices->callers.items[callee];

			if (caller == callee)
				continue;
			add_weight(&calls, pair_key(caller, callee), stack->weight);
			if (map_get(&calls, pair_key(caller, callee)) >
			    map_get(&calls, pair_key(*best, callee)))
				*best = caller;
		}
	}
	map_free(&calls);
}

void slices_free(struct slices *slices)
{
	map_free(&slices->weights);
	free(slices->last_samples.items);
	free(slices->callers.items);
}

/* The slices as two groups: outside and inside. */
struct split {
	bool *inside;
	double *seconds; /* 0 for one that is in neither */
	size_t counts[2];
};

struct moments {
	double weight[2];
	double squares;	 /* of the rate of each slice, times its seconds */
	double roots[2]; /* the same of its square root */
};

static struct split split_slices(const struct edges *edges, const struct intervals sides[2],
				 uint64_t end, double seconds[2])
{
	struct split split = {xcalloc(edges->count + 1, sizeof(bool)),
			      xcalloc(edges->count + 1, sizeof(double))};

	for (size_t i = 0; i + 1 < edges->count && edges->items[i] < end; i++) {
		uint64_t start = edges->items[i];
		uint64_t length = (edges->items[i + 1] < end ? edges->items[i + 1] : end) - start;
		bool side = intervals_hold(&sides[1], ANY_PROCESS, start + length / 2);

		if (!side && !intervals_hold(&sides[0], ANY_PROCESS, start + length / 2))
			continue;
		split.inside[i] = side;
		split.seconds[i] = (double)length / 1e9;
		split.counts[side]++;
		seconds[side] += split.seconds[i];
	}
	return split;
}

/*
 * A field may keep rising into the slice that ends lower, so that slice counts only if there are no
 * others.
 */
static void drop_turns(struct split *split, size_t count, double seconds[2])
{
	size_t turns = 0;

	for (size_t i = 1; i < count; i++)
		turns += split->inside[i - 1] && !split->inside[i] && split->seconds[i] > 0;
	if (split->counts[0] < 2 * turns || split->counts[0] <= turns + LEAST_SLICES)
		return;
	split->counts[0] -= turns;
	for (size_t i = 1; i < count; i++)
		if (split->inside[i - 1] && !split->inside[i]) {
			seconds[0] -= split->seconds[i];
			split->seconds[i] = 0;
		}
}

static struct excess excess_of(const struct contrast *contrast, const struct moments *moments,
			       function_id function)
{
	return (struct excess){function, moments[function].weight[1] / contrast->seconds[1],
			       moments[function].weight[0] / contrast->seconds[0]};
}

static double gain_of(const struct excess *excess)
{
	return excess->inside - excess->outside;
}

/*
 * Student's t over the slices. The bar is high because many functions and fields are tried, and
 * higher where few slices show how much the rate varies.
 */
static bool means_differ(const struct split *split, const double seconds[2], const double sums[2],
			 double squares, double least_spread)
{
	double means[2] = {sums[0] / seconds[0], sums[1] / seconds[1]};
	double freedom = (double)(split->counts[0] + split->counts[1] - 2);
	double spread = (squares - sums[0] * means[0] - sums[1] * means[1]) / freedom;
	double variance = fmax(spread, least_spread) * (1 / seconds[0] + 1 / seconds[1]);

	return means[1] - means[0] >= (3.5 + 2 / freedom) * sqrt(variance);
}

/*
 * A few slices at many times the rate of the rest, as when a busy machine frees up, hide any excess
 * in the rates but not in their roots. Neither spread is taken as less than the noise of counting
 * samples.
 */
static bool is_beyond_chance(const struct contrast *contrast, const struct split *split,
			     const struct excess *excess, const struct moments *of, double grain)
{
	const double *seconds = contrast->seconds;

	return gain_of(excess) >= LEAST_SHARE * contrast->all.inside &&
	       excess->inside >= LEAST_RATIO * excess->outside &&
	       gain_of(excess) * seconds[1] >= (double)LEAST_SAMPLES * grain &&
	       (means_differ(split, seconds, of->weight, of->squares, grain * excess->inside) ||
		means_differ(split, seconds, of->roots, of->weight[0] + of->weight[1], grain / 4));
}

bool function_is_own(function_id id)
{
	const struct function *function = function_at(id);

	return !function_is_unnamed(function) && !image_is_system(function->image) &&
	       !function_is_library(function->name) && !str_starts(function->name, "__");
}

static int compare_gains(const void *first, const void *second)
{
	const struct excess *a = first;
	const struct excess *b = second;

	return gain_of(a) != gain_of(b) ? COMPARE(gain_of(b), gain_of(a))
					: str_compare(function_at(a->function)->name,
						      function_at(b->function)->name);
}

/*
 * A library callee never replaces the user's own function, which is the one that the user can
 * change.
 */
static void drop_callers(const struct slices *slices, struct contrast *contrast)
{
	struct excess *found = contrast->functions.items;
	size_t count = contrast->functions.count;
	double *passed_on = xcalloc(slices->callers.count, sizeof(*passed_on));

	for (size_t i = 0; i < count; i++) {
		function_id callee = found[i].function;
		function_id caller = slices->callers.items[callee];

		/* Callers may form a cycle. */
		for (size_t step = 0; caller && caller != callee && step < count; step++) {
			if (function_is_own(callee) || !function_is_own(caller))
				passed_on[caller] = fmax(passed_on[caller], gain_of(&found[i]));
			caller = slices->callers.items[caller];
		}
	}
	contrast->functions.count = 0;
	for (size_t i = 0; i < count; i++)
		if (passed_on[found[i].function] < MOST_OF * gain_of(&found[i]))
			found[contrast->functions.count++] = found[i];
	if (!contrast->functions.count)
		contrast->functions.count = count;
	sort_array(found, contrast->functions.count, sizeof(*found), compare_gains);
	free(passed_on);
}

struct contrast slices_contrast(const struct slices *slices, const struct intervals sides[2],
				uint64_t end, const struct totals *totals)
{
	struct contrast contrast = {0};
	struct split split = split_slices(slices->edges, sides, end, contrast.seconds);
	struct moments *moments = xcalloc(slices->callers.count + 1, sizeof(*moments));
	double grain = totals->squares / (double)totals->weight;

	drop_turns(&split, slices->edges->count, contrast.seconds);
	for (size_t i = 0; slices->weights.slots && i <= slices->weights.mask; i++) {
		const struct map_slot *slot = &slices->weights.slots[i];
		double weight = (double)slot->value;
		size_t slice = slot->key >> 32;

		if (!slot->value || split.seconds[slice] == 0)
			continue;

		struct moments *of = &moments[(function_id)slot->key];

		of->weight[split.inside[slice]] += weight;
		of->roots[split.inside[slice]] += sqrt(weight * split.seconds[slice]);
		of->squares += weight * weight / split.seconds[slice];
	}
	contrast.testable =
		split.counts[0] >= LEAST_SLICES && split.counts[1] >= LEAST_SLICES &&
		moments->weight[0] + moments->weight[1] >= (double)LEAST_SAMPLES * grain;
	if (contrast.testable)
		contrast.all = excess_of(&contrast, moments, 0);
	for (function_id id = 1; contrast.testable && id < slices->callers.count; id++) {
		struct excess excess = excess_of(&contrast, moments, id);

		if (gain_of(&excess) > 0 &&
		    is_beyond_chance(&contrast, &split, &excess, &moments[id], grain))
			LIST_PUSH(contrast.functions, excess);
	}
	drop_callers(slices, &contrast);
	free(moments);
	free(split.inside);
	free(split.seconds);
	return contrast;
}
