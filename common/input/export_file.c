#include "input/export_file.h"

#include <inttypes.h>

#include "base/buf.h"
#include "import/cpu_table.h"

/* A file of this size is read at once. */
enum { SMALL = 4 * 1024 * 1024 };

/* One reading of the file, for the nodes of one table. */
struct export_pass {
	struct export_file *file;
	struct reader *reader;
	struct export_contents contents;
	struct source *source;
	uint64_t run;
	struct str schema; /* empty until the first node, if any will do */
	struct table_request request;
};

/* How much of the file `contents` is known to cover. */
enum knowledge { FIRST_TABLE, ONE_TABLE_BY_ITS_LOOK, ALL_TABLES };

struct export_file {
	struct reader *reader; /* NULL once a pass has used up a pipe */
	const struct toc *described;
	struct str name;
	struct export_contents contents;
	enum knowledge knowledge;
	struct export_pass *first; /* waits at its first row, until it is read */
	uint64_t first_run;
	struct str first_schema;
	struct toc listing;
};

static bool accepts_node(void *context, uint64_t run, const struct toc_table *table)
{
	struct export_pass *pass = context;

	if (!pass->schema.size) {
		pass->run = run;
		pass->schema = table->schema;
	}
	return run == pass->run && str_eq(table->schema, pass->schema);
}

static struct export_pass *start_pass(struct export_file *file, struct reader *reader, uint64_t run,
				      struct str schema, struct error *error)
{
	struct export_pass *pass = NEW(struct export_pass);

	*pass = (struct export_pass){file, reader, .run = run, .schema = schema};
	toc_add_tables_of(&pass->contents.described, file->knowledge == ALL_TABLES
							     ? &file->contents.described
							     : file->described);
	pass->source = export_read(reader, (struct export_choice){accepts_node, pass, file->name},
				   &pass->contents, error);
	return pass;
}

static void end_pass(struct export_pass *pass)
{
	if (!pass)
		return;
	if (pass->source)
		pass->source->close(pass->source);
	reader_close(pass->reader);
	export_contents_free(&pass->contents);
	free(pass);
}

/* A table of contents knows each run's facts, and the events that its tables sample. */
static void borrow_facts(struct toc_run *to, const struct toc_run *from)
{
	toc_copy_facts(to, from);
	for (size_t i = 0; i < to->tables.count; i++) {
		struct toc_table *table = &to->tables.items[i];

		for (size_t j = 0; j < from->tables.count && !table->settings.count; j++)
			if (str_eq(from->tables.items[j].schema, table->schema))
				toc_copy_settings(table, &from->tables.items[j]);
	}
}

static void learn(struct export_file *file, const struct export_contents *found)
{
	struct export_contents *contents = &file->contents;

	export_contents_free(contents);
	*contents = (struct export_contents){.has_result = found->has_result};
	toc_add_tables_of(&contents->described, &found->described);
	toc_add_tables_of(&contents->present, &found->present);
	for (size_t i = 0; i < contents->present.runs.count; i++) {
		struct toc_run *run = &contents->present.runs.items[i];
		const struct toc_run *described = toc_find_run(&found->described, run->number);

		if (described)
			borrow_facts(run, described);
	}
	if (found->ended)
		file->knowledge = ALL_TABLES;
}

/* Takes over the reader. */
static void read_first_row(struct export_file *file, struct reader *reader, struct error *error)
{
	file->first = start_pass(file, reader, 0, STR(""), error);
	learn(file, &file->first->contents);
	if (error->message || file->first->contents.ended)
		return;

	struct toc_run *run = toc_run(&file->contents.present, file->first->run);

	/* Its rows are counted only at its end. */
	run->tables.items[run->tables.count - 1].rows = 1;
	file->first_run = file->first->run;
	file->first_schema = file->first->schema;
}

static bool spool(struct export_file *file, struct error *error)
{
	return file->reader ? reader_spool(file->reader, error)
			    : fail(error, "a pipe can be read only once; give a file");
}

struct export_file *export_file_open(struct reader *reader, const struct toc *described,
				     struct str name, struct error *error)
{
	struct export_file *file = NEW(struct export_file);

	*file = (struct export_file){reader, described, name};
	if (reader->file_size < SMALL && !reader_peek(reader, SMALL, error))
		return file;
	read_first_row(file, reader_copy(reader), error);
	if (reader_copies_all(reader))
		return file;
	/* That saw only the start of a pipe, which may end before the first row does. */
	end_pass(file->first);
	file->first = NULL;
	if (!file->first_schema.size) {
		error_clear(error);
		file->knowledge = FIRST_TABLE;
		file->reader = NULL;
		read_first_row(file, reader, error);
	}
	return file;
}

void export_file_close(struct export_file *file)
{
	if (!file)
		return;
	end_pass(file->first);
	reader_close(file->reader);
	export_contents_free(&file->contents);
	toc_free(&file->listing);
	free(file);
}

struct str export_file_first(const struct export_file *file)
{
	return file->first_schema;
}

bool export_file_can_reread(const struct export_file *file)
{
	return file->reader != NULL;
}

bool export_file_has_tables(const struct export_file *file)
{
	return file->contents.has_result;
}

struct reader *export_file_bytes(struct export_file *file, struct error *error)
{
	return spool(file, error) ? reader_copy(file->reader) : NULL;
}

/*
 * Whether the file looks like one node with nothing after it. In a large one, each node has an
 * xpath with "run[" in it, and '[' is rare, so this runs at the speed of reading.
 */
static bool looks_like_one_node(struct reader *reader, struct error *error)
{
	enum { TAIL = 64 };
	struct str all = reader_bytes(reader);
	const char *node = reader->ended ? str_find(all, STR("<node")) : NULL;
	size_t nodes = 0;

	/* In UTF-16 nothing is found. */
	if (reader->ended)
		nodes = !node || str_find(str_between(node + 1, reader->end), STR("<node")) ? 2 : 1;
	for (size_t kept = 0; nodes < 2 && !reader->ended && reader_more(reader, error);) {
		for (char *at = reader->at + kept;
		     (at = memchr(at, '[', (size_t)(reader->end - at))); at++)
			nodes += (!at[1] && at + 1 < reader->end) ||
				 (at - reader->at >= 3 && memcmp(at - 3, "run", 3) == 0);
		kept = reader_bytes(reader).size < TAIL ? reader_bytes(reader).size : TAIL;
		reader->at = reader->end - kept;
	}
	return nodes < 2 && !str_ends(str_trim(reader_bytes(reader)), "</trace-toc>");
}

static bool survey(struct export_file *file, struct export_contents *found, struct error *error)
{
	struct reader *reader = export_file_bytes(file, error);

	toc_add_tables_of(&found->described, file->described);
	if (reader && export_survey(reader, file->name, found, error))
		learn(file, found);
	reader_close(reader);
	return !error->message;
}

static bool refuse_empty_result(struct error *error)
{
	return fail(error, "the export holds no table, so its XPath matched nothing; "
			   "xctrace export --toc shows what was recorded");
}

const struct toc *export_file_tables(struct export_file *file, struct error *error)
{
	struct reader *reader = file->knowledge ? NULL : export_file_bytes(file, error);
	struct export_contents found = {0};

	if (reader && looks_like_one_node(reader, error))
		file->knowledge = ONE_TABLE_BY_ITS_LOOK;
	else if (reader && !error->message)
		survey(file, &found, error);
	reader_close(reader);
	export_contents_free(&found);
	if (!file->contents.has_result)
		fail(error, "this is only a table of contents; give the recording, or an export of "
			    "one of its tables");
	if (!file->contents.present.runs.count)
		refuse_empty_result(error);
	return error->message ? NULL : &file->contents.present;
}

static void add_count(struct toc_run *run, const struct toc_table *node)
{
	struct toc_table *table = NULL;

	for (size_t i = 0; i < run->tables.count && !table; i++)
		if (!run->tables.items[i].counted &&
		    str_eq(run->tables.items[i].schema, node->schema))
			table = &run->tables.items[i];
	if (!table)
		table = toc_add_table(run, node->schema);
	table->counted = true;
	table->rows = node->rows;
}

const struct toc *export_file_toc(struct export_file *file, struct error *error)
{
	struct export_contents found = {0};

	if (file->listing.runs.count)
		return &file->listing;
	survey(file, &found, error);
	file->listing = found.described;
	for (size_t i = 0; i < found.present.runs.count; i++) {
		const struct toc_run *run = &found.present.runs.items[i];

		for (size_t j = 0; j < run->tables.count; j++)
			add_count(toc_run(&file->listing, run->number), &run->tables.items[j]);
	}
	toc_free(&found.present);
	if (!file->listing.runs.count && found.has_result)
		refuse_empty_result(error);
	return error->message ? NULL : &file->listing;
}

static size_t count_parts(const struct table_choice *choice)
{
	size_t parts = 0;

	for (size_t i = 0; i < choice->run->tables.count; i++) {
		const struct toc_table *table = &choice->run->tables.items[i];

		parts += table->rows && str_eq(table->schema, choice->table->schema);
	}
	return parts;
}

/* Not a table of counters, which may borrow stacks from a later table. */
static bool takes_first(struct export_file *file, const struct table_request *request,
			bool can_restart, struct table_choice *choice)
{
	bool is_file = file->reader && reader_copies_all(file->reader);

	if (file->knowledge || request->needs_others || is_counter_table(file->first_schema) ||
	    (is_file && (!can_restart || file->reader->ended)))
		return false;
	choice->run = toc_find_run(&file->contents.present, file->first_run);
	choice->table = toc_find_table(choice->run, file->first_schema);
	return table_request_allows(request, file->first_run, choice->table);
}

bool export_file_read(struct export_file *file, const struct table_request *request,
		      bool can_restart, struct open_table *table, struct error *error)
{
	struct table_choice choice;

	if (!takes_first(file, request, can_restart, &choice) &&
	    (!export_file_tables(file, error) ||
	     !choose_table(&file->contents.present, request, &choice, error)))
		return false;

	if (!file->reader && (!file->first || file->knowledge))
		return spool(file, error);

	bool is_pipe = !file->reader || !reader_copies_all(file->reader);
	struct export_pass *pass = file->first;

	/* What follows the first row may change how that row is read. */
	if (pass && file->knowledge != ALL_TABLES)
		file->first = NULL;
	else
		pass = start_pass(file, is_pipe ? file->reader : reader_copy(file->reader),
				  choice.run->number, choice.table->schema, error);
	file->reader = is_pipe ? NULL : file->reader;
	pass->request = *request;
	*table = (struct open_table){pass->source, {choice.run->number}, pass};
	toc_copy_facts(&table->run, choice.run);
	if (pass->source)
		pass->source->may_have_parts = is_pipe || count_parts(&choice) > 1;
	return pass->source || fail(error, "the file changed while it was read");
}

static size_t count_tables(const struct toc *toc)
{
	size_t count = 0;

	for (size_t i = 0; i < toc->runs.count; i++)
		count += toc->runs.items[i].tables.count;
	return count;
}

/* After the whole file has been read by a pass that was chosen without knowing all of it. */
static void confirm(struct export_pass *pass, struct error *error)
{
	struct export_file *file = pass->file;
	bool was_listed = file->knowledge == ONE_TABLE_BY_ITS_LOOK;
	size_t tables = count_tables(&file->contents.present);
	size_t described = count_tables(&file->contents.described);
	struct table_choice choice;
	struct error found = {0};

	learn(file, &pass->contents);
	if (choose_table(&file->contents.present, &pass->request, &choice, &found) &&
	    (choice.run->number != pass->run || !str_eq(choice.table->schema, pass->schema) ||
	     (count_parts(&choice) > 1 && !pass->source->may_have_parts) ||
	     (was_listed && count_tables(&file->contents.present) != tables)))
		error_set(&found, ERROR_WRONG_TABLE,
			  "%.*s of run %" PRIu64 " came after %.*s of run %" PRIu64
			  " had been read; choose with --run and --table, or give a file and not a "
			  "pipe",
			  STR_ARG(choice.table->schema), choice.run->number, STR_ARG(pass->schema),
			  pass->run);
	if (count_tables(&file->contents.described) != described)
		error_set(&found, ERROR_WRONG_TABLE,
			  "a table of contents came after the rows; put it first, or give a file "
			  "and not a pipe");
	/* That the table was the wrong one matters more than what was wrong with it. */
	if (found.message) {
		error_clear(error);
		*error = found;
	}
}

bool open_table_close(struct open_table *table, struct error *error)
{
	struct export_pass *pass = table->pass;

	if (pass && pass->source && pass->contents.ended && pass->file->knowledge != ALL_TABLES)
		confirm(pass, error);
	if (table->source)
		table->source->close(table->source);
	if (pass)
		pass->source = NULL;
	end_pass(pass);
	export_file_close(table->own_file);
	*table = (struct open_table){0};
	return !error->message;
}
