#include "xml/schemas.h"

#include "table/escape.h"
#include "xml/roles.h"

void schemas_add(struct schemas *schemas, struct str name)
{
	LIST_PUSH(*schemas, (struct schema){.name = escape_keep(name)});
}

void schemas_add_column(struct schemas *schemas)
{
	LIST_PUSH(schemas->items[schemas->count - 1].columns,
		  (struct source_column){STR(""), STR("")});
}

void schemas_free(struct schemas *schemas)
{
	for (size_t i = 0; i < schemas->count; i++)
		free(schemas->items[i].columns.items);
	free(schemas->items);
	*schemas = (struct schemas){0};
}

/* Skips a whole element, or as much of it as the block has. */
static const uint64_t *skip_element(const uint64_t *at)
{
	size_t depth = 0;

	do {
		enum event_kind kind = event_kind(*at);

		if (kind == EVENT_END)
			break;
		depth += kind == EVENT_OPEN || kind == EVENT_OPEN_WITH_ATTRIBUTES;
		depth -= kind == EVENT_CLOSE;
		at = event_end(at);
	} while (depth);
	return at;
}

static bool starts_element(const uint64_t *at)
{
	return event_kind(*at) != EVENT_CLOSE && event_kind(*at) != EVENT_END;
}

bool events_hold_row(const uint64_t *at)
{
	while (starts_element(at))
		at = skip_element(at);
	return event_kind(*at) == EVENT_CLOSE;
}

static bool fits(const struct schema *schema, const struct xml_tag *tags, const uint64_t *at)
{
	for (size_t i = 0; i < schema->columns.count; i++, at = skip_element(at)) {
		struct str type = schema->columns.items[i].type;
		const struct xml_tag *tag = &tags[event_tag(*at)];

		if (!starts_element(at) ||
		    !(tag->role == ROLE_SENTINEL || str_eq(tag->name, type) || str_is(type, "any")))
			return false;
	}
	return !starts_element(at);
}

const struct schema *schemas_find(const struct schemas *schemas, const struct xml_tag *tags,
				  const uint64_t *at)
{
	for (size_t i = schemas->count; i-- > 0;)
		if (fits(&schemas->items[i], tags, at))
			return &schemas->items[i];
	return NULL;
}
