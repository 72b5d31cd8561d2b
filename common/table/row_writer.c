#include "table/row_writer.h"

#include "table/escape.h"
#include "table/ndjson.h"

enum { HELD_MEMORY = 1024 * 1024 };

static void drop_partial_row(void)
{
	while (output.size && output.data[output.size - 1] != '\n')
		output.size--;
}

static void end_tsv(struct str message)
{
	drop_partial_row();
	buf_add(&output, STR("#error: "));
	escape_add(&output, message);
	buf_add_char(&output, '\n');
}

static void end_ndjson(struct str message)
{
	struct str field = escape_keep(message);

	drop_partial_row();
	ndjson_add_row(&output, columns_keep(STR("error"), STR("t")), &field);
}

void row_writer_header(struct row_writer *writer, const struct columns *columns)
{
	bool written = writer->columns && str_eq(writer->columns->header, columns->header);

	writer->columns = columns;
	if (writer->holding)
		return;
	output_on_failure(writer->json ? end_ndjson : end_tsv);
	if (!writer->json && !written) {
		buf_add(&output, columns->header);
		buf_add_char(&output, '\n');
	}
}

void row_writer_empty(struct row_writer *writer, const struct columns *columns)
{
	row_begin(writer, columns);
	if (!writer->json || !str_is(columns->names[columns->count - 1], "schema"))
		return;
	buf_repeat(&output, STR("\t"), columns->count - 1);
	row_end(writer);
}

void row_writer_divert(struct row_writer *writer)
{
	struct str line = buf_since(&output, writer->start);

	output.size = writer->start;
	if (writer->holding) {
		uint64_t place;
		char *record = spill_log_add(&writer->held, sizeof(void *) + line.size, &place);

		memcpy(record, &writer->columns, sizeof(void *));
		memcpy(record + sizeof(void *), line.data, line.size);
		return;
	}
	writer->line.size = 0;
	buf_add(&writer->line, line);
	fields_split(&writer->fields, buf_str(&writer->line));
	ndjson_add_row(&output, writer->columns, writer->fields.items);
}

void row_writer_hold(struct row_writer *writer)
{
	spill_log_init(&writer->held, HELD_MEMORY);
	writer->holding = true;
}

static void add_widened(struct row_writer *writer, const struct columns *had, struct str line)
{
	fields_split(&writer->fields, line);
	for (size_t i = 0; i < writer->columns->count; i++) {
		size_t from = columns_find(had, writer->columns->names[i]);

		if (i)
			buf_add_char(&output, '\t');
		if (from != NO_COLUMN)
			buf_add(&output, writer->fields.items[from]);
	}
}

void row_writer_release(struct row_writer *writer, const struct columns *columns)
{
	struct str record;

	writer->holding = false;
	writer->columns = NULL;
	row_writer_header(writer, columns);
	for (uint64_t place = 0; spill_log_next(&writer->held, &place, &record);) {
		const struct columns *had;
		struct str line = str_skip(record, sizeof(void *));

		memcpy(&had, record.data, sizeof(void *));
		row_begin(writer, columns);
		if (had == columns)
			buf_add(&output, line);
		else
			add_widened(writer, had, line);
		row_end(writer);
	}
	spill_log_free(&writer->held);
}

void row_writer_free(struct row_writer *writer)
{
	spill_log_free(&writer->held);
	free(writer->fields.items);
	buf_free(&writer->line);
}
