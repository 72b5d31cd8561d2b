#include "render/flame_diff.h"

#include <math.h>

#include "base/map.h"
#include "render/flame_profile.h"

enum { BEFORE, AFTER };

struct flame_diff {
	const struct comparison *comparison;
	const struct summed_stacks *before; /* sorted, and not as text */

	struct summed_stacks gone; /* those of `before` with a function that is gone */
	const struct flame *flame;
	function_id *identities[2];
	uint64_t *weights_before; /* of each call in the first tree */
};

/* Without sample counts nothing can be tested, and a change of this many percent is shown. */
#define PLAIN_CHANGE 5.0

enum shade { NEW, SLOWER, SLOWER_CALLS, SAME, FASTER_CALLS, FASTER, GONE, CONTEXT };

static const struct flame_paint shades[] = {
	[NEW] = {0xffb020, STR_INIT("new"), NEW},
	[SLOWER] = {0xf7786b, STR_INIT("slower"), SLOWER},
	[SLOWER_CALLS] = {0xfbcfc8, STR_INIT("slower in callees"), SLOWER_CALLS},
	[SAME] = {0xe2e2e2, STR_INIT("same"), SAME},
	[FASTER_CALLS] = {0xc9e0f7, STR_INIT("faster in callees"), FASTER_CALLS},
	[FASTER] = {0x74b0f0, STR_INIT("faster"), FASTER},
	[GONE] = {0x6fcdb0, STR_INIT("gone"), GONE},
	[CONTEXT] = {0xeeeeec},
};

static enum verdict shown_verdict(const struct change *change)
{
	if (change->verdict != VERDICT_NONE)
		return change->verdict;
	if (change->before == change->after)
		return VERDICT_SAME;
	if (change->before == 0 || change->after == 0)
		return change->after == 0 ? VERDICT_GONE : VERDICT_NEW;
	if (fabs(change_pct(change)) < PLAIN_CHANGE)
		return VERDICT_SAME;
	return change->after > change->before ? VERDICT_SLOWER : VERDICT_FASTER;
}

static bool is_mostly_own(const struct compared *row)
{
	return 2 * fabs(row->self.after - row->self.before) >=
	       fabs(row->total.after - row->total.before);
}

static enum shade shade_of(const struct compared *row)
{
	enum verdict self = row ? shown_verdict(&row->self) : VERDICT_SAME;
	enum verdict total = row ? shown_verdict(&row->total) : VERDICT_SAME;

	if (total == VERDICT_NEW || total == VERDICT_GONE)
		return total == VERDICT_NEW ? NEW : GONE;
	if (verdict_is_change(self) && (!verdict_is_change(total) || is_mostly_own(row)))
		return row->self.after > row->self.before ? SLOWER : FASTER;
	if (verdict_is_change(total))
		return total == VERDICT_SLOWER ? SLOWER_CALLS : FASTER_CALLS;
	return SAME;
}

static function_id identity_of(const struct flame_diff *diff, size_t run, function_id function)
{
	function_id *identity = &diff->identities[run][function];

	if (!*identity)
		*identity = comparison_identity(diff->comparison,
						run == AFTER ? diff->comparison->runs[BEFORE] : 0,
						function);
	return *identity;
}

static size_t run_of(const struct flame_diff *diff, const struct flame_tree *tree)
{
	return tree == diff->flame->trees ? AFTER : BEFORE;
}

static const struct compared *row_of(const struct flame_diff *diff, size_t run,
				     function_id function)
{
	return comparison_find(diff->comparison, identity_of(diff, run, function));
}

static struct flame_paint paint_by_verdict(const void *context, const struct flame_tree *tree,
					   size_t call)
{
	size_t run = run_of(context, tree);
	enum shade shade = shade_of(row_of(context, run, tree->calls.items[call].function));

	return shades[run == BEFORE && shade != GONE ? CONTEXT : shade];
}

static void add_change(struct buf *to, const struct flame_diff *diff, const struct change *change)
{
	enum basis basis = diff->comparison->basis;
	enum unit unit = basis == BASIS_SHARE ? UNIT_PERCENT : diff->flame->unit;

	unit_add_number(to, unit, change->before);
	buf_add(to, STR(" → "));
	unit_add_number(to, unit, change->after);
	buf_add(to, basis == BASIS_RATE ? STR(" a second") : STR(""));
	if (change->before > 0)
		buf_printf(to, ", %+.1f%%", change_pct(change));
	if (change->verdict != VERDICT_NONE)
		buf_printf(to, ", %s", verdict_name(change->verdict));
}

/* Unnamed frames that were pooled cannot be followed from one build to the other. */
static bool is_pooled(const struct flame_diff *diff, function_id function)
{
	function_id identity = identity_of(diff, AFTER, function);

	return !str_eq(function_at(identity)->name, function_at(function)->name);
}

static void describe_change(struct buf *to, const void *context, const struct flame_tree *tree,
			    size_t call)
{
	const struct flame_diff *diff = context;
	function_id function = tree->calls.items[call].function;
	const struct compared *row = row_of(diff, run_of(diff, tree), function);

	if (run_of(diff, tree) == AFTER && !is_pooled(diff, function)) {
		buf_add(to, STR("\nhere before: "));
		unit_add_number(to, diff->flame->unit, (double)diff->weights_before[call]);
	}
	if (row && (row->self.before > 0 || row->self.after > 0)) {
		buf_add(to, STR("\nfunction's self: "));
		add_change(to, diff, &row->self);
	}
	if (row && (row->total.before != row->self.before || row->total.after != row->self.after)) {
		buf_add(to, STR("\nfunction's total: "));
		add_change(to, diff, &row->total);
	}
}

static void find_gone(struct flame_diff *diff, struct flame_tree *tree)
{
	enum { UNKNOWN, STAYS, GOES };
	uint8_t *fates = xcalloc(function_limit(), sizeof(*fates));

	for (size_t i = 0; i < diff->before->count; i++) {
		const struct summed_stack *stack = &diff->before->items[i];

		for (size_t j = 0; j < stack->depth; j++) {
			function_id function = stack->functions[j];

			if (fates[function] == UNKNOWN)
				fates[function] = shade_of(row_of(diff, BEFORE, function)) == GONE
							  ? GOES
							  : STAYS;
			if (fates[function] == GOES) {
				LIST_PUSH(diff->gone, *stack);
				tree->weight += stack->weight;
				break;
			}
		}
	}
	free(fates);
}

/* Gives the flame its scheme and subtitle, and a tree for `gone`, without calls, if it has any. */
static void begin(struct flame_diff *diff, struct flame *flame, uint64_t weight_before)
{
	const struct comparison *comparison = diff->comparison;
	struct buf *subtitle = &flame->subtitle;

	diff->flame = flame;
	for (size_t run = BEFORE; run <= AFTER; run++)
		diff->identities[run] = xcalloc(function_limit(), sizeof(function_id));
	flame->scheme = (struct flame_scheme){paint_by_verdict, describe_change, diff};
	flame->trees[1] =
		(struct flame_tree){.name = STR("gone, as it was before"),
				    .whole = weight_before,
				    .scale = comparison->scale[BEFORE] / comparison->scale[AFTER]};
	find_gone(diff, &flame->trees[1]);
	flame->tree_count = flame->trees[1].weight ? 2 : 1;

	if (comparison->basis == BASIS_SHARE) {
		buf_add(subtitle, STR("; compared by share, which is not speed"));
	} else {
		buf_add(subtitle, STR("; overall "));
		add_change(subtitle, diff, &comparison->overall);
	}
	if (comparison->samples[BEFORE] == 0 || comparison->samples[AFTER] == 0)
		buf_add(subtitle, STR("; no sample counts, so colours may be noise"));
	if (flame->tree_count > 1) {
		buf_add(subtitle, STR("; on the right, "));
		unit_add_number(subtitle, flame->unit, (double)flame->trees[1].weight);
		buf_add(subtitle, STR(" gone"));
	}
}

/* Call once the first tree has its calls. */
static void match_calls(struct flame_diff *diff)
{
	const struct call_tree *calls = &diff->flame->trees[0].calls;
	uint64_t *path = xcalloc(calls->count + 1, sizeof(*path)); /* callers, as places + 1 */
	struct map callees = {0}; /* a caller and an identity -> a place + 1 */

	diff->weights_before = xcalloc(calls->count + 1, sizeof(*diff->weights_before));
	for (size_t i = 0; i < calls->count; i++) {
		const struct call_node *node = &calls->items[i];

		path[node->depth + 1] = i + 1;
		map_put(&callees,
			path[node->depth] << 32 | identity_of(diff, AFTER, node->function), i + 1);
	}
	for (size_t i = 0; i < diff->before->count; i++) {
		const struct summed_stack *stack = &diff->before->items[i];
		uint64_t call = 0;

		for (size_t j = 0; j < stack->depth; j++) {
			call = map_get(&callees,
				       call << 32 | identity_of(diff, BEFORE, stack->functions[j]));
			if (!call)
				break;
			diff->weights_before[call - 1] += stack->weight;
		}
	}
	map_free(&callees);
	free(path);
}

void flame_diff_draw(struct flame *flame, const struct comparison *comparison,
		     struct stack_set *const stacks[2], uint64_t weight_before,
		     const struct totals *after, double least_pixels)
{
	struct flame_diff diff = {comparison, stack_set_sort(stacks[BEFORE], false)};

	flame_begin(flame, after);
	begin(&diff, flame, weight_before);
	flame_grow(flame, 0, stack_set_sort(stacks[AFTER], false), least_pixels);
	if (flame->tree_count > 1)
		flame_grow(flame, 1, &diff.gone, least_pixels);
	match_calls(&diff);
	flame_write(flame);
	flame->scheme = (struct flame_scheme){0};
	free(diff.gone.items);
	free(diff.identities[BEFORE]);
	free(diff.identities[AFTER]);
	free(diff.weights_before);
}
