#include "import/shown.h"

#include "base/compiler.h"
#include "base/number.h"

#define KIB UINT64_C(1024)
#define GIGA UINT64_C(1000000000)

const char shown_time[] = "cpu-ns";
static const char cycles[] = "cycles";
const char shown_bytes[] = "bytes";

/* Besides those of duration_unit. Instruments counts bytes in powers of two, however spelled. */
static const struct {
	const char *name;
	uint64_t scale;
	const char *event;
} units[] = {
	{"\xce\xbcs", 1000, shown_time},
	{"cycles", 1, cycles},
	{"cycle", 1, cycles},
	{"c", 1, cycles},
	{"Kc", 1000, cycles},
	{"Mc", 1000000, cycles},
	{"Gc", GIGA, cycles},
	{"Tc", 1000 * GIGA, cycles},
	{"Bytes", 1, shown_bytes},
	{"Byte", 1, shown_bytes},
	{"B", 1, shown_bytes},
	{"KB", KIB, shown_bytes},
	{"KiB", KIB, shown_bytes},
	{"MB", KIB << 10, shown_bytes},
	{"MiB", KIB << 10, shown_bytes},
	{"GB", KIB << 20, shown_bytes},
	{"GiB", KIB << 20, shown_bytes},
	{"TB", KIB << 30, shown_bytes},
	{"TiB", KIB << 30, shown_bytes},
};

/* The size of the no-break, figure, thin or other wide space that the text starts with, or 0. */
static inline size_t wide_blank(struct str text)
{
	const uint8_t *at = (const uint8_t *)text.data;

	if (LIKELY(text.size < 2 || at[0] < 0x80))
		return 0;
	if (at[0] == 0xc2 && at[1] == 0xa0)
		return 2;
	return text.size >= 3 && at[0] == 0xe2 && at[1] == 0x80 && (at[2] <= 0x8a || at[2] == 0xaf)
		       ? 3
		       : 0;
}

/* Removes `size` bytes, which the text has. */
static inline void advance(struct str *text, size_t size)
{
	text->data += size;
	text->size -= size;
}

static inline bool cut_char(struct str *text, char c)
{
	if (!text->size || text->data[0] != c)
		return false;
	advance(text, 1);
	return true;
}

static ALWAYS_INLINE size_t cut_blanks(struct str *text)
{
	size_t count = 0;

	for (size_t size; text->size && (size = text->data[0] == ' ' ? 1 : wide_blank(*text));
	     count++)
		advance(text, size);
	return count;
}

size_t shown_skip_blanks(struct str *text)
{
	struct str rest = *text;

	for (unsigned size = 8; size == 8 && rest.size >= 8; advance(&rest, size)) {
		uint64_t others = load_u64(rest.data) ^ EACH_BYTE(' ');

		size = others ? first_mark(others) : 8;
	}

	size_t count = text->size - rest.size;

	count += cut_blanks(&rest);
	*text = rest;
	return count;
}

/* The size of a mark between thousands, which three digits follow. */
static inline size_t group_mark(struct str text)
{
	if (text.size < 4)
		return 0;

	char first = text.data[0];
	size_t size = first == '.' || first == ',' || first == '\'' ? 1
		      : str_starts(text, "\xe2\x80\x99")	    ? 3
								    : wide_blank(text);

	return size && size + 2 < text.size && is_digit(text.data[size + 2]) &&
			       count_digits(str_skip(text, size)) == 3
		       ? size
		       : 0;
}

/* Three digits after a mark can be decimals only if no other mark follows. */
static inline bool are_decimals(struct str text, char point)
{
	return text.data[0] == point &&
	       (text.size == 4 || (text.data[4] != '.' && text.data[4] != ','));
}

/* The number is `digits` / `divisor`. */
struct decimal {
	uint64_t digits;
	uint64_t divisor;
};

static ALWAYS_INLINE bool cut_digits(struct str *text, struct decimal *number, bool fraction)
{
	const char *start = text->data;

	for (; text->size && is_digit(text->data[0]); advance(text, 1)) {
		if (number->digits >= UINT64_MAX / 10 || number->divisor >= UINT64_MAX / 10)
			return false;
		number->digits = number->digits * 10 + (uint64_t)(text->data[0] - '0');
		number->divisor *= fraction ? 10 : 1;
	}
	return text->data > start;
}

/* This and the other parsers of a figure's parts also skip the blanks that follow. */
static ALWAYS_INLINE bool cut_decimal(struct str *text, char point, struct decimal *number)
{
	*number = (struct decimal){0, 1};
	if (!cut_digits(text, number, false))
		return false;
	for (size_t mark; number->digits && (mark = group_mark(*text)); point = 0) {
		if (are_decimals(*text, point))
			break;
		advance(text, mark);
		if (!cut_digits(text, number, false))
			return false;
	}
	if ((cut_char(text, '.') || cut_char(text, ',')) && !cut_digits(text, number, true))
		return false;
	cut_blanks(text);
	return true;
}

/* If a percent sign follows, the number was the share. */
static ALWAYS_INLINE bool cut_percent(struct str *text, struct decimal number, struct shown *figure)
{
	if (!cut_char(text, '%'))
		return false;
	cut_blanks(text);
	figure->has_share = true;
	figure->percent = number.digits / number.divisor;
	return true;
}

static ALWAYS_INLINE struct str cut_word(struct str *text)
{
	const char *start = text->data;

	while (text->size && text->data[0] != ' ' && !is_digit(text->data[0]) && !wide_blank(*text))
		advance(text, 1);

	struct str word = str_between(start, text->data);

	cut_blanks(text);
	return word;
}

/* 0 if it is unknown. */
static uint64_t find_unit(struct str name, const char **event)
{
	uint64_t ns = duration_unit(name);

	*event = shown_time;
	for (size_t i = 0; !ns && i < COUNT_OF(units); i++)
		if (str_eq_nocase(name, str_of(units[i].name))) {
			*event = units[i].event;
			return units[i].scale;
		}
	return ns;
}

char shown_point(struct str text)
{
	for (; text.size; advance(&text, 1)) {
		char mark = text.data[0];
		struct str rest = str_skip(text, 1);

		if (mark != '.' && mark != ',')
			continue;
		advance(&rest, count_digits(rest));
		cut_blanks(&rest);
		if (cut_char(&rest, '%'))
			return mark;
	}
	return 0;
}

bool shown_parse(struct str text, char point, uint64_t plain_unit, struct shown *figure)
{
	struct decimal number;
	struct decimal share;
	const char *event = NULL;

	*figure = (struct shown){0};
	cut_blanks(&text);
	do {
		number = (struct decimal){0, 1};
		if (cut_char(&text, '-')) {
			cut_blanks(&text);
			break;
		}
		if (!cut_decimal(&text, point, &number))
			return false;
	} while (!figure->has_share && cut_percent(&text, number, figure));

	struct str name = cut_word(&text);
	uint64_t unit = name.size ? find_unit(name, &event) : plain_unit;

	if (text.size && !(cut_decimal(&text, point, &share) && cut_percent(&text, share, figure)))
		return false;
	if (text.size || !unit || __builtin_mul_overflow(number.digits, unit, &figure->value))
		return false;
	if (!figure->value)
		return true;
	figure->value /= number.divisor;
	figure->doubt = figure->value && unit > 1 ? unit / number.divisor + 1 : 0;
	figure->event = figure->value ? event : NULL;
	return true;
}
