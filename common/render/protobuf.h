/* The wire format of protocol buffers: each call adds one field to a message. */
#ifndef XT_RENDER_PROTOBUF_H
#define XT_RENDER_PROTOBUF_H

#include "base/buf.h"

/* A number without a field, as packed lists hold them. */
static inline void protobuf_varint(struct buf *to, uint64_t value)
{
	char *at = buf_reserve(to, 10);

	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	buf_commit(to, at);
}

/* 0 is every field's default, and is left out. */
static inline void protobuf_number(struct buf *to, unsigned field, uint64_t value)
{
	if (value) {
		protobuf_varint(to, field << 3);
		protobuf_varint(to, value);
	}
}

/* A string, or fields that are already encoded. */
static inline void protobuf_bytes(struct buf *to, unsigned field, struct str bytes)
{
	protobuf_varint(to, field << 3 | 2);
	protobuf_varint(to, bytes.size);
	buf_add(to, bytes);
}

/* Moves a message or a packed list into its parent, which leaves `part` empty for the next. */
static inline void protobuf_nest(struct buf *to, unsigned field, struct buf *part)
{
	protobuf_bytes(to, field, buf_str(part));
	part->size = 0;
}

#endif
