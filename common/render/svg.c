#include "render/svg.h"

#include "base/utf8.h"
#include "table/escape.h"

enum { FEWEST_CELLS = 3, FIRST_WIDE_CHARACTER = 0x2e80 };

void svg_begin(struct buf *to, size_t width, size_t height, const char *style)
{
	buf_printf(to,
		   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" "
		   "viewBox=\"0 0 %zu %zu\">\n"
		   "<style>\n"
		   "text{font:12px Menlo,'DejaVu Sans Mono',Consolas,monospace;fill:#1d1d1f}\n"
		   ".dim{fill:#66666c}\n"
		   "%s</style>\n"
		   "<rect width=\"100%%\" height=\"100%%\" fill=\"#fcfcfa\"/>\n",
		   width, height, width, height, style);
}

void svg_end(struct buf *to)
{
	buf_add(to, STR("</svg>\n"));
}

/* Only what XML allows, on one line. The result is valid until the next call. */
static struct str unescaped(struct str text)
{
	static struct buf raw;
	static struct buf printable;

	raw.size = printable.size = 0;
	unescape_add(&raw, text);
	for (size_t i = 0; i < raw.size; i++)
		if (is_space(raw.data[i]))
			raw.data[i] = ' ';
	utf8_add_printable(&printable, buf_str(&raw));
	return buf_str(&printable);
}

static void add_raw(struct buf *to, struct str raw)
{
	static const char *const replacements[UINT8_MAX + 1] = {
		['<'] = "&lt;",
		['>'] = "&gt;",
		['&'] = "&amp;",
		['"'] = "&quot;",
	};

	for (size_t i = 0; i < raw.size; i++) {
		const char *replacement = replacements[(uint8_t)raw.data[i]];

		if (replacement)
			buf_add(to, str_of(replacement));
		else
			buf_add_char(to, raw.data[i]);
	}
}

void svg_add_text(struct buf *to, struct str text)
{
	add_raw(to, unescaped(text));
}

/* How many bytes fit. Unlike on a terminal, the answer must not depend on the locale. */
static size_t span_that_fits(struct str raw, double cells)
{
	size_t at = 0;

	while (at < raw.size) {
		uint32_t code = 0;
		size_t size = utf8_decode(str_skip(raw, at), &code);

		cells -= code < FIRST_WIDE_CHARACTER ? 1 : 2;
		if (cells < 0)
			break;
		at += size ? size : 1;
	}
	return at;
}

bool svg_text_fits(struct str text, double pixels)
{
	/* No character takes fewer pixels than bytes, so a huge text need not be looked at. */
	if ((double)text.size > pixels)
		return false;

	struct str raw = unescaped(text);

	return span_that_fits(raw, pixels / SVG_CHARACTER_WIDTH) == raw.size;
}

void svg_add_fitted(struct buf *to, struct str text, double pixels)
{
	struct str raw = unescaped(text);
	double cells = pixels / SVG_CHARACTER_WIDTH;

	if (span_that_fits(raw, cells) == raw.size) {
		add_raw(to, raw);
	} else if (cells >= (double)FEWEST_CELLS) {
		add_raw(to, (struct str){raw.data, span_that_fits(raw, cells - 1)});
		buf_add(to, STR("…"));
	}
}
