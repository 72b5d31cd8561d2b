/* The samples of every file on a command line. Errors name the file. */
#ifndef XT_INPUT_SAMPLES_H
#define XT_INPUT_SAMPLES_H

#include "sample/sample.h"
#include "input/input.h"

struct samples_options {
	struct input_options input;
	bool all_states;
	const char *toc;
	bool may_be_none;   /* having no samples is no error */
	const char *metric; /* for input/collect.h, like input.request.event */
	/*
	 * If set, it sees each input once that is open. By returning true it takes one that is not
	 * samples for itself, which a pipe would not allow by opening it twice.
	 */
	bool (*divert)(void *context, struct input *input, struct error *error);
	void *context;
};

/* --all-states and --toc. */
extern const struct option states_option_table[];

/* The option groups of a program that reads samples. */
#define SAMPLES_OPTION_GROUPS(options)          \
	{input_option_table, &(options).input}, \
	{                                       \
		states_option_table, &(options) \
	}

/*
 * `flags` are sample_flags. With SAMPLES_KEEP_SCHEMA, rows that xt-export wrote pass whole and
 * remain a source. The options must outlast the reading.
 */
struct samples *samples_open(struct words files, const struct samples_options *options,
			     unsigned flags);
/* NULL at the end, or on an error. */
struct sample *samples_next(struct samples *samples);
/* After a sample: the next lines, if they are TSV that would be written back as it is. */
struct str samples_take_plain(struct samples *samples, const struct sample *last);
/* Of the last file that was read to its end. */
struct run_facts samples_recording(const struct samples *samples);
/* Setting this ends the reading, and blames the file being read. */
struct error *samples_error(struct samples *samples);
struct error samples_close(struct samples *samples);
void samples_close_or_die(struct samples *samples);

#endif
