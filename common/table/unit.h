/* Units: what a rule or the name of a column means by one, and how people read raw values. */
#ifndef XT_TABLE_UNIT_H
#define XT_TABLE_UNIT_H

#include "base/buf.h"

enum unit {
	UNIT_TEXT,
	UNIT_ANY,     /* text that may be a number, such as any column's value */
	UNIT_PLAIN,   /* a number that is shown whole, such as an id */
	UNIT_COUNT,   /* 12.3 M */
	UNIT_NS,      /* 12.3 ms */
	UNIT_BYTES,   /* 12.3 MB */
	UNIT_PERCENT, /* 12.3% */
};

static inline bool unit_is_number(enum unit unit)
{
	return unit >= UNIT_PLAIN;
}

enum dimension {
	DIMENSION_UNKNOWN,
	DIMENSION_COUNT,
	DIMENSION_TIME,
	DIMENSION_SIZE,
	DIMENSION_PERCENT
};

struct scale {
	enum dimension dimension;
	uint64_t factor; /* to nanoseconds, bytes or ones */
};

/* Of a unit such as "ms", "MiB" or "%". The dimension is unknown for any other text. */
struct scale scale_of_unit(struct str unit);
/* The unit that the name of a column or figure ends in, as "first_frame_ms" does; or empty. */
struct str unit_of_name(struct str name);
/* The unit of the raw values of a column of a view. */
struct str unit_name(enum unit unit);
/* For people: the larger unit that suits a figure of this size in "ns" or "bytes", else the same.
 */
struct str unit_fitting(struct str unit, double size);

/* What is not a number is added as it is. */
void unit_add(struct buf *to, enum unit unit, struct str raw);
void unit_add_number(struct buf *to, enum unit unit, double value);

#endif
