#include "bundle/blob.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "bundle/member.h"

enum {
	STEP = 128 * 1024,
	KEPT = 16 * 1024,
	CHECKED_AT_ONCE = 1280 * 1024,
	MEMORY = 4 * 1024 * 1024
};
/* Few pages, so that they stay in the processor's cache. */
enum { PAGE = 512, PAGE_MEMORY = 512 * 1024, PAGES_AHEAD = 64, PAGES_IN_TURN = 4 };

/* Writes what is not yet in the file. */
static bool spill(struct blob *blob, size_t fresh, struct error *error)
{
	struct str unwritten =
		buf_since(&blob->newest, blob->spilled ? blob->newest.size - fresh : 0);

	if (!blob->spilled)
		blob->fd = temp_file_open(error);
	blob->spilled = blob->fd >= 0;
	if (blob->spilled && !write_all(blob->fd, unwritten))
		fail(error, "cannot write a temporary file: %s; set TMPDIR to a folder with room",
		     strerror(errno));
	return !error->message;
}

bool blob_extend(struct blob *blob, uint64_t end, struct error *error)
{
	struct buf *newest = &blob->newest;

	while (blob->size < end && blob->member) {
		if (blob->spilled && newest->size > KEPT) {
			memmove(newest->data, newest->data + newest->size - KEPT, KEPT);
			newest->size = KEPT;
		}

		size_t before = newest->size;

		if (!member_read(blob->member, newest, STEP, error))
			return false;
		blob->size += newest->size - before;
		if (blob->size > MEMORY && !spill(blob, newest->size - before, error))
			return false;
		if (newest->size == before) {
			member_close(blob->member);
			blob->member = NULL;
		}
	}
	return end <= blob->size;
}

bool blob_open(struct blob *blob, const char *root, const char *name, struct error *error)
{
	*blob = (struct blob){.member = member_open(root, name, error), .pages.limit = PAGE_MEMORY};
	blob_extend(blob, CHECKED_AT_ONCE, error);
	return !error->message;
}

bool blob_finish(struct blob *blob, struct error *error)
{
	blob_extend(blob, UINT64_MAX, error);
	return !error->message;
}

void blob_free(struct blob *blob)
{
	if (blob->spilled)
		close(blob->fd);
	member_close(blob->member);
	buf_free(&blob->newest);
	cache_free(&blob->pages);
	*blob = (struct blob){0};
}

/* Arrays are stored in the order of their first use, so half of all reads go straight on. */
static bool reads_in_turn(const struct blob *blob, uint64_t number)
{
	for (uint64_t back = 1; back <= PAGES_IN_TURN; back++)
		if (!cache_get(&blob->pages, number - back).data)
			return false;
	return true;
}

static const char *page_at(struct blob *blob, uint64_t number)
{
	const char *known = cache_get(&blob->pages, number).data;

	if (known)
		return known;

	char bytes[PAGES_AHEAD * PAGE];
	/* A page that the file does not have whole yet must not be kept. */
	bool ahead = (number + PAGES_AHEAD) * PAGE <= blob->size && reads_in_turn(blob, number);
	size_t count = ahead ? PAGES_AHEAD : 1;

	if (!read_at(blob->fd, bytes, count * PAGE, number * PAGE))
		die("cannot read a temporary file: %s", strerror(errno));
	cache_trim(&blob->pages);
	while (count--)
		known = memcpy(cache_put(&blob->pages, number + count, PAGE), bytes + count * PAGE,
			       PAGE);
	return known;
}

bool blob_read(struct blob *blob, uint64_t offset, void *to, size_t size, struct error *error)
{
	char *out = to;

	if (offset + size < offset || !blob_holds(blob, offset + size, error))
		return false;

	uint64_t newest_start = blob->size - blob->newest.size;

	if (offset >= newest_start) {
		copy_bytes(out, buf_str(&blob->newest).data + (offset - newest_start), size);
		return true;
	}
	while (size) {
		size_t within = offset % PAGE;
		size_t part = size < PAGE - within ? size : PAGE - within;

		out = copy_bytes(out, page_at(blob, offset / PAGE) + within, part);
		offset += part;
		size -= part;
	}
	return true;
}
