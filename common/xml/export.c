#include "xml/export.h"

#include <inttypes.h>

#include "base/number.h"
#include "table/catalogue.h"
#include "table/escape.h"
#include "xml/elements.h"
#include "xml/repair.h"
#include "xml/roles.h"
#include "xml/scanner.h"
#include "xml/schemas.h"
#include "xml/toc_xml.h"

enum { MOST_COLUMNS = 4096, MOST_DESCRIBING = 1 << 20 };

struct export_reader {
	struct source source; /* first, so that a source is also this */
	struct xml_scanner *scanner;
	const uint64_t *at;	     /* the next event, or NULL at the end */
	struct export_choice choice; /* with no `accepts` in a survey */
	struct export_contents *contents;
	struct toc_parser toc;
	struct elements elements;
	size_t depth; /* outside rows; in a survey, also inside */
	unsigned documents;
	size_t describing; /* elements of schemas and tables of contents, which stay in memory */

	struct schemas schemas;
	struct buf joined; /* events of several blocks */

	struct {
		uint64_t run;
		uint64_t position; /* among the run's tables, from 1; or 0 */
		bool is_detail;
		bool has_schema;
		bool announced;
		bool accepted;
		uint64_t rows;
	} node;

	bool in_row;
	bool row_ready;
	LIST(struct source_column) columns; /* of the source */
	struct buf attributes; /* of a detail's row: a copy, as the row may end in a later block */
	struct buf escaped;
	struct cell *cells;
	struct stack *stacks;
	size_t *any_columns;
	size_t any_count;
};

void export_contents_free(struct export_contents *contents)
{
	toc_free(&contents->described);
	toc_free(&contents->present);
}

static void publish_columns(struct export_reader *reader)
{
	size_t count = reader->columns.count;

	free(reader->cells);
	reader->cells = xcalloc(count, sizeof(*reader->cells));
	reader->stacks = xrealloc(reader->stacks, count, sizeof(*reader->stacks));
	reader->any_columns = xrealloc(reader->any_columns, count, sizeof(*reader->any_columns));
	reader->any_count = 0;
	for (size_t i = 0; i < count; i++)
		if (str_is(reader->columns.items[i].type, "any"))
			reader->any_columns[reader->any_count++] = i;
	reader->source.columns = reader->columns.items;
	reader->source.column_count = count;
	reader->source.cells = reader->cells;
	reader->source.revision++;
}

static uint64_t xpath_index(struct str xpath, struct str step, uint64_t otherwise)
{
	const char *at = str_find(xpath, step);
	struct str rest = at ? str_between(at + step.size, xpath.data + xpath.size) : STR("");

	parse_u64(str_cut(&rest, ']'), &otherwise);
	return otherwise;
}

static void start_node(struct export_reader *reader, struct str xpath)
{
	memset(&reader->node, 0, sizeof(reader->node));
	reader->node.run = xpath_index(xpath, STR("run["), 1);
	reader->node.position = xpath_index(xpath, STR("table["), 0);
	reader->node.is_detail = str_find(xpath, STR("/details")) != NULL;
}

/* A detail does not name itself. `attributes` are those of its first row, if it has one. */
static struct toc_table *add_detail(struct export_reader *reader, struct toc_run *run,
				    struct str attributes)
{
	struct toc_table *table =
		attributes.size ? NULL : toc_add_detail_named(run, reader->choice.name);
	struct str name;
	struct str value;

	while (!table && take_attribute(&attributes, &name, &value))
		table = toc_add_detail_with(run, name);
	return table ? table : toc_add_table(run, STR(UNKNOWN_DETAIL));
}

/* Takes what a table of contents in the same input says of the node. */
static void describe_node(struct export_reader *reader)
{
	const struct toc *described = &reader->contents->described;

	for (size_t i = 0; i < described->runs.count; i++) {
		const struct toc_run *run = &described->runs.items[i];
		const struct toc_table *table = NULL;

		if (run->number != reader->node.run)
			continue;
		reader->source.run_ns = run->duration_ns;
		for (size_t j = 0; j < run->tables.count; j++)
			if (str_eq(run->tables.items[j].schema, reader->source.schema) &&
			    (!table || j + 1 == reader->node.position))
				table = &run->tables.items[j];
		if (table)
			reader->source.sampling = sampling_of(table);
	}
}

/* `schema` is NULL for a detail. */
static void accept_node(struct export_reader *reader, struct str name, const struct schema *schema)
{
	struct source *source = &reader->source;

	source->schema = name;
	source->open_ended = !schema;
	source->part++;
	source->document = reader->documents;
	describe_node(reader);
	if (schema)
		reader->columns.count = 0;
	for (size_t i = 0; schema && i < schema->columns.count; i++)
		LIST_PUSH(reader->columns, schema->columns.items[i]);
	publish_columns(reader);
}

/* Makes sure that the rest of the row is in one block. */
static bool gather_row(struct export_reader *reader, struct error *error)
{
	while (!events_hold_row(reader->at)) {
		struct buf joined = {0};

		for (int block = 0; block < 2 && reader->at; block++) {
			const uint64_t *end = reader->at;

			while (event_kind(*end) != EVENT_END)
				end = event_end(end);
			buf_add(&joined,
				str_between((const char *)reader->at, (const char *)(end + block)));
			if (!block)
				reader->at = xml_next_events(reader->scanner, error);
		}
		buf_reserve(&joined, EVENT_SLACK * sizeof(uint64_t));
		buf_free(&reader->joined);
		reader->joined = joined;
		if (!reader->at)
			return false;
		reader->at = (const void *)joined.data;
	}
	return true;
}

/* NULL, with no error, for a node that has neither a schema nor rows. */
static const struct schema *schema_of_node(struct export_reader *reader, struct error *error)
{
	const struct schemas *schemas = &reader->schemas;
	const struct schema *found = NULL;

	if (reader->node.has_schema || schemas->count == 1 ||
	    (schemas->count && !reader->node.rows))
		return &schemas->items[schemas->count - 1];
	if (reader->node.rows && gather_row(reader, error))
		found = schemas_find(schemas, reader->elements.tags, reader->at);
	if (reader->node.rows && !found)
		fail(error, "a node has no <schema>, and its rows fit no earlier one; export one "
			    "table at a time");
	return found;
}

/* Lists the node and offers it to the caller, once its first row or its end shows what it is. */
static bool announce_node(struct export_reader *reader, struct str attributes, struct error *error)
{
	reader->node.is_detail =
		!reader->node.has_schema && (reader->node.is_detail || attributes.size);

	const struct schema *schema = reader->node.is_detail ? NULL : schema_of_node(reader, error);

	if (!schema && !reader->node.is_detail)
		return !error->message;

	struct toc_run *run = toc_run(&reader->contents->present, reader->node.run);
	struct toc_table *table =
		schema ? toc_add_table(run, schema->name) : add_detail(reader, run, attributes);

	table->counted = true;
	reader->node.announced = true;
	reader->node.accepted = reader->choice.accepts &&
				reader->choice.accepts(reader->choice.context, run->number, table);
	if (reader->node.accepted)
		accept_node(reader, table->schema, schema);
	return true;
}

static bool end_node(struct export_reader *reader, struct error *error)
{
	if (!reader->node.announced && !announce_node(reader, STR(""), error))
		return false;
	if (reader->node.announced) {
		struct toc_run *run = toc_run(&reader->contents->present, reader->node.run);

		run->tables.items[run->tables.count - 1].rows = reader->node.rows;
	}
	return true;
}

/* Rows mostly repeat their order, so the column after the last one found is tried first. */
static bool find_detail_column(struct export_reader *reader, struct str name, struct str type,
			       size_t *column, struct error *error)
{
	size_t count = reader->columns.count;

	for (size_t i = 0; i < count; i++) {
		*column = *column + 1 < count ? *column + 1 : 0;
		if (str_eq(reader->columns.items[*column].mnemonic, name))
			return true;
	}
	if (count == MOST_COLUMNS)
		return fail(error, "the rows have over %d kinds of attribute", MOST_COLUMNS);
	*column = count;
	LIST_PUSH(reader->columns, (struct source_column){escape_keep(name), str_keep(type)});
	publish_columns(reader);
	return true;
}

static bool start_row(struct export_reader *reader, struct str attributes, struct error *error)
{
	reader->node.rows++;
	if (UNLIKELY(!reader->node.announced) && !announce_node(reader, attributes, error))
		return false;
	if (!reader->choice.accepts) {
		reader->depth++;
		return true;
	}
	reader->in_row = true;
	reader->elements.count = 0;
	reader->attributes.size = 0;
	spill_log_trim(&reader->elements.values.log);
	if (reader->node.is_detail && reader->node.accepted)
		buf_add(&reader->attributes, attributes);
	return true;
}

/* No ref can name an attribute, so it is not kept as a value. `escaped` must have room. */
static void attribute_to_cell(struct export_reader *reader, struct str raw, struct cell *cell)
{
	size_t start = reader->escaped.size;

	if (!raw.size) {
		cell->kind = CELL_NONE;
	} else if (text_is_number(raw, &cell->number)) {
		cell->kind = CELL_NUMBER;
	} else {
		escape_add(&reader->escaped, raw);
		cell->kind = CELL_TEXT;
		cell->text = buf_since(&reader->escaped, start);
	}
}

static bool fill_detail_cells(struct export_reader *reader, struct error *error)
{
	struct elements *elements = &reader->elements;
	size_t column = reader->columns.count;
	struct str name;
	struct str value;

	/* Cells point into it, so it must not move. No byte becomes more than three. */
	reader->escaped.size = 0;
	buf_reserve(&reader->escaped, 3 * reader->attributes.size);
	for (size_t i = 0; i < reader->columns.count; i++)
		reader->cells[i].kind = CELL_NONE;
	for (struct str rest = buf_str(&reader->attributes);
	     take_attribute(&rest, &name, &value);) {
		if (!find_detail_column(reader, xml_original_name(name), STR(""), &column, error))
			return false;
		attribute_to_cell(reader, value, &reader->cells[column]);
	}
	for (size_t i = 0; i < elements->count; i++) {
		name = elements_tag(elements, i)->name;
		if (!find_detail_column(reader, name, name, &column, error))
			return false;
		value_to_cell(&elements->values, elements->children[i], &reader->cells[column],
			      &reader->stacks[column]);
	}
	return true;
}

static bool end_detail_row(struct export_reader *reader, struct error *error)
{
	unsigned revision = reader->source.revision;

	/* A new column makes all cells anew. */
	return fill_detail_cells(reader, error) &&
	       (revision == reader->source.revision || fill_detail_cells(reader, error));
}

static bool end_table_row(struct export_reader *reader, struct error *error)
{
	struct elements *elements = &reader->elements;
	const size_t count = elements->count;

	if (count != reader->columns.count)
		return fail(error,
			    "it has %zu cells, but the table has %zu columns; "
			    "export one table at a time",
			    count, reader->columns.count);
	for (size_t i = 0; i < count; i++)
		value_to_cell(&elements->values, elements->children[i], &reader->cells[i],
			      &reader->stacks[i]);
	for (size_t i = 0; i < reader->any_count; i++) {
		struct cell *cell = &reader->cells[reader->any_columns[i]];
		struct str type = elements_tag(elements, reader->any_columns[i])->name;

		if (!cell->type || strcmp(cell->type, type.data) != 0)
			cell->type = str_keep(type).data;
	}
	return true;
}

/* Takes what the block has of the row. */
static bool continue_row(struct export_reader *reader, struct error *error)
{
	struct str text;

	reader->at = elements_take(&reader->elements, reader->at, error);
	if (!reader->at || event_kind(*reader->at) == EVENT_END)
		return reader->at != NULL;
	reader->at = take_close(reader->at, &text);
	if (reader->node.accepted && !(reader->node.is_detail ? end_detail_row(reader, error)
							      : end_table_row(reader, error)))
		return false;
	reader->row_ready = reader->node.accepted;
	reader->in_row = false;
	return true;
}

static bool start_root(struct export_reader *reader, const struct xml_element *element,
		       struct error *error)
{
	if (toc_xml_is_root(element->tag->name)) {
		toc_xml_open(&reader->toc, element);
		return true;
	}
	if (element->tag->role != ROLE_RESULT)
		return fail(error, "this is XML with the root <%s>, not an xctrace export",
			    element->tag->name.data);
	reader->contents->has_result = true;
	reader->depth++;
	return true;
}

/* The one being read, if any. */
static struct schema *open_schema(const struct export_reader *reader)
{
	return reader->node.has_schema && !reader->node.announced
		       ? &reader->schemas.items[reader->schemas.count - 1]
		       : NULL;
}

static bool on_open(struct export_reader *reader, const struct xml_element *element,
		    struct error *error)
{
	int role = element->tag->role;

	if (reader->depth == 2 && role == ROLE_ROW)
		return start_row(reader, element->attributes, error);
	if ((reader->toc.depth || reader->depth < 3 || role == ROLE_COLUMN) &&
	    ++reader->describing > MOST_DESCRIBING)
		return fail(error, "it has over %d nodes, columns and items of contents",
			    MOST_DESCRIBING);
	if (reader->toc.depth) {
		toc_xml_open(&reader->toc, element);
		return true;
	}
	if (!reader->depth)
		return start_root(reader, element, error);
	const struct schema *schema = open_schema(reader);

	if (reader->depth == 1) {
		start_node(reader, xml_attribute(element, "xpath"));
	} else if (reader->depth == 2 && role == ROLE_SCHEMA && !reader->node.announced) {
		reader->node.has_schema = true;
		schemas_add(&reader->schemas, xml_attribute(element, "name"));
	} else if (reader->depth == 3 && role == ROLE_COLUMN && schema) {
		if (schema->columns.count == MOST_COLUMNS)
			return fail(error, "the schema has over %d columns", MOST_COLUMNS);
		schemas_add_column(&reader->schemas);
	}
	reader->depth++;
	return true;
}

static bool on_close(struct export_reader *reader, const struct xml_tag *tag, struct str text,
		     struct error *error)
{
	struct schema *schema = open_schema(reader);
	size_t columns = schema ? schema->columns.count : 0;

	if (reader->toc.depth) {
		toc_xml_close(&reader->toc, tag, text);
		return true;
	}
	if (--reader->depth == 1)
		return end_node(reader, error);
	if (reader->depth != 4 || !columns)
		return true;
	if (tag->role == ROLE_MNEMONIC)
		schema->columns.items[columns - 1].mnemonic = escape_keep(str_trim(text));
	else if (tag->role == ROLE_COLUMN_TYPE)
		schema->columns.items[columns - 1].type = escape_keep(str_trim(text));
	return true;
}

static bool on_number(struct export_reader *reader, const uint64_t *event, struct error *error)
{
	struct xml_element element;
	char digits[NUMBER_ROOM];

	take_open(event, reader->elements.tags, &element);
	return on_open(reader, &element, error) &&
	       on_close(reader, element.tag, str_between(digits, put_u64(digits, event[1])), error);
}

static bool take_event(struct export_reader *reader, struct error *error)
{
	const uint64_t *event = reader->at;
	struct xml_element element;
	struct str text;

	if (event_kind(*event) == EVENT_END) {
		reader->at = xml_next_events(reader->scanner, error);
		reader->contents->ended = !reader->at && !error->message;
		return !error->message;
	}
	if (reader->in_row)
		return continue_row(reader, error);
	switch (event_kind(*event)) {
	case EVENT_OPEN:
	case EVENT_OPEN_WITH_ATTRIBUTES:
		reader->at = take_open(event, reader->elements.tags, &element);
		return on_open(reader, &element, error);
	case EVENT_CLOSE:
		reader->at = take_close(event, &text);
		return on_close(reader, &reader->elements.tags[event_tag(*event)], text, error);
	case EVENT_NUMBER:
		reader->at += 2;
		return on_number(reader, event, error);
	case EVENT_DOCUMENT:
		reader->documents++;
		reader->node.has_schema = false;
		schemas_free(&reader->schemas);
		values_start_document(&reader->elements.values);
		break;
	default:
		break;
	}
	reader->at++;
	return true;
}

static bool find_row(struct export_reader *reader, struct error *error)
{
	while (reader->at && !reader->row_ready)
		if (!take_event(reader, error)) {
			if (reader->in_row)
				error_prefix(error, "row %" PRIu64, reader->node.rows);
			return false;
		}
	return reader->row_ready;
}

static bool next_row(struct source *source, struct error *error)
{
	struct export_reader *reader = (struct export_reader *)source;
	bool found = find_row(reader, error);

	reader->row_ready = false;
	return found;
}

static void close_reader(struct source *source)
{
	struct export_reader *reader = (struct export_reader *)source;

	xml_scanner_free(reader->scanner);
	elements_free(&reader->elements);
	schemas_free(&reader->schemas);
	buf_free(&reader->joined);
	free(reader->columns.items);
	buf_free(&reader->attributes);
	buf_free(&reader->escaped);
	free(reader->cells);
	free(reader->stacks);
	free(reader->any_columns);
	free(reader);
}

struct source *export_read(struct reader *bytes, struct export_choice choice,
			   struct export_contents *contents, struct error *error)
{
	struct export_reader *reader = NEW(struct export_reader);

	reader->source.next = next_row;
	reader->source.close = close_reader;
	reader->choice = choice;
	reader->contents = contents;
	reader->toc.toc = &contents->described;
	reader->scanner = xml_scanner_new(bytes);
	elements_init(&reader->elements, xml_tags(reader->scanner));
	reader->at = xml_next_events(reader->scanner, error);
	find_row(reader, error);
	if (!error->message && reader->source.part)
		return &reader->source;
	close_reader(&reader->source);
	return NULL;
}

bool export_survey(struct reader *reader, struct str name, struct export_contents *contents,
		   struct error *error)
{
	export_read(reader, (struct export_choice){.name = name}, contents, error);
	return !error->message;
}
