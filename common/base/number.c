#include "base/number.h"

#include "base/compiler.h"

enum { EIGHT_DIGITS = 100000000 };

/* The digits of a value below 10^8, one to a byte, the most significant in the first. */
static uint64_t spread_digits(uint64_t value)
{
	uint64_t fours = value / 10000 | (value % 10000) << 32;
	uint64_t high = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
	uint64_t pairs = high | (fours - high * 100) << 16;
	uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);

	return tens | (pairs - tens * 10) << 8;
}

static char *put_digits(char *to, uint64_t value, bool padded)
{
	uint64_t digits = spread_digits(value);
	unsigned zeros = padded ? 0 : first_mark(digits | UINT64_C(1) << 56);

	digits = (digits + EACH_BYTE('0')) >> (8 * zeros);
	memcpy(to, &digits, 8);
	return to + 8 - zeros;
}

char *put_wide_u64(char *to, uint64_t value)
{
	uint64_t upper = value / EIGHT_DIGITS;

	if (upper >= EIGHT_DIGITS)
		to = put_digits(to, upper / EIGHT_DIGITS, false);
	if (upper)
		to = put_digits(to, upper % EIGHT_DIGITS, upper >= EIGHT_DIGITS);
	return put_digits(to, value % EIGHT_DIGITS, upper != 0);
}

bool parse_u64(struct str text, uint64_t *value)
{
	uint64_t sum = 0;
	size_t i = 0;

	if (text.size >= 8 && word_digit_count(load_u64(text.data)) == 8) {
		sum = word_digit_value(load_u64(text.data), 8);
		i = 8;
	}
	for (; i < text.size; i++)
		if (!is_digit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, (uint64_t)(text.data[i] - '0'), &sum))
			return false;
	*value = sum;
	return text.size > 0;
}

bool parse_hex(struct str text, uint64_t *value)
{
	uint64_t sum = 0;

	if (text.size > 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x')
		text = str_skip(text, 2);
	for (size_t i = 0; i < text.size; i++) {
		int digit = hex_digit(text.data[i]);

		if (digit < 0 || sum >> 60)
			return false;
		sum = sum << 4 | (uint64_t)digit;
	}
	*value = sum;
	return text.size > 0;
}

size_t count_digits(struct str text)
{
	size_t count = 0;

	while (count < text.size && is_digit(text.data[count]))
		count++;
	return count;
}

bool parse_scaled(struct str text, uint64_t unit, uint64_t *value)
{
	struct str whole = str_cut(&text, '.');
	uint64_t sum = 0;
	uint64_t fraction = 0;

	if (count_digits(text) != text.size || (!whole.size && !text.size) ||
	    (whole.size && !parse_u64(whole, &sum)))
		return false;
	while (text.size)
		fraction = (fraction + (uint64_t)(text.data[--text.size] - '0') * unit) / 10;
	return !__builtin_mul_overflow(sum, unit, &sum) &&
	       !__builtin_add_overflow(sum, fraction, value);
}

uint64_t duration_unit(struct str name)
{
	static const struct {
		struct str name;
		uint64_t ns;
	} units[] = {
		{STR_INIT("ms"), 1000000},    {STR_INIT("s"), 1000000000},
		{STR_INIT("ns"), 1},	      {STR_INIT("us"), 1000},
		{STR_INIT("µs"), 1000},	      {STR_INIT("min"), 60000000000},
		{STR_INIT("m"), 60000000000}, {STR_INIT("h"), 3600000000000},
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (str_eq(name, units[i].name))
			return units[i].ns;
	return 0;
}

struct str cut_unit(struct str *text)
{
	size_t end = text->size;

	while (end && !is_digit(text->data[end - 1]))
		end--;

	struct str unit = str_trim(str_skip(*text, end));

	text->size = end;
	return unit;
}

bool parse_duration(struct str text, uint64_t *ns)
{
	struct str unit = cut_unit(&text);

	if (!unit.size)
		return parse_u64(text, ns) && *ns == 0;
	return duration_unit(unit) && parse_scaled(text, duration_unit(unit), ns);
}

bool is_plain_number(struct str text)
{
	if (str_starts(text, "-"))
		text = str_skip(text, 1);

	size_t whole = count_digits(text);

	if (!whole || (whole > 1 && text.data[0] == '0'))
		return false;
	text = str_skip(text, whole);
	return !text.size || (text.size > 1 && text.data[0] == '.' &&
			      count_digits(str_skip(text, 1)) == text.size - 1);
}

bool parse_time(struct str text, uint64_t *ns)
{
	if (parse_u64(text, ns))
		return true;

	struct str clock = str_cut(&text, '.');
	uint64_t seconds = 0;
	uint64_t milli;
	uint64_t micro;

	if (clock.size > 10 || !str_find(clock, STR(":")) || text.size != 7 ||
	    !parse_u64(str_cut(&text, '.'), &milli) || !parse_u64(text, &micro))
		return false;
	for (uint64_t part; clock.size; seconds = seconds * 60 + part)
		if (!parse_u64(str_cut(&clock, ':'), &part))
			return false;
	*ns = seconds * 1000000000 + milli * 1000000 + micro * 1000;
	return true;
}
