/* The values of a series of power, put in order of time in bounded memory. */
#ifndef XT_FIGURES_POWER_POINTS_H
#define XT_FIGURES_POWER_POINTS_H

#include "table/quantity.h"

/* One row's part in one figure. */
struct power_point {
	amount value;
	uint64_t start;
	uint64_t duration;
	uint64_t row; /* among all that were added */
	uint32_t subject;
	uint32_t figure;
};

struct points *points_new(void);
void points_free(struct points *points);

void points_add(struct points *points, struct power_point point);
/* The stretch of time that they cover. Both are 0 if there are none. */
void points_extent(const struct points *points, uint64_t *start, uint64_t *end);
/* Takes the earliest, then by row and figure; false at the end. No more may be added. */
bool points_next(struct points *points, struct power_point *point);

#endif
