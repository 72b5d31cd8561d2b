#include "bundle/archive.h"

#include <plist/plist.h>

#include "base/cursor.h"
#include "base/number.h"
#include "base/str.h"
#include "bundle/member.h"

/*
 * A binary property list may refer to one value from many places, and libplist makes a copy for
 * each, by recursion. So a few bytes could fill the memory or the stack.
 */

enum { TRAILER_SIZE = 32, LONG_COUNT = 15 };
enum { DATA = 4, UTF16 = 6, ARRAY = 10, DICTIONARY = 13 };
/* A value costs VALUE_COST and its length, and each byte of the file pays for COST_PER_BYTE. */
enum { DEEPEST = 64, VALUE_COST = 64, COST_PER_BYTE = 256 };

struct plist {
	struct str bytes;
	uint8_t offset_size;
	uint8_t reference_size;
	uint64_t count;
	struct str offsets;
	uint64_t allowance;
};

static uint64_t take_big_endian(struct cursor *cursor, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size && !cursor->failed; i++)
		value = value << 8 | cursor_u8(cursor);
	return value;
}

/* Pays for that value, and gives the references that it holds. */
static bool visit(struct plist *plist, uint64_t number, struct cursor *references)
{
	struct cursor offset = cursor_at(plist->offsets, number * plist->offset_size);
	struct cursor value = cursor_at(plist->bytes, take_big_endian(&offset, plist->offset_size));
	uint8_t marker = cursor_u8(&value);
	int type = marker >> 4;
	bool is_list = type >= ARRAY && type <= DICTIONARY;
	uint64_t count = is_list || (type >= DATA && type <= UTF16) ? marker & 15 : 0;

	if (count == LONG_COUNT)
		count = take_big_endian(&value, (size_t)1 << (cursor_u8(&value) & 15));
	if (number >= plist->count || count > plist->bytes.size ||
	    VALUE_COST + count > plist->allowance)
		return false;
	plist->allowance -= VALUE_COST + count;
	count *= type == DICTIONARY ? 2 : 1;
	*references =
		cursor_over(cursor_bytes(&value, is_list ? count * plist->reference_size : 0));
	return !value.failed;
}

/* Whether all of its references lead somewhere, to a tree in proportion to the bytes. */
static bool plist_size_is_sound(struct str bytes)
{
	struct cursor trailer = cursor_at(bytes, bytes.size - TRAILER_SIZE);
	struct plist plist = {bytes, .allowance = (uint64_t)bytes.size * COST_PER_BYTE};
	struct cursor open[DEEPEST];

	cursor_take(&trailer, 6);
	plist.offset_size = cursor_u8(&trailer);
	plist.reference_size = cursor_u8(&trailer);
	plist.count = take_big_endian(&trailer, 8);

	uint64_t top = take_big_endian(&trailer, 8);
	struct cursor offsets = cursor_at(bytes, take_big_endian(&trailer, 8));

	plist.offsets = cursor_bytes(&offsets, plist.count * plist.offset_size);
	if (offsets.failed || plist.count > bytes.size || plist.offset_size - 1U >= 8 ||
	    plist.reference_size - 1U >= 8 || !visit(&plist, top, &open[0]))
		return false;
	for (size_t depth = 1; depth;) {
		struct cursor *references = &open[depth - 1];

		if (!cursor_left(references))
			depth--;
		else if (depth == DEEPEST ||
			 !visit(&plist, take_big_endian(references, plist.reference_size),
				&open[depth++]))
			return false;
	}
	return true;
}

struct nodes {
	plist_t *items;
	size_t count;
	size_t capacity;
};

struct archive {
	plist_t root;
	struct nodes objects; /* libplist would walk a list for every index */
};

static bool is(plist_t node, plist_type type)
{
	return node && plist_get_node_type(node) == type;
}

static plist_t child(plist_t node, const char *key)
{
	return is(node, PLIST_DICT) ? plist_dict_get_item(node, key) : NULL;
}

static struct nodes array_nodes(plist_t array)
{
	struct nodes nodes = {0};
	plist_array_iter place = NULL;

	if (!is(array, PLIST_ARRAY))
		return nodes;
	plist_array_new_iter(array, &place);
	for (;;) {
		plist_t item = NULL;

		plist_array_next_item(array, place, &item);
		if (!item)
			break;
		LIST_PUSH(nodes, item);
	}
	free(place);
	return nodes;
}

struct archive *archive_open(const char *root, const char *name, struct error *error)
{
	struct archive *archive = NEW(struct archive);
	struct buf bytes = {0};
	bool sound = member_load(root, name, &bytes, error);

	/* Unlike plist_from_memory, this takes the same arguments in every version. */
	if (sound && plist_size_is_sound(buf_str(&bytes)))
		plist_from_bin(bytes.data, (uint32_t)bytes.size, &archive->root);
	buf_free(&bytes);
	archive->objects = array_nodes(child(archive->root, "$objects"));
	if (archive->objects.count && child(archive->root, "$top"))
		return archive;
	if (sound)
		fail_damaged(error, "%s: not a whole property list", name);
	archive_close(archive);
	return NULL;
}

void archive_close(struct archive *archive)
{
	if (!archive)
		return;
	if (archive->root)
		plist_free(archive->root);
	free(archive->objects.items);
	free(archive);
}

static struct object resolve(const struct archive *archive, plist_t node)
{
	uint64_t index = 0;

	if (!is(node, PLIST_UID))
		return (struct object){archive, node};
	plist_get_uid_val(node, &index);
	if (!index || index >= archive->objects.count)
		return (struct object){0};
	return (struct object){archive, archive->objects.items[index]};
}

static struct object field(struct object object, const char *key)
{
	plist_t node = child(object.node, key);

	return node ? resolve(object.archive, node) : (struct object){0};
}

struct object archive_top(const struct archive *archive, const char *key)
{
	return field((struct object){archive, archive ? child(archive->root, "$top") : NULL}, key);
}

/* An XRIntKeyedDictionary has its count in the field $0, then keys and values in $1, $2... */
static struct entries numbered_entries(struct object object)
{
	struct entries entries = {0};
	plist_dict_iter place = NULL;
	uint64_t count = 0;

	if (!object_number(field(object, "$0"), &count) || !count ||
	    count > plist_dict_get_size(object.node) / 2)
		return entries;
	entries.items = xcalloc(count, sizeof(*entries.items));
	entries.count = entries.capacity = count;
	plist_dict_new_iter(object.node, &place);
	for (plist_t node = object.node; node;) {
		char *key = NULL;
		uint64_t number = 0;

		node = NULL;
		plist_dict_next_item(object.node, place, &key, &node);
		if (key && key[0] == '$' && parse_u64(str_of(key + 1), &number) &&
		    number - 1 < 2 * count) {
			struct archive_entry *entry = &entries.items[(number - 1) / 2];

			*(number % 2 ? &entry->key : &entry->value) = resolve(object.archive, node);
		}
		free(key);
	}
	free(place);
	return entries;
}

struct entries object_entries(struct object object)
{
	plist_t list = child(object.node, "NS.objects");

	if (!list)
		return numbered_entries(object);

	struct nodes keys = array_nodes(child(object.node, "NS.keys"));
	struct nodes values = array_nodes(list);
	struct entries entries = {0};

	for (size_t i = 0; i < values.count; i++) {
		struct archive_entry entry = {.value = resolve(object.archive, values.items[i])};

		if (i < keys.count)
			entry.key = resolve(object.archive, keys.items[i]);
		LIST_PUSH(entries, entry);
	}
	free(keys.items);
	free(values.items);
	return entries;
}

struct object object_get(struct object object, const char *key)
{
	if (!child(object.node, "NS.keys"))
		return field(object, key);

	struct entries entries = object_entries(object);
	struct object found = {0};

	for (size_t i = 0; i < entries.count && !found.node; i++)
		if (str_is(object_text(entries.items[i].key), key))
			found = entries.items[i].value;
	free(entries.items);
	return found;
}

struct object object_get_numbered(struct object object, uint64_t key)
{
	struct entries entries = object_entries(object);
	struct object found = {0};
	uint64_t number = 0;

	for (size_t i = 0; i < entries.count && !found.node; i++)
		if (object_number(entries.items[i].key, &number) && number == key)
			found = entries.items[i].value;
	free(entries.items);
	return found;
}

/* Mutable texts and data are objects with the plain value in one field. */
static plist_t unwrap(struct object object, const char *key)
{
	plist_t inner = field(object, key).node;

	return inner ? inner : object.node;
}

struct str object_text(struct object object)
{
	plist_t node = unwrap(object, "NS.string");

	return str_of(is(node, PLIST_STRING) ? plist_get_string_ptr(node, NULL) : "");
}

struct str object_data(struct object object)
{
	plist_t node = unwrap(object, child(object.node, "NS.data") ? "NS.data" : "NS.uuidbytes");
	uint64_t size = 0;

	if (!is(node, PLIST_DATA))
		return STR("");

	const void *data = plist_get_data_ptr(node, &size);

	return (struct str){data, size};
}

bool object_number(struct object object, uint64_t *value)
{
	if (is(object.node, PLIST_BOOLEAN))
		*value = plist_bool_val_is_true(object.node) != 0;
	else if (is(object.node, PLIST_UINT))
		plist_get_uint_val(object.node, value);
	else
		return false;
	return true;
}

bool object_real(struct object object, double *value)
{
	if (!is(object.node, PLIST_REAL))
		return false;
	plist_get_real_val(object.node, value);
	return true;
}
