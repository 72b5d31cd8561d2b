#include "judge/blame.h"

#include <math.h>

#include "base/map.h"

/* If one function has more of a rise than this, its callers only inherit the rise. */
#define MOST_OF_ONE (2.0 / 3)
/* Stricter than for a total, as moved work gives many callers a rise that has to be tested. */
#define CALLER_LEVEL 0.004

static int compare_calls(const void *first, const void *second)
{
	const struct call_change *a = first;
	const struct call_change *b = second;

	return a->caller != b->caller ? COMPARE(a->caller, b->caller)
				      : COMPARE(a->callee, b->callee);
}

/* The function's row + 1, or 0 if it has none. `known` remembers the answers. */
static uint32_t place_of(const struct comparison *comparison, size_t run, function_id function,
			 uint32_t *known)
{
	if (!known[function]) {
		const struct compared *row =
			comparison_find(comparison, comparison_identity(comparison, run, function));

		known[function] = row ? (uint32_t)(row - comparison->rows.items) + 1 : 0;
	}
	return known[function];
}

static void gather_run(struct comparison *comparison, size_t run, struct calls *calls,
		       struct map *places)
{
	size_t side = run >= comparison->runs[0];
	double scale = (side ? 1 : -1) /
		       (comparison->design.runs[run].divisor * (double)comparison->runs[side]);
	uint32_t *known = xcalloc(function_limit(), sizeof(*known));
	size_t count;
	const struct call_sum *sums = calls_finish(calls, &count);

	for (size_t i = 0; i < count; i++) {
		uint32_t caller = place_of(comparison, run, sums[i].caller, known);
		uint32_t callee = place_of(comparison, run, sums[i].callee, known);
		uint64_t pair = (uint64_t)caller << 32 | callee;

		if (!caller || !callee)
			continue;
		if (!map_get(places, pair)) {
			LIST_PUSH(comparison->calls, (struct call_change){caller - 1, callee - 1});
			map_put(places, pair, comparison->calls.count);
		}
		comparison->calls.items[map_get(places, pair) - 1].rise +=
			scale * (double)sums[i].weight;
	}
	free(known);
}

static double rise_of(const struct change *change)
{
	return change->after - change->before;
}

void blame_gather(struct comparison *comparison, const struct compared_run *runs)
{
	struct map places = {0};
	bool any_rose = false;

	for (size_t i = 0; i < comparison->rows.count; i++)
		any_rose |= change_exceeds(&comparison->rows.items[i].total, 0);
	for (size_t i = 0; i < comparison->design.count && any_rose; i++)
		if (runs[i].calls)
			gather_run(comparison, i, runs[i].calls, &places);
	sort_array(comparison->calls.items, comparison->calls.count, sizeof(struct call_change),
		   compare_calls);
	map_free(&places);
}

struct suspect {
	size_t first_call; /* its calls are those from here to `end_call` */
	size_t end_call;
	size_t next_call; /* that the search has not followed */
	enum { UNSEEN, OPEN, SETTLED } state;
	bool is_called;
	double callers_rise; /* the largest in the total of any of its callers */
	double rise;	     /* in it and under it, that nothing has been blamed for */
	double largest;	     /* the largest part of that rise that is one function's */
};

struct inquiry {
	const struct comparison *comparison;
	double min_pct;
	double limit;
	struct suspect *suspects; /* by row, like `blamed` */
	bool *blamed;
};

static bool is_breach(const struct inquiry *inquiry, const struct compared *row,
		      const struct change *change)
{
	return compared_has_share(row, change->after, inquiry->min_pct) &&
	       change_exceeds(change, inquiry->limit);
}

/* Tests the total of a row as if the rest of its rise had been there in the baseline too. */
static struct change judge_part(const struct comparison *comparison, size_t row, double part)
{
	const struct design *design = &comparison->design;
	double rest = rise_of(&comparison->rows.items[row].total) - part;
	struct run_sum *sums = xcalloc(design->count, sizeof(*sums));

	memcpy(sums, comparison_total_sums(comparison, row), design->count * sizeof(*sums));
	for (size_t i = 0; i < design->before; i++) {
		double more = rest * comparison->whole_sums[i].sum / comparison->overall.before;

		run_sum_add(&sums[i],
			    (struct run_sum){more, more * design->runs[i].grain, AMOUNT_NONE});
	}

	struct change change = change_measure(design, sums);

	change_judge(&change);
	free(sums);
	return change;
}

static bool is_to_blame(const struct inquiry *inquiry, size_t at)
{
	const struct compared *row = &inquiry->comparison->rows.items[at];
	const struct suspect *suspect = &inquiry->suspects[at];
	double rise = fmin(suspect->rise, rise_of(&row->total));

	if (!is_breach(inquiry, row, &row->total) || rise <= 0 ||
	    suspect->largest > MOST_OF_ONE * suspect->rise)
		return false;
	/* New functions that cost their caller nothing are old ones under other names. */
	if (row->total.before == 0 && suspect->callers_rise < rise / 2)
		return false;

	struct change part = judge_part(inquiry->comparison, at, rise);

	return !(part.p > CALLER_LEVEL) && change_exceeds(&part, inquiry->limit);
}

/* Its callees are settled, but for those that call it in turn, which pass it nothing. */
static void settle(struct inquiry *inquiry, size_t at)
{
	const struct compared *row = &inquiry->comparison->rows.items[at];
	struct suspect *suspect = &inquiry->suspects[at];

	if (!is_breach(inquiry, row, &row->self))
		suspect->rise = suspect->largest = rise_of(&row->self);
	for (size_t i = suspect->first_call; i < suspect->end_call; i++) {
		const struct call_change *call = &inquiry->comparison->calls.items[i];
		const struct suspect *callee = &inquiry->suspects[call->callee];
		double moved = callee->state == SETTLED ? call->rise : 0;

		/* A callee that was moved here passes on its falls too, so that noise cancels. */
		suspect->rise += fmax(-fabs(moved), fmin(callee->rise, fmax(moved, 0)));
		suspect->largest = fmax(suspect->largest, fmin(callee->largest, moved));
	}
	inquiry->blamed[at] = is_to_blame(inquiry, at);
	if (inquiry->blamed[at])
		suspect->rise = suspect->largest = 0;
	suspect->state = SETTLED;
}

/* Settles callees before their callers. `path` has room for every row. */
static void search_from(struct inquiry *inquiry, size_t root, size_t *path)
{
	size_t depth = 0;

	if (inquiry->suspects[root].state == UNSEEN)
		path[depth++] = root;
	while (depth) {
		struct suspect *suspect = &inquiry->suspects[path[depth - 1]];

		suspect->state = OPEN;
		if (suspect->next_call == suspect->end_call) {
			settle(inquiry, path[--depth]);
			continue;
		}

		size_t callee = inquiry->comparison->calls.items[suspect->next_call++].callee;

		if (inquiry->suspects[callee].state == UNSEEN)
			path[depth++] = callee;
	}
}

static void link_suspects(struct suspect *suspects, const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->calls.count; i++) {
		const struct call_change *call = &comparison->calls.items[i];
		struct suspect *caller = &suspects[call->caller];
		struct suspect *callee = &suspects[call->callee];

		if (!caller->end_call)
			caller->first_call = caller->next_call = i;
		caller->end_call = i + 1;
		callee->is_called = true;
		callee->callers_rise = fmax(callee->callers_rise,
					    rise_of(&comparison->rows.items[call->caller].total));
	}
	for (size_t i = 0; i < comparison->rows.count; i++)
		if (!suspects[i].is_called)
			suspects[i].callers_rise = rise_of(&comparison->overall);
}

bool *blame_callers(const struct comparison *comparison, double min_pct, double limit)
{
	size_t count = comparison->rows.count;
	bool *blamed = xcalloc(count, sizeof(*blamed));

	if (!comparison->calls.count)
		return blamed;

	struct suspect *suspects = xcalloc(count, sizeof(*suspects));
	struct inquiry inquiry = {comparison, min_pct, limit, suspects, blamed};
	size_t *path = xcalloc(count, sizeof(*path));

	link_suspects(suspects, comparison);
	for (size_t i = 0; i < count; i++)
		if (!suspects[i].is_called)
			search_from(&inquiry, i, path);
	for (size_t i = 0; i < count; i++)
		search_from(&inquiry, i, path);
	free(path);
	free(suspects);
	return blamed;
}
