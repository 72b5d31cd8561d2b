/* For tests in C: a check that ends the program, and random numbers that are the same each time. */
#ifndef XT_TESTS_CHECK_H
#define XT_TESTS_CHECK_H

#include "base/hash.h"
#include "base/program.h"

#define CHECK(condition) ((condition) ? (void)0 : die("%s:%d: %s", __FILE__, __LINE__, #condition))

static inline uint64_t draw(void)
{
	static uint64_t drawn;

	return hash_mix(++drawn, 1);
}

static inline size_t draw_below(size_t limit)
{
	return draw() % limit;
}

#endif
