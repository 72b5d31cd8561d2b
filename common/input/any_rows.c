#include "input/any_rows.h"

#include "import/cpu_table.h"
#include "import/table_rows.h"
#include "input/recorded_samples.h"
#include "input/row_kinds.h"

struct any_rows {
	struct input *input;
	struct input own_input;
	struct error error;
	struct sample_reader *samples;
	const struct sample *sample;
	bool holds_stacks;
	struct flattener *flattener;
	uint64_t count;
	struct buf line;
	struct buf scratch;
	struct fields fields;
};

static void start(struct any_rows *rows)
{
	struct input *input = rows->input;
	bool needs_names = input->rows && input->options.namer && rows_are_sample_stream(input);

	if (input->open_profile)
		rows->samples = recorded_samples_new(input, (struct words){0}, SAMPLES_WITH_STACKS,
						     &rows->error);
	else if (needs_names || (input->source && is_cpu_table(input->source->schema)))
		rows->samples = recorded_samples_new(input, (struct words){0}, SAMPLES_KEEP_SCHEMA,
						     &rows->error);
	else if (input->source)
		rows->flattener = flattener_new(input->source);
	else if (!input->rows)
		fail(&rows->error,
		     "this is only a table of contents; xt-export --toc makes rows of it");
}

struct any_rows *any_rows_open(const char *path, const struct input_options *options)
{
	struct any_rows *rows = NEW(struct any_rows);

	rows->input = &rows->own_input;
	if (input_open(rows->input, path, options, &rows->error))
		start(rows);
	return rows;
}

struct any_rows *any_rows_of(struct input *input)
{
	struct any_rows *rows = NEW(struct any_rows);

	rows->input = input;
	start(rows);
	return rows;
}

struct any_rows *any_rows_of_table(struct input *input, uint64_t run, struct str schema)
{
	struct input_options options = input->options;

	options.request.table = schema.data;
	options.request.run = (struct optional_number){true, run};
	options.bundle = input->bundle;
	return any_rows_open(input->path, &options);
}

void any_rows_hold_stacks(struct any_rows *rows)
{
	rows->holds_stacks = true;
}

const struct sample *any_rows_sample(const struct any_rows *rows)
{
	return rows->sample;
}

bool any_rows_failed(const struct any_rows *rows)
{
	return rows->error.message != NULL;
}

bool any_rows_unsupported(const struct any_rows *rows)
{
	return rows->error.kind == ERROR_UNSUPPORTED;
}

const struct source *any_rows_source(const struct any_rows *rows)
{
	return rows->input->source;
}

const struct columns *any_rows_header(const struct any_rows *rows)
{
	if (rows->flattener)
		return flattener_columns(rows->flattener);
	return rows->input->rows ? row_reader_header(rows->input->rows) : NULL;
}

/* Each of these two leaves the row in `line`, and returns its columns; or NULL at the end. */

static const struct columns *next_sample(struct any_rows *rows)
{
	const struct sample *sample = rows->samples->next(rows->samples, &rows->error);

	for (size_t i = 0; sample && i < sample->columns->count; i++) {
		if (i)
			buf_add_char(&rows->line, '\t');
		if (!rows->holds_stacks || (i != SAMPLE_STACK && i != SAMPLE_ADDRS))
			buf_add(&rows->line, sample_field(sample, i, &rows->scratch));
	}
	rows->sample = sample;
	return sample ? sample->columns : NULL;
}

static const struct columns *next_of_table(struct any_rows *rows)
{
	if (!rows->input->source->next(rows->input->source, &rows->error))
		return NULL;

	const struct columns *columns = flattener_columns(rows->flattener);

	flattener_add_row(rows->flattener, &rows->line, !rows->holds_stacks);
	return columns;
}

bool any_rows_next(struct any_rows *rows, struct row *row)
{
	if (rows->error.message)
		return false;
	if (rows->input->rows && !rows->samples)
		return row_next(rows->input->rows, row, &rows->error);
	rows->line.size = 0;
	row->columns = rows->samples ? next_sample(rows) : next_of_table(rows);
	row->number = ++rows->count;
	memset(buf_reserve(&rows->line, READER_SLACK), 0, READER_SLACK);
	row->line = buf_str(&rows->line);
	fields_split(&rows->fields, row->line);
	row->fields = rows->fields.items;
	return row->columns != NULL;
}

const struct input *any_rows_input(const struct any_rows *rows)
{
	return rows->input;
}

bool any_rows_close(struct any_rows *rows, struct error *error)
{
	input_confirm(rows->input, &rows->error);
	if (rows->error.message) {
		error_clear(error);
		*error = rows->error;
	}
	error_prefix(error, "%s", rows->input->name);
	if (rows->samples)
		rows->samples->close(rows->samples);
	flattener_free(rows->flattener);
	input_close(&rows->own_input);
	buf_free(&rows->line);
	buf_free(&rows->scratch);
	free(rows->fields.items);
	free(rows);
	return !error->message;
}
