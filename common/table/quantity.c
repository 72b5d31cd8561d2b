#include "table/quantity.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"

enum { BILLION = 1000000000 };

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

amount amount_round(amount value, int decimals)
{
	amount step = BILLION;

	for (int i = 0; i < decimals; i++)
		step /= 10;
	return value == AMOUNT_NONE ? value
				    : (value + (value < 0 ? -step : step) / 2) / step * step;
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
