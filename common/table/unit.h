/* Raw values as people read them. */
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

/* What is not a number is added as it is. */
void unit_add(struct buf *to, enum unit unit, struct str raw);
void unit_add_number(struct buf *to, enum unit unit, double value);

#endif
