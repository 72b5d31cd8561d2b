#include "table/unit.h"

#include <math.h>
#include <stdlib.h>

#include "base/intern.h"
#include "base/number.h"

#define KILO UINT64_C(1000)
#define MEGA (KILO * KILO)
#define GIGA (KILO * MEGA)

/* Times also have the spellings of parse_duration. Those of one dimension go from small to large.
 */
static const struct named_unit {
	const char *name;
	struct scale scale;
	const char *words; /* that end the name of a column in this unit */
	const char *shown; /* follows a number for people, if they are shown this unit */
	double fits_from;  /* a summary uses this unit from this raw value up */
} units[] = {
	{"%", {DIMENSION_PERCENT, 1}, "pct"},
	{"count", {DIMENSION_COUNT, 1}, "count samples", ""},
	{"k", {DIMENSION_COUNT, KILO}, NULL, " k"},
	{"M", {DIMENSION_COUNT, MEGA}, NULL, " M"},
	{"M/s", {DIMENSION_COUNT, MEGA}, "mps"},
	{"G", {DIMENSION_COUNT, GIGA}, NULL, " G"},
	{"T", {DIMENSION_COUNT, KILO *GIGA}, NULL, " T"},
	{"P", {DIMENSION_COUNT, MEGA *GIGA}, NULL, " P"},
	{"E", {DIMENSION_COUNT, GIGA *GIGA}, NULL, " E"},
	{"ns", {DIMENSION_TIME, 1}, "ns duration time start", " ns"},
	{"µs", {DIMENSION_TIME, KILO}, "us µs", " µs", 1e3},
	{"ms", {DIMENSION_TIME, MEGA}, "ms", " ms", 1e5},
	{"s", {DIMENSION_TIME, GIGA}, "s sec secs seconds", " s", 1e10},
	{"sec", {DIMENSION_TIME, GIGA}},
	{"seconds", {DIMENSION_TIME, GIGA}},
	{"bytes", {DIMENSION_SIZE, 1}, "bytes size", " B"},
	{"B", {DIMENSION_SIZE, 1}},
	{"kB", {DIMENSION_SIZE, KILO}, "kb", " kB", 1e4},
	{"KB", {DIMENSION_SIZE, KILO}},
	{"KiB", {DIMENSION_SIZE, 1 << 10}, "kib"},
	{"MB", {DIMENSION_SIZE, MEGA}, "mb", " MB", 1e6},
	{"MiB", {DIMENSION_SIZE, 1 << 20}, "mib"},
	{"GB", {DIMENSION_SIZE, GIGA}, "gb", " GB", 1e9},
	{"GiB", {DIMENSION_SIZE, 1 << 30}, "gib"},
	{"TB", {DIMENSION_SIZE, KILO *GIGA}, NULL, " TB"},
	{"PB", {DIMENSION_SIZE, MEGA *GIGA}, NULL, " PB"},
	{"EB", {DIMENSION_SIZE, GIGA *GIGA}, NULL, " EB"},
	{0},
};

/* A rate has the scale of what it counts. */
static struct str without_rate(struct str text, const char *suffix)
{
	text.size -= str_ends(text, suffix) ? strlen(suffix) : 0;
	return text;
}

struct scale scale_of_unit(struct str unit)
{
	uint64_t ns = duration_unit(without_rate(unit, "/s"));

	for (const struct named_unit *known = units; known->name; known++)
		if (str_is(without_rate(unit, "/s"), known->name))
			return known->scale;
	return ns ? (struct scale){DIMENSION_TIME, ns} : (struct scale){DIMENSION_UNKNOWN, 1};
}

static const char *unit_of_word(struct str word)
{
	for (const struct named_unit *known = units; known->name; known++)
		for (struct str rest = str_of(known->words); rest.size;)
			if (str_eq_nocase(str_cut(&rest, ' '), word))
				return known->name;
	return NULL;
}

struct str unit_of_name(struct str name)
{
	struct str stem = without_rate(name, "_per_s");
	size_t start = stem.size;

	while (start && stem.data[start - 1] != '_' && stem.data[start - 1] != '-')
		start--;

	const char *unit = unit_of_word(str_skip(stem, start));

	if (stem.size < name.size)
		return str_of(lasting(format_new("%s/s", unit ? unit : "count")));
	return str_ends(name, "_pct_per_hour") ? STR("%/h")
	       : str_starts(name, "fps_")      ? STR("count/s")
					       : str_of(unit);
}

struct str unit_name(enum unit unit)
{
	return str_of(unit == UNIT_NS	   ? "ns"
		      : unit == UNIT_BYTES ? "bytes"
		      : unit == UNIT_COUNT ? "count"
					   : "");
}

struct str unit_fitting(struct str unit, double size)
{
	struct scale raw = scale_of_unit(unit);

	if (!str_is(unit, "ns") && !str_is(unit, "bytes"))
		return unit;
	for (const struct named_unit *known = units; known->name; known++)
		if (known->scale.dimension == raw.dimension && known->fits_from > 0 &&
		    size >= known->fits_from)
			unit = str_of(known->name);
	return unit;
}

void unit_add_number(struct buf *to, enum unit unit, double value)
{
	enum dimension dimension = scale_of_unit(unit_name(unit)).dimension;
	const struct named_unit *step = NULL;
	double shown = value;

	if (!dimension) {
		buf_printf(to, unit == UNIT_PERCENT ? "%.2f%%" : "%.0f", value);
		return;
	}
	for (const struct named_unit *known = units; known->name; known++)
		if (known->scale.dimension == dimension && known->shown &&
		    (!step || fabs(shown) >= 999.5)) {
			shown /= step ? 1000 : 1;
			step = known;
		}

	bool whole = shown == value && value == floor(value);
	int decimals = whole || fabs(shown) >= 99.95 ? 0 : fabs(shown) >= 9.995 ? 1 : 2;

	buf_printf(to, "%.*f%s", decimals, shown, step && value != 0 ? step->shown : "");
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
