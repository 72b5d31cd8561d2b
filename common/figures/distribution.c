#include "figures/distribution.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"

/* A bucket is a double without its last 46 bits, which makes 64 to each power of two. */
enum { DROPPED_BITS = 46, BUCKET_MARGIN = 32, ALWAYS_KEPT = 64 };

static uint32_t bucket_of(double magnitude)
{
	return (uint32_t)(load_u64(&magnitude) >> DROPPED_BITS);
}

static double middle_of(uint32_t bucket)
{
	uint64_t bits = ((uint64_t)bucket * 2 + 1) << (DROPPED_BITS - 1);
	double middle;

	memcpy(&middle, &bits, sizeof(middle));
	return middle;
}

static void widen(struct buckets *buckets, uint32_t bucket)
{
	struct buckets old = *buckets;
	uint32_t end =
		old.count && bucket < old.first ? old.first + old.count : bucket + BUCKET_MARGIN;

	if (!old.count || bucket < old.first)
		buckets->first = bucket > BUCKET_MARGIN ? bucket - BUCKET_MARGIN : 0;
	buckets->count = end - buckets->first;
	buckets->counts = xcalloc(buckets->count, sizeof(*buckets->counts));
	if (old.count)
		memcpy(buckets->counts + (old.first - buckets->first), old.counts,
		       old.count * sizeof(*old.counts));
	free(old.counts);
}

static void add_to_bucket(struct distribution *distribution, amount exact)
{
	double value = amount_real(exact);
	struct buckets *buckets = value < 0 ? &distribution->negative : &distribution->positive;
	uint32_t bucket = bucket_of(fabs(value));

	if (value == 0) {
		distribution->zeros++;
		return;
	}
	if (bucket - buckets->first >= buckets->count)
		widen(buckets, bucket);
	buckets->counts[bucket - buckets->first]++;
}

void distribution_add(struct distribution *distribution, amount value, size_t *allowance)
{
	distribution->count++;
	if (!distribution->approximate && (*allowance || distribution->count <= ALWAYS_KEPT)) {
		*allowance -= *allowance > 0;
		LIST_PUSH(distribution->values, value);
		distribution->sorted = false;
		return;
	}
	if (!distribution->approximate) {
		for (size_t i = 0; i < distribution->values.count; i++)
			add_to_bucket(distribution, distribution->values.items[i]);
		free(distribution->values.items);
		memset(&distribution->values, 0, sizeof(distribution->values));
		distribution->approximate = true;
	}
	add_to_bucket(distribution, value);
}

static int compare_values(const void *a, const void *b)
{
	return COMPARE(*(const amount *)a, *(const amount *)b);
}

amount distribution_percentile(struct distribution *distribution, unsigned percent)
{
	const struct buckets *negative = &distribution->negative;
	const struct buckets *positive = &distribution->positive;
	uint64_t rank = (distribution->count * percent + 99) / 100;
	uint64_t seen = 0;

	if (!distribution->approximate) {
		if (!distribution->sorted)
			sort_array(distribution->values.items, distribution->values.count,
				   sizeof(amount), compare_values);
		distribution->sorted = true;
		return distribution->values.items[rank - 1];
	}
	for (uint32_t i = negative->count; i--;) {
		seen += negative->counts[i];
		if (seen >= rank)
			return -amount_of_real(middle_of(negative->first + i));
	}
	seen += distribution->zeros;
	for (uint32_t i = 0; seen < rank && i < positive->count; i++) {
		seen += positive->counts[i];
		if (seen >= rank)
			return amount_of_real(middle_of(positive->first + i));
	}
	return 0;
}

void distribution_free(struct distribution *distribution)
{
	free(distribution->values.items);
	free(distribution->negative.counts);
	free(distribution->positive.counts);
}
