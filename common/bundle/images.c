#include "bundle/images.h"

#include "base/intern.h"
#include "base/number.h"
#include "bundle/symbols.h"

enum { CPU_ARM64 = 0x0100000c, CPU_ARM64_32 = 0x0200000c, KERNEL_PID = 0 };

struct build {
	struct symbols *symbols;   /* NULL until wanted */
	const struct image *image; /* NULL until every process has been listed */
};

struct images {
	struct run *run;
	LIST(struct space *) spaces;
	struct map space_numbers; /* by pid, plus one */
	bool has_dyld;
	struct mappings dyld;
	struct intern uuids;
	LIST(struct build) builds; /* by the number of the UUID */
	bool has_names;
	struct resolution found;
};

struct images *images_new(struct run *run)
{
	struct images *images = NEW(struct images);

	images->run = run;
	return images;
}

static void space_free(struct space *space)
{
	free(space->mappings.items);
	free(space);
}

void images_free(struct images *images)
{
	for (size_t i = 0; i < images->spaces.count; i++)
		space_free(images->spaces.items[i]);
	for (size_t i = 0; i < images->builds.count; i++)
		symbols_close(images->builds.items[i].symbols);
	free(images->spaces.items);
	map_free(&images->space_numbers);
	free(images->dyld.items);
	intern_free(&images->uuids);
	free(images->builds.items);
	free(images->found.chain.items);
	free(images);
}

/* It moves when another is added. */
static struct build *build_of(struct images *images, struct uuid uuid)
{
	uint32_t number = intern_add(&images->uuids, KEY_OF(uuid));

	if (number == images->builds.count)
		LIST_PUSH(images->builds, (struct build){0});
	return &images->builds.items[number];
}

static const struct symbols *symbols_of(struct images *images, struct uuid uuid,
					struct error *error)
{
	struct build *build = build_of(images, uuid);

	if (!build->symbols)
		build->symbols = symbols_open(images->run->root, uuid, error);
	return build->symbols;
}

static bool load_dyld(struct images *images, struct error *error)
{
	if (!images->has_dyld) {
		images->dyld.count = 0;
		images->has_dyld = mappings_from_dyld(images->run, &images->dyld, error);
	}
	return images->has_dyld;
}

/* NULL unless form.template lists the images of that process. */
static const struct form_process *listed(const struct form *form, uint64_t pid)
{
	for (size_t i = 0; i < form->processes.count; i++)
		if (form->processes.items[i].pid == pid && form->processes.items[i].signature.size)
			return &form->processes.items[i];
	return NULL;
}

/* dyld's events give no sizes, but an image that was hit has an archive, which does. */
static bool add_dyld_mappings(struct images *images, struct space *space, struct error *error)
{
	if (!load_dyld(images, error))
		return false;
	for (size_t i = 0; i < images->dyld.count; i++) {
		struct mapping mapping = images->dyld.items[i];

		if (mapping.pid != space->pid)
			continue;

		const struct symbols *symbols = symbols_of(images, mapping.image->uuid, error);

		if (!symbols)
			return false;
		mapping.size = symbols_segment(symbols, str_of(mapping.segment)).size;
		mapping.cpu_type = symbols_cpu_type(symbols);
		if (mapping.size)
			LIST_PUSH(space->mappings, mapping);
	}
	return true;
}

static int compare_mappings(const void *a, const void *b)
{
	const struct mapping *x = a;
	const struct mapping *y = b;

	if (x->start != y->start)
		return COMPARE(x->start, y->start);
	return x->from != y->from ? COMPARE(x->from, y->from)
				  : COMPARE(x->image->number, y->image->number);
}

static bool fill_space(struct images *images, struct space *space, struct error *error)
{
	const struct form *form = &images->run->form;
	const struct form_process *process = listed(form, space->pid);
	struct mappings *mappings = &space->mappings;

	if (!(process ? mappings_from_signatures(form, process, mappings, error)
		      : add_dyld_mappings(images, space, error)))
		return false;
	sort_array(mappings->items, mappings->count, sizeof(struct mapping), compare_mappings);
	/* Under Rosetta a process has images of both kinds, and its callers are not aligned. */
	space->arm64 = mappings->count > 0;
	for (size_t i = 0; i < mappings->count; i++) {
		const struct mapping *mapping = &mappings->items[i];

		space->arm64 &= mapping->cpu_type == CPU_ARM64 || mapping->cpu_type == CPU_ARM64_32;
		if (mapping->size > space->largest)
			space->largest = mapping->size;
	}
	return true;
}

const struct space *images_space(struct images *images, uint64_t pid, struct error *error)
{
	uint64_t known = map_get(&images->space_numbers, pid);

	if (known)
		return images->spaces.items[known - 1];

	struct space *space = NEW(struct space);

	*space = (struct space){.number = (uint32_t)images->spaces.count, .pid = pid};
	if (!fill_space(images, space, error)) {
		space_free(space);
		return NULL;
	}
	LIST_PUSH(images->spaces, space);
	map_put(&images->space_numbers, pid, images->spaces.count);
	return space;
}

/* How far `time` is from the life of the mapping. dyld reports an image a little late. */
static uint64_t distance(const struct mapping *mapping, uint64_t time)
{
	if (time < mapping->from)
		return mapping->from - time;
	return time < mapping->until ? 0 : time - mapping->until + 1;
}

static const struct mapping *find_mapping(const struct space *space, uint64_t address,
					  uint64_t time, bool *contested)
{
	const struct mapping *all = space->mappings.items;
	const struct mapping *best = NULL;
	size_t low = 0;

	for (size_t high = space->mappings.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && address - all[low].start < space->largest) {
		const struct mapping *mapping = &all[low];

		if (address - mapping->start >= mapping->size)
			continue;
		if (best && (best->image != mapping->image || best->load != mapping->load))
			*contested = true;
		if (!best || distance(mapping, time) < distance(best, time))
			best = mapping;
	}
	return best;
}

static struct place nowhere(struct images *images, uint64_t address)
{
	images->found.chain.count = 0;
	images->found.has_start = images->found.detailed = false;
	return (struct place){.offset = address, .found = &images->found};
}

bool images_locate(struct images *images, const struct space *space, uint64_t address,
		   uint64_t time, struct place *place, struct error *error)
{
	*place = nowhere(images, address);
	if (address >> 63)
		space = images_space(images, KERNEL_PID, error);
	if (!space)
		return false;

	const struct mapping *mapping = find_mapping(space, address, time, &place->depends_on_time);

	if (!mapping || address < mapping->load)
		return true;
	place->image = mapping->image;
	place->offset = address - mapping->load;

	const struct symbols *symbols = symbols_of(images, mapping->image->uuid, error);

	if (!symbols)
		return false;

	struct segment segment = symbols_segment(symbols, str_of(mapping->segment));
	uint64_t archived = segment.offset + (address - mapping->start);

	if (!segment.size && mapping->start != mapping->load)
		return true;
	if (!symbols_lookup(symbols, archived, &images->found, error))
		return false;
	if (images->found.has_start) {
		images->found.start += place->offset - archived;
		place->function = mapping->load + images->found.start;
	}
	return true;
}

static bool load_names(struct images *images, struct error *error)
{
	struct image_loads loads = {0};

	images->has_names = images_list(images, &loads, error);
	free(loads.items);
	return images->has_names;
}

bool images_locate_by_uuid(struct images *images, struct uuid uuid, uint64_t offset,
			   struct place *place, struct error *error)
{
	*place = nowhere(images, offset);
	if (!uuid_is_known(uuid))
		return true;
	if (!images->has_names && !load_names(images, error))
		return false;

	const struct symbols *symbols = symbols_of(images, uuid, error);
	struct build *build = build_of(images, uuid);
	struct uuid_text stand_in = uuid_format(uuid);

	if (!build->image)
		build->image = image_keep(str_of(stand_in.text), uuid);
	place->image = build->image;
	return symbols && symbols_lookup(symbols, offset, &images->found, error);
}

static void add_load(struct images *images, const struct mapping *mapping,
		     struct image_loads *loads)
{
	char pid[NUMBER_ROOM];

	if (mapping->start != mapping->load)
		return;
	build_of(images, mapping->image->uuid)->image = mapping->image;
	LIST_PUSH(*loads,
		  (struct image_load){str_keep(str_between(pid, put_u64(pid, mapping->pid))),
				      mapping->image->name, mapping->image->uuid, mapping->load});
}

bool images_list(struct images *images, struct image_loads *loads, struct error *error)
{
	const struct form *form = &images->run->form;
	struct mappings mappings = {0};
	bool sound = load_dyld(images, error);

	for (size_t i = 0; sound && i < images->dyld.count; i++)
		if (!listed(form, images->dyld.items[i].pid))
			add_load(images, &images->dyld.items[i], loads);
	for (size_t i = 0; sound && i < form->processes.count; i++) {
		const struct form_process *process = &form->processes.items[i];

		mappings.count = 0;
		sound = !process->signature.size ||
			mappings_from_signatures(form, process, &mappings, error);
		for (size_t k = 0; sound && k < mappings.count; k++)
			add_load(images, &mappings.items[k], loads);
	}
	free(mappings.items);
	return sound;
}
