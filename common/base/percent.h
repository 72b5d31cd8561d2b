/* Shares of a whole, in percent. */
#ifndef XT_BASE_PERCENT_H
#define XT_BASE_PERCENT_H

#include <math.h>
#include <stdint.h>

/* 0 if the whole is. */
static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

/* The smallest weight that is that share of the whole, though 0.07 and its like are not exact. */
static inline uint64_t least_weight(double percent, uint64_t whole)
{
	double least = ceil(percent / 100 * (double)whole * (1 - 1e-12));

	return least <= 0 ? 0 : least >= (double)UINT64_MAX ? UINT64_MAX : (uint64_t)least;
}

#endif
