/* A growable run of bytes. A zeroed one is empty. */
#ifndef XT_BASE_BUF_H
#define XT_BASE_BUF_H

#include <stdarg.h>
#include <stdint.h>

#include "base/bytes.h"
#include "base/compiler.h"
#include "base/str.h"

struct buf {
	char *data;
	size_t size;
	size_t capacity;
};

void buf_grow(struct buf *buf, size_t extra);

/* Where to write up to `extra` more bytes. Pass the end of what was written to buf_commit. */
static inline char *buf_reserve(struct buf *buf, size_t extra)
{
	if (UNLIKELY(extra >= buf->capacity - buf->size))
		buf_grow(buf, extra);
	return buf->data + buf->size;
}

static inline void buf_commit(struct buf *buf, const char *end)
{
	buf->size = (size_t)(end - buf->data);
}

static inline void buf_add_bytes(struct buf *buf, const void *data, size_t size)
{
	buf_commit(buf, copy_bytes(buf_reserve(buf, size), data, size));
}

static inline void buf_add(struct buf *buf, struct str text)
{
	buf_add_bytes(buf, text.data, text.size);
}

static inline void buf_add_char(struct buf *buf, char c)
{
	*buf_reserve(buf, 1) = c;
	buf->size++;
}

static inline struct str buf_str(const struct buf *buf)
{
	return buf->data ? (struct str){buf->data, buf->size} : STR("");
}

/* What was added since the size was `start`. */
static inline struct str buf_since(const struct buf *buf, size_t start)
{
	return str_skip(buf_str(buf), start);
}

void buf_add_u64(struct buf *buf, uint64_t value);
/* With "0x" in front. */
void buf_add_hex(struct buf *buf, uint64_t value);
void buf_repeat(struct buf *buf, struct str text, size_t times);
/* Adds `item`, after `separator` unless the buffer is empty. */
void buf_add_item(struct buf *buf, const char *separator, struct str item);
PRINTF_LIKE(2, 3) void buf_printf(struct buf *buf, const char *format, ...);
PRINTF_LIKE(2, 0) void buf_vprintf(struct buf *buf, const char *format, va_list arguments);
/* The content with a terminator, still owned by the buffer. */
char *buf_cstr(struct buf *buf);
void buf_free(struct buf *buf);

/* printf into new memory, to be freed. */
PRINTF_LIKE(1, 2) char *format_new(const char *format, ...);

#endif
