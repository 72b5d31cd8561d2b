#include "table/unit.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"

/* Each step is 1000 times the one before. */
static const char *const steps[][8] = {
	[UNIT_COUNT] = {"", " k", " M", " G", " T", " P", " E"},
	[UNIT_NS] = {" ns", " µs", " ms", " s"},
	[UNIT_BYTES] = {" B", " kB", " MB", " GB", " TB", " PB", " EB"},
};

void unit_add_number(struct buf *to, enum unit unit, double value)
{
	if (unit == UNIT_PERCENT) {
		buf_printf(to, "%.2f%%", value);
		return;
	}
	if (unit < UNIT_COUNT) {
		buf_printf(to, "%.0f", value);
		return;
	}

	const char *const *step = steps[unit];
	bool whole = value == floor(value);

	for (; fabs(value) >= 999.5 && step[1]; step++) {
		value /= 1000;
		whole = false;
	}

	int decimals = whole || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;

	buf_printf(to, "%.*f%s", decimals, value, value == 0 ? "" : *step);
}

void unit_add(struct buf *to, enum unit unit, struct str raw)
{
	size_t start = to->size;

	buf_add(to, raw);
	if (unit >= UNIT_COUNT && is_plain_number(raw)) {
		double value = strtod(buf_cstr(to) + start, NULL);

		to->size = start;
		unit_add_number(to, unit, value);
	}
}
