#include "import/shown.h"

#include "base/compiler.h"
#include "base/number.h"

#define KIB UINT64_C(1024)
#define GIGA UINT64_C(1000000000)

static const char cpu_time[] = "cpu-ns";
static const char cycles[] = "cycles";
static const char bytes[] = "bytes";

/* Besides those of duration_unit. Instruments counts bytes in powers of two however it spells them.
 */
static const struct {
	const char *name;
	uint64_t scale;
	const char *event;
} units[] = {
	{"\xce\xbcs", 1000, cpu_time},
	{"cycles", 1, cycles},
	{"cycle", 1, cycles},
	{"c", 1, cycles},
	{"Kc", 1000, cycles},
	{"Mc", 1000000, cycles},
	{"Gc", GIGA, cycles},
	{"Tc", 1000 * GIGA, cycles},
	{"Bytes", 1, bytes},
	{"Byte", 1, bytes},
	{"B", 1, bytes},
	{"KB", KIB, bytes},
	{"KiB", KIB, bytes},
	{"MB", KIB << 10, bytes},
	{"MiB", KIB << 10, bytes},
	{"GB", KIB << 20, bytes},
	{"GiB", KIB << 20, bytes},
	{"TB", KIB << 30, bytes},
	{"TiB", KIB << 30, bytes},
};

/* The size of the no-break, figure, thin or other wide space that the text starts with, or 0. */
static size_t wide_blank(struct str text)
{
	const uint8_t *at = (const uint8_t *)text.data;

	if (text.size >= 2 && at[0] == 0xc2 && at[1] == 0xa0)
		return 2;
	return text.size >= 3 && at[0] == 0xe2 && at[1] == 0x80 && (at[2] <= 0x8a || at[2] == 0xaf)
		       ? 3
		       : 0;
}

size_t shown_skip_blanks(struct str *text)
{
	struct str rest = *text;
	size_t count = 0;

	for (; rest.size >= 8 && load_u64(rest.data) == EACH_BYTE(' '); count += 8)
		rest = str_skip(rest, 8);
	for (size_t size; rest.size && (size = rest.data[0] == ' ' ? 1 : wide_blank(rest)); count++)
		rest = str_skip(rest, size);
	*text = rest;
	return count;
}

/* The size of a mark between thousands. No figure has three decimals, so they settle what a comma
 * is. */
static size_t group_mark(struct str text)
{
	size_t size = text.size && text.data[0] && strchr(".,'", text.data[0]) ? 1
		      : str_starts(text, "\xe2\x80\x99")		       ? 3
									       : wide_blank(text);

	return size && count_digits(str_skip(text, size)) == 3 ? size : 0;
}

/* The number is `digits` / `divisor`. */
struct decimal {
	uint64_t digits;
	uint64_t divisor;
};

static ALWAYS_INLINE bool cut_digits(struct str *text, struct decimal *number, bool fraction)
{
	size_t count = count_digits(*text);

	for (size_t i = 0; i < count; i++) {
		if (number->digits >= UINT64_MAX / 10 || number->divisor >= UINT64_MAX / 10)
			return false;
		number->digits = number->digits * 10 + (uint64_t)(text->data[i] - '0');
		number->divisor *= fraction ? 10 : 1;
	}
	*text = str_skip(*text, count);
	return count;
}

static ALWAYS_INLINE bool cut_decimal(struct str *text, struct decimal *number)
{
	size_t mark = 0;

	*number = (struct decimal){0, 1};
	do {
		*text = str_skip(*text, mark);
		if (!cut_digits(text, number, false))
			return false;
	} while (number->digits && (mark = group_mark(*text)));
	if (!str_starts(*text, ".") && !str_starts(*text, ","))
		return true;
	*text = str_skip(*text, 1);
	return cut_digits(text, number, true);
}

static bool cut_share(struct str *text, uint64_t *percent)
{
	struct str rest = *text;
	struct decimal number;

	shown_skip_blanks(&rest);
	if (!cut_decimal(&rest, &number))
		return false;
	shown_skip_blanks(&rest);
	if (!str_starts(rest, "%"))
		return false;
	*text = str_skip(rest, 1);
	*percent = number.digits / number.divisor;
	return true;
}

static struct str cut_word(struct str *text)
{
	const char *start = text->data;
	size_t size = 0;

	while (size < text->size && start[size] != ' ' && !is_digit(start[size]) &&
	       !wide_blank(str_skip(*text, size)))
		size++;
	*text = str_skip(*text, size);
	return (struct str){start, size};
}

/* 0 if it is unknown. */
static uint64_t find_unit(struct str name, const char **event)
{
	uint64_t ns = duration_unit(name);

	*event = cpu_time;
	for (size_t i = 0; !ns && i < COUNT_OF(units); i++)
		if (str_eq_nocase(name, str_of(units[i].name))) {
			*event = units[i].event;
			return units[i].scale;
		}
	return ns;
}

bool shown_parse(struct str text, uint64_t plain_unit, struct shown *figure)
{
	struct decimal number = {0, 1};
	const char *event = NULL;

	*figure = (struct shown){0};
	figure->has_share = cut_share(&text, &figure->percent);
	shown_skip_blanks(&text);
	if (str_starts(text, "-"))
		text = str_skip(text, 1);
	else if (!cut_decimal(&text, &number))
		return false;
	shown_skip_blanks(&text);

	struct str name = cut_word(&text);
	uint64_t unit = name.size ? find_unit(name, &event) : plain_unit;

	figure->has_share |= cut_share(&text, &figure->percent);
	shown_skip_blanks(&text);
	if (text.size || !unit || __builtin_mul_overflow(number.digits, unit, &figure->value))
		return false;
	figure->value /= number.divisor;
	figure->doubt = figure->value && unit > 1 ? unit / number.divisor + 1 : 0;
	figure->event = figure->value ? event : NULL;
	return true;
}
