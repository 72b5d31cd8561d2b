/*
 * From addresses as Instruments records them to addresses to look up. For the leaf that is the
 * sampled instruction. For a caller it is the return address less one, which lies in the call.
 */
#ifndef XT_SAMPLE_BIAS_H
#define XT_SAMPLE_BIAS_H

#include <stdbool.h>
#include <stdint.h>

/* Removes pointer-authentication bits from a user address. Kernel addresses are left alone. */
static inline uint64_t address_strip(uint64_t address)
{
	return address >> 41 == UINT64_MAX >> 41 ? address : address & ((UINT64_C(1) << 47) - 1);
}

/* What the recorder did to the addresses of one stack. */
struct bias {
	bool leaf_plus_one;
	bool callers_reduced;
	/* Instructions are aligned to 4, which shows the bias whatever the other two fields say. */
	bool arm64;
};

static inline uint64_t bias_leaf(struct bias bias, uint64_t address)
{
	if (bias.arm64)
		return address & ~UINT64_C(3);
	return address - (bias.leaf_plus_one && address);
}

static inline uint64_t bias_caller(struct bias bias, uint64_t address)
{
	if (!address)
		return 0;
	return bias.arm64 ? (address - 1) | 3 : address - !bias.callers_reduced;
}

/*
 * Whether a stripped link register can be a caller that the walk of frame pointers missed. It
 * cannot if it is junk, or only repeats the leaf or the first caller. Telling whether it lies in
 * the leaf's own function takes symbols.
 */
static inline bool link_register_may_be_caller(uint64_t value, uint64_t leaf, uint64_t caller)
{
	/* Nothing is mapped in the lowest 4 GiB of a 64-bit process. */
	uint64_t lowest = leaf >> 32 ? UINT64_C(1) << 32 : 0x1000;

	return value >= lowest && value >> 2 != leaf >> 2 && value != caller;
}

#endif
