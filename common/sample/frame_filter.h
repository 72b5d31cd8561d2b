/* The part of the filter that looks at the frames of a stack. */
#ifndef XT_SAMPLE_FRAME_FILTER_H
#define XT_SAMPLE_FRAME_FILTER_H

#include "base/options.h"
#include "sample/sample.h"

enum pattern_kind { FOCUS, IGNORE, HIDE, ONLY_IMAGE, PATTERN_KINDS };

struct frame_options {
	struct words patterns[PATTERN_KINDS];
	bool no_inlines;
};

/* The first option that is given, or NULL. */
const char *frame_options_given(const struct frame_options *options);

/* The options must outlive the filter. NULL on an error. */
struct frame_filter *frame_filter_new(const struct frame_options *options, struct error *error);
void frame_filter_free(struct frame_filter *filter);

/* Whether the sample stays. It may lose frames. */
bool frame_filter_apply(struct frame_filter *filter, struct sample *sample);
/* How many samples --focus or --ignore removed. */
uint64_t frame_filter_removed(const struct frame_filter *filter, enum pattern_kind kind);
/*
 * Call after the last sample. Warns if missing names kept the filter from deciding, and fails if no
 * frame is left.
 */
bool frame_filter_confirm(const struct frame_filter *filter, struct error *error);

#endif
