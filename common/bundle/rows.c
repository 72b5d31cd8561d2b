#include "bundle/rows.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "base/program.h"
#include "bundle/member.h"

enum { MAGIC = 0x12340a0a, VERSION = 3, HEADER_SIZE = 24, LARGEST_HEADER = 1024 * 1024 };
/* Small enough to stay in the processor's cache between inflating and decoding. */
enum { BLOCK = 128 * 1024 };

/* Rows fill whole blocks, of megabytes. check_end looks at one row more than there are. */
static void expect_padding(struct rows *rows, uint64_t first_row, uint64_t block_size)
{
	uint64_t size = rows->store->row_count * rows->row_size;

	if (block_size)
		member_expect_padding(rows->member, first_row + size + rows->row_size,
				      first_row +
					      (size + block_size - 1) / block_size * block_size);
}

static bool read_header(struct rows *rows, struct error *error)
{
	if (!member_read(rows->member, &rows->block, HEADER_SIZE, error))
		return false;

	struct cursor header = cursor_over(buf_str(&rows->block));
	uint32_t magic = cursor_u32(&header);
	uint32_t version = cursor_u32(&header);

	cursor_u32(&header);

	uint32_t first_row = cursor_u32(&header);
	uint32_t row_size = cursor_u32(&header);

	expect_padding(rows, first_row, cursor_u32(&header));
	if (magic == MAGIC && version == VERSION && row_size == rows->row_size &&
	    first_row >= HEADER_SIZE && first_row <= LARGEST_HEADER)
		return member_read(rows->member, &rows->block, first_row - HEADER_SIZE, error);
	if (!member_finish(rows->member, error))
		return false;
	if (header.failed || magic != MAGIC)
		return fail_damaged(error, "%s: it does not begin like a store", rows->name);
	if (version != VERSION)
		return fail_unsupported(error, "%s: version %" PRIu32 " is unknown", rows->name,
					version);
	return fail_damaged(error, "%s: its header disagrees with its descriptor", rows->name);
}

bool rows_open(struct rows *rows, const struct store *store, struct error *error)
{
	*rows = (struct rows){.row_size = store->row_size, .store = store};
	if (!store_check(store, error))
		return false;
	if (!store->row_count)
		return true;
	rows->name = format_new("%s/bulkstore", store->folder);
	rows->member = member_open(store->root, rows->name, error);

	bool sound = rows->member && read_header(rows, error);

	rows->block.size = 0;
	return sound;
}

void rows_close(struct rows *rows)
{
	member_close(rows->member);
	buf_free(&rows->block);
	free(rows->name);
	*rows = (struct rows){0};
}

static bool is_zeros(struct str bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if (bytes.data[i])
			return false;
	return true;
}

static bool too_few(const struct rows *rows, struct error *error)
{
	return fail_damaged(error, "%s: it has fewer rows than the %" PRIu64 " counted", rows->name,
			    rows->store->row_count);
}

/*
 * A store is padded with zeros, so its size cannot confirm the row count. The rows on both sides of
 * the end can.
 */
static bool check_end(struct rows *rows, struct error *error)
{
	size_t end = rows->block.size;
	bool last_is_blank = is_zeros(buf_since(&rows->block, end - rows->row_size));

	if (!member_read(rows->member, &rows->block, rows->row_size, error) ||
	    !member_finish(rows->member, error))
		return false;
	if (last_is_blank && rows->store->row_count > 1)
		return too_few(rows, error);
	if (!is_zeros(buf_since(&rows->block, end)))
		return fail_damaged(error, "%s: it has more rows than the %" PRIu64 " counted",
				    rows->name, rows->store->row_count);
	rows->block.size = end;
	return true;
}

static bool load(struct rows *rows, struct error *error)
{
	uint64_t left = rows->store->row_count - rows->loaded;
	uint64_t count = BLOCK / rows->row_size + 1;

	if (count > left)
		count = left;
	if (!member_read(rows->member, &rows->block, count * rows->row_size, error))
		return false;
	if (rows->block.size < count * rows->row_size)
		return too_few(rows, error);
	rows->loaded += count;
	progress(rows->store->schema.data, rows->loaded, rows->store->row_count);
	return count < left || check_end(rows, error);
}

bool rows_load_block(struct rows *rows, struct error *error)
{
	rows->at = rows->block.size = 0;
	if (rows->member && rows->loaded < rows->store->row_count && load(rows, error))
		return true;
	rows_close(rows);
	return false;
}

bool rows_blame(struct rows *rows, const struct store_field *field, struct error *error)
{
	struct error deeper = {0};

	if (member_finish(rows->member, &deeper)) {
		error_prefix(error, "%s: row %" PRIu64 ", column %.*s", rows->name,
			     rows->loaded - (rows->block.size - rows->at) / rows->row_size,
			     STR_ARG(field->mnemonic));
	} else {
		error_clear(error);
		*error = deeper;
	}
	rows_close(rows);
	return false;
}
