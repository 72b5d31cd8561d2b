/*
 * Reads a stream of TSV or NDJSON rows, or a mix, as xt-stream(5) defines it: the header may be
 * anywhere, repeated or changed, and an error line or a cut-off last row is a failure.
 */
#ifndef XT_TABLE_ROW_READER_H
#define XT_TABLE_ROW_READER_H

#include "base/reader.h"
#include "table/columns.h"

/* Valid until the next row is read. READER_SLACK bytes after the line may be read. */
struct row {
	const struct columns *columns;
	struct str *fields;
	struct str line; /* as TSV, without its newline */
	uint64_t number; /* of the line in the input */
};

/* Empty for NO_COLUMN. */
static inline struct str row_field(const struct row *row, size_t place)
{
	return place == NO_COLUMN ? STR("") : row->fields[place];
}

/* The same by the column's name. */
static inline struct str row_named(const struct row *row, const char *column)
{
	return row_field(row, columns_find(row->columns, str_of(column)));
}

/*
 * Names the columns of a row that has no header, or returns NULL. Until `last_resort` is set, a
 * header may still turn up, so the function should answer only if no header could contradict it.
 */
typedef const struct columns *columns_guess(const struct fields *fields, bool last_resort);

/* The reader stays the caller's. `guess` may be NULL. */
struct row_reader *row_reader_new(struct reader *reader, columns_guess *guess);
void row_reader_free(struct row_reader *rows);

bool row_next(struct row_reader *rows, struct row *row, struct error *error);
/*
 * After a TSV row: takes the buffered lines for as long as they can only be more rows under the
 * same header, without looking inside them. It is for a stage that has nothing to do to rows.
 */
struct str row_reader_take_plain(struct row_reader *rows);
/* The last header seen, or NULL: all there is to know about a stream without rows. */
const struct columns *row_reader_header(const struct row_reader *rows);

#endif
