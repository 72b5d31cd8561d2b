/* Writes the sample stream to standard output. */
#ifndef XT_SAMPLE_STREAM_WRITER_H
#define XT_SAMPLE_STREAM_WRITER_H

#include "sample/sample.h"
#include "table/row_writer.h"

struct sample_writer {
	struct row_writer rows;
	struct cache stacks; /* their text, by key */
	/* The columns and facts of the last sample, and the output columns that they give. */
	const struct columns *own_columns;
	const struct run_facts *facts;
	const struct columns *columns;
};

struct sample_writer sample_writer_new(bool json);
void sample_write(struct sample_writer *writer, const struct sample *sample);
void sample_writer_close(struct sample_writer *writer);

#endif
