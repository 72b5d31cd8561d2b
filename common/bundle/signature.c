/* A signature is the list of a process's images, as form.template holds it. */
#include <inttypes.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/intern.h"
#include "bundle/mapping.h"
#include "bundle/member.h"
#include "bundle/symbols.h"

#define MAGIC 0xff01ff02U
enum { VERSION = 1, TRAILER_MAGIC = 0x00c0ffee };

struct signature_reader {
	const struct form *form;
	uint32_t pid;
	uint64_t slide; /* images of the shared cache are listed relative to its base */
	struct mappings *to;
};

static uint64_t ticks_to_ns(const struct form *form, uint64_t ticks)
{
	if (ticks <= form->start_ticks)
		return 0;

	double ns = (double)(ticks - form->start_ticks) * form->ns_per_tick;

	return ticks < INT64_MAX && ns < (double)INT64_MAX ? (uint64_t)ns : UINT64_MAX;
}

static struct uuid read_uuid(struct cursor *cursor)
{
	struct uuid uuid = {{0}};
	struct str bytes = cursor_bytes(cursor, sizeof(uuid.bytes));

	memcpy(uuid.bytes, bytes.data, bytes.size);
	return uuid;
}

static void read_image(struct signature_reader *reader, struct cursor *cursor)
{
	struct mappings *to = reader->to;
	struct image_mapping mapping = {.pid = reader->pid};
	struct uuid uuid = read_uuid(cursor);
	size_t first = to->count;

	cursor_take(cursor, 8);
	mapping.from = ticks_to_ns(reader->form, cursor_u64(cursor));
	mapping.until = ticks_to_ns(reader->form, cursor_u64(cursor));
	mapping.cpu_type = cursor_u32(cursor);
	cursor_take(cursor, 4);

	uint32_t segments = cursor_u32(cursor);
	struct str padded = cursor_bytes(cursor, cursor_u32(cursor));
	struct str name = path_base(str_cut(&padded, '\0'));
	struct uuid_text stand_in = uuid_format(uuid);
	bool has_text = false;

	mapping.image = image_keep(name.size ? name : str_of(stand_in.text), uuid);
	while (segments-- && !cursor->failed) {
		struct str segment = segment_name(cursor_bytes(cursor, 16));

		mapping.start = cursor_u64(cursor) + reader->slide;
		mapping.size = cursor_u64(cursor);
		/* Other segments hold no code, and some overlap other images. */
		if (!mapping.size || !str_find(segment, STR("TEXT")))
			continue;
		if (str_is(segment, "__TEXT")) {
			mapping.load = mapping.start;
			has_text = true;
		}
		mapping.segment = str_keep(segment).data;
		LIST_PUSH(*to, mapping);
	}
	if (!has_text)
		to->count = first;
	for (size_t i = first; i < to->count; i++)
		to->items[i].load = mapping.load;
}

/* Leaves the cursor at the trailer. */
static bool read_signature(struct signature_reader *reader, struct cursor *cursor,
			   struct error *error)
{
	uint32_t magic = cursor_u32(cursor);
	uint32_t version = cursor_u32(cursor);

	cursor_take(cursor, 12);
	if (!cursor->failed && (magic != MAGIC || version != VERSION))
		return fail_unsupported(error,
					"form.template: the images of process %" PRIu32
					" are listed in an unknown form",
					reader->pid);
	for (uint32_t count = cursor_u32(cursor); count && !cursor->failed; count--)
		read_image(reader, cursor);
	return !cursor->failed ||
	       fail_damaged(error, "form.template: the images of process %" PRIu32 " are cut off",
			    reader->pid);
}

static bool read_shared_cache(struct signature_reader *reader, const struct entries *wanted,
			      struct cursor *trailer, struct error *error)
{
	uint32_t magic = cursor_u32(trailer);

	cursor_take(trailer, 4);

	struct uuid cache = read_uuid(trailer);

	reader->slide = cursor_u64(trailer);
	if (trailer->failed || magic != TRAILER_MAGIC)
		return fail_unsupported(error,
					"form.template: the shared cache of process %" PRIu32
					" is given in an unknown form",
					reader->pid);

	struct entries all = form_cache_signatures(reader->form, cache);
	struct map numbers = {0};
	uint64_t number = 0;
	bool sound = true;

	for (size_t i = 0; i < wanted->count; i++)
		if (object_number(wanted->items[i].value, &number))
			map_put(&numbers, number, 1);
	for (size_t i = 0; sound && i < all.count; i++) {
		if (object_number(all.items[i].key, &number) && map_get(&numbers, number)) {
			struct cursor cursor = cursor_over(object_data(all.items[i].value));

			sound = read_signature(reader, &cursor, error);
		}
	}
	map_free(&numbers);
	free(all.items);
	return sound;
}

bool mappings_from_signatures(const struct form *form, const struct form_process *process,
			      struct mappings *to, struct error *error)
{
	struct signature_reader reader = {form, (uint32_t)process->pid, 0, to};
	struct cursor cursor = cursor_over(process->signature);
	struct entries wanted = object_entries(process->cache_numbers);
	bool sound = read_signature(&reader, &cursor, error) &&
		     (!wanted.count || read_shared_cache(&reader, &wanted, &cursor, error));

	free(wanted.items);
	return sound;
}
