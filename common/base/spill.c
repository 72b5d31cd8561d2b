#include "base/spill.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"

enum {
	/* A window slides by this share of its span. */
	SLIDE_SHARE = 16,
	/* A record's size precedes it. */
	HEAD = sizeof(uint64_t),
	/* One read of this much gets most records whole. */
	FIRST_READ = 512,
	/* Written at once. More would push everything else out of the processor's cache. */
	FLUSH_SIZE = 128 * 1024,
	/* The values in a block of the disk. */
	PAGE_VALUES = 512,
};

static _Noreturn void die_of_file(void)
{
	die("cannot use the temporary file: %s; set TMPDIR to a folder with more room",
	    strerror(errno));
}

void spill_file_write(struct spill_file *file, const void *data, size_t size, uint64_t offset)
{
	if (!file->open) {
		struct error error = {0};

		file->fd = temp_file_open(&error);
		die_on(&error);
		file->open = true;
	}
	if (!write_at(file->fd, data, size, offset))
		die_of_file();
}

void spill_file_read(const struct spill_file *file, void *data, size_t size, uint64_t offset)
{
	if (!file->open)
		memset(data, 0, size);
	else if (!read_at(file->fd, data, size, offset))
		die_of_file();
}

void spill_file_close(struct spill_file *file)
{
	if (file->open)
		close(file->fd);
}

void spill_array_init(struct spill_array *array, size_t memory)
{
	*array = (struct spill_array){.window = xcalloc(1, memory),
				      .span = memory / sizeof(uint64_t)};
}

void spill_array_free(struct spill_array *array)
{
	free(array->window);
	spill_file_close(&array->file);
	*array = (struct spill_array){0};
}

uint64_t spill_array_get_far(const struct spill_array *array, uint64_t index)
{
	uint64_t value = 0;

	if (index < array->base)
		spill_file_read(&array->file, &value, sizeof(value), index * sizeof(value));
	return value;
}

/* Pages with nothing set stay holes, or indexes far apart would fill the disk with zeros. */
static void write_oldest(struct spill_array *array, uint64_t count)
{
	static const uint64_t unset[PAGE_VALUES];
	uint64_t *oldest = &array->window[array->base & (array->span - 1)];
	uint64_t page = count < PAGE_VALUES ? count : PAGE_VALUES;

	for (uint64_t start = 0, end = 0; start < count; start = end += page) {
		while (end < count && memcmp(oldest + end, unset, page * sizeof(*oldest)) != 0)
			end += page;
		if (end == start)
			continue;

		size_t size = (end - start) * sizeof(*oldest);

		spill_file_write(&array->file, oldest + start, size,
				 (array->base + start) * sizeof(*oldest));
		memset(oldest + start, 0, size);
	}
}

void spill_array_set_far(struct spill_array *array, uint64_t index, uint64_t value)
{
	uint64_t step = array->span / SLIDE_SHARE;

	if (index < array->base) {
		spill_file_write(&array->file, &value, sizeof(value), index * sizeof(value));
		return;
	}
	for (; index - array->base >= array->span && array->base < array->end; array->base += step)
		write_oldest(array, step);
	if (index - array->base >= array->span)
		array->base = index - index % step;
	array->window[index & (array->span - 1)] = value;
}

void spill_log_init(struct spill_log *log, size_t memory)
{
	*log = (struct spill_log){.memory = memory, .older = {.limit = memory}};
	buf_reserve(&log->oldest, memory);
}

void spill_log_free(struct spill_log *log)
{
	buf_free(&log->oldest);
	buf_free(&log->newest);
	cache_free(&log->older);
	spill_file_close(&log->file);
	*log = (struct spill_log){0};
}

static size_t stored_size(size_t size)
{
	return HEAD + ((size + 7) & ~(size_t)7);
}

/* Writes the new records, and drops from memory those that the previous call wrote. */
static void flush(struct spill_log *log)
{
	size_t written = (size_t)(log->flushed - log->newest_start);
	struct str fresh = buf_since(&log->newest, written);

	spill_file_write(&log->file, fresh.data, fresh.size, log->flushed);
	memmove(log->newest.data, fresh.data, fresh.size);
	log->newest.size = fresh.size;
	log->newest_start = log->flushed;
	log->flushed += fresh.size;
}

void *spill_log_add(struct spill_log *log, size_t size, uint64_t *place)
{
	size_t stored = stored_size(size);
	bool early = !log->newest.size && log->oldest.size + stored <= log->memory;
	struct buf *to = early ? &log->oldest : &log->newest;
	uint64_t head = size;

	*place = log->newest_start + log->newest.size;
	if (early)
		log->flushed = log->newest_start += stored;
	else if (*place - log->flushed >= FLUSH_SIZE)
		flush(log);

	char *at = buf_reserve(to, stored);

	to->size += stored;
	memset(at + stored - 8, 0, 8);
	memcpy(at, &head, HEAD);
	return at + HEAD;
}

static struct str read_record(struct spill_log *log, uint64_t place)
{
	char first[FIRST_READ];

	spill_file_read(&log->file, first, sizeof(first), place);

	size_t size = load_u64(first);
	size_t got = size < sizeof(first) - HEAD ? size : sizeof(first) - HEAD;
	char *record = cache_put(&log->older, place, size);

	memcpy(record, first + HEAD, got);
	if (got < size)
		spill_file_read(&log->file, record + got, size - got, place + sizeof(first));
	return (struct str){record, size};
}

struct str spill_log_get(struct spill_log *log, uint64_t place)
{
	if (place < log->oldest.size || place >= log->newest_start) {
		const char *at = place < log->oldest.size
					 ? log->oldest.data + place
					 : log->newest.data + (place - log->newest_start);

		return (struct str){at + HEAD, load_u64(at)};
	}

	struct str record = cache_get(&log->older, place);

	return record.data ? record : read_record(log, place);
}

bool spill_log_next(struct spill_log *log, uint64_t *place, struct str *record)
{
	if (*place >= log->newest_start + log->newest.size)
		return false;
	spill_log_trim(log);
	*record = spill_log_get(log, *place);
	*place += stored_size(record->size);
	return true;
}
