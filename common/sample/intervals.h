/* Stretches of time, each of one process or of all. A zeroed set is empty; free `items`. */
#ifndef XT_SAMPLE_INTERVALS_H
#define XT_SAMPLE_INTERVALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ANY_PROCESS UINT64_MAX

struct interval {
	uint64_t pid;
	uint64_t start;
	uint64_t end; /* not included */
};

struct intervals {
	struct interval *items;
	size_t count;
	size_t capacity;
};

/* Sorts them and joins those that overlap, which intervals_hold needs. */
void intervals_join(struct intervals *intervals);
bool intervals_hold(const struct intervals *intervals, uint64_t pid, uint64_t time);

#endif
