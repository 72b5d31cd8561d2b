/*
 * The length of a union of intervals, in bounded memory. They may come in any order, as long as
 * none reaches back past the last COVERAGE_WINDOW separate stretches.
 */
#ifndef XT_FIGURES_COVERAGE_H
#define XT_FIGURES_COVERAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/mem.h"

enum { COVERAGE_WINDOW = 4096 };

struct stretch {
	uint64_t start;
	uint64_t end;
};

/* A zeroed one is empty. */
struct coverage {
	LIST(struct stretch) recent;
	bool unsorted;
	uint64_t settled; /* the length of the stretches that were forgotten */
	uint64_t settled_end;
	bool lost; /* an interval came too late */
};

void coverage_add(struct coverage *coverage, uint64_t start, uint64_t end);
/* False if the intervals were too far out of order to tell. */
bool coverage_length(struct coverage *coverage, uint64_t *length);
void coverage_free(struct coverage *coverage);

#endif
