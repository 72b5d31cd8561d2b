#include "bundle/uniquers.h"

#include <inttypes.h>

#include "base/spill.h"
#include "bundle/archive.h"
#include "bundle/blob.h"
#include "bundle/markup.h"
#include "bundle/member.h"
#include "table/escape.h"

enum { INDEX_MAGIC = 0x01234567, BLOCK_SIZE_AT = 28, FIRST_ENTRY_AT = 40, ENTRY_SIZE = 8 };
enum { STRING_MEMORY = 1024 * 1024, STRING_PLACE_MEMORY = 512 * 1024 };

struct strings {
	char *name;
	bool loaded;
	uint64_t count;
	struct spill_array places;
	struct spill_log texts;
	struct buf raw; /* these two serve the loading */
	struct buf escaped;
};

struct arrays {
	char *index_name;
	char *data_name;
	bool loaded;
	uint64_t block_size;
	struct blob index;
	struct blob data;
};

struct uniquers {
	const char *root;
	struct strings strings;
	struct arrays plain;
	struct arrays typed;
	char *types_name;
	struct type_names types;
	struct numbers scratch;
};

static struct arrays arrays_in(const char *folder, const char *uniquer)
{
	return (struct arrays){format_new("%s/%s/integeruniquer.index", folder, uniquer),
			       format_new("%s/%s/integeruniquer.data", folder, uniquer)};
}

struct uniquers *uniquers_new(const char *root, const char *folder)
{
	struct uniquers *uniquers = NEW(struct uniquers);

	uniquers->root = root;
	uniquers->strings.name = format_new("%s/strings", folder);
	uniquers->plain = arrays_in(folder, "arrayUniquer");
	uniquers->typed = arrays_in(folder, "typedArrayUniquer");
	uniquers->types_name = format_new("%s/EngineeringTypes.etypes", folder);
	return uniquers;
}

static void arrays_free(struct arrays *arrays)
{
	blob_free(&arrays->index);
	blob_free(&arrays->data);
	free(arrays->index_name);
	free(arrays->data_name);
}

static void strings_unload(struct strings *strings)
{
	spill_array_free(&strings->places);
	spill_log_free(&strings->texts);
}

void uniquers_free(struct uniquers *uniquers)
{
	if (uniquers->strings.loaded)
		strings_unload(&uniquers->strings);
	free(uniquers->strings.name);
	arrays_free(&uniquers->plain);
	arrays_free(&uniquers->typed);
	free(uniquers->types_name);
	free(uniquers->types.items);
	free(uniquers->scratch.items);
	free(uniquers);
}

static void string_start(void *user, const char *name, const char **attributes)
{
	struct strings *strings = user;

	(void)name;
	(void)attributes;
	strings->raw.size = 0;
}

static void string_text(void *user, const char *text, int size)
{
	struct strings *strings = user;

	buf_add_bytes(&strings->raw, text, (size_t)size);
}

static void string_end(void *user, const char *name)
{
	struct strings *strings = user;
	uint64_t place = 0;

	if (strcmp(name, "string") != 0)
		return;
	strings->escaped.size = 0;
	escape_add(&strings->escaped, buf_str(&strings->raw));

	struct str text = buf_str(&strings->escaped);

	copy_bytes(spill_log_add(&strings->texts, text.size, &place), text.data, text.size);
	spill_array_set(&strings->places, strings->count++, place);
}

/* This property list grows with the recording, and libplist would hold all of it in memory. */
static bool strings_load(struct strings *strings, const char *root, struct error *error)
{
	struct markup_handlers handlers = {string_start, string_end, string_text};

	strings->count = 0;
	spill_array_init(&strings->places, STRING_PLACE_MEMORY);
	spill_log_init(&strings->texts, STRING_MEMORY);
	strings->loaded = markup_read(root, strings->name, handlers, strings, error);
	buf_free(&strings->raw);
	buf_free(&strings->escaped);
	if (!strings->loaded)
		strings_unload(strings);
	return strings->loaded;
}

bool uniquers_string(struct uniquers *uniquers, uint64_t reference, struct str *text,
		     struct error *error)
{
	struct strings *strings = &uniquers->strings;

	if (!strings->loaded && !strings_load(strings, uniquers->root, error))
		return false;
	if (reference >= strings->count)
		return fail_damaged(error, "%s: there is no string %" PRIu64, strings->name,
				    reference);
	spill_log_trim(&strings->texts);
	*text = spill_log_get(&strings->texts, spill_array_get(&strings->places, reference));
	return true;
}

static bool arrays_load(struct arrays *arrays, const char *root, struct error *error)
{
	char header[FIRST_ENTRY_AT];

	blob_free(&arrays->index);
	blob_free(&arrays->data);
	if (!blob_open(&arrays->index, root, arrays->index_name, error))
		return false;
	if (!blob_read(&arrays->index, 0, header, sizeof(header), error) ||
	    load_u32(header) != INDEX_MAGIC)
		return fail_damaged(error, "%s: it does not begin like an index",
				    arrays->index_name);
	arrays->block_size = load_u32(header + BLOCK_SIZE_AT);
	arrays->loaded = blob_open(&arrays->data, root, arrays->data_name, error);
	return arrays->loaded;
}

static bool arrays_get(struct arrays *arrays, const char *root, uint64_t reference,
		       struct numbers *to, struct error *error)
{
	uint32_t entry[2] = {0}; /* an offset, and the block that it is in */
	uint32_t count = 0;

	if (!arrays->loaded && !arrays_load(arrays, root, error))
		return false;
	if (reference < UINT32_MAX)
		blob_read(&arrays->index, FIRST_ENTRY_AT + reference * ENTRY_SIZE, entry,
			  ENTRY_SIZE, error);

	uint64_t place = entry[1] * arrays->block_size + entry[0];

	/* The data has a header, so no array is at 0. */
	if (!place)
		return fail_damaged(error, "%s: there is no array %" PRIu64, arrays->index_name,
				    reference);
	if (!blob_read(&arrays->data, place, &count, sizeof(count), error) ||
	    !blob_holds(&arrays->data, place + sizeof(count) + count * sizeof(uint64_t), error))
		return fail_damaged(error, "%s: array %" PRIu64 " runs past the end",
				    arrays->data_name, reference);
	GROW(to->items, to->capacity, (size_t)count + 1);
	to->count = count;
	return blob_read(&arrays->data, place + sizeof(count), to->items, count * sizeof(uint64_t),
			 error);
}

bool uniquers_finish(struct uniquers *uniquers, struct error *error)
{
	return blob_finish(&uniquers->plain.index, error) &&
	       blob_finish(&uniquers->plain.data, error) &&
	       blob_finish(&uniquers->typed.index, error) &&
	       blob_finish(&uniquers->typed.data, error);
}

bool uniquers_array(struct uniquers *uniquers, uint64_t reference, struct numbers *to,
		    struct error *error)
{
	return arrays_get(&uniquers->plain, uniquers->root, reference, to, error);
}

bool uniquers_pair(struct uniquers *uniquers, uint64_t reference, const char *what,
		   uint64_t pair[2], struct error *error)
{
	if (!uniquers_array(uniquers, reference, &uniquers->scratch, error))
		return false;
	if (uniquers->scratch.count != 2)
		return fail_unsupported(error, "array %" PRIu64 " is not a %s of a known form",
					reference, what);
	memcpy(pair, uniquers->scratch.items, 2 * sizeof(*pair));
	return true;
}

bool uniquers_typed_array(struct uniquers *uniquers, uint64_t reference, struct numbers *to,
			  struct error *error)
{
	if (!uniquers_type_names(uniquers, error) ||
	    !arrays_get(&uniquers->typed, uniquers->root, reference, to, error))
		return false;
	for (size_t i = 0; i < to->count; i += 2)
		if (i + 1 == to->count || to->items[i] >= uniquers->types.count)
			return fail_damaged(error, "%s: array %" PRIu64 " is not types and values",
					    uniquers->typed.data_name, reference);
	return true;
}

const struct type_names *uniquers_type_names(struct uniquers *uniquers, struct error *error)
{
	if (uniquers->types.count)
		return &uniquers->types;

	struct archive *archive = archive_open(uniquers->root, uniquers->types_name, error);
	struct entries names = object_entries(archive_top(archive, "root"));

	for (size_t i = 0; i < names.count; i++)
		LIST_PUSH(uniquers->types, escape_keep(object_text(names.items[i].value)));
	free(names.items);
	archive_close(archive);
	if (uniquers->types.count)
		return &uniquers->types;
	fail_damaged(error, "%s: it lists no types", uniquers->types_name);
	return NULL;
}
