/* The stores of one schema as a source: the one reader of every table. */
#include "base/hash.h"
#include "base/intern.h"
#include "bundle/actors.h"
#include "bundle/rows.h"
#include "bundle/stacks.h"
#include "bundle/text.h"

/* One column that is to be decoded. */
struct decoded_column {
	struct store_field field;
	const struct value_type *type;
	struct cell *cell;
	/* Most values repeat the row before, and then the cell stays as it is. */
	uint64_t last;
	bool keeps_last;
	struct buf text;
	struct stack stack;
};

struct cells {
	struct source source;
	struct bundle_run *run;
	struct intern needed; /* mnemonics */
	bool needs_all;
	LIST(const struct store *) stores;
	size_t next_store;
	struct rows rows;
	uint64_t time; /* of the row */

	LIST(struct source_column) headings;
	uint64_t shape; /* a hash of those, the counters' names and the trigger */
	struct cell *row;
	LIST(struct decoded_column) columns;
	struct stacks *stacks;
	struct texts *texts;
};

static bool decode_stack_cell(struct cells *cells, struct decoded_column *column,
			      struct typed_value value, struct error *error)
{
	/* The frames are in a cache that may be emptied before the next row. */
	column->keeps_last = false;
	if (!stacks_get(cells->stacks, value.type->decoding, value.value, cells->time,
			&column->stack, error))
		return false;
	column->cell->kind = column->stack.depth ? CELL_STACK : CELL_NONE;
	column->cell->stack = &column->stack;
	return true;
}

static bool decode(struct cells *cells, struct decoded_column *column, uint64_t raw,
		   struct error *error)
{
	struct typed_value value = {column->type, raw};
	struct cell *cell = column->cell;

	column->last = raw;
	column->keeps_last = true;
	if (UNLIKELY(value.type->decoding == AS_ANY)) {
		if (raw != NO_VALUE && !texts_unwrap(cells->texts, &value, error))
			return false;
		cell->type = value.type->exported;
	}
	if (value_is_absent(value)) {
		cell->kind = CELL_NONE;
		return true;
	}
	switch (value.type->decoding) {
	case AS_UNKNOWN:
		return fail_unsupported(error, "values of the type %.*s are unknown",
					STR_ARG(column->field.type));
	case AS_NUMBER:
	case AS_BITS:
		cell->kind = CELL_NUMBER;
		cell->number = value.value;
		return true;
	case AS_CORE:
		cell->kind = CELL_CORE;
		cell->number = value.value;
		cell->cluster = form_cluster(&cells->run->form, value.value);
		return true;
	case AS_PROCESS:
		cell->kind = CELL_PROCESS;
		cell->actor = actors_process(cells->run->actors, value.value, error);
		return cell->actor != NULL;
	case AS_THREAD:
		cell->kind = CELL_THREAD;
		cell->actor = actors_thread(cells->run->actors, value.value, error);
		return cell->actor != NULL;
	case AS_BACKTRACE:
	case AS_TAGGED_BACKTRACE:
	case AS_KPERF_BACKTRACE:
	case AS_TEXT_BACKTRACE:
		return decode_stack_cell(cells, column, value, error);
	default:
		column->text.size = 0;
		if (!texts_add(cells->texts, &column->text, value, error))
			return false;
		cell->kind = CELL_TEXT;
		cell->text = buf_str(&column->text);
		return true;
	}
}

static inline bool decode_row(struct cells *cells, const char *row, struct error *error)
{
	struct decoded_column *column = cells->columns.items;

	stacks_trim(cells->stacks);
	cells->time = load_u64(row); /* every topology starts with it */
	for (size_t left = cells->columns.count; left; left--, column++) {
		uint64_t raw = field_value(&column->field, row);

		if (column->type->decoding == AS_NUMBER)
			*column->cell = (struct cell){raw == NO_VALUE ? CELL_NONE : CELL_NUMBER,
						      .number = raw};
		else if ((raw != column->last || !column->keeps_last) &&
			 !decode(cells, column, raw, error))
			return rows_blame(&cells->rows, &column->field, error);
	}
	return true;
}

/* A type that is stored in an unexpected width is treated as unknown. */
static const struct value_type *type_of(const struct store_field *field)
{
	const struct value_type *type = value_type_find(field->type);
	enum decoding how = type->decoding;
	bool wide = how == AS_FIXED_POINT || how == AS_THREAD_NAME || how == AS_LOCATION ||
		    how == AS_BITS;

	if ((wide && field->width != 8) || (how >= AS_STRING && field->width != 4))
		return value_type_find(STR(""));
	return type;
}

static void drop_columns(struct cells *cells)
{
	for (size_t i = 0; i < cells->columns.count; i++)
		buf_free(&cells->columns.items[i].text);
	cells->columns.count = cells->headings.count = 0;
	free(cells->row);
}

static uint64_t hash_text(uint64_t hash, struct str text)
{
	return hash_mix(hash, hash_bytes(text.data, text.size));
}

static void bind_store(struct cells *cells, const struct store *store)
{
	drop_columns(cells);
	cells->row = xcalloc(store->fields.count + 1, sizeof(*cells->row));
	cells->source.sampling = sampling_of(&store->spec);

	uint64_t shape = hash_text(hash_text(0, toc_setting(&store->spec, "pmc-events")),
				   cells->source.sampling.trigger);

	for (size_t i = 0; i < store->fields.count; i++) {
		const struct store_field *field = &store->fields.items[i];
		struct source_column heading = {
			field->mnemonic, str_keep(str_of(value_type_find(field->type)->exported))};

		LIST_PUSH(cells->headings, heading);
		shape = hash_text(hash_text(shape, field->mnemonic), field->type);
		if (cells->needs_all ||
		    intern_find(&cells->needed, field->mnemonic) != INTERN_ABSENT ||
		    intern_find(&cells->needed, heading.type) != INTERN_ABSENT)
			LIST_PUSH(cells->columns,
				  (struct decoded_column){*field, type_of(field), &cells->row[i]});
	}
	cells->source.columns = cells->headings.items;
	cells->source.column_count = cells->headings.count;
	cells->source.cells = cells->row;
	cells->source.revision += shape != cells->shape;
	cells->shape = shape;
}

static bool start_store(struct cells *cells, size_t index, struct error *error)
{
	rows_close(&cells->rows);
	bind_store(cells, cells->stores.items[index]);
	cells->source.part = (unsigned)index;
	cells->next_store = index + 1;
	return rows_open(&cells->rows, cells->stores.items[index], error);
}

static bool next(struct source *source, struct error *error)
{
	struct cells *cells = (struct cells *)source;

	for (;;) {
		const char *row = rows_next(&cells->rows, error);

		if (LIKELY(row))
			return decode_row(cells, row, error);
		if (!error->message && cells->next_store == cells->stores.count)
			uniquers_finish(cells->run->uniquers, error);
		if (error->message || cells->next_store == cells->stores.count ||
		    !start_store(cells, cells->next_store, error))
			return false;
	}
}

/* Whether only the values can tell if a column is decodable: it may be empty, or hold any type. */
static bool is_doubtful(const struct decoded_column *column)
{
	enum decoding how = column->type->decoding;

	return how == AS_UNKNOWN || how == AS_PARTS || how == AS_ANY || how == AS_UUID ||
	       how == AS_TEXT_BACKTRACE || how == AS_KPERF_BACKTRACE;
}

/*
 * The caller can turn to xctrace only while it has written nothing. So this decodes the first row,
 * which opens the files that the rest will need, and then the doubtful columns of every row.
 */
static bool rehearse(struct cells *cells, size_t index, struct error *error)
{
	const char *row = start_store(cells, index, error) ? rows_next(&cells->rows, error) : NULL;
	size_t doubtful = 0;

	if (!row || !decode_row(cells, row, error))
		return !error->message;
	for (size_t i = 0; i < cells->columns.count; i++) {
		if (is_doubtful(&cells->columns.items[i]))
			cells->columns.items[doubtful++] = cells->columns.items[i];
		else
			buf_free(&cells->columns.items[i].text);
	}
	cells->columns.count = doubtful;
	while (doubtful && (row = rows_next(&cells->rows, error)))
		if (!decode_row(cells, row, error))
			return false;
	return !error->message;
}

static void close_cells(struct source *source)
{
	struct cells *cells = (struct cells *)source;

	rows_close(&cells->rows);
	drop_columns(cells);
	stacks_free(cells->stacks);
	texts_free(cells->texts);
	intern_free(&cells->needed);
	free(cells->stores.items);
	free(cells->headings.items);
	free(cells->columns.items);
	free(cells);
}

/* The stores that have rows, or else one that has none, for its columns. */
static bool choose_stores(struct cells *cells, struct error *error)
{
	const struct stores *all = &cells->run->stores;
	const struct store *empty = NULL;

	for (size_t i = 0; i < all->count; i++) {
		const struct store *store = &all->items[i];

		if (!str_eq(store->schema, cells->source.schema))
			continue;
		if (!store_check(store, error))
			return false;
		if (store->row_count)
			LIST_PUSH(cells->stores, store);
		else
			empty = store;
	}
	if (!cells->stores.count && empty)
		LIST_PUSH(cells->stores, empty);
	cells->source.may_have_parts = cells->stores.count > 1;
	return cells->stores.count ||
	       fail(error, "the run has no table %.*s; --toc lists those that it has",
		    STR_ARG(cells->source.schema));
}

struct source *cells_open(struct bundle_run *run, struct str schema, const char *const *needed,
			  struct error *error)
{
	struct cells *cells = NEW(struct cells);

	cells->source =
		(struct source){.schema = str_keep(schema), .next = next, .close = close_cells};
	cells->run = run;
	cells->stacks = stacks_new(run);
	cells->texts = texts_new(run);
	cells->needs_all = !needed;
	for (; needed && *needed; needed++)
		intern_add(&cells->needed, str_of(*needed));

	bool sound = choose_stores(cells, error);

	for (size_t i = 0; sound && i < cells->stores.count; i++)
		sound = rehearse(cells, i, error);
	if (sound && start_store(cells, 0, error))
		return &cells->source;
	close_cells(&cells->source);
	return NULL;
}
