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

void encode_stack(struct buf *to, const struct stack *stack)
{
	const struct frame *frames = frame_tables.frames;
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

static inline char *put_flags(char *at, unsigned flags)
{
	*at = 'i';
	at += (flags & FRAME_INLINED) != 0;
	*at = 'r';
	return at + ((flags & FRAME_LINK_REGISTER) != 0);
}

void encode_addrs(struct buf *to, const struct stack *stack)
{
	static struct mention *all_mentions; /* by image; the first is for none */
	static size_t capacity;
	static uint64_t rows;
	const uint64_t row = ++rows;
	const struct frame *frames = frame_tables.frames;
	const frame_id *ids = stack->frames;
	const size_t depth = stack->depth;
	const size_t room = depth * 2 * NUMBER_ROOM + ARENA_SLACK;
	char *at = buf_reserve(to, room);
	uint64_t introduced = 0;

	if (!all_mentions || image_limit() > capacity)
		all_mentions =
			grow_array(all_mentions, &capacity, image_limit(), sizeof(*all_mentions));

	struct mention *mentions = all_mentions;

	mentions[0] = (struct mention){row, 2, "0x"};
	for (size_t i = 0; i < depth; i++) {
		const struct frame frame = frames[ids[i]];
		struct mention *mention = &mentions[frame.image];

		if (mention->row == row) {
			memcpy(at, mention->text, 16);
			at += mention->size;
		} else {
			struct str label = frame_image(&frame)->label;

			mention->row = row;
			mention->size =
				(size_t)(put_u64(mention->text, ++introduced) - mention->text);
			mention->text[mention->size++] = '+';
			buf_commit(to, at);
			at = copy_kept(buf_reserve(to, room + label.size), label);
			*at++ = '+';
		}
		if (LIKELY(!(frame.flags & FRAME_NO_ADDRESS)))
			at = put_hex(at, frame.address);
		else if (!frame.image)
			at -= mention->size;
		at = put_flags(at, frame.flags);
		*at++ = ';';
	}
	buf_commit(to, at - (depth > 0));
}
