#include "import/table_rows.h"

#include "base/intern.h"
#include "sample/encoding.h"
#include "sample/failure.h"

/* What an output column shows of a cell. */
enum part { WHOLE, PID, PROCESS, TID, THREAD, NAMES, ADDRS };

struct output_column {
	size_t cell;
	enum part part;
};

struct flattener {
	const struct source *source;
	unsigned revision; /* of the source, that the rest is for */
	LIST(struct output_column) outputs;
	struct intern names;
	struct buf header;
	struct buf types;
	struct buf ending; /* of every row */
	const struct columns *columns;
};

static void drop_layout(struct flattener *layout)
{
	free(layout->outputs.items);
	intern_free(&layout->names);
	buf_free(&layout->header);
	buf_free(&layout->types);
	buf_free(&layout->ending);
	*layout = (struct flattener){.source = layout->source};
}

/* A name that is taken gets a number. */
static void add_column(struct flattener *layout, struct str name, size_t cell, enum part part,
		       enum column_type type)
{
	struct buf unique = {0};

	buf_add(&unique, name.size ? name : STR("column"));
	for (unsigned n = 2; intern_find(&layout->names, buf_str(&unique)) != INTERN_ABSENT; n++) {
		unique.size = 0;
		buf_printf(&unique, "%.*s-%u", STR_ARG(name), n);
	}
	intern_add(&layout->names, buf_str(&unique));
	buf_add_item(&layout->header, "\t", buf_str(&unique));
	buf_add_char(&layout->types, (char)type);
	LIST_PUSH(layout->outputs, (struct output_column){cell, part});
	buf_free(&unique);
}

/* "end-thread" gives "end-tid". With another ending, or if the table has that, "tid" is appended.
 */
static void add_derived(struct flattener *layout, const struct source *source, size_t cell,
			const char *ending, const char *word, enum part part)
{
	struct str mnemonic = source->columns[cell].mnemonic;
	int stem = (int)(mnemonic.size - strlen(ending));
	char *name =
		str_ends(mnemonic, ending) ? format_new("%.*s%s", stem, mnemonic.data, word) : NULL;

	if (!name || source_find(source, name) != NO_COLUMN) {
		free(name);
		name = format_new("%.*s-%s", STR_ARG(mnemonic), word);
	}
	add_column(layout, str_of(name), cell, part,
		   part >= NAMES     ? COLUMN_FRAMES
		   : part == PROCESS ? COLUMN_TEXT
				     : COLUMN_ANY);
	free(name);
}

static size_t count_kind(const struct source *source, enum cell_kind kind)
{
	size_t count = 0;

	for (size_t i = 0; i < source->column_count; i++)
		count += source_type_kind(source->columns[i].type) == kind;
	return count;
}

static bool is_text_type(struct str type)
{
	static const char *const endings[] = {"string",	   "name", "label",
					      "narrative", "path", "text"};

	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (str_ends(type, endings[i]))
			return true;
	return false;
}

static void add_columns_of(struct flattener *layout, const struct source *source, size_t cell)
{
	struct source_column column = source->columns[cell];
	enum cell_kind kind = source_type_kind(column.type);
	const char *ending = str_ends(column.mnemonic, "callstack") ? "callstack" : "backtrace";

	if (kind == CELL_PROCESS) {
		add_derived(layout, source, cell, "process", "pid", PID);
		add_column(layout, column.mnemonic, cell, PROCESS, COLUMN_TEXT);
	} else if (kind == CELL_THREAD) {
		if (!count_kind(source, CELL_PROCESS) && str_is(column.mnemonic, "thread")) {
			add_derived(layout, source, cell, "thread", "pid", PID);
			add_derived(layout, source, cell, "thread", "process", PROCESS);
		}
		add_derived(layout, source, cell, "thread", "tid", TID);
		add_column(layout, column.mnemonic, cell, THREAD, COLUMN_TEXT);
	} else if (kind == CELL_STACK && count_kind(source, CELL_STACK) == 1) {
		add_column(layout, STR("stack"), cell, NAMES, COLUMN_FRAMES);
		add_column(layout, STR("addrs"), cell, ADDRS, COLUMN_FRAMES);
	} else if (kind == CELL_STACK) {
		add_derived(layout, source, cell, ending, "stack", NAMES);
		add_derived(layout, source, cell, ending, "addrs", ADDRS);
	} else {
		add_column(layout, column.mnemonic, cell, WHOLE,
			   is_text_type(column.type) ? COLUMN_TEXT : COLUMN_ANY);
	}
}

static void lay_out(struct flattener *layout, const struct source *source)
{
	drop_layout(layout);
	layout->revision = source->revision;
	intern_add(&layout->names, STR("schema"));
	intern_add(&layout->names, STR("run_ns"));
	intern_add(&layout->names, STR(EXIT_COLUMN));
	for (size_t i = 0; i < source->column_count; i++)
		add_columns_of(layout, source, i);
	if (source->run_ns) {
		buf_add_item(&layout->header, "\t", STR("run_ns"));
		buf_add_u64(&layout->ending, source->run_ns);
	}
	if (source->failure.size) {
		buf_add_item(&layout->header, "\t", STR(EXIT_COLUMN));
		buf_add_item(&layout->ending, "\t", source->failure);
	}
	buf_add_item(&layout->header, "\t", STR("schema"));
	buf_add_item(&layout->ending, "\t", source->schema);
	layout->columns = columns_keep(buf_str(&layout->header), buf_str(&layout->types));
}

static void add_actor(struct buf *to, const struct cell *cell, enum part part)
{
	const struct actor *actor = cell->actor;

	if (part == WHOLE)
		part = cell->kind == CELL_THREAD ? THREAD : PROCESS;
	if (part <= THREAD)
		buf_add(to, part == PID	      ? actor->pid
			    : part == PROCESS ? actor->process
			    : part == TID     ? actor->tid
					      : actor->thread);
}

static void add_field(struct buf *to, const struct cell *cell, enum part part)
{
	switch (cell->kind) {
	case CELL_NONE:
		break;
	case CELL_NUMBER:
	case CELL_CORE:
		if (part == WHOLE || part == PID || part == TID)
			buf_add_u64(to, cell->number);
		break;
	case CELL_TEXT:
		if (part == WHOLE || part == PROCESS || part == THREAD || part == NAMES)
			buf_add(to, cell->text);
		break;
	case CELL_PROCESS:
	case CELL_THREAD:
		add_actor(to, cell, part);
		break;
	case CELL_STACK:
		if (part == ADDRS)
			encode_addrs(to, cell->stack);
		else if (part == WHOLE || part == NAMES)
			encode_stack(to, cell->stack);
		break;
	}
}

struct flattener *flattener_new(const struct source *source)
{
	struct flattener *flattener = NEW(struct flattener);

	flattener->source = source;
	return flattener;
}

void flattener_free(struct flattener *flattener)
{
	if (flattener)
		drop_layout(flattener);
	free(flattener);
}

const struct columns *flattener_columns(struct flattener *flattener)
{
	if (UNLIKELY(!flattener->columns || flattener->revision != flattener->source->revision))
		lay_out(flattener, flattener->source);
	return flattener->columns;
}

void flattener_add_row(const struct flattener *flattener, struct buf *to, bool with_stacks)
{
	for (size_t i = 0; i < flattener->outputs.count; i++) {
		struct output_column column = flattener->outputs.items[i];

		if (with_stacks || column.part < NAMES)
			add_field(to, &flattener->source->cells[column.cell], column.part);
		buf_add_char(to, '\t');
	}
	buf_add(to, buf_str(&flattener->ending));
}

bool table_rows_write(struct source *source, struct row_writer *writer, uint64_t *rows,
		      struct error *error)
{
	struct flattener *flattener = flattener_new(source);

	if (source->open_ended)
		row_writer_hold(writer);
	for (*rows = 0; source->next(source, error); ++*rows) {
		row_begin(writer, flattener_columns(flattener));
		flattener_add_row(flattener, &output, true);
		row_end(writer);
	}
	if (writer->holding)
		row_writer_release(writer, flattener_columns(flattener));
	if (!*rows && !error->message)
		row_writer_empty(writer, flattener_columns(flattener));
	flattener_free(flattener);
	return !error->message;
}
