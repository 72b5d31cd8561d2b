/*
 * A recorded program that crashed or exited with an error. Every route passes that on, so that no
 * gate takes its recording for evidence. An `ending` is a value of the column run_exit, or the item
 * of a summary's row FAILED_METRIC.
 */
#ifndef XT_SAMPLE_FAILURE_H
#define XT_SAMPLE_FAILURE_H

#include "base/buf.h"
#include "table/view.h"

#define EXIT_COLUMN "run_exit"
#define FAILED_METRIC "run_failed"

static inline bool ending_is_failure(struct str ending)
{
	return ending.size && !str_is(ending, "0");
}

/* Words to follow "the program ended with". They are kept until the program ends. */
struct str failure_words(struct str ending);
/* These two do nothing unless the ending is a failure. The second is for rows for programs. */
void failure_note(struct str ending);
void failure_add_column(struct view *view, struct str ending);

#endif
