#include "names/sightings.h"

static struct seen_process *process_of(struct sightings *sightings, struct str pid)
{
	uint32_t number = intern_add(&sightings->pids, pid);

	if (number == sightings->processes.count)
		LIST_PUSH(sightings->processes, (struct seen_process){str_keep(pid)});
	return &sightings->processes.items[number];
}

static bool is_image(const struct image_load *load, struct str name, struct uuid uuid)
{
	return uuid_eq(load->uuid, uuid) && (uuid_is_known(uuid) || str_eq(load->name, name));
}

/* An address of 0 matches any. The result is valid until another image is added. */
static struct seen_image *find_or_add(struct sightings *sightings, struct image_load load)
{
	struct seen_process *process = process_of(sightings, load.pid);

	for (size_t next = process->latest; next;) {
		struct seen_image *seen = &sightings->images.items[next - 1];

		next = seen->earlier;
		if (!is_image(&seen->load, load.name, load.uuid) ||
		    (seen->load.address && load.address && seen->load.address != load.address))
			continue;
		if (!seen->load.address)
			seen->load.address = load.address;
		if (!seen->load.name.size)
			seen->load.name = load.name;
		return seen;
	}
	LIST_PUSH(sightings->images, (struct seen_image){load, .earlier = process->latest});
	process->latest = sightings->images.count;
	return &sightings->images.items[sightings->images.count - 1];
}

void sightings_add_load(struct sightings *sightings, struct image_load load)
{
	find_or_add(sightings, load);
}

static struct seen_image *see_image(struct sightings *sightings, struct seen_process *process,
				    const struct image *image, uint64_t address)
{
	uint64_t place = map_get(&process->images, image->number);

	if (place && (!address || address == sightings->images.items[place - 1].load.address))
		return &sightings->images.items[place - 1];

	struct seen_image *seen = find_or_add(
		sightings, (struct image_load){process->pid, image->name, image->uuid, address});

	seen->in_stacks = sightings->samples_have_images = true;
	map_put(&process->images, image->number, (uint64_t)(seen - sightings->images.items) + 1);
	return seen;
}

static uint64_t bare_address(const struct frame *frame)
{
	return frame->image || frame->flags & FRAME_NO_ADDRESS ? 0 : frame->address;
}

/* The result is 0 where a filter has separated the pc from its frame, as it is then not aligned. */
static uint64_t load_address_of(const struct sample *sample, const struct frame *leaf)
{
	enum { SMALLEST_PAGE = 0x1000 };
	uint64_t pc = sample->stack.pc;

	if (!pc && !parse_hex(sample->fields[SAMPLE_PC], &pc))
		return 0;
	if (leaf->flags & FRAME_NO_ADDRESS || pc < leaf->address ||
	    (pc - leaf->address) % SMALLEST_PAGE)
		return 0;
	return pc - leaf->address;
}

void sightings_add_sample(struct sightings *sightings, const struct sample *sample)
{
	const struct stack *stack = &sample->stack;
	struct seen_process *process = process_of(sightings, sample->fields[SAMPLE_PID]);
	uint64_t count = sample_count(sample);

	sightings->has_samples = true;
	if (!stack->depth)
		return;

	const struct frame *leaf = frame_at(stack->frames[stack->depth - 1]);
	uint64_t callee = bare_address(leaf);

	if (leaf->image)
		see_image(sightings, process, frame_image(leaf), load_address_of(sample, leaf))
			->samples += count;
	else if (callee && count)
		map_put(&process->bare_leaves, callee,
			add_capped(map_get(&process->bare_leaves, callee), count));
	for (size_t i = stack->depth - 1; i-- > 0;) {
		const struct frame *frame = frame_at(stack->frames[i]);
		uint64_t address = bare_address(frame);
		struct bare_call call = {address + 1, callee, frame->flags & FRAME_LINK_REGISTER};

		if (frame->image)
			see_image(sightings, process, frame_image(frame), 0);
		else if (address && !(frame_at(stack->frames[i + 1])->flags & FRAME_INLINED))
			intern_add(&process->bare_calls, KEY_OF(call));
		callee = address;
	}
}

void sightings_complete(struct sightings *sightings, const struct image_loads *loads)
{
	for (size_t i = 0; i < sightings->images.count; i++) {
		struct image_load *seen = &sightings->images.items[i].load;
		uint64_t address = 0;
		bool agree = true;

		for (size_t j = 0; j < loads->count && !seen->address; j++)
			if (uuid_is_known(seen->uuid) &&
			    uuid_eq(seen->uuid, loads->items[j].uuid)) {
				agree &= !address || address == loads->items[j].address;
				address = loads->items[j].address;
			}
		if (address && agree)
			seen->address = address;
	}
}

void sightings_free(struct sightings *sightings)
{
	for (size_t i = 0; i < sightings->processes.count; i++) {
		map_free(&sightings->processes.items[i].images);
		map_free(&sightings->processes.items[i].bare_leaves);
		intern_free(&sightings->processes.items[i].bare_calls);
	}
	free(sightings->processes.items);
	free(sightings->images.items);
	intern_free(&sightings->pids);
}
