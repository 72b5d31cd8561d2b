#include "bundle/images.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/number.h"
#include "base/program.h"
#include "bundle/member.h"
#include "bundle/symbols.h"

enum { CPU_ARM64 = 0x0100000c, CPU_ARM64_32 = 0x0200000c, KERNEL_PID = 0 };
/* The __TEXT of a web browser is some 200 MiB. */
enum { LARGEST_TEXT = 256 << 20 };
enum { MOST_IMAGES_NOTED = 3 };

struct image_build {
	struct symbol_archive *symbols; /* NULL until wanted */
	const struct image *image;	/* NULL until every process has been listed */
	bool noted;
};

struct images {
	struct bundle_run *run;
	LIST(struct space *) spaces;
	struct map space_numbers; /* by pid, plus one */
	bool has_dyld;
	struct mappings dyld;
	struct intern uuids;
	LIST(struct image_build) builds; /* by the number of the UUID */
	bool has_names;
	bool met_rosetta;
	size_t noted; /* builds */
	struct resolution found;
};

struct images *images_new(struct bundle_run *run)
{
	struct images *images = NEW(struct images);

	images->run = run;
	return images;
}

void images_free(struct images *images)
{
	for (size_t i = 0; i < images->spaces.count; i++) {
		free(images->spaces.items[i]->mappings.items);
		free(images->spaces.items[i]);
	}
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

/* The result moves when another build is added. */
static struct image_build *build_of(struct images *images, struct uuid uuid)
{
	uint32_t number = intern_add(&images->uuids, KEY_OF(uuid));

	if (number == images->builds.count)
		LIST_PUSH(images->builds, (struct image_build){0});
	return &images->builds.items[number];
}

static const struct symbol_archive *symbols_of(struct images *images, struct uuid uuid)
{
	struct image_build *build = build_of(images, uuid);

	if (!build->symbols)
		build->symbols = symbols_open(images->run->root, uuid);
	return build->symbols;
}

/* Most images were never hit and so have no archive; only a look-up shows that one is wanted. */
static void look_up(struct images *images, const struct image *image, uint64_t offset)
{
	struct error error = {0};

	if (symbols_lookup(symbols_of(images, image->uuid), offset, &images->found, &error))
		return;

	struct image_build *build = build_of(images, image->uuid);

	if (!build->noted) {
		struct str name =
			images->noted++ < MOST_IMAGES_NOTED ? image->name : STR("further images");
		char *loss = format_new(
			"frames in %.*s lack their names; add them with %sxt-symbolize --binary",
			STR_ARG(name), error.kind == ERROR_UNSUPPORTED ? "--via xctrace, or " : "");

		note_loss(images->run->root, &error, loss);
		free(loss);
	}
	build->noted = true;
	error_clear(&error);
}

const struct mappings *images_from_dyld(struct images *images)
{
	if (!images->has_dyld)
		mappings_from_dyld(images->run, &images->dyld);
	images->has_dyld = true;
	return &images->dyld;
}

/* False, with nothing added, unless form.template has a sound list of the process's images. */
static bool add_listed_mappings(struct images *images, uint64_t pid, struct mappings *to)
{
	const struct form *form = &images->run->form;
	struct error error = {0};
	size_t before = to->count;

	for (size_t i = 0; i < form->processes.count; i++) {
		const struct form_process *process = &form->processes.items[i];

		if (process->pid != pid || !process->signature.size)
			continue;
		if (mappings_from_signatures(form, process, to, &error))
			return true;
		to->count = before;
		note_loss(
			images->run->root, &error,
			"only the images in dyld's events are known; --via xctrace may find more");
	}
	return false;
}

/* dyld's events give no sizes, but an image that was hit has an archive, which does. */
static void add_dyld_mappings(struct images *images, struct space *space)
{
	const struct mappings *all = images_from_dyld(images);

	for (size_t i = 0; i < all->count; i++) {
		struct image_mapping mapping = all->items[i];

		if (mapping.pid != space->pid)
			continue;

		const struct symbol_archive *symbols = symbols_of(images, mapping.image->uuid);

		mapping.size = symbols_segment(symbols, str_of(mapping.segment)).size;
		mapping.cpu_type = symbols_cpu_type(symbols);
		LIST_PUSH(space->mappings, mapping);
	}
}

static int compare_mappings(const void *a, const void *b)
{
	const struct image_mapping *x = a;
	const struct image_mapping *y = b;

	if (x->start != y->start)
		return COMPARE(x->start, y->start);
	return x->from != y->from ? COMPARE(x->from, y->from)
				  : COMPARE(x->image->number, y->image->number);
}

/*
 * Without its archive an image is taken to reach the next one that was there at the same time. Too
 * large a size cannot give a wrong name, since the binary has no symbols past its own code.
 */
static uint64_t greatest_size(const struct image_mapping *mapping, const struct image_mapping *end)
{
	for (const struct image_mapping *next = mapping + 1;
	     next < end && next->start - mapping->start < LARGEST_TEXT; next++)
		if (next->start > mapping->start && next->from < mapping->until &&
		    mapping->from < next->until)
			return next->start - mapping->start;
	return LARGEST_TEXT;
}

static void fill_space(struct images *images, struct space *space)
{
	struct mappings *mappings = &space->mappings;
	bool has_others = false;

	if (!add_listed_mappings(images, space->pid, mappings))
		add_dyld_mappings(images, space);
	sort_array(mappings->items, mappings->count, sizeof(struct image_mapping),
		   compare_mappings);
	for (size_t i = 0; i < mappings->count; i++) {
		struct image_mapping *mapping = &mappings->items[i];
		bool arm64 = mapping->cpu_type == CPU_ARM64 || mapping->cpu_type == CPU_ARM64_32;

		space->arm64 |= arm64;
		has_others |= mapping->cpu_type && !arm64;
		if (!mapping->size)
			mapping->size = greatest_size(mapping, mappings->items + mappings->count);
		if (mapping->size > space->largest)
			space->largest = mapping->size;
	}
	/* Under Rosetta a process has images of both kinds, and its callers are not aligned. */
	if (space->arm64 && has_others && !images->met_rosetta) {
		images->met_rosetta = true;
		note("%s: process %" PRIu64 " ran under Rosetta, whose translated code leaves the "
		     "innermost frames without names; go by totals, or record an arm64 build",
		     images->run->root, space->pid);
	}
	space->arm64 &= !has_others;
}

const struct space *images_space(struct images *images, uint64_t pid)
{
	uint64_t known = map_get(&images->space_numbers, pid);

	if (known)
		return images->spaces.items[known - 1];

	struct space *space = NEW(struct space);

	*space = (struct space){.number = (uint32_t)images->spaces.count, .pid = pid};
	fill_space(images, space);
	LIST_PUSH(images->spaces, space);
	map_put(&images->space_numbers, pid, images->spaces.count);
	return space;
}

/* How far `time` is from the life of the mapping. dyld reports an image a little late. */
static uint64_t distance(const struct image_mapping *mapping, uint64_t time)
{
	if (time < mapping->from)
		return mapping->from - time;
	return time < mapping->until ? 0 : time - mapping->until + 1;
}

static const struct image_mapping *find_mapping(const struct space *space, uint64_t address,
						uint64_t time, bool *contested)
{
	const struct image_mapping *all = space->mappings.items;
	const struct image_mapping *best = NULL;
	size_t low = 0;

	for (size_t high = space->mappings.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && address - all[low].start < space->largest) {
		const struct image_mapping *mapping = &all[low];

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

struct place images_locate(struct images *images, const struct space *space, uint64_t address,
			   uint64_t time)
{
	struct place place = nowhere(images, address);

	if (address >> 63)
		space = images_space(images, KERNEL_PID);

	const struct image_mapping *mapping =
		find_mapping(space, address, time, &place.depends_on_time);

	if (!mapping || address < mapping->load)
		return place;
	place.image = mapping->image;
	place.offset = address - mapping->load;

	uint64_t archived = place.offset;

	if (mapping->start != mapping->load) {
		struct segment segment = symbols_segment(symbols_of(images, mapping->image->uuid),
							 str_of(mapping->segment));

		/* An archive that lacks the segment has nothing there. */
		archived = segment.size ? segment.offset + (address - mapping->start) : UINT64_MAX;
	}
	look_up(images, mapping->image, archived);
	if (images->found.has_start) {
		images->found.start += place.offset - archived;
		place.function = mapping->load + images->found.start;
	}
	return place;
}

struct place images_locate_by_uuid(struct images *images, struct uuid uuid, uint64_t offset)
{
	struct place place = nowhere(images, offset);

	if (!uuid_is_known(uuid))
		return place;
	if (!images->has_names) {
		struct image_loads loads = {0};

		images_list(images, &loads);
		images->has_names = true;
		free(loads.items);
	}

	struct image_build *build = build_of(images, uuid);
	struct uuid_text stand_in = uuid_format(uuid);

	/* No recorded process loaded such an image, so its lack of an archive is no loss. */
	if (!build->image) {
		build->image = image_keep(str_of(stand_in.text), uuid);
		build->noted = true;
	}
	place.image = build->image;
	look_up(images, place.image, offset);
	return place;
}

static void add_load(struct images *images, const struct image_mapping *mapping,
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

void images_list(struct images *images, struct image_loads *loads)
{
	const struct form *form = &images->run->form;
	const struct mappings *dyld = images_from_dyld(images);
	struct mappings mappings = {0};
	struct map listed = {0};

	for (size_t i = 0; i < form->processes.count; i++) {
		uint64_t pid = form->processes.items[i].pid;

		mappings.count = 0;
		if (add_listed_mappings(images, pid, &mappings))
			map_put(&listed, pid, 1);
		for (size_t k = 0; k < mappings.count; k++)
			add_load(images, &mappings.items[k], loads);
	}
	for (size_t i = 0; i < dyld->count; i++)
		if (!map_get(&listed, dyld->items[i].pid))
			add_load(images, &dyld->items[i], loads);
	map_free(&listed);
	free(mappings.items);
}
