#include "table/terminal.h"

#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/number.h"
#include "base/utf8.h"

size_t terminal_width(void)
{
	struct winsize size;
	uint64_t columns;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
		return size.ws_col;
	return parse_u64(str_of(getenv("COLUMNS")), &columns) && columns ? columns : SIZE_MAX;
}

/* Removes the first character from `text` and returns its width. */
static size_t take_character(struct str *text)
{
	static bool localized;
	uint32_t code = 0;
	size_t size = utf8_decode(*text, &code);

	*text = str_skip(*text, size ? size : 1);
	if (code < 0x80)
		return 1;
	if (!localized)
		setlocale(LC_CTYPE, "");
	localized = true;

	int width = wcwidth((wchar_t)code);

	return width < 0 ? 1 : (size_t)width;
}

size_t text_width(struct str text)
{
	size_t width = 0;

	while (text.size)
		width += take_character(&text);
	return width;
}

size_t text_add_fitted(struct buf *to, struct str text, size_t width, size_t head)
{
	size_t used = text_width(text);
	struct str rest = text;
	size_t start = 0;

	if (used <= width) {
		buf_add(to, text);
		return used;
	}
	for (struct str next = rest; (start += take_character(&next)) <= head && start < width;)
		rest = next;
	buf_add_bytes(to, text.data, text.size - rest.size);
	buf_add(to, STR("…"));
	while (rest.size && used >= width)
		used -= take_character(&rest);
	buf_add(to, rest);
	return used + 1;
}

size_t text_add_bar(struct buf *to, double share, size_t width)
{
	static const char *const partial[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
	double filled = (share < 0 ? 0 : share > 1 ? 1 : share) * (double)width;
	size_t eighths = (size_t)(filled * 16 + 1) / 2;

	buf_repeat(to, STR("█"), eighths / 8);
	buf_add(to, str_of(partial[eighths % 8]));
	return (eighths + 7) / 8;
}
