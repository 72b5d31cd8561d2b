#include "input/recorded_samples.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/program.h"
#include "import/alloc_list.h"
#include "import/cpu_table.h"
#include "input/binary_names.h"
#include "input/kinds.h"
#include "input/stage.h"
#include "sample/nearest.h"

struct borrower {
	const struct input *input;
	struct words files;
	unsigned flags;
	struct nearest *times; /* read when first needed */
	bool has_times;
	struct frames frames;
	uint64_t samples;
	uint64_t bare;
	uint64_t lent;
};

/* That a file has no time samples is no error, but damage to them is. */
static void read_times(struct borrower *borrower, const char *path, struct error *error)
{
	struct input_options options = {
		.request = {.among = TIME_TABLES,
			    .run = {borrower->input->run != 0, borrower->input->run}},
		.via = borrower->input->options.via};
	struct error absent = {0};
	struct input input;

	notes_mute(true);
	if (input_open(&input, path, &options, &absent) && input.source) {
		struct sample_reader *reader = cpu_table_reader_new(
			input.source, SAMPLES_WITHOUT_LEAF | SAMPLES_MAY_BE_NONE);

		for (const struct sample *sample; (sample = reader->next(reader, error));) {
			nearest_add(borrower->times, sample);
			borrower->has_times = true;
		}
		error_prefix(error, "the time samples of %s", path);
		reader->close(reader);
	}
	input_close(&input);
	error_clear(&absent);
	notes_mute(false);
}

static bool find_times(struct borrower *borrower, struct error *error)
{
	const char *own = borrower->input->path;

	borrower->times = nearest_new();
	if (!borrower->input->reader || borrower->input->exported_toc.runs.count ||
	    (path_is_file(own) && export_shows_several_nodes(own)))
		read_times(borrower, own, error);
	for (size_t i = 0; i < borrower->files.count && !borrower->has_times; i++)
		if (borrower->files.items[i] != own && path_is_file(borrower->files.items[i]))
			read_times(borrower, borrower->files.items[i], error);
	return !error->message;
}

static bool borrow_stack(struct borrower *borrower, struct sample *sample, struct error *error)
{
	uint64_t own_pc = sample->stack.pc;

	if (!borrower->times && !find_times(borrower, error))
		return false;
	sample->stack = nearest_find(borrower->times, sample);
	borrower->bare++;
	borrower->lent += sample->stack.depth > 0;
	if (own_pc)
		stack_set_pc(&sample->stack, own_pc, &borrower->frames);
	if (!(borrower->flags & SAMPLES_WITHOUT_LEAF))
		sample_describe_leaf(sample);
	return true;
}

static void note_loans(void *state)
{
	const struct borrower *borrower = state;

	if (borrower->lent)
		note("%s: of %" PRIu64 " samples without a stack, %" PRIu64
		     " took that of the nearest time sample",
		     borrower->input->name, borrower->bare, borrower->lent);
	else if (borrower->bare > borrower->samples / 2)
		note("%s: %" PRIu64 " of %" PRIu64 " samples have no stack, and %s",
		     borrower->input->name, borrower->bare, borrower->samples,
		     borrower->has_times ? "no time sample of their thread is within 1 ms"
		     : borrower->input->bundle
			     ? "the run has no time samples to take one from"
			     : "there are no time samples to take one from; give the bundle, or "
			       "a file with both tables and not a pipe");
}

static struct sample *complete_sample(void *state, struct sample *sample, struct error *error)
{
	struct borrower *borrower = state;

	borrower->samples++;
	return sample->stack.depth || borrow_stack(borrower, sample, error) ? sample : NULL;
}

static void release_borrower(void *state)
{
	struct borrower *borrower = state;

	nearest_free(borrower->times);
	free(borrower->frames.items);
	free(borrower);
}

static struct sample_reader *read_table(const struct input *input, struct words files,
					unsigned flags)
{
	struct sample_reader *events = cpu_table_reader_new(input->source, flags);

	if (!is_counter_table(input->source->schema))
		return events;

	struct borrower *borrower = NEW(struct borrower);

	*borrower = (struct borrower){input, files, flags};
	return stage_after(events,
			   (struct stage){borrower, complete_sample, note_loans, release_borrower});
}

static struct sample_reader *read_samples(const struct input *input, struct words files,
					  unsigned flags, struct error *error)
{
	if (input->rows)
		return stream_reader_new(input->rows, alloc_list_importer_new(), flags);
	if (!input->open_profile && str_is(input->source->schema, ALLOC_LIST_SCHEMA))
		return alloc_list_reader_new(input->source);
	flags |= input->run_dir ? SAMPLES_WITH_STACKS : 0;

	struct sample_reader *reader = input->open_profile
					       ? input->open_profile(input->reader, flags)
					       : read_table(input, files, flags);

	return input->run_dir ? run_names_reader_new(reader, input->run_dir, error) : reader;
}

struct sample_reader *recorded_samples_new(const struct input *input, struct words files,
					   unsigned flags, struct error *error)
{
	struct namer *namer = input->options.namer;

	flags |= namer ? SAMPLES_WITH_STACKS : 0;
	return namer_reader_new(read_samples(input, files, flags, error), namer);
}
