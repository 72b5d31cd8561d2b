#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ONES UINT64_MAX

const uint64_t hash_masks[16] = {ONES, ONES, ONES, ONES, ONES, ONES, ONES, ONES};
const uint64_t hash_salt[8] = {HASH_ODD * 3,  HASH_ODD * 11, HASH_ODD * 19, HASH_ODD * 27,
			       HASH_ODD * 35, HASH_ODD * 43, HASH_ODD * 51, HASH_ODD * 59};

uint64_t hash_bytes(const void *data, size_t size)
{
	return size ? XXH3_64bits(data, size) : 0;
}
