#include "import/perf_stack.h"

#include "base/hash.h"
#include "import/perf_lines.h"
#include "table/escape.h"

/* From here on addresses are the kernel's marks between the parts of a call chain. */
#define FIRST_MARK (UINT64_MAX - 4095)

static frame_id keep_frame(struct perf_stack *stack, const struct perf_frame *frame)
{
	const struct image *image =
		frame->image.size ? image_keep(frame->image, (struct uuid){{0}}) : NULL;

	stack->any_inlined |= frame->inlined;
	return frame_keep(image, frame->offset, frame->inlined ? FRAME_INLINED : 0,
			  (struct location){.function = frame->function});
}

bool perf_stack_add_call(struct perf_stack *stack, struct str line)
{
	uint64_t hash = hash_bytes(line.data, line.size);
	frame_id id = memo_get(&stack->lines, hash);

	if (UNLIKELY(!id)) {
		struct perf_frame frame;

		stack->met_new_line = true;
		if (!perf_parse_frame(line, &frame))
			return false;
		if (frame.address >= FIRST_MARK && !frame.function.size)
			return true;
		id = keep_frame(stack, &frame);
		memo_put(&stack->lines, hash, id);
	}
	LIST_PUSH(stack->frames, id);
	return true;
}

void perf_stack_add_sampled(struct perf_stack *stack, struct str rest, bool tracepoint)
{
	/* A tracepoint's text differs from sample to sample. */
	rest = tracepoint ? perf_find_frame(rest) : rest;

	uint64_t hash = hash_bytes(rest.data, rest.size);
	size_t place = memo_get(&stack->addresses, hash);

	if (!place) {
		struct str found = perf_find_frame(rest);
		struct perf_frame frame;

		if (!perf_parse_frame(found.size ? found : rest, &frame))
			return;
		stack->met_new_line = true;
		LIST_PUSH(stack->sampled,
			  (struct perf_sampled){frame.address, keep_frame(stack, &frame)});
		place = stack->sampled.count;
		memo_put(&stack->addresses, hash, (uint32_t)place);
	}
	stack->pc = stack->sampled.items[place - 1].pc;
	LIST_PUSH(stack->frames, stack->sampled.items[place - 1].frame);
}

/* The frame's function and address, with all else given anew. */
static frame_id remake(struct perf_stack *stack, frame_id id, const struct image *image,
		       unsigned flags, struct location location)
{
	stack->scratch.size = 0;
	if (!frame_is_unnamed(id))
		unescape_add(&stack->scratch, function_at(frame_at(id)->function)->name);
	location.function = buf_str(&stack->scratch);
	return frame_keep(image, frame_at(id)->address, flags, location);
}

bool perf_stack_add_source(struct perf_stack *stack, struct str line)
{
	frame_id last = stack->frames.count ? stack->frames.items[stack->frames.count - 1] : 0;
	uint64_t hash = hash_mix(hash_bytes(line.data, line.size), last);
	frame_id id = memo_get(&stack->changed, hash);

	if (!id) {
		struct perf_source source;

		if (!perf_parse_source(line, &source))
			return false;
		stack->met_new_line = true;
		if (!last || (!source.file.size && !source.inlined))
			return true;
		stack->any_inlined |= source.inlined;
		id = remake(stack, last, frame_image(frame_at(last)),
			    frame_at(last)->flags | (source.inlined ? FRAME_INLINED : 0U),
			    (struct location){.file = source.file, .line = source.line});
		memo_put(&stack->changed, hash, id);
	}
	stack->frames.items[stack->frames.count - 1] = id;
	return true;
}

/*
 * perf gives no image for an inlined frame, so it gets its host's. One without a host is a whole
 * function, which perf calls inlined because its symbol has another name.
 */
static frame_id settle_inlined(struct perf_stack *stack, frame_id id, frame_id caller)
{
	frame_id host = caller && frame_at(caller)->address == frame_at(id)->address ? caller : 0;
	uint64_t hash = hash_mix(hash_mix(1, id), host);
	frame_id settled = memo_get(&stack->changed, hash);

	if (!settled) {
		struct buf file = {0};

		unescape_add(&file, frame_file(id));
		settled = remake(stack, id, frame_image(frame_at(host ? host : id)),
				 host ? FRAME_INLINED : 0,
				 (struct location){.file = buf_str(&file), .line = frame_line(id)});
		memo_put(&stack->changed, hash, settled);
		buf_free(&file);
	}
	return settled;
}

struct stack perf_stack_finish(struct perf_stack *stack)
{
	frame_id *frames = stack->frames.items;
	size_t depth = stack->frames.count;

	for (size_t i = 0; i < depth / 2; i++) {
		frame_id inner = frames[i];

		frames[i] = frames[depth - 1 - i];
		frames[depth - 1 - i] = inner;
	}
	for (size_t i = 0; stack->any_inlined && i < depth; i++)
		if (frame_at(frames[i])->flags & FRAME_INLINED)
			frames[i] = settle_inlined(stack, frames[i], i ? frames[i - 1] : 0);

	/* In call graphs most versions give offsets in the image, and none of those is so large. */
	if (depth && !stack->pc && frame_at(frames[depth - 1])->address >> 32)
		stack->pc = frame_at(frames[depth - 1])->address;
	return (struct stack){frames, depth, stack->pc, 0};
}

void perf_stack_free(struct perf_stack *stack)
{
	free(stack->frames.items);
	free(stack->sampled.items);
	memo_free(&stack->lines);
	memo_free(&stack->changed);
	memo_free(&stack->addresses);
	buf_free(&stack->scratch);
}
