#include "bundle/archive.h"

#include <plist/plist.h>

#include "base/number.h"
#include "bundle/member.h"
#include "bundle/plist_size.h"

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
			struct entry *entry = &entries.items[(number - 1) / 2];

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
		struct entry entry = {.value = resolve(object.archive, values.items[i])};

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
