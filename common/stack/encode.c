#include "stack/encoding.h"

#include "base/intern.h"
#include "base/number.h"

void encode_image(struct buf *to, struct str name, struct uuid uuid)
{
	struct uuid_text spelled = uuid_format(uuid);

	buf_add(to, name);
	buf_add_char(to, '@');
	for (const char *at = spelled.text; *at && uuid_is_known(uuid); at++)
		if (*at != '-')
			buf_add_char(to, *at);
}

void encode_token(struct frame *frame)
{
	char text[2 * NUMBER_ROOM];
	char *at = text;

	if (frame->image)
		*at++ = '+';
	if (!(frame->flags & FRAME_NO_ADDRESS))
		at = put_hex(frame->image ? at : copy_bytes(at, "0x", 2), frame->address);
	if (frame->flags & FRAME_INLINED)
		*at++ = 'i';
	if (frame->flags & FRAME_LINK_REGISTER)
		*at++ = 'r';
	frame->token_size = (uint8_t)(at - text);
	memcpy(frame->token, text, frame->token_size);
}

void encode_stack(struct buf *to, const struct stack *stack)
{
	const struct frame *frames = frame_table;
	size_t size = 0;

	for (size_t i = 0; i < stack->depth; i++)
		size += frames[stack->frames[i]].name.size + 1;

	char *at = buf_reserve(to, size + ARENA_SLACK);

	for (const frame_id *id = stack->frames, *end = id + stack->depth; id != end; id++) {
		at = copy_kept(at, frames[*id].name);
		*at++ = ';';
	}
	buf_commit(to, at - (stack->depth > 0));
}

void encode_addrs(struct buf *to, const struct stack *stack)
{
	/* By image: how many had been introduced, in all rows so far, when it last was. */
	static uint64_t *introduced_as;
	static size_t capacity;
	static uint64_t introduced;
	const uint64_t before = introduced;
	const struct frame *frames = frame_table;
	const struct image *current = NULL;
	const size_t room = stack->depth * 2 * NUMBER_ROOM + ARENA_SLACK;
	char *at = buf_reserve(to, room);

	for (size_t i = 0, depth = stack->depth; i < depth; i++) {
		const struct frame *frame = &frames[stack->frames[i]];

		if (frame->image != current && frame->image) {
			current = frame->image;
			GROW(introduced_as, capacity, current->number + 1);
			if (introduced_as[current->number] > before) {
				at = put_u64(at, introduced_as[current->number] - before);
			} else {
				introduced_as[current->number] = ++introduced;
				buf_commit(to, at);
				at = copy_kept(buf_reserve(to, room + current->label.size),
					       current->label);
			}
		}
		memcpy(at, frame->token, sizeof(frame->token));
		at += frame->token_size;
		*at++ = ';';
	}
	buf_commit(to, at - (stack->depth > 0));
}
