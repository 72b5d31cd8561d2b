#include "base/error.h"

#include <stdlib.h>

#include "base/buf.h"

void error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
	struct buf text = {0};
	va_list arguments;

	if (error->message)
		return;
	va_start(arguments, format);
	buf_vprintf(&text, format, arguments);
	va_end(arguments);
	*error = (struct error){buf_cstr(&text), kind};
}

void error_prefix(struct error *error, const char *format, ...)
{
	struct buf text = {0};
	va_list arguments;

	if (!error->message)
		return;
	va_start(arguments, format);
	buf_vprintf(&text, format, arguments);
	va_end(arguments);
	buf_printf(&text, ": %s", error->message);
	free(error->message);
	error->message = buf_cstr(&text);
}

void error_clear(struct error *error)
{
	free(error->message);
	*error = (struct error){0};
}
