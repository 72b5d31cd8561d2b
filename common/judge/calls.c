#include "judge/calls.h"

#include "base/map.h"

/* Most functions have one caller, so the last call is kept here to spare a look-up. */
struct callee {
	uint64_t last_sample;
	uint64_t weight; /* of the calls from `caller` that are not in the sums yet */
	function_id caller;
};

struct calls {
	LIST(struct call_sum) sums;
	struct map places;	     /* caller and callee -> index + 1 */
	LIST(struct callee) callees; /* by function */
	uint64_t samples;
};

static void *create_calls(const void *spec)
{
	(void)spec;
	return NEW(struct calls);
}

static NOINLINE void settle_callee(struct calls *calls, function_id id)
{
	struct callee *callee = &calls->callees.items[id];
	uint64_t pair = (uint64_t)callee->caller << 32 | id;

	if (!callee->weight)
		return;

	uint64_t place = map_get(&calls->places, pair);

	if (!place) {
		LIST_PUSH(calls->sums, (struct call_sum){callee->caller, id});
		place = calls->sums.count;
		map_put(&calls->places, pair, place);
	}
	calls->sums.items[place - 1].weight += callee->weight;
	callee->weight = 0;
}

static bool add_calls(void *state, const struct sample *sample, struct error *error)
{
	struct calls *calls = state;
	function_id caller = 0;

	(void)error;
	calls->samples++;
	GROW(calls->callees.items, calls->callees.capacity, function_limit());
	for (size_t i = 0; i < sample->stack.depth; i++) {
		function_id id = frame_at(sample->stack.frames[i])->function;
		struct callee *callee = &calls->callees.items[id];

		if (i && callee->last_sample != calls->samples) {
			if (callee->caller != caller)
				settle_callee(calls, id);
			callee->caller = caller;
			callee->weight += sample->weight;
		}
		callee->last_sample = calls->samples;
		caller = id;
	}
	return true;
}

static void destroy_calls(void *state)
{
	struct calls *calls = state;

	free(calls->sums.items);
	map_free(&calls->places);
	free(calls->callees.items);
	free(calls);
}

struct collector calls_collector(void)
{
	return (struct collector){create_calls, add_calls, destroy_calls,
				  .flags = SAMPLES_WITH_STACKS | SAMPLES_WITHOUT_LEAF |
					   SAMPLES_MAY_BE_SUMMED};
}

const struct call_sum *calls_finish(struct calls *calls, size_t *count)
{
	for (function_id id = 0; id < calls->callees.capacity; id++)
		settle_callee(calls, id);
	*count = calls->sums.count;
	return calls->sums.items;
}
