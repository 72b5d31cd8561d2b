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
