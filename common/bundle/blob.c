#include "bundle/blob.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "bundle/member.h"

enum { STEP = 256 * 1024, MEMORY = 4 * 1024 * 1024 };
/* Few pages, so that they stay in the processor's cache. */
enum { PAGE = 512, PAGE_MEMORY = 512 * 1024, PAGES_AHEAD = 64, PAGES_IN_TURN = 4 };

static bool spill(struct blob *blob, struct error *error)
{
	if (!blob->spilled)
		blob->fd = temp_file_open(error);
	blob->spilled = blob->fd >= 0;
	if (!blob->spilled)
		return false;
	if (!write_all(blob->fd, buf_str(&blob->whole)))
		return fail(error,
			    "cannot write a temporary file: %s; set TMPDIR to a folder with room",
			    strerror(errno));
	blob->whole.size = 0;
	return true;
}

static bool copy_member(struct blob *blob, struct member *member, struct error *error)
{
	for (;;) {
		size_t before = blob->whole.size;

		if (!member_read(member, &blob->whole, STEP, error))
			return false;
		if (blob->whole.size == before)
			return true;
		blob->size += blob->whole.size - before;
		if (blob->size > MEMORY && !spill(blob, error))
			return false;
	}
}

bool blob_load(struct blob *blob, const char *root, const char *name, struct error *error)
{
	struct member *member = member_open(root, name, error);

	*blob = (struct blob){.pages.limit = PAGE_MEMORY};

	bool loaded = member && copy_member(blob, member, error);

	if (blob->spilled)
		buf_free(&blob->whole);
	member_close(member);
	return loaded;
}

void blob_free(struct blob *blob)
{
	if (blob->spilled)
		close(blob->fd);
	buf_free(&blob->whole);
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
	size_t count = reads_in_turn(blob, number) ? PAGES_AHEAD : 1;

	if (!read_at(blob->fd, bytes, count * PAGE, number * PAGE))
		die("cannot read a temporary file: %s", strerror(errno));
	cache_trim(&blob->pages);
	while (count--)
		known = memcpy(cache_put(&blob->pages, number + count, PAGE), bytes + count * PAGE,
			       PAGE);
	return known;
}

bool blob_read(struct blob *blob, uint64_t offset, void *to, size_t size)
{
	char *out = to;

	if (!blob_holds(blob, offset, size))
		return false;
	if (!blob->spilled) {
		copy_bytes(out, buf_str(&blob->whole).data + offset, size);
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
