/*
 * The one filter: which samples to keep and which of their frames, and which rows of any other
 * table. One filter may serve several tables and inputs. It counts what it removes, to explain an
 * empty result.
 */
#ifndef XT_SAMPLE_FILTER_H
#define XT_SAMPLE_FILTER_H

#include "sample/frame_filter.h"
#include "sample/intervals.h"

enum selector_kind { BY_PID, BY_PROCESS, BY_THREAD, BY_CORE, BY_EVENT, SELECTOR_KINDS };

/* A zeroed one keeps everything. */
struct filter_options {
	struct words selectors[SELECTOR_KINDS];
	struct optional_number from;
	struct optional_number to;
	const char *during;
	struct frame_options frames;
	struct optional_number duration; /* what rates divide by */
};

static inline bool filter_has_window(const struct filter_options *options)
{
	return options->from.given || options->to.given;
}

/* The first option that is given and that can only filter samples, or NULL. */
const char *filter_option_for_samples(const struct filter_options *options);
/* Whether any option is given that can leave something out. */
bool filter_selects(const struct filter_options *options);

/* The options must outlive the filter. NULL on an error. */
struct filter *filter_new(const struct filter_options *options, struct error *error);
void filter_free(struct filter *filter);
/* Resets the filter to its initial state. */
void filter_forget(struct filter *filter);

/* Where the caller puts the intervals that --during stands for in the recording at hand. */
struct intervals *filter_intervals(struct filter *filter);
/* The sample_flags that the samples need, given those that the caller needs. */
unsigned filter_sample_flags(const struct filter *filter, unsigned flags);
/* Records in the facts what the filter does to the samples. */
void filter_describe(const struct filter *filter, struct run_facts *facts);
/* Whether the sample stays. It may lose frames. */
bool filter_sample(struct filter *filter, struct sample *sample);

/* The part of a row that lies in the window. */
struct span {
	bool has_start;
	bool has_duration;
	bool to_the_end; /* the whole row lasts until the recording is known to end */
	uint64_t start;
	uint64_t duration;
	double share; /* of the row's duration; 1 for a row that has none */
};

/* Whether such rows name a process. A table that does not is about the whole device. */
bool rows_name_a_process(const struct columns *columns);
/*
 * The first option that such rows lack the columns for, or NULL. The options that select processes
 * are not checked.
 */
const char *filter_misfit(const struct filter *filter, const struct columns *columns);
/*
 * Whether the row stays. It is false with an error if an option cannot apply to the table, or a
 * time is no number. `span` may be NULL, which saves reading the times.
 */
bool filter_row(struct filter *filter, const struct row *row, struct span *span,
		struct error *error);
/* The same for a table of the whole device, to which --pid and --process do not apply. */
bool filter_device_row(struct filter *filter, const struct row *row, struct span *span,
		       struct error *error);

/* Gives the length of the recording where no row has `run_ns`, as with an empty table. */
void filter_set_run_ns(struct filter *filter, uint64_t run_ns);
/* What the rates of rows divide by: --duration, else the window as far as the run goes; or 0. */
double filter_seconds(const struct filter *filter);

/*
 * Call these after the last row. Their errors say what was removed. This one fails if no row is
 * left.
 */
bool filter_confirm(const struct filter *filter, struct error *error);
/* The same, but an empty window is an answer if it is known to lie in the recording. */
bool filter_confirm_loosely(const struct filter *filter, struct error *error);
/* The same, but fails if no sample is left, even if other rows are. */
bool filter_confirm_samples(const struct filter *filter, struct error *error);

#endif
