#include "aggregate/stack_set.h"

#include "base/hash.h"
#include "base/index.h"
#include "base/map.h"
#include "base/program.h"

#define LABEL_INLINED (UINT32_C(1) << 31)

#define NO_THREAD_NAME "[thread]"

struct stack_set {
	const struct stack_set_spec *spec;
	struct summed_stacks stacks;
	struct index numbers; /* of `stacks` */
	struct arena lists;
	function_id *labels; /* by frame, with LABEL_INLINED if that is asked for */
	size_t label_capacity;
	LIST(function_id) list;
	struct buf thread;
	struct map thread_labels;
	function_id *deepest; /* the last deep list, which has room to grow */
	size_t deepest_count;
	size_t deepest_room;
	size_t deep_words;
};

struct stack_set *stack_set_new(const struct stack_set_spec *spec)
{
	struct stack_set *set = NEW(struct stack_set);

	set->spec = spec;
	return set;
}

void stack_set_free(struct stack_set *set)
{
	free(set->stacks.items);
	index_free(&set->numbers);
	arena_free(&set->lists);
	free(set->labels);
	free(set->list.items);
	buf_free(&set->thread);
	map_free(&set->thread_labels);
	free(set);
}

static function_id label_of(const struct stack_set *set, function_id function)
{
	return set->spec->relabel ? set->spec->relabel(function, set->spec->context) : function;
}

/* Threads often share a name, so the id is part of the label. */
static function_id thread_label(struct stack_set *set, const struct sample *sample)
{
	struct str name = sample->fields[SAMPLE_THREAD];
	struct str tid = sample->fields[SAMPLE_TID];
	uint64_t key = hash_mix(hash_bytes(name.data, name.size), hash_bytes(tid.data, tid.size));

	if (!map_get(&set->thread_labels, key)) {
		set->thread.size = 0;
		buf_add(&set->thread, name.size ? name : STR(NO_THREAD_NAME));
		if (tid.size)
			buf_printf(&set->thread, " (%.*s)", STR_ARG(tid));
		map_put(&set->thread_labels, key,
			label_of(set, function_keep(buf_str(&set->thread), STR(""))));
	}
	return (function_id)map_get(&set->thread_labels, key);
}

struct str thread_of_label(function_id label)
{
	struct str name = function_at(label)->name;
	const char *id = str_ends(name, ")") ? str_find_last(name, STR(" (")) : NULL;

	name = id ? str_between(name.data, id) : name;
	return str_is(name, NO_THREAD_NAME) ? STR("") : name;
}

static NOINLINE function_id frame_label(const struct stack_set *set, frame_id frame)
{
	bool inlined = set->spec->inlines && frame_at(frame)->flags & FRAME_INLINED;

	return label_of(set, frame_at(frame)->function) | (inlined ? LABEL_INLINED : 0);
}

/* Moves the marks of inlined frames out of the list, into bits after its end. */
static void gather_inlined(struct stack_set *set)
{
	size_t depth = set->list.count;

	for (size_t i = 0; i < depth; i += 32)
		LIST_PUSH(set->list, 0);
	for (size_t i = 0; i < depth; i++) {
		set->list.items[depth + i / 32] |= set->list.items[i] / LABEL_INLINED << i % 32;
		set->list.items[i] &= ~LABEL_INLINED;
	}
}

/* Returns the depth. The list is longer if it ends with bits for inlined frames. */
static size_t list_functions(struct stack_set *set, const struct sample *sample)
{
	const struct stack *stack = &sample->stack;
	function_id all = 0;

	set->list.count = 0;
	if (set->spec->threads)
		LIST_PUSH(set->list, thread_label(set, sample));
	if (!stack->depth)
		LIST_PUSH(set->list, function_keep(STR(NO_STACK), STR("")));
	GROW(set->labels, set->label_capacity, frame_limit());
	GROW(set->list.items, set->list.capacity, set->list.count + stack->depth);

	function_id *to = set->list.items + set->list.count;

	for (size_t i = 0, depth = stack->depth; i < depth; i++) {
		frame_id frame = stack->frames[set->spec->inverted ? depth - 1 - i : i];

		if (UNLIKELY(!set->labels[frame]))
			set->labels[frame] = frame_label(set, frame);
		all |= to[i] = set->labels[frame];
	}
	set->list.count += stack->depth;

	size_t depth = set->list.count;

	if (all & LABEL_INLINED)
		gather_inlined(set);
	return depth;
}

/*
 * The stacks of a deep recursion are prefixes of one another. Stored separately, they would take
 * memory in the square of the depth.
 */
static const function_id *keep_deep_list(struct stack_set *set)
{
	size_t count = set->list.count;
	size_t shared = count < set->deepest_count ? count : set->deepest_count;

	if (count > set->deepest_room ||
	    memcmp(set->deepest, set->list.items, shared * sizeof(function_id)) != 0) {
		set->deepest_room = 2 * count;
		set->deep_words += count;
		if (set->deep_words > STACK_MOST_DEEP_FRAMES)
			die(STACKS_TOO_DEEP
			    "; xt-top ranks them, and xt-samples --hide shortens them");
		set->deepest = arena_alloc(&set->lists, set->deepest_room * sizeof(function_id));
		set->deepest_count = shared = 0;
	}
	memcpy(set->deepest + shared, set->list.items + shared,
	       (count - shared) * sizeof(function_id));
	set->deepest_count += count - shared;
	return set->deepest;
}

static struct summed_stack *find_stack(struct stack_set *set, size_t depth)
{
	bool inlined = set->list.count > depth;
	size_t size = set->list.count * sizeof(function_id);
	uint64_t hash = hash_bytes(set->list.items, size);
	struct index_search search = index_search(&set->numbers, hash);

	for (uint32_t number; (number = index_next(&search));) {
		struct summed_stack *known = &set->stacks.items[number - 1];

		if (known->depth == depth && !!known->inlined == inlined &&
		    memcmp(known->functions, set->list.items, size) == 0)
			return known;
	}

	const function_id *list = depth > STACK_DEEP
					  ? keep_deep_list(set)
					  : arena_copy(&set->lists, set->list.items, size);

	LIST_PUSH(set->stacks,
		  (struct summed_stack){list, depth, 0, 0, inlined ? list + depth : NULL});
	index_add(&set->numbers, hash, set->stacks.count);
	return &set->stacks.items[set->stacks.count - 1];
}

void stack_set_add(struct stack_set *set, const struct sample *sample)
{
	struct summed_stack *stack = find_stack(set, list_functions(set, sample));

	stack->weight += sample->weight;
	stack->samples += sample->count;
	if (set->spec->categories)
		categories_sort(set->spec->categories, sample);
}

/* A word is a function * 2, + 1 if the stack goes on after it. qsort passes no context. */
static bool sorting_text;
static uint32_t *word_ranks;

static int compare_words(const void *first, const void *second)
{
	uint32_t words[] = {*(const uint32_t *)first, *(const uint32_t *)second};
	const struct function *a = function_at(words[0] / 2);
	const struct function *b = function_at(words[1] / 2);
	int order = str_compare(a->name, b->name);
	size_t shared = a->name.size < b->name.size ? a->name.size : b->name.size;

	if (sorting_text && order && memcmp(a->name.data, b->name.data, shared) == 0) {
		int after_a =
			a->name.size > shared ? (uint8_t)a->name.data[shared] : " ;"[words[0] % 2];
		int after_b =
			b->name.size > shared ? (uint8_t)b->name.data[shared] : " ;"[words[1] % 2];

		order = after_a != after_b ? after_a - after_b : order;
	}
	if (!order)
		order = str_compare(a->image, b->image);
	return order ? order : COMPARE(words[0], words[1]);
}

static int compare_stacks(const void *first, const void *second)
{
	const struct summed_stack *a = first;
	const struct summed_stack *b = second;
	size_t last = (a->depth < b->depth ? a->depth : b->depth) - 1;
	size_t i = 0;

	while (i < last && a->functions[i] == b->functions[i])
		i++;
	return COMPARE(word_ranks[a->functions[i] * 2 + (i + 1 < a->depth)],
		       word_ranks[b->functions[i] * 2 + (i + 1 < b->depth)]);
}

const struct summed_stacks *stack_set_sort(struct stack_set *set, bool as_text)
{
	LIST(uint32_t) words = {0};

	index_free(&set->numbers);
	word_ranks = xcalloc(function_limit() * 2, sizeof(*word_ranks));
	for (size_t i = 0; i < set->stacks.count; i++) {
		const struct summed_stack *stack = &set->stacks.items[i];

		for (size_t j = 0; j < stack->depth; j++)
			word_ranks[stack->functions[j] * 2 + (j + 1 < stack->depth)] = 1;
	}
	for (uint32_t word = 0; word < function_limit() * 2; word++)
		if (word_ranks[word])
			LIST_PUSH(words, word);
	sorting_text = as_text;
	sort_array(words.items, words.count, sizeof(*words.items), compare_words);
	for (size_t i = 0; i < words.count; i++)
		word_ranks[words.items[i]] = (uint32_t)i;
	sort_array(set->stacks.items, set->stacks.count, sizeof(*set->stacks.items),
		   compare_stacks);
	free(words.items);
	free(word_ranks);
	return &set->stacks;
}
