#include "input/any_rows.h"

#include "import/cpu_table.h"
#include "import/table_rows.h"

struct any_rows {
	struct input input;
	struct error error;
	struct sample_reader *samples;
	struct flattener *flattener;
	uint64_t count;
	struct buf line;
	struct buf scratch;
	struct fields fields;
};

struct any_rows *any_rows_open(const char *path, const struct input_options *options)
{
	struct any_rows *rows = NEW(struct any_rows);
	struct input *input = &rows->input;

	if (!input_open(input, path, options, &rows->error) || input->rows)
		return rows;
	if (input->open_profile)
		rows->samples = input->open_profile(input->reader, 0);
	else if (!input->source)
		fail(&rows->error,
		     "this is only a table of contents; xt-export --toc makes rows of it");
	else if (is_cpu_table(input->source->schema))
		rows->samples = cpu_table_reader_new(input->source, SAMPLES_KEEP_SCHEMA);
	else
		rows->flattener = flattener_new(input->source);
	return rows;
}

/* Each of these two leaves the row in `line`, and returns its columns; or NULL at the end. */

static const struct columns *next_sample(struct any_rows *rows)
{
	const struct sample *sample = rows->samples->next(rows->samples, &rows->error);

	for (size_t i = 0; sample && i < sample->columns->count; i++) {
		if (i)
			buf_add_char(&rows->line, '\t');
		buf_add(&rows->line, sample_field(sample, i, &rows->scratch));
	}
	return sample ? sample->columns : NULL;
}

static const struct columns *next_of_table(struct any_rows *rows)
{
	if (!rows->input.source->next(rows->input.source, &rows->error))
		return NULL;

	const struct columns *columns = flattener_columns(rows->flattener);

	flattener_add_row(rows->flattener, &rows->line);
	return columns;
}

bool any_rows_next(struct any_rows *rows, struct row *row)
{
	if (rows->error.message)
		return false;
	if (rows->input.rows)
		return row_next(rows->input.rows, row, &rows->error);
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
	return &rows->input;
}

struct error any_rows_close(struct any_rows *rows)
{
	struct error error = rows->error;

	input_confirm(&rows->input, &error);
	error_prefix(&error, "%s", rows->input.name);
	if (rows->samples)
		rows->samples->close(rows->samples);
	flattener_free(rows->flattener);
	input_close(&rows->input);
	buf_free(&rows->line);
	buf_free(&rows->scratch);
	free(rows->fields.items);
	free(rows);
	return error;
}
