/*
 * The field `call_lines`: the file and line of each frame but the innermost, where a binary gave
 * them. A filter that takes frames out needs them for the frame that it leaves innermost. Items are
 * separated by ';', and are FILE:LINE, or :LINE for the file named last, or empty.
 */
#ifndef XT_SAMPLE_CALL_LINES_H
#define XT_SAMPLE_CALL_LINES_H

#include "base/buf.h"
#include "base/error.h"
#include "sample/stack.h"

void call_lines_encode(struct buf *to, const struct stack *stack);
/* Gives the stack frames that have those lines, and builds it in `frames`. */
bool call_lines_decode(struct str text, struct stack *stack, struct frames *frames,
		       struct error *error);

#endif
