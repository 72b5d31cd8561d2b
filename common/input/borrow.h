/*
 * An event without a stack takes that of the nearest time sample of its thread, from the same
 * recording or else from another operand.
 */
#ifndef XT_INPUT_BORROW_H
#define XT_INPUT_BORROW_H

#include "input/recording.h"

/* The result takes over the reader of the events. `flags` are its sample_flags. */
struct sample_reader *borrow_stacks(struct sample_reader *events, struct recording *recording,
				    uint64_t run, unsigned flags);
/* Whether an operand that has been read is the one that later operands would borrow from. */
bool borrow_may_need(const struct operands *operands, size_t index);

#endif
