#include "bundle/stacks.h"

#include <inttypes.h>

#include "base/cache.h"
#include "base/hash.h"
#include "base/memo.h"
#include "bundle/actors.h"
#include "bundle/member.h"
#include "sample/bias.h"

enum { STACK_MEMORY = 2 * 1024 * 1024, MOST_ADDRESSES = 250000, MOST_LEAVES = 100000 };

/*
 * Every release adds to the list of engineering types, so its length tells the recorder's version
 * even without form.template. 13 has 216, and 14 added Swift's tasks as number 225.
 */
enum { FEWEST_TYPES_IN_14 = 226, FEWEST_TYPES_IN_15 = 249 };

enum { CHAIN = 1 << (MEMO_NUMBER_BITS - 1) };

struct cached_stack {
	uint64_t pc;
	uint64_t key;
	frame_id frames[];
};

/* An address as recorded. They are gathered leaf first. */
struct stack_slot {
	uint64_t address;
	const struct space *space;
	uint64_t hash; /* of the address to look up, in its space */
	bool link_register;
};

struct stacks {
	struct bundle_run *run;
	uint64_t release; /* 0 until wanted */
	uint64_t key_space;
	struct cache by_reference;
	uint64_t unmet;	     /* no reference from this on has come yet */
	struct arena of_row; /* stacks that are not worth caching */
	/* The one frame, or CHAIN plus the place in `chains` of a count, which the frames follow.
	 */
	struct memo by_address;
	struct frames chains;
	struct map leaves; /* addresses, by the reference of an array that holds only that */

	/* The stack under construction. */
	LIST(struct stack_slot) slots;
	struct frames frames;
	uint64_t time;
	bool depends_on_time;
	uint64_t pc;
	struct numbers outer;
	struct numbers inner;
	uint64_t last_process; /* a reference */
	const struct space *last_space;
};

struct stacks *stacks_new(struct bundle_run *run)
{
	struct stacks *stacks = NEW(struct stacks);

	stacks->run = run;
	stacks->key_space = stack_key_space();
	stacks->by_reference.limit = STACK_MEMORY;
	return stacks;
}

void stacks_free(struct stacks *stacks)
{
	cache_free(&stacks->by_reference);
	arena_free(&stacks->of_row);
	memo_free(&stacks->by_address);
	map_free(&stacks->leaves);
	free(stacks->chains.items);
	free(stacks->slots.items);
	free(stacks->frames.items);
	free(stacks->outer.items);
	free(stacks->inner.items);
	free(stacks);
}

void stacks_trim(struct stacks *stacks)
{
	cache_trim(&stacks->by_reference);
	if (stacks->of_row.used)
		arena_reset(&stacks->of_row);
}

bool uuid_decode(struct bundle_run *run, uint64_t reference, struct uuid *uuid, struct error *error)
{
	uint64_t halves[2];

	if (!uniquers_pair(run->uniquers, reference, "UUID", halves, error))
		return false;
	/* Threads and processes are pairs too, but their second numbers are small. */
	if (!(halves[1] >> 32) && (halves[0] || halves[1]))
		return fail_unsupported(error, "array %" PRIu64 " is not a UUID", reference);
	for (size_t i = 0; i < sizeof(uuid->bytes); i++)
		uuid->bytes[i] = (uint8_t)(halves[i / 8] >> (56 - i % 8 * 8));
	return true;
}

bool location_decode(struct bundle_run *run, uint64_t value, struct place *place,
		     struct error *error)
{
	struct uuid uuid = {{0}};

	if (value >> 32 != UINT32_MAX && !uuid_decode(run, value >> 32, &uuid, error))
		return false;
	*place = images_locate_by_uuid(run->images, uuid,
				       bias_caller((struct bias){0}, (uint32_t)value));
	return true;
}

static const struct space *space_of(struct stacks *stacks, uint64_t process, struct error *error)
{
	uint64_t pid = 0;

	if (stacks->last_space && stacks->last_process == process)
		return stacks->last_space;
	if (!actors_process_pid(stacks->run->actors, process, &pid, error))
		return NULL;
	stacks->last_process = process;
	stacks->last_space = images_space(stacks->run->images, pid);
	return stacks->last_space;
}

/* A list may end in a 0, which is no frame. */
static void add_slots(struct stacks *stacks, const struct space *space, const uint64_t *addresses,
		      size_t count)
{
	GROW(stacks->slots.items, stacks->slots.capacity, stacks->slots.count + count + 1);

	struct stack_slot *slot = stacks->slots.items + stacks->slots.count;

	for (size_t i = 0; i < count; i++)
		if (addresses[i])
			*slot++ = (struct stack_slot){address_strip(addresses[i]), space};
	stacks->slots.count = (size_t)(slot - stacks->slots.items);
}

/* Fills `inner`. Leaves are shared, so they lie all over a file that may not be in memory. */
static bool read_fragment(struct stacks *stacks, uint32_t reference, bool is_leaf,
			  struct error *error)
{
	struct numbers *addresses = &stacks->inner;
	uint64_t leaf = is_leaf ? map_get(&stacks->leaves, reference) : 0;

	if (leaf) {
		addresses->count = 0;
		LIST_PUSH(*addresses, leaf);
		return true;
	}
	if (!uniquers_array(stacks->run->uniquers, reference, addresses, error))
		return false;
	if (is_leaf && addresses->count == 1 && addresses->items[0] &&
	    stacks->leaves.count < MOST_LEAVES)
		map_put(&stacks->leaves, reference, addresses->items[0]);
	return true;
}

/* A list of fragments, each with a process in its high half and addresses in its low. */
static bool gather_fragments(struct stacks *stacks, uint64_t reference, bool raw_link_register,
			     struct error *error)
{
	if ((uint32_t)reference == UINT32_MAX)
		return true;
	if (!uniquers_array(stacks->run->uniquers, reference, &stacks->outer, error))
		return false;
	for (size_t i = 0; i < stacks->outer.count; i++) {
		uint64_t fragment = stacks->outer.items[i];

		if ((uint32_t)fragment == UINT32_MAX)
			continue;

		const struct space *space = space_of(stacks, fragment >> 32, error);

		if (!space || !read_fragment(stacks, (uint32_t)fragment, i == 0, error))
			return false;
		if (stacks->slots.count + stacks->inner.count > STACK_DEEPEST)
			return fail_damaged(error,
					    "backtrace %" PRIu64 " has over a million frames",
					    reference);
		add_slots(stacks, space, stacks->inner.items, stacks->inner.count);
		if (raw_link_register && i == 0 && stacks->outer.count > 1 &&
		    stacks->slots.count == 2)
			stacks->slots.items[1].link_register = true;
	}
	return true;
}

/* The callers, the pc and the process; then perhaps a flag, and perhaps the link register. */
static bool gather_kperf(struct stacks *stacks, uint64_t reference, struct error *error)
{
	enum { CALLERS, PC, PROCESS, FEWEST, MOST = 5 };
	const struct numbers *parts = &stacks->outer;
	const struct numbers *callers = &stacks->inner;

	if (!uniquers_array(stacks->run->uniquers, reference, &stacks->outer, error))
		return false;
	if (parts->count < FEWEST || parts->count > MOST)
		return fail_unsupported(error, "a call stack of %zu parts is unknown",
					parts->count);

	const struct space *space = space_of(stacks, parts->items[PROCESS], error);

	stacks->inner.count = 0;
	if (!space ||
	    ((uint32_t)parts->items[CALLERS] != UINT32_MAX &&
	     !uniquers_array(stacks->run->uniquers, parts->items[CALLERS], &stacks->inner, error)))
		return false;
	if (parts->items[PC] != NO_VALUE)
		add_slots(stacks, space, &parts->items[PC], 1);
	if (parts->count > FEWEST && stacks->slots.count &&
	    parts->items[parts->count - 1] != NO_VALUE) {
		add_slots(stacks, space, &parts->items[parts->count - 1], 1);
		stacks->slots.items[stacks->slots.count - 1].link_register =
			stacks->slots.count == 2;
	}
	if (callers->count) {
		/* The list of a stackshot has no final 0, and starts with the pc again. */
		size_t repeats =
			callers->items[callers->count - 1] && callers->items[0] == parts->items[PC];

		add_slots(stacks, space, callers->items + repeats, callers->count - repeats);
	}
	return true;
}

static struct place locate(struct stacks *stacks, const struct stack_slot *slot, uint64_t address)
{
	struct place place = images_locate(stacks->run->images, slot->space, address, stacks->time);

	stacks->depends_on_time |= place.depends_on_time;
	return place;
}

static inline void prepare_slot(const struct stacks *stacks, struct stack_slot *slot,
				uint64_t address)
{
	slot->hash = hash_mix(slot->space->number, address);
	memo_prefetch(&stacks->by_address, slot->hash);
}

static NOINLINE void add_new_address(struct stacks *stacks, const struct stack_slot *slot,
				     uint64_t address)
{
	struct frames *frames = &stacks->frames;
	size_t before = frames->count;
	struct place place = locate(stacks, slot, address);

	frames_add_resolved(frames, place.image, place.offset, 0, place.found);
	if (place.depends_on_time)
		return;
	if (stacks->by_address.entries.count + stacks->chains.count / 8 >= MOST_ADDRESSES) {
		memo_free(&stacks->by_address);
		stacks->chains.count = 0;
	}
	if (frames->count - before == 1 && frames->items[before] < CHAIN) {
		memo_put(&stacks->by_address, slot->hash, frames->items[before]);
		return;
	}
	memo_put(&stacks->by_address, slot->hash, (uint32_t)(CHAIN + stacks->chains.count));
	LIST_PUSH(stacks->chains, (uint32_t)(frames->count - before));
	for (size_t i = before; i < frames->count; i++)
		LIST_PUSH(stacks->chains, frames->items[i]);
}

static inline void add_address(struct stacks *stacks, const struct stack_slot *slot,
			       uint64_t address)
{
	uint32_t known = memo_get(&stacks->by_address, slot->hash);

	if (!known) {
		add_new_address(stacks, slot, address);
	} else if (known < CHAIN) {
		LIST_PUSH(stacks->frames, known);
	} else {
		const uint32_t *chain = &stacks->chains.items[known - CHAIN];

		for (size_t i = 1; i <= chain[0]; i++)
			LIST_PUSH(stacks->frames, chain[i]);
	}
}

/*
 * The link register, in the second slot. If both functions are known they show whether it is stale;
 * else the frame stays marked.
 */
static void add_link_register(struct stacks *stacks, uint64_t address)
{
	const struct stack_slot *slots = stacks->slots.items;
	uint64_t caller = stacks->slots.count > 2 ? slots[2].address : 0;

	if (!link_register_may_be_caller(slots[1].address, stacks->pc, caller))
		return;

	struct place leaf = locate(stacks, &slots[0], stacks->pc);
	struct place place = locate(stacks, &slots[1], address);
	bool settled = leaf.function && place.function;

	if (!settled || leaf.function != place.function)
		frames_add_resolved(&stacks->frames, place.image, place.offset,
				    settled ? 0 : FRAME_LINK_REGISTER, place.found);
}

static void resolve_slots(struct stacks *stacks, bool leaf_plus_one)
{
	struct stack_slot *slots = stacks->slots.items;

	if (!stacks->slots.count)
		return;

	struct bias bias = {.leaf_plus_one = leaf_plus_one, .arm64 = slots[0].space->arm64};

	stacks->pc = bias_leaf(bias, slots[0].address);
	for (size_t i = stacks->slots.count - 1; i > 0; i--)
		prepare_slot(stacks, &slots[i], bias_caller(bias, slots[i].address));
	prepare_slot(stacks, &slots[0], stacks->pc);
	for (size_t i = stacks->slots.count - 1; i > 0; i--) {
		uint64_t address = bias_caller(bias, slots[i].address);

		if (slots[i].link_register)
			add_link_register(stacks, address);
		else
			add_address(stacks, &slots[i], address);
	}
	add_address(stacks, &slots[0], stacks->pc);
}

/* The major version of Instruments. All from 15 on record stacks alike, so they may count as 15. */
static uint64_t find_release(struct bundle_run *run)
{
	struct error error = {0};
	const struct type_names *types = uniquers_type_names(run->uniquers, &error);

	if (types)
		return types->count < FEWEST_TYPES_IN_14   ? 13
		       : types->count < FEWEST_TYPES_IN_15 ? 14
							   : 15;

	uint64_t release = form_release(&run->form);

	note_loss(run->root, &error,
		  release ? "stacks are read by the version in form.template"
			  : "stacks are read as those of Instruments 15 or later");
	return release ? release : 15;
}

static bool build_modelled(struct stacks *stacks, uint64_t reference, struct error *error)
{
	if (!stacks->release)
		stacks->release = find_release(stacks->run);
	if (!gather_fragments(stacks, reference, stacks->release < 15, error))
		return false;
	resolve_slots(stacks, stacks->release >= 14);
	return true;
}

/* A list of return locations, leaf first. */
static bool build_from_locations(struct stacks *stacks, uint64_t reference, struct error *error)
{
	struct place place;

	if (!uniquers_array(stacks->run->uniquers, reference, &stacks->outer, error))
		return false;
	for (size_t i = stacks->outer.count; i-- > 0;) {
		if (stacks->outer.items[i] == NO_VALUE)
			continue;
		if (!location_decode(stacks->run, stacks->outer.items[i], &place, error))
			return false;
		frames_add_resolved(&stacks->frames, place.image, place.offset, 0, place.found);
	}
	return true;
}

static bool build(struct stacks *stacks, enum decoding kind, uint64_t reference,
		  struct error *error)
{
	uint64_t tagged[2]; /* a backtrace, and its tag */

	switch (kind) {
	case AS_TAGGED_BACKTRACE:
		return uniquers_pair(stacks->run->uniquers, reference, "tagged backtrace", tagged,
				     error) &&
		       build_modelled(stacks, tagged[0], error);
	case AS_KPERF_BACKTRACE:
		if (!gather_kperf(stacks, reference, error))
			return false;
		resolve_slots(stacks, false);
		return true;
	case AS_TEXT_BACKTRACE:
		return build_from_locations(stacks, reference, error);
	default:
		return build_modelled(stacks, reference, error);
	}
}

/* Returns the stack as the cache holds it, with NULL for `data` on an error. */
static NOINLINE struct str build_and_keep(struct stacks *stacks, enum decoding kind,
					  uint64_t reference, uint64_t key, struct error *error)
{
	stacks->slots.count = stacks->frames.count = 0;
	stacks->depends_on_time = false;
	stacks->pc = 0;
	if (!build(stacks, kind, reference, error))
		return (struct str){0};

	size_t size = stacks->frames.count * sizeof(frame_id);
	/* Most stacks never come a second time. */
	bool reusable = !stacks->depends_on_time && reference < stacks->unmet;
	struct cached_stack *kept =
		reusable ? cache_put(&stacks->by_reference, key, sizeof(*kept) + size)
			 : arena_alloc(&stacks->of_row, sizeof(*kept) + size);

	if (reference >= stacks->unmet)
		stacks->unmet = reference + 1;
	kept->pc = stacks->pc;
	kept->key = reusable ? stacks->key_space + key : 0;
	copy_bytes((char *)kept->frames, (const char *)stacks->frames.items, size);
	return (struct str){(const char *)kept, sizeof(*kept) + size};
}

bool stacks_get(struct stacks *stacks, enum decoding kind, uint64_t reference, uint64_t time,
		struct stack *stack, struct error *error)
{
	if (reference > UINT32_MAX)
		return fail_damaged(error, "there is no backtrace %" PRIu64, reference);

	uint64_t key = (uint64_t)kind << 32 | reference;
	struct str bytes =
		reference < stacks->unmet ? cache_get(&stacks->by_reference, key) : (struct str){0};

	if (!bytes.data) {
		stacks->time = time;
		bytes = build_and_keep(stacks, kind, reference, key, error);
		if (!bytes.data)
			return false;
	}

	const struct cached_stack *kept = (const void *)bytes.data;

	*stack = (struct stack){kept->frames, (bytes.size - sizeof(*kept)) / sizeof(frame_id),
				kept->pc, kept->key};
	return true;
}
