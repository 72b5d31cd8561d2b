#include "stack/stack.h"

uint64_t stack_key_space(void)
{
	static uint64_t spaces;

	return ++spaces << 44;
}

void frames_add_resolved(struct frames *frames, const struct image *image, uint64_t address,
			 unsigned flags, const struct resolution *found)
{
	if (!found->chain.count) {
		frame_id unnamed = frame_keep(image, address, flags, (struct location){0});

		/* Named after its function's start, so that all its instructions count as one. */
		if (found->has_start && image) {
			function_id whole = function_unnamed(image, found->start);

			unnamed = frame_renamed(unnamed, function_at(whole)->name);
		}
		LIST_PUSH(*frames, unnamed);
	}
	for (size_t i = found->chain.count; i-- > 0; flags |= FRAME_INLINED)
		LIST_PUSH(*frames, frame_keep(image, address, flags, found->chain.items[i]));
}

void stack_set_pc(struct stack *stack, uint64_t pc, struct frames *frames)
{
	enum { NEAR = 4096 };
	size_t callers = stack->depth;

	if (stack->depth && stack->pc == pc)
		return;
	while (callers && frame_at(stack->frames[--callers])->flags & FRAME_INLINED)
		continue;

	struct frame leaf = stack->depth ? *frame_at(stack->frames[callers]) : (struct frame){0};
	bool near = stack->pc && pc + NEAR - stack->pc <= 2 * (uint64_t)NEAR &&
		    leaf.address + pc >= stack->pc;

	frames->count = 0;
	for (size_t i = 0; i < callers; i++)
		LIST_PUSH(*frames, stack->frames[i]);
	for (size_t i = callers; near && i < stack->depth; i++)
		LIST_PUSH(*frames, frame_moved(stack->frames[i], leaf.address + pc - stack->pc));
	if (!near)
		LIST_PUSH(*frames, frame_keep(NULL, pc, 0, (struct location){0}));
	*stack = (struct stack){frames->items, frames->count, pc, 0};
}
