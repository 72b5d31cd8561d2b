#include "fuzz.h"

#include <fcntl.h>
#include <unistd.h>

#include "aggregate/collect.h"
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
	notes_mute(true);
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

void fuzz_add_rows(struct buf *to, struct any_rows *rows)
{
	const struct columns *columns = NULL;

	for (struct row row; any_rows_next(rows, &row); columns = row.columns) {
		if (row.columns != columns)
			buf_add_item(to, "\n", row.columns->header);
		buf_add_item(to, "\n", row.line);
	}

	struct error error = {0};

	any_rows_close(rows, &error);
	buf_add_item(to, "\n", str_of(error.message));
	error_clear(&error);
}

struct samples *fuzz_open_samples(const char **path)
{
	static const struct samples_options options = {.input.via = VIA_BUNDLE, .all_states = true};

	return samples_open((struct words){path, 1}, &options, SAMPLES_WITH_STACKS);
}

void fuzz_samples(const char *path)
{
	static const struct ranking_spec by_line = {.by = "line"};
	static const struct stack_set_spec with_threads = {.threads = true, .inlines = true};
	struct samples *in = fuzz_open_samples(&path);
	struct sample_writer writer = sample_writer_new(true);
	struct ranking *ranking = ranking_new(&by_line);
	struct stack_set *stacks = stack_set_new(&with_threads);

	for (struct sample *sample; (sample = samples_next(in));) {
		sample_write(&writer, sample);
		if (ranking_add(ranking, sample, samples_error(in)))
			stack_set_add(stacks, sample);
	}

	struct error error = samples_close(in);

	if (!error.message && ranking_finish(ranking, &error))
		stack_set_sort(stacks, true);
	error_clear(&error);
	stack_set_free(stacks);
	ranking_free(ranking);
	sample_writer_close(&writer);
}
