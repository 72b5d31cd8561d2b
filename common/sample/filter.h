/* Which samples to keep, and which of their frames. */
#ifndef XT_SAMPLE_FILTER_H
#define XT_SAMPLE_FILTER_H

#include "base/options.h"
#include "sample/intervals.h"
#include "sample/sample.h"

struct filter_options {
	struct words pids;
	struct words processes;
	struct words threads;
	struct words cores;
	struct words events;
	struct optional_number from;
	struct optional_number to;
	const char *during;
	struct intervals intervals; /* that it stands for: the caller reads them */
	struct words focus;
	struct words ignore;
	struct words hide;
	struct words only_images;
	bool no_inlines;
};

extern const struct option filter_option_table[];

/* The options must outlast the filter. */
struct filter *filter_new(const struct filter_options *options, struct error *error);
bool filter_needs_stacks(const struct filter *filter);
/* Whether the sample stays. It may lose frames. */
bool filter_apply(struct filter *filter, struct sample *sample);
/* Frees the filter, and notes what names could not decide. It is an error if nothing stayed. */
bool filter_close(struct filter *filter, struct error *error);

#endif
