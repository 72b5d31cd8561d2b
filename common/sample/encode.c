#include "sample/encoding.h"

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

/* All that writing needs of a frame, in one place.  */
struct spelled_frame {
	function_id function;
	unsigned image : 24;
	unsigned token_size : 8; /* above the size of `token` if it is not cached */
	char token[8];
};

static struct spelled_frame *spelled;
static size_t spelled_capacity;

/* What follows the image in an item of `addrs`, with the ';'. */
static char *put_token(char *at, const struct frame *frame)
{
	if (!(frame->flags & FRAME_NO_ADDRESS))
		at = put_hex(frame->image ? at : copy_bytes(at, "0x", 2), frame->address);
	if (frame->flags & FRAME_INLINED)
		*at++ = 'i';
	if (frame->flags & FRAME_LINK_REGISTER)
		*at++ = 'r';
	*at = ';';
	return at + 1;
}

/* Brings `spelled` up to date with the frames that have been added. */
static const struct spelled_frame *spelled_frames(void)
{
	static frame_id count = 1;

	GROW(spelled, spelled_capacity, frame_limit());
	for (; count < frame_limit(); count++) {
		const struct frame *frame = frame_at(count);
		char token[2 * NUMBER_ROOM] = "";

		spelled[count] = (struct spelled_frame){frame->function, frame->image,
							(uint8_t)(put_token(token, frame) - token)};
		memcpy(spelled[count].token, token, sizeof(spelled[count].token));
	}
	return spelled;
}

void encode_prefetch(const struct stack *stack)
{
	const struct spelled_frame *frames = spelled_frames();

	for (size_t i = 0; i < stack->depth; i++)
		__builtin_prefetch(&frames[stack->frames[i]]);
}

void encode_stack(struct buf *to, const struct stack *stack)
{
	const struct spelled_frame *frames = spelled_frames();
	const struct str *spellings = frame_tables.spellings;
	const frame_id *ids = stack->frames;
	const size_t depth = stack->depth;
	size_t size = 0;

	for (size_t i = 0; i < depth; i++) {
		struct str name = spellings[frames[ids[i]].function];

		__builtin_prefetch(name.data);
		__builtin_prefetch(name.data + ARENA_SLACK - 1);
		size += name.size + 1;
	}

	char *at = buf_reserve(to, size + ARENA_SLACK);

	for (size_t i = 0; i < depth; i++) {
		at = copy_kept(at, spellings[frames[ids[i]].function]);
		*at++ = ';';
	}
	buf_commit(to, at - (depth > 0));
}

/* What a frame of an image starts with, once a row has introduced that image. */
struct mention {
	uint64_t row;
	size_t size;
	char text[NUMBER_ROOM];
};

void encode_addrs(struct buf *to, const struct stack *stack)
{
	static struct mention *all_mentions; /* by image; the first is for none */
	static size_t capacity;
	static uint64_t rows;
	const uint64_t row = ++rows;
	const struct spelled_frame *frames = spelled_frames();
	const frame_id *ids = stack->frames;
	const size_t depth = stack->depth;
	const size_t room = depth * 2 * NUMBER_ROOM + ARENA_SLACK;
	char *at = buf_reserve(to, room);
	uint64_t introduced = 0;

	if (!all_mentions || image_limit() > capacity)
		all_mentions =
			grow_array(all_mentions, &capacity, image_limit(), sizeof(*all_mentions));

	struct mention *mentions = all_mentions;

	mentions[0].row = row;
	for (size_t i = 0; i < depth; i++) {
		const struct spelled_frame frame = frames[ids[i]];
		struct mention *mention = &mentions[frame.image];

		if (mention->row == row) {
			memcpy(at, mention->text, 16);
			at += mention->size;
		} else {
			struct str label = frame_tables.images[frame.image]->label;

			mention->row = row;
			mention->size =
				(size_t)(put_u64(mention->text, ++introduced) - mention->text);
			mention->text[mention->size++] = '+';
			buf_commit(to, at);
			at = copy_kept(buf_reserve(to, room + label.size), label);
			*at++ = '+';
		}
		memcpy(at, frame.token, sizeof(frame.token));
		at = frame.token_size <= sizeof(frame.token) ? at + frame.token_size
							     : put_token(at, frame_at(ids[i]));
	}
	buf_commit(to, at - (depth > 0));
}
