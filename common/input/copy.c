#include "input/copy.h"

#include "input/read.h"
#include "sample/merge.h"

struct copy {
	struct sample_writer writer;
	struct merger *merger; /* or NULL */
};

static bool take_sample(void *state, struct sample *sample, struct error *error)
{
	struct copy *copy = state;

	if (copy->merger)
		return merger_add(copy->merger, sample, error);
	sample_write(&copy->writer, sample);
	return true;
}

static void pass_plain_rows(void *state, struct row_reader *rows)
{
	const struct copy *copy = state;

	if (row_reader_header(rows) == copy->writer.columns)
		output_pass(row_reader_take_plain(rows));
}

void samples_copy(struct words files, const struct query *query, unsigned flags)
{
	struct copy copy = {sample_writer_new(flags & COPY_AS_JSON),
			    flags & COPY_MERGED ? merger_new() : NULL};
	struct consumer consumer = {
		&copy, take_sample,
		.after_sample = flags == COPY_UNCHECKED ? pass_plain_rows : NULL,
		.flags = copy.merger ? SAMPLES_WITH_STACKS | SAMPLES_WITH_CALL_LINES : 0};
	struct operands operands = {files, query};
	struct error error = {0};

	operands_read(&operands, &consumer, &error);
	die_on(&error);
	operands_close(&operands);
	if (copy.merger)
		merger_close(copy.merger, &copy.writer);
	sample_writer_close(&copy.writer);
}
