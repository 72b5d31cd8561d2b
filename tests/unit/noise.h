/* Random numbers for simulations, the same each time. */
#ifndef XT_TESTS_NOISE_H
#define XT_TESTS_NOISE_H

#include <math.h>

#include "check.h"

static inline double uniform(void)
{
	return ((double)(draw() >> 11) + 0.5) / 0x1p53;
}

static inline double normal(void)
{
	double radius = sqrt(-2 * log(uniform()));

	return radius * cos(2 * M_PI * uniform());
}

#endif
