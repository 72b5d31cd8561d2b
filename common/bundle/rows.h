/* The rows of one store as bytes, inflated a block at a time. */
#ifndef XT_BUNDLE_ROWS_H
#define XT_BUNDLE_ROWS_H

#include "base/buf.h"
#include "bundle/store.h"

/* A zeroed one has no rows. */
struct rows {
	size_t at; /* of the next row in `block` */
	size_t row_size;
	struct buf block;
	uint64_t loaded; /* rows in this block and before it */
	const struct store *store;
	struct member *member;
	char *name;
};

/* Close the rows also after a failure. */
bool rows_open(struct rows *rows, const struct store *store, struct error *error);
void rows_close(struct rows *rows);

bool rows_load_block(struct rows *rows, struct error *error);

/*
 * The row, which lasts until the next; NULL at the end or on an error. The last block is given
 * only once the checksum of the whole store is known to be right.
 */
static inline const char *rows_next(struct rows *rows, struct error *error)
{
	if (UNLIKELY(rows->at == rows->block.size) && !rows_load_block(rows, error))
		return NULL;
	rows->at += rows->row_size;
	return rows->block.data + rows->at - rows->row_size;
}

/*
 * For an error that a field of the latest row led to. It says where that was, unless the rest of
 * the store shows that the row itself is corrupt. No more rows can be read. Returns false.
 */
bool rows_blame(struct rows *rows, const struct store_field *field, struct error *error);

#endif
