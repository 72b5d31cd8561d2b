/*
 * Writes a stream to standard output. Between row_begin and row_end the caller adds the row to
 * `output` as TSV; the writer takes care of headers, NDJSON, and the error line if the program
 * dies.
 */
#ifndef XT_TABLE_ROW_WRITER_H
#define XT_TABLE_ROW_WRITER_H

#include "base/program.h"
#include "base/spill.h"
#include "table/columns.h"

/* Zero it and set `json`. */
struct row_writer {
	bool json;
	bool holding;
	const struct columns *columns; /* of the last row */
	size_t start;		       /* of the row in `output` */
	struct spill_log held;
	struct fields fields;
	struct buf line;
};

/* For an exported table without rows: its header, which in NDJSON is an object of nulls. */
void row_writer_empty(struct row_writer *writer, const struct columns *columns);
/* Writes the header unless it is the last one written. */
void row_writer_header(struct row_writer *writer, const struct columns *columns);

/*
 * Keeps rows back while later ones may still add columns, so that the stream has one header.
 * Releasing writes them under `columns`, with empty fields for what they lacked.
 */
void row_writer_hold(struct row_writer *writer);
void row_writer_release(struct row_writer *writer, const struct columns *columns);

void row_writer_free(struct row_writer *writer);

/* The rare part of row_end. */
void row_writer_divert(struct row_writer *writer);

static inline void row_begin(struct row_writer *writer, const struct columns *columns)
{
	if (UNLIKELY(columns != writer->columns))
		row_writer_header(writer, columns);
	writer->start = output.size;
}

static inline void row_end(struct row_writer *writer)
{
	if (UNLIKELY(writer->json || writer->holding))
		row_writer_divert(writer);
	else
		buf_add_char(&output, '\n');
	output_step();
}

static inline void row_write(struct row_writer *writer, const struct columns *columns,
			     struct str line)
{
	row_begin(writer, columns);
	buf_add(&output, line);
	row_end(writer);
}

#endif
