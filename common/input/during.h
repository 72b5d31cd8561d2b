#ifndef XT_INPUT_DURING_H
#define XT_INPUT_DURING_H

#include "input/recording.h"

/*
 * Replaces the intervals with those that the query's --during means in the recording: signposts of
 * that name, or hangs. It is an error if there are none.
 */
bool during_read(struct recording *recording, struct intervals *intervals, struct error *error);

#endif
