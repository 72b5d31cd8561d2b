#include "names/symbolize.h"

#include "base/cache.h"
#include "base/hash.h"
#include "base/program.h"
#include "binary/demangle.h"
#include "names/app_images.h"

enum { CACHE_MEMORY = 2 * 1024 * 1024 };

/* What the binaries say about one address. */
struct address_info {
	const struct image *image; /* or NULL if no binary covers it */
	uint64_t start;		   /* of the function, + 1; 0 if unknown */
	uint32_t first;		   /* in `chains` */
	uint32_t count;
	bool given; /* it is placed by a load address that the user gave */
	bool named;
	bool detailed;
	bool mangled; /* no demangler was at hand for one of the names */
};

/* A frame with those inlined into it. */
struct group {
	const frame_id *frames;
	size_t count;
	struct address_info info;
};

struct image_match {
	bool tried;
	struct binary *binary;
};

struct symbolizer {
	struct finder *finder;
	struct placement *placement;
	bool allows_other_builds;
	struct image_match *matches; /* by image */
	size_t match_capacity;
	struct map mentioned; /* arguments */
	bool met_bare;
	bool matched_any;
	bool used_given; /* in the stack at hand */
	struct intern given_pids;

	struct map info_numbers; /* process and frame -> place in `infos` + 1 */
	LIST(struct address_info) infos;
	struct frames chains;
	struct cache stacks; /* by key: an `improvement`, then the frames */
	struct resolution found;
	struct frames result;
};

/* How much of a stack was improved. */
enum improvement { IMPROVED_NONE, IMPROVED_CALLERS, IMPROVED_LEAF };

struct symbolizer *symbolizer_new(struct finder *finder, struct placement *placement)
{
	struct symbolizer *symbolizer = NEW(struct symbolizer);

	symbolizer->finder = finder;
	symbolizer->placement = placement;
	symbolizer->stacks.limit = CACHE_MEMORY;
	return symbolizer;
}

void symbolizer_allow_other_builds(struct symbolizer *symbolizer, bool allowed)
{
	/* Images that were tolerated before must be checked again. */
	if (symbolizer->allows_other_builds && !allowed) {
		for (size_t i = 0; i < symbolizer->match_capacity; i++)
			symbolizer->matches[i].tried = false;
		map_clear(&symbolizer->info_numbers);
	}
	symbolizer->allows_other_builds = allowed;
}

static struct binary *binary_of(struct symbolizer *symbolizer, const struct image *image,
				struct error *error)
{
	GROW(symbolizer->matches, symbolizer->match_capacity, image->number + 1);

	struct image_match *match = &symbolizer->matches[image->number];

	if (match->tried || !uuid_is_known(image->uuid))
		return match->binary;
	*match = (struct image_match){true, finder_by_uuid(symbolizer->finder, image->uuid)};
	symbolizer->matched_any |= match->binary != NULL;
	if (match->binary)
		map_put(&symbolizer->mentioned, binary_info(match->binary)->argument, 1);
	else if (!symbolizer->allows_other_builds)
		check_no_other_build(symbolizer->finder, image->name, image->uuid, error);
	return match->binary;
}

static struct address_info look_up(struct symbolizer *symbolizer, struct frame frame,
				   uint32_t process, struct error *error)
{
	struct resolution *found = &symbolizer->found;
	struct address_info info = {.first = (uint32_t)symbolizer->chains.count};
	const struct image *image = frame_image(&frame);

	if (frame.flags & FRAME_NO_ADDRESS)
		return info;
	if (!image) {
		const struct placed_image *placed =
			placement_find(symbolizer->placement, process, frame.address);

		symbolizer->met_bare = true;
		if (!placed)
			return info;
		info.given = !placed->process;
		image = placed->image;
		frame.address -= placed->start;
	}

	struct binary *binary = binary_of(symbolizer, image, error);

	if (!binary || !binary_lookup(binary, frame.address, found, error))
		return info;
	frames_add_resolved(&symbolizer->chains, image, frame.address,
			    frame.flags | FRAME_FROM_BINARY, found);
	info.image = image;
	info.start = found->has_start ? found->start + 1 : 0;
	info.count = (uint32_t)symbolizer->chains.count - info.first;
	info.named = found->chain.count > 0;
	info.detailed = found->detailed && info.named;
	for (size_t i = info.first; i < symbolizer->chains.count; i++)
		info.mangled |= is_mangled(
			function_at(frame_at(symbolizer->chains.items[i])->function)->name);
	return info;
}

static struct group next_group(struct symbolizer *symbolizer, const frame_id *frames, size_t left,
			       uint32_t process, struct error *error)
{
	struct group group = {frames, 1, {0}};
	const struct frame *host = frame_at(frames[0]);
	uint64_t key = (uint64_t)(host->image ? 0 : process) << 32 | frames[0];
	uint64_t number = map_get(&symbolizer->info_numbers, key);

	for (; group.count < left; group.count++) {
		const struct frame *next = frame_at(frames[group.count]);

		if (!(next->flags & FRAME_INLINED) || next->address != host->address ||
		    next->image != host->image)
			break;
	}
	if (!number) {
		LIST_PUSH(symbolizer->infos, look_up(symbolizer, *host, process, error));
		number = symbolizer->infos.count;
		map_put(&symbolizer->info_numbers, key, number);
	}
	group.info = symbolizer->infos.items[number - 1];
	symbolizer->used_given |= group.info.given;
	return group;
}

/* Adds the better of the group's frames and the binary's. Returns whether it took the binary's. */
static bool add_group(struct symbolizer *symbolizer, const struct group *group)
{
	const struct address_info *info = &group->info;
	const struct frame *host = frame_at(group->frames[0]);
	bool had_name = !frame_is_unnamed(group->frames[0]);
	bool only_placed = info->image && !host->image;
	/* A symbol table, or a name that stays mangled, knows no more than the recording did. */
	bool keep_names = had_name && (!info->detailed || info->mangled);
	/* A filter has taken this group's host out, and it stays out. */
	bool hidden = host->flags & FRAME_INLINED;
	bool replace =
		(info->named || info->start || only_placed) && !hidden &&
		(!keep_names || (group->count == info->count && (info->detailed || only_placed)));
	size_t count = replace ? info->count : group->count;

	for (size_t i = 0; i < count; i++) {
		frame_id frame =
			replace ? symbolizer->chains.items[info->first + i] : group->frames[i];

		if (replace && keep_names)
			frame = frame_renamed(
				frame, function_at(frame_at(group->frames[i])->function)->name);
		LIST_PUSH(symbolizer->result, frame);
	}
	return replace;
}

static bool is_stale_link(const struct group *caller, const struct group *link,
			  const struct group *leaf)
{
	const struct frame *frame = frame_at(link->frames[0]);

	if (!(frame->flags & FRAME_LINK_REGISTER))
		return false;
	if (caller->count && frame_at(caller->frames[0])->address == frame->address &&
	    frame_at(caller->frames[0])->image == frame->image)
		return true;
	return link->info.start && link->info.start == leaf->info.start &&
	       link->info.image == leaf->info.image;
}

static enum improvement improve(struct symbolizer *symbolizer, const struct stack *stack,
				uint32_t process, struct error *error)
{
	struct group previous = {0};
	struct group group = next_group(symbolizer, stack->frames, stack->depth, process, error);
	enum improvement change = IMPROVED_NONE;

	symbolizer->result.count = 0;
	for (size_t at = group.count; group.count; at += group.count) {
		struct group next = {0};

		if (at < stack->depth)
			next = next_group(symbolizer, stack->frames + at, stack->depth - at,
					  process, error);
		if (!is_stale_link(&previous, &group, &next) && add_group(symbolizer, &group))
			change = next.count ? IMPROVED_CALLERS : IMPROVED_LEAF;
		previous = group;
		group = next;
	}
	return change || symbolizer->result.count == stack->depth ? change : IMPROVED_CALLERS;
}

bool symbolizer_apply(struct symbolizer *symbolizer, struct sample *sample, struct error *error)
{
	const struct stack *stack = &sample->stack;
	struct frames *result = &symbolizer->result;

	if (!stack->depth)
		return true;

	uint32_t process = placement_process(symbolizer->placement, sample->fields[SAMPLE_PID]);
	uint64_t key = stack->key ? hash_mix(stack->key, process) : 0;
	struct str known = key ? cache_get(&symbolizer->stacks, key) : (struct str){0};
	const frame_id *frames;
	enum improvement change;
	size_t depth;

	if (known.data) {
		frames = (const frame_id *)(const void *)known.data + 1;
		depth = known.size / sizeof(frame_id) - 1;
		change = (enum improvement)frames[-1];
	} else {
		symbolizer->used_given = false;
		change = improve(symbolizer, stack, process, error);
		if (symbolizer->used_given)
			intern_add(&symbolizer->given_pids, sample->fields[SAMPLE_PID]);
		frames = result->items;
		depth = result->count;
	}
	if (key && !known.data) {
		cache_trim(&symbolizer->stacks);

		frame_id *entry =
			cache_put(&symbolizer->stacks, key, (1 + depth) * sizeof(frame_id));

		entry[0] = change;
		for (size_t i = 0; i < depth; i++)
			entry[1 + i] = frames[i];
	}
	if (change)
		sample_set_frames(sample, frames, depth, key);
	if (change == IMPROVED_LEAF && depth) {
		frame_id leaf = frames[depth - 1];

		sample->fields[SAMPLE_IMAGE] = function_at(frame_at(leaf)->function)->image;
		if (frame_file(leaf).size || frame_line(leaf))
			sample_describe_leaf(sample);
	}
	return !error->message;
}

/* A stub only starts the library that holds its code, so it may be in no stack. */
static bool is_stub(const struct finder *finder, const struct binary_info *info)
{
	char *library = format_new("%.*s" DEBUG_DYLIB_ENDING, STR_ARG(info->name));
	bool found = false;

	for (size_t i = 0; i < finder_count(finder); i++) {
		const struct binary_info *other = binary_info(finder_at(finder, i));

		found |= other->argument && str_is(other->name, library);
	}
	free(library);
	return found;
}

static void warn_of_unused(const struct symbolizer *symbolizer, struct map *mentioned)
{
	bool needs_address = symbolizer->met_bare && !symbolizer->placement->images.count;

	for (size_t i = 0; i < finder_count(symbolizer->finder); i++) {
		const struct binary_info *info = binary_info(finder_at(symbolizer->finder, i));

		if (!info->argument || map_get(mentioned, info->argument) ||
		    is_stub(symbolizer->finder, info))
			continue;
		map_put(mentioned, info->argument, 1);
		note("%s: no row mentions this binary (UUID %s)%s", info->path,
		     uuid_format(info->uuid).text,
		     needs_address
			     ? "; for bare addresses, say where it was loaded with --images or "
			       "--load-address, which xt-symbolize --slides can guess"
			     : "");
	}
}

void symbolizer_close(struct symbolizer *symbolizer)
{
	size_t offered = finder_count(symbolizer->finder);

	warn_of_unused(symbolizer, &symbolizer->mentioned);
	if (!symbolizer->matched_any && offered && !symbolizer->mentioned.count)
		note("none of the %zu binaries that --search found has the UUID of a recorded "
		     "image",
		     offered);
	if (symbolizer->given_pids.count > 1)
		note("--load-address named frames of %zu processes, though each has its own; "
		     "choose one with --pid",
		     symbolizer->given_pids.count);
	intern_free(&symbolizer->given_pids);
	free(symbolizer->matches);
	map_free(&symbolizer->mentioned);
	map_free(&symbolizer->info_numbers);
	free(symbolizer->infos.items);
	free(symbolizer->chains.items);
	cache_free(&symbolizer->stacks);
	free(symbolizer->found.chain.items);
	free(symbolizer->result.items);
	free(symbolizer);
}
