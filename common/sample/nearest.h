/* The stacks of samples by thread and time, in flat memory, for events that came without one. */
#ifndef XT_SAMPLE_NEAREST_H
#define XT_SAMPLE_NEAREST_H

#include "sample/sample.h"

struct nearest *nearest_new(void);
/* Samples may be added in any order. */
void nearest_add(struct nearest *nearest, const struct sample *sample);
/*
 * The stack of the sample of the same thread that is nearest in time, within 1 ms; the earlier of
 * two. It is empty if there is none, and is valid until the next call.
 */
struct stack nearest_find(struct nearest *nearest, const struct sample *sample);
void nearest_free(struct nearest *nearest);

#endif
