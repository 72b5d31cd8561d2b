/* A figure as Instruments shows it in any locale: "4.93 s", "92,00 ms  7,8 %", "96.08 Gc", "-". */
#ifndef XT_IMPORT_SHOWN_H
#define XT_IMPORT_SHOWN_H

#include <stdint.h>

#include "base/str.h"

/* Events are told apart by address. */
extern const char shown_time[];
extern const char shown_bytes[];

struct shown {
	uint64_t value;
	uint64_t doubt; /* what its last digit is worth, and so how far rounding took it at most */
	const char *event; /* as the stream names it; NULL if there is no unit, or it is zero */
	bool has_share;	   /* a percentage stands beside it */
	uint64_t percent;  /* that, rounded down */
};

/* The decimal mark that the figure's percentage shows, or 0. */
char shown_point(struct str text);
/* `point` is such a mark. A number without a unit is multiplied by `plain_unit`. */
bool shown_parse(struct str text, char point, uint64_t plain_unit, struct shown *figure);

/* Removes the blanks of any width that the text starts with, and counts them. */
size_t shown_skip_blanks(struct str *text);

#endif
