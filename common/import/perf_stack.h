/* Builds a sample's stack from perf's lines, leaf first. Each distinct line is parsed once. */
#ifndef XT_IMPORT_PERF_STACK_H
#define XT_IMPORT_PERF_STACK_H

#include "base/buf.h"
#include "base/memo.h"
#include "sample/stack.h"

/* A zeroed one is empty. */
struct perf_stack {
	struct frames frames;
	uint64_t pc;
	struct memo lines;
	struct memo changed;
	struct memo addresses; /* places in `sampled`, from 1 */
	LIST(struct perf_sampled {
		uint64_t pc;
		frame_id frame;
	})
	sampled;
	bool any_inlined;  /* in the whole input */
	bool met_new_line; /* set by each line that was not seen before */
	struct buf scratch;
};

/* Each returns false, and adds nothing, if the line is of another kind. */
bool perf_stack_add_call(struct perf_stack *stack, struct str line);
bool perf_stack_add_source(struct perf_stack *stack, struct str line);
/* The one frame of a sample without a call graph, if the rest of its headline has it. */
void perf_stack_add_sampled(struct perf_stack *stack, struct str rest, bool tracepoint);

static inline void perf_stack_clear(struct perf_stack *stack)
{
	stack->frames.count = 0;
	stack->pc = 0;
}

/* Root first. It lasts until the next frame is added. */
struct stack perf_stack_finish(struct perf_stack *stack);
void perf_stack_free(struct perf_stack *stack);

#endif
