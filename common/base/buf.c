#include "base/buf.h"

#include <stdio.h>

#include "base/mem.h"
#include "base/number.h"

void buf_grow(struct buf *buf, size_t extra)
{
	buf->capacity = buf->size + buf->size / 2 + extra + 64;
	buf->data = xrealloc(buf->data, buf->capacity, 1);
}

void buf_add_u64(struct buf *buf, uint64_t value)
{
	buf_commit(buf, put_u64(buf_reserve(buf, NUMBER_ROOM), value));
}

void buf_add_hex(struct buf *buf, uint64_t value)
{
	buf_add(buf, STR("0x"));
	buf_commit(buf, put_hex(buf_reserve(buf, NUMBER_ROOM), value));
}

void buf_repeat(struct buf *buf, struct str text, size_t times)
{
	while (times--)
		buf_add(buf, text);
}

void buf_add_item(struct buf *buf, const char *separator, struct str item)
{
	if (buf->size)
		buf_add(buf, str_of(separator));
	buf_add(buf, item);
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	int size = vsnprintf(NULL, 0, format, arguments);

	if (size > 0) {
		vsnprintf(buf_reserve(buf, (size_t)size + 1), (size_t)size + 1, format, again);
		buf->size += (size_t)size;
	}
	va_end(again);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(buf, format, arguments);
	va_end(arguments);
}

char *buf_cstr(struct buf *buf)
{
	*buf_reserve(buf, 1) = '\0';
	return buf->data;
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){0};
}

char *format_new(const char *format, ...)
{
	struct buf text = {0};
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(&text, format, arguments);
	va_end(arguments);
	return buf_cstr(&text);
}
