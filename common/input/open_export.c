/*
 * Which node of an export is wanted can depend on those after it. So an export is surveyed first
 * if it may have several nodes. A large pipe cannot be, and a hasty reader
 * prefers not to: they take the first node that could be right, and check at the end.
 */
#include "input/kinds.h"

#include <inttypes.h>

enum { SMALL = 4 * 1024 * 1024 };

/* Each node has an xpath with "run[" in it, and '[' is rare, so this runs at the speed of reading.
 */
static bool shows_several_nodes(struct reader *reader)
{
	struct error unreadable = {0};
	size_t nodes = 0;

	do {
		for (char *at = reader->at;
		     nodes < 2 && (at = memchr(at, '[', (size_t)(reader->end - at))); at++)
			nodes += (!at[1] && at + 1 < reader->end) ||
				 (at - reader->at >= 3 && memcmp(at - 3, "run", 3) == 0);
		reader->at = reader->end - reader->at > 3 ? reader->end - 3 : reader->at;
	} while (nodes < 2 && reader_more(reader, &unreadable));
	error_clear(&unreadable);
	reader_rewind(reader);
	return nodes > 1;
}

/* For an export that is all at hand. Its nodes need no xpath, and in UTF-16 none is found. */
static bool has_one_node(struct str text)
{
	const char *first = str_find(text, STR("<node"));

	return first && !str_find(str_between(first + 1, text.data + text.size), STR("<node"));
}

bool export_shows_several_nodes(const char *path)
{
	struct error unreadable = {0};
	struct reader *reader = reader_open(path, &unreadable);
	bool several = reader && shows_several_nodes(reader);

	error_clear(&unreadable);
	reader_close(reader);
	return several;
}

static struct str requested_name(const struct input *input)
{
	return table_request_name(&input->options.request, NULL);
}

static void borrow_settings(struct toc_table *table, const struct toc_run *run)
{
	for (size_t i = 0; i < run->tables.count && !table->settings.count; i++)
		if (str_eq(run->tables.items[i].schema, table->schema))
			toc_copy_settings(table, &run->tables.items[i]);
}

/* A table of contents knows each run's template, and the events that its tables sample. */
static void borrow_facts(struct export_contents *contents)
{
	for (size_t i = 0; i < contents->described.runs.count; i++)
		for (size_t j = 0; j < contents->present.runs.count; j++) {
			const struct toc_run *from = &contents->described.runs.items[i];
			struct toc_run *to = &contents->present.runs.items[j];

			if (from->number != to->number)
				continue;
			to->facts[TOC_TEMPLATE] = from->facts[TOC_TEMPLATE];
			for (size_t k = 0; k < to->tables.count; k++)
				borrow_settings(&to->tables.items[k], from);
		}
}

static void start_contents(struct input *input)
{
	if (input->options.described)
		toc_add_tables_of(&input->contents.described, input->options.described);
}

static bool refuse_empty_result(struct error *error)
{
	return fail(error, "the export holds no table, so its XPath matched nothing; "
			   "xctrace export --toc shows what was recorded");
}

static bool choose_node(struct input *input, struct table_choice *choice, struct error *error)
{
	if (!input->contents.present.runs.count)
		return refuse_empty_result(error);
	borrow_facts(&input->contents);
	return choose_table(&input->contents.present, &input->options.request, choice, error);
}

static bool accepts_node(void *context, uint64_t run, const struct toc_table *table)
{
	struct input *input = context;
	if (!input->schema.data && table_request_allows(&input->options.request, run, table)) {
		input->run = run;
		input->schema = table->schema;
	}
	return input->schema.data && run == input->run && str_eq(table->schema, input->schema);
}

static size_t count_parts(const struct toc_run *run, struct str schema)
{
	size_t parts = 0;

	for (size_t i = 0; i < run->tables.count; i++)
		parts += run->tables.items[i].rows && str_eq(run->tables.items[i].schema, schema);
	return parts;
}

/* If the survey fails, so will the reading, which first gives the rows before the fault. */
static bool survey(struct input *input, size_t *parts, struct error *error)
{
	struct error fault = {0};
	struct table_choice choice;

	start_contents(input);
	if (export_survey(input->reader, requested_name(input), &input->contents, &fault) &&
	    input->contents.has_result && choose_node(input, &choice, error)) {
		input->surveyed = true;
		input->run = choice.run->number;
		input->schema = choice.table->schema;
		*parts = count_parts(choice.run, input->schema);
		note_chosen_run(input->name, &input->contents.present, &input->options.request,
				choice.run);
	}
	error_clear(&fault);
	export_contents_free(&input->contents);
	reader_rewind(input->reader);
	return !error->message;
}

bool open_export(struct input *input, struct error *error)
{
	struct reader *reader = input->reader;
	struct table_choice choice;

	if (reader->file_size < SMALL && !reader_peek(reader, SMALL, error))
		return false;

	size_t parts = reader_can_rewind(reader) ? 1 : SIZE_MAX;
	bool doubtful =
		reader->ended ? !has_one_node(reader_bytes(reader))
			      : parts == 1 && !input->options.hasty && shows_several_nodes(reader);

	if (doubtful && !survey(input, &parts, error))
		return false;
	start_contents(input);
	input->source = export_read(
		reader, (struct export_choice){accepts_node, input, requested_name(input)},
		&input->contents, error);
	if (input->source)
		input->source->may_have_parts = parts > 1;
	else if (!error->message && input->contents.has_result)
		choose_node(input, &choice, error);
	return !error->message;
}

bool confirm_export(struct input *input, struct error *error)
{
	const struct toc *present = &input->contents.present;
	struct table_choice choice;

	if (input->surveyed)
		return true;
	if (!choose_node(input, &choice, error))
		return false;
	if (choice.run->number != input->run || !str_eq(choice.table->schema, input->schema) ||
	    (count_parts(choice.run, input->schema) > 1 && !input->source->may_have_parts)) {
		error_set(error, ERROR_LOOK_AHEAD,
			  "%.*s of run %" PRIu64 " came after %.*s of run %" PRIu64
			  " had been read; "
			  "choose with --run and --table, or give a file and not a pipe",
			  STR_ARG(choice.table->schema), choice.run->number, STR_ARG(input->schema),
			  input->run);
		return false;
	}
	note_chosen_run(input->name, present, &input->options.request, choice.run);
	return true;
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

const struct toc *open_export_toc(struct input *input, struct error *error)
{
	struct export_contents *contents = &input->contents;

	if (!export_survey(input->reader, STR(""), contents, error))
		return NULL;
	for (size_t i = 0; i < contents->present.runs.count; i++) {
		const struct toc_run *run = &contents->present.runs.items[i];

		for (size_t j = 0; j < run->tables.count; j++)
			add_count(toc_run(&contents->described, run->number),
				  &run->tables.items[j]);
	}
	if (!contents->described.runs.count && contents->has_result)
		refuse_empty_result(error);
	return error->message ? NULL : &contents->described;
}
