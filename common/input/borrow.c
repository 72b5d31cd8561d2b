#include "input/borrow.h"

#include <inttypes.h>

#include "base/program.h"
#include "import/cpu_table.h"
#include "sample/nearest.h"

struct borrower {
	struct sample_reader reader; /* first, so that a sample_reader is also this */
	struct sample_reader *events;
	struct recording *recording;
	uint64_t run;
	unsigned flags;
	struct nearest *times; /* read when first needed */
	bool has_times;
	struct frames frames;
	uint64_t samples;
	uint64_t bare;
	uint64_t lent;
};

static bool has_time_table(const struct toc_run *run)
{
	for (struct str rest = STR(TIME_TABLES); run && rest.size;)
		if (table_has_rows(run, str_cut(&rest, ' ')))
			return true;
	return false;
}

static void read_times(struct borrower *borrower, struct recording *recording, struct error *error)
{
	struct table_request request = {.among = TIME_TABLES, .run = {true, borrower->run}};
	const struct toc *toc =
		recording_has_tables(recording) ? recording_tables(recording, error) : NULL;
	struct open_table table = {0};

	if (toc && has_time_table(toc_find_run(toc, borrower->run)) &&
	    recording_open_table(recording, &request, false, &table, error)) {
		struct sample_reader *reader = cpu_table_reader_new(
			table.source, SAMPLES_WITHOUT_LEAF | SAMPLES_MAY_BE_NONE);

		for (const struct sample *sample; (sample = reader->next(reader, error));) {
			nearest_add(borrower->times, sample);
			borrower->has_times = true;
		}
		reader->close(reader);
	}
	open_table_close(&table, error);
	error_prefix(error, "the time samples of %s", recording->name);
}

bool borrow_may_need(const struct operands *operands, size_t index)
{
	const struct recording *recording = operands->opened[index];

	for (size_t i = 0; i < index; i++)
		if (operands->opened[i])
			return false;
	return recording->export &&
	       str_has_word(STR(TIME_TABLES), export_file_first(recording->export)) &&
	       export_file_can_reread(recording->export);
}

static bool find_times(struct borrower *borrower, struct error *error)
{
	struct operands *operands = borrower->recording->operands;
	bool is_later = false;

	borrower->times = nearest_new();
	read_times(borrower, borrower->recording, error);
	for (size_t i = 0; operands && i < operands->paths.count && !borrower->has_times; i++) {
		struct recording *other =
			is_later ? operands_at(operands, i, error) : operands->opened[i];

		if (error->message)
			break;
		if (other == borrower->recording)
			is_later = true;
		else if (other && other->export)
			read_times(borrower, other, error);
	}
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

static void note_loans(const struct borrower *borrower)
{
	const char *name = borrower->recording->name;

	if (borrower->lent)
		note("%s: of %" PRIu64 " samples without a stack, %" PRIu64
		     " took that of the nearest time sample",
		     name, borrower->bare, borrower->lent);
	else if (borrower->bare > borrower->samples / 2)
		note("%s: %" PRIu64 " of %" PRIu64 " samples have no stack, and %s", name,
		     borrower->bare, borrower->samples,
		     borrower->has_times	  ? "no time sample of their thread is within 1 ms"
		     : borrower->recording->trace ? "the run has no time samples to take one from"
						  : "there are no time samples to take one from; "
						    "give the bundle, or an export of both tables");
}

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct borrower *borrower = (struct borrower *)base;
	struct sample *sample = borrower->events->next(borrower->events, error);

	if (!sample && !error->message)
		note_loans(borrower);
	if (!sample)
		return NULL;
	borrower->samples++;
	return sample->stack.depth || borrow_stack(borrower, sample, error) ? sample : NULL;
}

static void close_borrower(struct sample_reader *base)
{
	struct borrower *borrower = (struct borrower *)base;

	borrower->events->close(borrower->events);
	nearest_free(borrower->times);
	free(borrower->frames.items);
	free(borrower);
}

struct sample_reader *borrow_stacks(struct sample_reader *events, struct recording *recording,
				    uint64_t run, unsigned flags)
{
	struct borrower *borrower = NEW(struct borrower);

	*borrower = (struct borrower){{next_sample, close_borrower}, events, recording, run, flags};
	return &borrower->reader;
}
