/* The four kinds of backtrace as stacks, with the bundle's own symbols. */
#ifndef XT_BUNDLE_STACKS_H
#define XT_BUNDLE_STACKS_H

#include "bundle/images.h"
#include "bundle/types.h"
#include "sample/stack.h"

struct stacks *stacks_new(struct bundle_run *run);
void stacks_free(struct stacks *stacks);

/*
 * The depth is 0 for an empty one. The frames last until stacks_trim. `time` tells apart images
 * that had the same addresses one after the other.
 */
bool stacks_get(struct stacks *stacks, enum decoding kind, uint64_t reference, uint64_t time,
		struct stack *stack, struct error *error);
/* Call between rows, to keep the memory bounded. */
void stacks_trim(struct stacks *stacks);

/* A UUID is an array of its two halves. */
bool uuid_decode(struct bundle_run *run, uint64_t reference, struct uuid *uuid,
		 struct error *error);
/* The call before a return location, which is a UUID and an offset. See images_locate. */
bool location_decode(struct bundle_run *run, uint64_t value, struct place *place,
		     struct error *error);

#endif
