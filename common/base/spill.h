/*
 * Storage that grows with the input while memory does not: a part is in memory and the
 * rest in a nameless temporary file, which small inputs never need. Like running out of memory,
 * a failure of that file ends the program with a message.
 */
#ifndef XT_BASE_SPILL_H
#define XT_BASE_SPILL_H

#include "base/buf.h"
#include "base/cache.h"

/* A zeroed one is empty. What was never written reads as zeros. */
struct spill_file {
	bool open;
	int fd;
};

void spill_file_write(struct spill_file *file, const void *data, size_t size, uint64_t offset);
void spill_file_read(const struct spill_file *file, void *data, size_t size, uint64_t offset);
void spill_file_close(struct spill_file *file);

/* 64-bit values by index, 0 until set. It is fastest when set in rising order. */
struct spill_array {
	uint64_t *window; /* a ring over the indexes from `base` on */
	uint64_t span;
	uint64_t base;
	uint64_t end; /* past the highest index set */
	struct spill_file file;
};

/* `memory` is a power of two, in bytes. */
void spill_array_init(struct spill_array *array, size_t memory);
void spill_array_free(struct spill_array *array);
uint64_t spill_array_get_far(const struct spill_array *array, uint64_t index);
void spill_array_set_far(struct spill_array *array, uint64_t index, uint64_t value);

static inline uint64_t spill_array_get(const struct spill_array *array, uint64_t index)
{
	if (index - array->base < array->span)
		return array->window[index & (array->span - 1)];
	return spill_array_get_far(array, index);
}

static inline void spill_array_set(struct spill_array *array, uint64_t index, uint64_t value)
{
	if (LIKELY(index - array->base < array->span))
		array->window[index & (array->span - 1)] = value;
	else
		spill_array_set_far(array, index, value);
	if (index >= array->end)
		array->end = index + 1;
}

/* Records of any size, added at the end and found again by their place. */
struct spill_log {
	struct buf oldest; /* these stay in memory */
	struct buf newest; /* so do the last few, of which some may be in the file too */
	uint64_t newest_start;
	uint64_t flushed;
	size_t memory;
	struct cache older;
	struct spill_file file;
};

/* The log uses about twice `memory`: once for the first records, once for later ones in use. */
void spill_log_init(struct spill_log *log, size_t memory);
void spill_log_free(struct spill_log *log);
/* Returns room for a record, aligned to 8, for the caller to fill at once. The first place is 0. */
void *spill_log_add(struct spill_log *log, size_t size, uint64_t *place);
/* The record lasts until the next spill_log_add or spill_log_trim. */
struct str spill_log_get(struct spill_log *log, uint64_t place);
/*
 * The record at `*place`, which moves on to the next; false at the end. Earlier records become
 * invalid.
 */
bool spill_log_next(struct spill_log *log, uint64_t *place, struct str *record);

/* Call now and then, when no record is in use. */
static inline void spill_log_trim(struct spill_log *log)
{
	cache_trim(&log->older);
}

#endif
