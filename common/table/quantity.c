#include "table/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "base/number.h"

enum { BILLION = 1000000000 };

struct named_scale {
	const char *name;
	struct scale scale;
};

static const struct named_scale units[] = {
	{"%", {DIMENSION_PERCENT, 1}},
	{"count", {DIMENSION_COUNT, 1}},
	{"k", {DIMENSION_COUNT, 1000}},
	{"M", {DIMENSION_COUNT, 1000000}},
	{"G", {DIMENSION_COUNT, BILLION}},
	{"B", {DIMENSION_SIZE, 1}},
	{"bytes", {DIMENSION_SIZE, 1}},
	{"kB", {DIMENSION_SIZE, 1000}},
	{"KB", {DIMENSION_SIZE, 1000}},
	{"MB", {DIMENSION_SIZE, 1000000}},
	{"GB", {DIMENSION_SIZE, BILLION}},
	{"KiB", {DIMENSION_SIZE, 1 << 10}},
	{"MiB", {DIMENSION_SIZE, 1 << 20}},
	{"GiB", {DIMENSION_SIZE, 1 << 30}},
	{"TB", {DIMENSION_SIZE, 1000ULL * BILLION}},
	{"sec", {DIMENSION_TIME, BILLION}},
	{"seconds", {DIMENSION_TIME, BILLION}},
};

/* By the last word of a name, where that is not itself a unit of time. */
static const struct named_scale words[] = {
	{"pct", {DIMENSION_PERCENT, 1}},    {"bytes", {DIMENSION_SIZE, 1}},
	{"size", {DIMENSION_SIZE, 1}},	    {"seconds", {DIMENSION_TIME, BILLION}},
	{"duration", {DIMENSION_TIME, 1}},  {"time", {DIMENSION_TIME, 1}},
	{"start", {DIMENSION_TIME, 1}},	    {"count", {DIMENSION_COUNT, 1}},
	{"samples", {DIMENSION_COUNT, 1}},  {"mps", {DIMENSION_COUNT, 1000000}},
	{"sec", {DIMENSION_TIME, BILLION}}, {"secs", {DIMENSION_TIME, BILLION}},
	{"kb", {DIMENSION_SIZE, 1000}},	    {"mb", {DIMENSION_SIZE, 1000000}},
	{"gb", {DIMENSION_SIZE, BILLION}},  {"kib", {DIMENSION_SIZE, 1 << 10}},
	{"mib", {DIMENSION_SIZE, 1 << 20}}, {"gib", {DIMENSION_SIZE, 1 << 30}},
};

static bool is_in_range(amount value)
{
	return value < (amount)UINT64_MAX * BILLION + BILLION &&
	       -value < (amount)UINT64_MAX * BILLION + BILLION;
}

amount amount_of_real(double real)
{
	if (!(fabs(real) < 1e28))
		return AMOUNT_NONE;
	return (amount)trunc(real) * BILLION + (amount)round((real - trunc(real)) * 1e9);
}

double amount_real(amount value)
{
	return value == AMOUNT_NONE ? NAN : (double)value / 1e9;
}

void amount_write(struct buf *to, amount value, int decimals)
{
	char text[2 * NUMBER_ROOM];
	char *at = text + sizeof(text);
	amount step = BILLION;

	if (value == AMOUNT_NONE)
		return;
	for (int i = 0; i < decimals; i++)
		step /= 10;

	amount digits = ((value < 0 ? -value : value) + step / 2) / step;

	if (value < 0 && digits)
		buf_add_char(to, '-');
	for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
		if (place && place == decimals)
			*--at = '.';
		*--at = (char)('0' + digits % 10);
	}
	buf_add(to, str_between(at, text + sizeof(text)));
}

void amount_write_short(struct buf *to, amount value, int decimals)
{
	amount_write(to, value, decimals);
	if (value == AMOUNT_NONE || !decimals)
		return;
	while (to->data[to->size - 1] == '0')
		to->size--;
	to->size -= to->data[to->size - 1] == '.';
}

/* As awk writes large and small numbers. */
static bool parse_with_exponent(struct str text, amount *value)
{
	char *copy = str_dup(text);
	char *end;
	double real = strtod(copy, &end);
	bool whole = text.size && !*end && strspn(copy, "0123456789.eE+-") == text.size &&
		     fabs(real) < 1.8e19;

	free(copy);
	if (whole)
		*value = amount_of_real(real);
	return whole;
}

bool amount_parse(struct str text, amount *value)
{
	bool negative = str_starts(text, "-");
	struct str digits = str_skip(text, negative);
	struct str fraction = digits;
	struct str whole = str_cut(&fraction, '.');
	uint64_t ones = 0;
	uint64_t billionths = 0;

	if (!parse_u64(whole, &ones) ||
	    (fraction.size && !parse_scaled(str_skip(digits, whole.size), BILLION, &billionths)))
		return parse_with_exponent(text, value);
	*value = ((amount)ones * BILLION + billionths) * (negative ? -1 : 1);
	return true;
}

bool amount_scale(amount *value, uint64_t factor)
{
	if (fabs((double)*value) * (double)factor > 1e30)
		return false;
	*value *= factor;
	return is_in_range(*value);
}

static struct scale find_scale(const struct named_scale *table, size_t count, struct str name)
{
	uint64_t ns = duration_unit(name);

	for (size_t i = 0; i < count; i++)
		if (str_is(name, table[i].name))
			return table[i].scale;
	return ns ? (struct scale){DIMENSION_TIME, ns} : (struct scale){DIMENSION_UNKNOWN, 1};
}

/* A rate has the scale of what it counts. */
static struct str without_rate(struct str text, const char *suffix)
{
	text.size -= str_ends(text, suffix) ? strlen(suffix) : 0;
	return text;
}

struct scale scale_of_unit(struct str unit)
{
	return find_scale(units, COUNT_OF(units), without_rate(unit, "/s"));
}

struct scale scale_of_name(struct str name)
{
	name = without_rate(name, "_per_s");

	size_t start = name.size;

	while (start && name.data[start - 1] != '_' && name.data[start - 1] != '-')
		start--;
	name = str_skip(name, start);

	char lower[16];
	size_t size = name.size < sizeof(lower) ? name.size : 0;

	for (size_t i = 0; i < size; i++)
		lower[i] = (char)tolower((uint8_t)name.data[i]);
	name = (struct str){lower, size};
	/* At the end of a name, this is a minimum and not minutes. */
	if (str_is(name, "min") || str_is(name, "m") || str_is(name, "h"))
		name.size = 0;
	return find_scale(words, COUNT_OF(words), name);
}
