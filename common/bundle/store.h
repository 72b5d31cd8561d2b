/* What a store says of itself: its schema, the layout and number of its rows, and its settings. */
#ifndef XT_BUNDLE_STORE_H
#define XT_BUNDLE_STORE_H

#include "base/bytes.h"
#include "base/error.h"
#include "table/toc.h"

/* What stands for no value, whatever the width of the field. */
#define NO_VALUE UINT64_MAX

#define TOO_OLD "the bundle is too old to be read directly, which needs Instruments 13 or later"

/* Texts are in stream form, and never freed. */
struct store_field {
	struct str mnemonic;
	struct str type; /* such as "XRThreadTypeID" */
	struct str slot; /* the part of the topology that holds it, if any */
	uint32_t offset;
	uint32_t width; /* 4 or 8 */
};

struct store {
	const char *root;
	char *folder; /* inside the bundle */
	struct str schema;
	struct str topology;
	LIST(struct store_field) fields;
	bool counted;
	uint64_t row_count;
	size_t row_size;
	struct toc_table spec; /* the settings, and the schema that they are for */
	/* Why the rows cannot be read. It is an error only when this table is read. */
	struct error problem;
};

struct stores {
	struct store *items;
	size_t count;
	size_t capacity;
};

/*
 * Fails only if the format is too old. `schema` is empty if no file tells it. Free the store in
 * any case.
 */
bool store_load(struct store *store, const char *root, const char *folder, struct error *error);
void store_free(struct store *store);

/* False, with the problem as the error, if there is one. */
bool store_check(const struct store *store, struct error *error);
/* NULL if there is none. */
const struct store_field *store_field(const struct store *store, const char *mnemonic);

static inline uint64_t field_value(const struct store_field *field, const char *row)
{
	if (field->width == 8)
		return load_u64(row + field->offset);

	uint32_t value = load_u32(row + field->offset);

	return value == UINT32_MAX ? NO_VALUE : value;
}

#endif
