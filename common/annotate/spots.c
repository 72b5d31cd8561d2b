#include "annotate/spots.h"

#include "base/map.h"
#include "base/program.h"

struct leaf {
	frame_id frame;
	frame_id host;	  /* the frame that it is inlined into, or itself */
	uint32_t process; /* a number in `pids`, for a bare address */
	struct heat heat;
};

struct leaves {
	LIST(struct leaf) list;
	struct map numbers; /* process and frame -> place in `list` + 1 */
	struct intern pids;
};

void *leaves_new(const void *unused)
{
	(void)unused;
	return NEW(struct leaves);
}

void leaves_free(void *state)
{
	struct leaves *leaves = state;

	free(leaves->list.items);
	map_free(&leaves->numbers);
	intern_free(&leaves->pids);
	free(leaves);
}

static frame_id host_of(const struct stack *stack)
{
	const frame_id *frame = &stack->frames[stack->depth - 1];

	while (frame > stack->frames && frame_at(*frame)->flags & FRAME_INLINED)
		frame--;
	return *frame;
}

bool leaves_add(void *state, const struct sample *sample, struct error *error)
{
	struct leaves *leaves = state;

	(void)error;
	if (!sample->stack.depth)
		return true;

	frame_id frame = sample->stack.frames[sample->stack.depth - 1];
	uint32_t process =
		frame_at(frame)->image ? 0 : intern_add(&leaves->pids, sample->fields[SAMPLE_PID]);
	uint64_t key = (uint64_t)process << 32 | frame;
	uint64_t number = map_get(&leaves->numbers, key);

	if (!number) {
		LIST_PUSH(leaves->list, (struct leaf){frame, host_of(&sample->stack), process});
		number = leaves->list.count;
		map_put(&leaves->numbers, key, number);
	}
	heat_add(&leaves->list.items[number - 1].heat,
		 (struct heat){sample->weight, sample_count(sample)});
	return true;
}

static int compare_spots(const void *first, const void *second)
{
	const struct spot *a = first;
	const struct spot *b = second;

	if (a->binary != b->binary)
		return str_compare(KEY_OF(binary_info(a->binary)->uuid),
				   KEY_OF(binary_info(b->binary)->uuid));
	return a->offset != b->offset ? COMPARE(a->offset, b->offset)
				      : COMPARE(a->recorded, b->recorded);
}

static bool refuse_none(const struct leaves *leaves, const struct finder *finder, bool placed,
			struct error *error)
{
	const struct leaf *hottest = NULL;
	const struct binary_info *first = binary_info(finder_at(finder, 0));
	const struct binary_info *last = binary_info(finder_at(finder, finder_count(finder) - 1));

	for (size_t i = 0; i < leaves->list.count; i++) {
		const struct leaf *leaf = &leaves->list.items[i];

		if (!(frame_at(leaf->frame)->flags & FRAME_NO_ADDRESS) &&
		    (!hottest || leaf->heat.weight > hottest->heat.weight))
			hottest = leaf;
	}
	if (!hottest)
		return fail(error, "the samples have no addresses; give the recording itself");

	const struct image *image = frame_image(frame_at(hottest->frame));
	const char *where = strcmp(first->path, last->path) == 0 ? first->path : "these binaries";

	if (image && !uuid_is_known(image->uuid))
		return fail(error, "the samples give no UUID for %.*s, so no binary can be matched",
			    STR_ARG(image->name));
	if (image)
		return fail(error,
			    "no sample was running in %s; the hottest instruction is in %.*s, and "
			    "xt-top --by image lists the others",
			    where, STR_ARG(image->name));
	return fail(error, "no sample was running in %s; %s", where,
		    placed ? "check where it was loaded"
			   : "for bare addresses, say where it was loaded with --images or "
			     "--load-address");
}

static function_id recorded_name(const struct leaf *leaf)
{
	const struct frame *host = frame_at(leaf->host);

	return frame_is_unnamed(leaf->host) || host->address != frame_at(leaf->frame)->address
		       ? 0
		       : host->function;
}

bool spots_find(struct spots *spots, const void *state, const struct finder *finder,
		const struct placement *placement, struct error *error)
{
	const struct leaves *leaves = state;
	struct map given = {0}; /* processes whose addresses the user placed */

	for (size_t i = 0; i < leaves->list.count && !error->message; i++) {
		const struct leaf *leaf = &leaves->list.items[i];
		const struct frame *frame = frame_at(leaf->frame);
		const struct image *image = frame_image(frame);
		struct spot spot = {NULL, frame->address, leaf->heat, recorded_name(leaf)};

		if (frame->flags & FRAME_NO_ADDRESS)
			continue;
		if (!image) {
			struct str pid = leaves->pids.items[leaf->process];
			const struct placed_image *placed = placement_find(
				placement, placement_process(placement, pid), frame->address);

			if (!placed)
				continue;
			if (!placed->process)
				map_put(&given, leaf->process, 1);
			image = placed->image;
			spot.offset -= placed->start;
		}
		if (uuid_is_known(image->uuid))
			spot.binary = finder_by_uuid(finder, image->uuid);
		if (!spot.binary)
			check_no_other_build(finder, image->name, image->uuid, error);
		else if (spot.offset < binary_info(spot.binary)->text_size)
			LIST_PUSH(*spots, spot);
	}
	if (given.count > 1)
		note("--load-address placed samples of %zu processes, though each has its own; "
		     "choose one with xt-samples --pid",
		     given.count);
	map_free(&given);
	sort_array(spots->items, spots->count, sizeof(*spots->items), compare_spots);
	return !error->message &&
	       (spots->count || refuse_none(leaves, finder, placement->images.count, error));
}
