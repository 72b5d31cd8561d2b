#include "input/samples.h"

#include <inttypes.h>

#include "base/program.h"
#include "input/naming.h"
#include "input/recorded_samples.h"

const struct option states_option_table[] = {
	{"all-states", NULL, OPTION_FLAG, offsetof(struct samples_options, all_states),
	 "also count threads that were not running"},
	{"toc", "FILE", OPTION_TEXT, offsetof(struct samples_options, toc),
	 "name counters as this table of contents does"},
	{0},
};

struct samples {
	struct words files;
	size_t next_file;
	const struct samples_options *options;
	unsigned flags;
	struct error error;
	bool passed; /* a sample of the files before */
	struct run_facts recording;

	/* The file being read. */
	struct input input;
	struct sample_reader *reader;
	bool passes_whole;
	uint64_t rows;
	uint64_t left_out;
};

struct samples *samples_open(struct words files, const struct samples_options *options,
			     unsigned flags)
{
	struct samples *samples = NEW(struct samples);

	samples->files = files;
	samples->options = options;
	samples->flags = flags | (options->may_be_none ? SAMPLES_MAY_BE_NONE : 0);
	return samples;
}

static bool open_file(struct samples *samples, const char *path)
{
	struct input_options options = samples->options->input;
	struct input *input = &samples->input;

	options.request.samples_only = true;
	options.request.counters |= samples->options->metric != NULL;
	samples->rows = samples->left_out = 0;

	input->name = path;
	if (samples->options->toc)
		options.described =
			naming_read_toc(samples->options->toc, &options, &samples->error);
	if (samples->error.message || !input_open(input, path, &options, &samples->error))
		return false;
	if (samples->options->divert &&
	    samples->options->divert(samples->options->context, input, &samples->error)) {
		input_close(input);
		return !samples->error.message;
	}
	samples->passes_whole = samples->options->all_states ||
				(input->rows && (samples->flags & SAMPLES_KEEP_SCHEMA));

	unsigned flags = samples->flags & ~(unsigned)(input->rows ? 0 : SAMPLES_KEEP_SCHEMA);

	if (input->rows || input->source || input->open_profile)
		samples->reader =
			recorded_samples_new(input, samples->files, flags, &samples->error);
	if (samples->reader && samples->options->toc)
		samples->reader = naming_reader_new(samples->reader, input, samples->options->toc,
						    &samples->error);
	return samples->reader ||
	       fail(&samples->error, "this is a table of contents, which holds no samples; "
				     "give the recording or an export of its time-profile");
}

static struct run_facts recording_of(const struct input *input)
{
	const struct toc_run *run = input_described_run(input);

	if (!run)
		return (struct run_facts){0};
	return (struct run_facts){run->duration_ns, str_contains_nocase(run->facts[TOC_END_REASON],
									STR("time limit"))};
}

static bool check_file(struct samples *samples)
{
	struct error *error = &samples->error;

	if (!input_confirm(&samples->input, error))
		return false;
	samples->recording = recording_of(&samples->input);
	samples->passed |= samples->rows > samples->left_out;
	if (!samples->passed && samples->next_file == samples->files.count &&
	    !samples->options->may_be_none)
		return samples->rows
			       ? fail(error,
				      "none of its %" PRIu64
				      " samples is of a running thread; --all-states counts them",
				      samples->rows)
			       : fail(error, "there is a header, but no samples; an earlier stage "
					     "filtered out everything");
	if (samples->left_out)
		note("%s: left out %" PRIu64 " sample%s of threads that were not running; "
		     "--all-states keeps them",
		     samples->input.name, samples->left_out, plural(samples->left_out));
	return true;
}

static void close_file(struct samples *samples)
{
	if (samples->reader)
		samples->reader->close(samples->reader);
	samples->reader = NULL;
	input_close(&samples->input);
}

static inline bool is_wanted(struct samples *samples, const struct sample *sample)
{
	uint64_t count = sample->count ? sample->count : 1;

	samples->rows = add_capped(samples->rows, count);
	if (!sample->from_source || sample_is_running(sample) || samples->passes_whole)
		return true;
	samples->left_out = add_capped(samples->left_out, count);
	return false;
}

struct sample *samples_next(struct samples *samples)
{
	while (!samples->error.message) {
		if (LIKELY(samples->reader)) {
			struct sample *sample =
				samples->reader->next(samples->reader, &samples->error);

			if (sample && is_wanted(samples, sample))
				return sample;
			if (!sample && check_file(samples))
				close_file(samples);
		} else if (samples->next_file < samples->files.count) {
			open_file(samples, samples->files.items[samples->next_file++]);
		} else {
			break;
		}
	}
	return NULL;
}

struct str samples_take_plain(struct samples *samples, const struct sample *last)
{
	struct row_reader *rows = samples->input.rows;

	return rows && samples->passes_whole && row_reader_header(rows) == last->columns
		       ? row_reader_take_plain(rows)
		       : STR("");
}

struct run_facts samples_recording(const struct samples *samples)
{
	return samples->recording;
}

struct error *samples_error(struct samples *samples)
{
	return &samples->error;
}

struct error samples_close(struct samples *samples)
{
	struct error error = samples->error;

	error_prefix(&error, "%s", samples->input.name);
	close_file(samples);
	free(samples);
	return error;
}

void samples_close_or_die(struct samples *samples)
{
	struct error error = samples_close(samples);

	die_on(&error);
}
