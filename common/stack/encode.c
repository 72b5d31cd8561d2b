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
	frame->token_size = (uint8_t)(at - text);
	memcpy(frame->token, text, frame->token_size);
}

void encode_stack(struct buf *to, const struct stack *stack)
{
	const struct frame *frames = frame_table;
	size_t size = 0;

	for (size_t i = 0; i < stack->depth; i++) {
		struct str name = frames[stack->frames[i]].name;

		__builtin_prefetch(name.data);
		__builtin_prefetch(name.data + ARENA_SLACK - 1);
		size += name.size + 1;
	}

	char *at = buf_reserve(to, size + ARENA_SLACK);

	for (const frame_id *id = stack->frames, *end = id + stack->depth; id != end; id++) {
		at = copy_kept(at, frames[*id].name);
		*at++ = ';';
	}
	buf_commit(to, at - (stack->depth > 0));
}

/* How a row refers to an image that it has introduced. */
struct mention {
	uint64_t row;
	size_t size;
	char digits[NUMBER_ROOM];
};

void encode_addrs(struct buf *to, const struct stack *stack)
{
	static struct mention *mentions; /* by image; the first is for none */
	static size_t capacity;
	static uint64_t rows;
	const uint64_t row = ++rows;
	const struct frame *frames = frame_table;
	const size_t room = stack->depth * 2 * NUMBER_ROOM + ARENA_SLACK;
	char *at = buf_reserve(to, room);
	uint64_t introduced = 0;

	GROW(mentions, capacity, image_limit());
	mentions[0].row = row;
	for (const frame_id *id = stack->frames, *end = id + stack->depth; id != end; id++) {
		const struct frame *frame = &frames[*id];
		struct mention *mention = &mentions[frame->image ? frame->image->number : 0];

		if (mention->row == row) {
			memcpy(at, mention->digits, 8);
			at += mention->size;
		} else {
			mention->row = row;
			mention->size =
				(size_t)(put_u64(mention->digits, ++introduced) - mention->digits);
			buf_commit(to, at);
			at = copy_kept(buf_reserve(to, room + frame->image->label.size),
				       frame->image->label);
		}
		memcpy(at, frame->token, sizeof(frame->token));
		at += frame->token_size;
		*at = 'i';
		at += (frame->flags & FRAME_INLINED) != 0;
		*at = 'r';
		at += (frame->flags & FRAME_LINK_REGISTER) != 0;
		*at++ = ';';
	}
	buf_commit(to, at - (stack->depth > 0));
}
