#include "fuzz.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "sample/stream_writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void abort_on_death(struct str message)
{
	(void)message;
	abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_step = size % 8 ? 600 + size % 512 : 0;
	output_on_failure(abort_on_death);
	fuzz_one((struct str){(const char *)data, size});
	output.size = 0;
	return 0;
}

struct str fuzz_cut(struct str *rest)
{
	const struct str divider = STR("\n@@\n");
	const char *end = str_find(*rest, divider);
	struct str part = end ? str_between(rest->data, end) : *rest;

	*rest = str_skip(*rest, part.size + divider.size);
	return part;
}

const char *fuzz_write(const char *path, struct str bytes)
{
	int fd = open(path, O_WRONLY | O_CREAT, 0600);

	/* Emptying a file first would make some file systems flush it. */
	if (fd < 0 || !write_all(fd, bytes) || ftruncate(fd, (off_t)bytes.size) || close(fd))
		abort();
	return path;
}

void fuzz_touch(struct str bytes)
{
	free(str_dup(bytes));
}

void fuzz_touch_chain(const struct resolution *found)
{
	for (size_t i = 0; i < found->chain.count; i++) {
		fuzz_touch(found->chain.items[i].function);
		fuzz_touch(found->chain.items[i].file);
	}
}

struct lines {
	struct buf *text;
	const struct columns *columns;
	struct sample_row room;
};

static bool add_row(void *state, const struct row_table *table, const struct row *row,
		    struct error *error)
{
	struct lines *lines = state;

	(void)table, (void)error;
	if (row->columns != lines->columns)
		buf_add_item(lines->text, "\n", row->columns->header);
	buf_add_item(lines->text, "\n", row->line);
	lines->columns = row->columns;
	return true;
}

static bool add_sample(void *lines, struct sample *sample, struct error *error)
{
	return add_row(lines, NULL, sample_as_row(sample, &((struct lines *)lines)->room), error);
}

void fuzz_add_table(struct buf *to, struct recording *recording, const char *schema)
{
	struct lines lines = {to};
	struct consumer consumer = {&lines,
				    add_sample,
				    add_row,
				    .schema = schema,
				    .wants_row_stacks = true,
				    .keeps_schema = true};
	struct error error = {0};
	struct filter *filter = filter_new(&recording->query->filter, &error);

	recording_read(recording, filter, &consumer, &(struct census){0}, &error);
	buf_add_item(to, "\n", str_of(error.message));
	error_clear(&error);
	filter_free(filter);
	sample_row_free(&lines.room);
}

void fuzz_add_rows(struct buf *to, const char *path)
{
	static const struct query query;
	struct error error = {0};
	struct recording *recording = recording_open(path, &query, &error);

	if (error.message)
		buf_add_item(to, "\n", str_of(error.message));
	else
		fuzz_add_table(to, recording, NULL);
	error_clear(&error);
	recording_close(recording);
}

bool fuzz_read_samples(const char *path, const struct query *query, struct sample_taker take)
{
	struct operands operands = {{&path, 1}, query};
	struct consumer consumer = {take.state, take.take,
				    .flags = SAMPLES_WITH_STACKS | SAMPLES_WITH_CALL_LINES};
	struct error error = {0};
	bool read = operands_read(&operands, &consumer, &error);

	operands_close(&operands);
	error_clear(&error);
	return read;
}

struct sums {
	struct sample_writer writer;
	struct ranking *ranking;
	struct stack_set *stacks;
};

static bool add_to_sums(void *state, struct sample *sample, struct error *error)
{
	struct sums *sums = state;

	sample_write(&sums->writer, sample);
	if (ranking_add(sums->ranking, sample, error))
		stack_set_add(sums->stacks, sample);
	return !error->message;
}

void fuzz_samples(const char *path)
{
	static const struct ranking_spec by_line = {.by = "line"};
	static const struct stack_set_spec with_threads = {.threads = true, .inlines = true};
	static const struct query query;
	struct sums sums = {sample_writer_new(true), ranking_new(&by_line),
			    stack_set_new(&with_threads)};
	struct error error = {0};

	if (fuzz_read_samples(path, &query, (struct sample_taker){add_to_sums, &sums}) &&
	    ranking_finish(sums.ranking, &error))
		stack_set_sort(sums.stacks, true);
	error_clear(&error);
	stack_set_free(sums.stacks);
	ranking_free(sums.ranking);
	sample_writer_close(&sums.writer);
}
