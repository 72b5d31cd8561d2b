#include "bundle/blob.h"

#include "base/mem.h"
#include "base/spill.h"
#include "bundle/member.h"

enum { STEP = 128 * 1024, CHECKED_AT_ONCE = 1280 * 1024 };
/* Few pages, so that they stay in the processor's cache. */
enum { PAGE = 512, PAGES = 1024, PAGES_AHEAD = 64, PAGES_IN_TURN = 4 };

_Static_assert(BLOB_MEMORY % STEP == 0, "a step never goes round the end of the ring");

/* Page N of the file is cached at N % PAGES. */
struct pages {
	struct spill_file file;
	uint64_t ends[PAGES]; /* the number of the page there, plus one */
	char bytes[PAGES][PAGE];
};

bool blob_extend(struct blob *blob, uint64_t end, struct error *error)
{
	while (blob->size < end && blob->member) {
		char *to = blob->newest + blob->size % BLOB_MEMORY;
		size_t size = STEP;

		if (blob->size >= BLOB_MEMORY) {
			if (!blob->pages)
				blob->pages = NEW(struct pages);
			spill_file_write(&blob->pages->file, to, STEP, blob->size - BLOB_MEMORY);
		}
		if (!member_take(blob->member, to, &size, error))
			return false;
		blob->size += size;
		if (size < STEP) {
			member_close(blob->member);
			blob->member = NULL;
		}
	}
	return end <= blob->size;
}

bool blob_open(struct blob *blob, const char *root, const char *name, struct error *error)
{
	*blob = (struct blob){member_open(root, name, error), .newest = xcalloc(1, BLOB_MEMORY)};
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
	if (blob->pages)
		spill_file_close(&blob->pages->file);
	member_close(blob->member);
	free(blob->newest);
	free(blob->pages);
	*blob = (struct blob){0};
}

static bool has_page(const struct pages *pages, uint64_t number)
{
	return pages->ends[number % PAGES] == number + 1;
}

/* Arrays are stored in the order of their first use, so many reads go straight on. */
static bool reads_in_turn(const struct pages *pages, uint64_t number)
{
	for (uint64_t back = 1; back <= PAGES_IN_TURN; back++)
		if (back > number || !has_page(pages, number - back))
			return false;
	return true;
}

/* A backtrace comes just after the arrays that it lists, so the page before is read too. */
static void load_pages(struct pages *pages, uint64_t number, uint64_t limit)
{
	uint64_t first = number - (number % PAGES > 0);
	uint64_t end = number + (reads_in_turn(pages, number) ? PAGES_AHEAD : 1);

	if (end > limit)
		end = limit;
	if (end / PAGES > number / PAGES)
		end -= end % PAGES;
	spill_file_read(&pages->file, pages->bytes[first % PAGES], (end - first) * PAGE,
			first * PAGE);
	for (; first < end; first++)
		pages->ends[first % PAGES] = first + 1;
}

/* The bytes from `offset` to the end of its page. */
static const char *bytes_at(struct blob *blob, uint64_t offset)
{
	uint64_t number = offset / PAGE;
	uint64_t known = (blob->size + PAGE - 1) / PAGE;

	if (known - number <= BLOB_MEMORY / PAGE)
		return blob->newest + offset % BLOB_MEMORY;
	if (!has_page(blob->pages, number))
		load_pages(blob->pages, number, known - BLOB_MEMORY / PAGE);
	return blob->pages->bytes[number % PAGES] + offset % PAGE;
}

bool blob_read_far(struct blob *blob, uint64_t offset, char *to, size_t size, struct error *error)
{
	if (offset + size < offset || !blob_holds(blob, offset + size, error))
		return false;
	while (size) {
		size_t part = size < PAGE - offset % PAGE ? size : PAGE - offset % PAGE;

		to = copy_bytes(to, bytes_at(blob, offset), part);
		offset += part;
		size -= part;
	}
	return true;
}
