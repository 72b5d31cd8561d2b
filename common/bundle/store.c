#include "bundle/store.h"

#include <inttypes.h>

#include "bundle/archive.h"
#include "bundle/markup.h"
#include "bundle/member.h"
#include "table/escape.h"

#define TIME_SLOT "XRTraceRelativeTimestampFieldID"
#define DURATION_SLOT "XRDurationFieldID"
#define CATEGORY_1_SLOT "XRCategory1FieldID"
#define CATEGORY_2_SLOT "XRCategory2FieldID"

/* What a row starts with. */
static const struct topology {
	const char *name;
	uint64_t code; /* its `_type` in the descriptor */
	uint32_t size;
	struct slot {
		const char *name;
		uint32_t offset;
		uint32_t width;
	} slots[4];
} topologies[] = {
	{"XRT64_CC32_R_TypeID",
	 7,
	 16,
	 {{TIME_SLOT, 0, 8}, {CATEGORY_1_SLOT, 8, 4}, {CATEGORY_2_SLOT, 12, 4}}},
	{"XRTD64_CC32_R_TypeID",
	 6,
	 24,
	 {{TIME_SLOT, 0, 8},
	  {DURATION_SLOT, 8, 8},
	  {CATEGORY_1_SLOT, 16, 4},
	  {CATEGORY_2_SLOT, 20, 4}}},
};

/* How the topologies of Instruments 8 to 11 begin. */
static const char *const old_topologies[] = {"XRT50_", "XRTD50_"};

/* The width of a field by its `_type`. */
static const uint32_t widths[] = {[1] = 4, [2] = 8};

static void schema_element(void *user, const char *name, const char **attributes)
{
	struct store *store = user;

	if (strcmp(name, "schema") == 0) {
		store->schema = escape_keep(markup_attribute(attributes, "name"));
		store->topology = escape_keep(markup_attribute(attributes, "topology"));
	} else if (strcmp(name, "column") == 0) {
		struct store_field field = {
			escape_keep(markup_attribute(attributes, "mnemonic")),
			escape_keep(markup_attribute(attributes, "engineeringType")),
			escape_keep(markup_attribute(attributes, "topologyField"))};

		LIST_PUSH(store->fields, field);
	}
}

static bool read_schema(struct store *store, const char *name, struct error *error)
{
	if (!markup_read(store->root, name, (struct markup_handlers){.start = schema_element},
			 store, error))
		return false;
	if (!store->schema.size)
		return fail_damaged(error, "%s: it names no schema", name);
	for (size_t i = 0; i < COUNT_OF(old_topologies); i++)
		if (str_starts(store->topology, old_topologies[i]))
			return fail_unsupported(error, TOO_OLD);
	return true;
}

static const struct topology *find_topology(struct str name)
{
	for (size_t i = 0; i < COUNT_OF(topologies); i++)
		if (str_is(name, topologies[i].name))
			return &topologies[i];
	return NULL;
}

static bool place_in_slot(struct store_field *field, const struct topology *topology)
{
	for (size_t i = 0; i < COUNT_OF(topology->slots); i++) {
		if (str_is(field->slot, topology->slots[i].name)) {
			field->offset = topology->slots[i].offset;
			field->width = topology->slots[i].width;
			return true;
		}
	}
	return false;
}

/* The `_type` of a described field, or 0. */
static uint64_t described_type(const struct entries *described, size_t index)
{
	uint64_t type = 0;

	if (index < described->count)
		object_number(object_get(object_get(described->items[index].value, "$0"), "_type"),
			      &type);
	return type;
}

/* The descriptor lists the topology, then the columns that have no slot in it. */
static bool lay_out(struct store *store, const struct entries *described, uint64_t row_size,
		    struct error *error)
{
	const struct topology *topology = find_topology(store->topology);
	size_t next = 1;

	if (!topology || topology->code != described_type(described, 0))
		return fail_unsupported(error, "the topology %.*s is unknown",
					STR_ARG(store->topology));
	store->row_size = topology->size;
	for (size_t i = 0; i < store->fields.count; i++) {
		struct store_field *field = &store->fields.items[i];

		if (!field->slot.size) {
			uint64_t type = described_type(described, next++);

			field->offset = (uint32_t)store->row_size;
			field->width = type < COUNT_OF(widths) ? widths[type] : 0;
			store->row_size += field->width;
		}
		if (!field->width && !(field->slot.size && place_in_slot(field, topology)))
			return fail_unsupported(error, "column %.*s is stored in an unknown way",
						STR_ARG(field->mnemonic));
	}
	if (next != described->count || store->row_size != row_size)
		return fail_unsupported(
			error, "the columns do not add up to rows of %" PRIu64 " bytes", row_size);
	return true;
}

static bool read_descriptor(struct store *store, const char *name, struct error *error)
{
	struct archive *archive = archive_open(store->root, name, error);
	struct object top = object_get(archive_top(archive, "root"), "$0");
	struct entries described = object_entries(object_get(top, "_fields"));
	uint64_t row_size = 0;

	if (!archive)
		return false;
	object_number(object_get(top, "_maxEventSize"), &row_size);
	store->counted = object_number(object_get(object_get(top, "_props"), "next_event_id"),
				       &store->row_count);

	bool sound = store->counted ? lay_out(store, &described, row_size, error)
				    : fail_unsupported(error, "it gives no count of rows");

	error_prefix(error, "%s", name);
	free(described.items);
	archive_close(archive);
	return sound;
}

static void add_scalar(struct buf *to, struct object value)
{
	uint64_t number = 0;
	double real = 0;

	if (object_number(value, &number))
		buf_add_u64(to, number);
	else if (object_real(value, &real))
		buf_printf(to, "%g", real);
	else
		buf_add(to, object_text(value));
}

static struct str setting_text(struct object value)
{
	struct entries items = object_entries(value);
	struct buf text = {0};

	add_scalar(&text, value);
	for (size_t i = 0; i < items.count; i++) {
		buf_add_item(&text, " ", STR("\""));
		add_scalar(&text, items.items[i].value);
		buf_add_char(&text, '"');
	}

	struct str kept = escape_keep(buf_str(&text));

	buf_free(&text);
	free(items.items);
	return kept;
}

static bool read_settings(struct store *store, const char *name, struct error *error)
{
	if (!member_exists(store->root, name))
		return true;

	struct archive *archive = archive_open(store->root, name, error);

	if (!archive)
		return false;

	struct object top = archive_top(archive, "root");
	struct entries all = object_entries(object_get(top, "attributes"));

	store->spec.schema = escape_keep(object_text(object_get(top, "schemaName")));
	for (size_t i = 0; i < all.count; i++) {
		struct toc_setting setting = {escape_keep(object_text(all.items[i].key)),
					      setting_text(all.items[i].value)};

		LIST_PUSH(store->spec.settings, setting);
	}
	free(all.items);
	archive_close(archive);
	return true;
}

static bool read_member(struct store *store, const char *file,
			bool (*read)(struct store *, const char *, struct error *),
			struct error *error)
{
	char *name = format_new("%s/%s", store->folder, file);
	bool sound = read(store, name, error);

	free(name);
	return sound;
}

bool store_load(struct store *store, const char *root, const char *folder, struct error *error)
{
	*store = (struct store){.root = root, .folder = str_dup(str_of(folder))};
	if (read_member(store, "schema.xml", read_schema, &store->problem)) {
		if (read_member(store, "bulkstore_descriptor", read_descriptor, &store->problem))
			read_member(store, "spec.plist", read_settings, &store->problem);
		return true;
	}
	if (store->problem.kind == ERROR_UNSUPPORTED)
		return store_check(store, error);

	/*
	 * Keep the store, so that reading this table fails instead of giving only its other parts.
	 */
	struct error cause = {0};

	read_member(store, "spec.plist", read_settings, &store->problem);
	store->schema = store->spec.schema;
	store_check(store, &cause);
	note_loss(root, &cause, "tables without their schema cannot be read");
	return true;
}

void store_free(struct store *store)
{
	free(store->folder);
	free(store->fields.items);
	free(store->spec.settings.items);
	error_clear(&store->problem);
}

bool store_check(const struct store *store, struct error *error)
{
	if (store->problem.message)
		error_set(error, store->problem.kind, "%s", store->problem.message);
	return !store->problem.message;
}

const struct store_field *store_field(const struct store *store, const char *mnemonic)
{
	for (size_t i = 0; i < store->fields.count; i++)
		if (str_is(store->fields.items[i].mnemonic, mnemonic))
			return &store->fields.items[i];
	return NULL;
}
