#include "sample/stack.h"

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
	enum { SAME_FUNCTION = 64, SAME_IMAGE = 16 * 1024 };
	uint64_t distance = pc > stack->pc ? pc - stack->pc : stack->pc - pc;
	size_t callers = stack->depth;

	if (stack->depth && !distance)
		return;
	while (callers && frame_at(stack->frames[--callers])->flags & FRAME_INLINED)
		continue;

	struct frame leaf = stack->depth ? *frame_at(stack->frames[callers]) : (struct frame){0};
	uint64_t offset = leaf.address + pc - stack->pc;
	bool in_image = leaf.image && distance <= SAME_IMAGE && leaf.address + pc >= stack->pc;
	bool named = in_image && distance <= SAME_FUNCTION;

	frames->count = 0;
	for (size_t i = 0; i < callers; i++)
		LIST_PUSH(*frames, stack->frames[i]);
	for (size_t i = callers; named && i < stack->depth; i++)
		LIST_PUSH(*frames, frame_moved(stack->frames[i], offset));
	if (!named)
		LIST_PUSH(*frames, frame_keep(in_image ? frame_image(&leaf) : NULL,
					      in_image ? offset : pc, 0, (struct location){0}));
	*stack = (struct stack){frames->items, frames->count, pc, 0};
}
