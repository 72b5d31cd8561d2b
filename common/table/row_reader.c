#include "table/row_reader.h"

#include <inttypes.h>

#include "base/spill.h"
#include "table/escape.h"
#include "table/json_size.h"
#include "table/ndjson.h"
#include "table/saved.h"

enum {
	MOST_FIELDS = 65536,
	MOST_HEADERS = 64, /* that are remembered */
	HELD_MEMORY = 1024 * 1024,
};

struct row_reader {
	struct reader *reader;
	columns_guess *guess;
	uint64_t line_number;
	bool unterminated; /* the line just read has no newline */
	bool started;
	struct fields fields;
	struct ndjson_row json;

	const struct columns *header; /* the header that applies now */
	LIST(const struct columns *) headers;

	struct saved_form form; /* of the last header that was read */
	uint64_t quote_offset;	/* the input has no quote between the last line and here */
	struct buf cleaned;

	/* The rest of the input, read in search of a header and then gone through again. */
	bool replaying;
	struct spill_log held;
	uint64_t held_at;
	struct buf replayed;
};

struct row_reader *row_reader_new(struct reader *reader, columns_guess *guess)
{
	struct row_reader *rows = NEW(struct row_reader);

	rows->reader = reader;
	rows->guess = guess;
	return rows;
}

void row_reader_free(struct row_reader *rows)
{
	if (!rows)
		return;
	free(rows->fields.items);
	ndjson_row_free(&rows->json);
	free(rows->headers.items);
	spill_log_free(&rows->held);
	buf_free(&rows->replayed);
	buf_free(&rows->cleaned);
	free(rows);
}

const struct columns *row_reader_header(const struct row_reader *rows)
{
	return rows->header;
}

static NOINLINE bool check_width(struct str line, struct error *error)
{
	for (size_t count = 0; line.size; count++) {
		if (count == MOST_FIELDS)
			return fail(error, "a row has over %d fields", MOST_FIELDS);
		str_cut(&line, '\t');
	}
	return true;
}

static struct str with_slack(struct buf *line)
{
	memset(buf_reserve(line, READER_SLACK), 0, READER_SLACK);
	return buf_str(line);
}

static bool replay_line(struct row_reader *rows, struct str *line)
{
	if (!spill_log_next(&rows->held, &rows->held_at, line))
		return false;
	rows->replayed.size = 0;
	buf_add(&rows->replayed, *line);
	*line = with_slack(&rows->replayed);
	return true;
}

static bool is_json(struct str line)
{
	struct str rest = str_trim(str_skip(line, 1));

	return str_starts(line, "{") && (!rest.size || rest.data[0] == '"');
}

static bool fail_with_earlier(struct str message, struct error *error)
{
	struct buf raw = {0};

	unescape_add(&raw, str_trim(message));
	fail(error, "an earlier stage failed: %s", buf_cstr(&raw));
	buf_free(&raw);
	return false;
}

/* Refuses the TSV lines that say that the stream is not whole. */
static bool check_whole(const struct row_reader *rows, struct str line, struct error *error)
{
	if (str_starts(line, "#error:"))
		return fail_with_earlier(str_skip(line, sizeof("#error:") - 1), error);
	return !rows->unterminated ||
	       fail(error, "the last row has no newline, so it may be cut off; "
			   "write the stream again, or add the newline if the row is whole");
}

/* Rows nearly always hold a number or an empty field, and headers never do. */
static bool is_header(const struct row_reader *rows, struct str line)
{
	static const char *const telling[] = {"weight", "stack", "schema", "self", "kind"};
	bool told = !rows->started;

	for (size_t i = 0; i < rows->fields.count; i++) {
		struct str field = rows->fields.items[i];

		if (!field.size || is_digit(field.data[0]) || field.data[0] == '-')
			return false;
		for (size_t j = 0; j < COUNT_OF(telling); j++)
			told |= str_is(field, telling[j]);
	}
	return told || (rows->header && str_eq(rows->header->header, line));
}

/* Quotes are rare, so one search serves all the lines up to the next quote in the block. */
static inline bool has_quote(struct row_reader *rows, struct str line)
{
	const struct reader *reader = rows->reader;
	uint64_t end = reader->dropped + (uint64_t)(line.data + line.size - reader->buffer);

	if (UNLIKELY(end > rows->quote_offset)) {
		const char *quote = memchr(line.data, '"', (size_t)(reader->end - line.data));

		rows->quote_offset = reader->dropped +
				     (uint64_t)((quote ? quote : reader->end) - reader->buffer);
	}
	return end > rows->quote_offset;
}

/* If the line is a header once it is cleaned, notes its form and leaves it in `cleaned`. */
static bool clean_header(struct row_reader *rows, struct str line, struct error *error)
{
	struct saved_form form;

	if (!saved_clean_header(line, &form, &rows->cleaned))
		return false;
	line = with_slack(&rows->cleaned);

	bool unnamed = line.data[0] == '\t';

	fields_split(&rows->fields, str_skip(line, unnamed));
	if (!is_header(rows, line))
		return false;
	if (unnamed)
		return !rows->started && rows->fields.count > 1 &&
		       fail(error, "line %" PRIu64 ": column 1 has no name; name or remove it",
			    rows->line_number + 1);
	/* Further down, words followed by tabs may be a row that ends in empty fields. */
	if (form.padding && rows->header && !str_eq(rows->header->header, line))
		return false;
	rows->form = form;
	return true;
}

/* Gives the next line as xt wrote it, undoing what a spreadsheet or an editor did to it. */
static bool read_line(struct row_reader *rows, struct str *line, struct error *error)
{
	if (!reader_line(rows->reader, line, &rows->unterminated, error) ||
	    (UNLIKELY(line->size > MOST_FIELDS) && !check_width(*line, error)))
		return false;

	char first = line->data[0];
	bool may_be_header = !is_digit(first) && (first != '\t' || !rows->started);

	if (!is_digit(first) && is_json(str_trim(*line)))
		return true;
	if (may_be_header && clean_header(rows, *line, error)) {
		*line = buf_str(&rows->cleaned);
	} else if (UNLIKELY(!saved_form_is_plain(rows->form) || has_quote(rows, *line))) {
		saved_clean_row(*line, rows->form, line->data[line->size] == '\r', &rows->cleaned);
		*line = with_slack(&rows->cleaned);
	}
	return !error->message;
}

static const struct columns *remember_header(struct row_reader *rows, struct str line)
{
	const struct columns *header = columns_keep(line, STR(""));
	size_t i = 0;

	while (i < rows->headers.count && rows->headers.items[i] != header)
		i++;
	if (i == rows->headers.count && i < MOST_HEADERS)
		LIST_PUSH(rows->headers, header);
	return header;
}

/* Reads to the end of the input, from `line` on, and notes the headers on the way. */
static bool hold_the_rest(struct row_reader *rows, struct str line, struct error *error)
{
	uint64_t first = rows->line_number;
	uint64_t place;

	spill_log_init(&rows->held, HELD_MEMORY);
	do {
		memcpy(spill_log_add(&rows->held, line.size, &place), line.data, line.size);
		if (str_trim(line).size && !is_json(line)) {
			if (!check_whole(rows, line, error))
				return false;
			fields_split(&rows->fields, line);
			if (is_header(rows, line))
				remember_header(rows, line);
		}
		rows->line_number++;
	} while (read_line(rows, &line, error));
	rows->replaying = true;
	rows->unterminated = false;
	rows->line_number = first - 1;
	return !error->message;
}

/*
 * For a row that does not fit the current header: sort may have moved it away from its own header.
 */
static const struct columns *find_columns(struct row_reader *rows, struct error *error)
{
	const struct columns *found = NULL;

	for (size_t i = 0; i < rows->headers.count; i++) {
		if (rows->headers.items[i]->count != rows->fields.count)
			continue;
		if (found) {
			fail(error,
			     "this row is separated from its header, and two headers would fit it; "
			     "sort each stream before joining them");
			return NULL;
		}
		found = rows->headers.items[i];
	}
	if (!found && rows->guess)
		found = rows->guess(&rows->fields, rows->replaying);
	if (found || !rows->replaying)
		return found;
	if (rows->headers.count)
		fail(error,
		     "the row has %zu field%s, but the header has %zu; the stream is damaged, or "
		     "an editor changed the tabs at the ends of its lines",
		     rows->fields.count, rows->fields.count == 1 ? "" : "s",
		     (rows->header ? rows->header : rows->headers.items[0])->count);
	else
		fail(error, "these rows have no header; keep it when filtering, as in "
			    "awk 'NR==1 || ...'");
	return NULL;
}

static bool take_json(struct row_reader *rows, struct row *row, struct error *error)
{
	if (!json_line_fits(row->line, error) ||
	    !ndjson_parse_row(&rows->json, row->line, &rows->fields, error))
		return false;
	row->columns = rows->json.columns;
	row->line = buf_str(&rows->json.line);
	/* An exported table without rows is one object of nulls, which stands for its header. */
	if (UNLIKELY(row->line.size + 1 == row->columns->count) &&
	    str_is(row->columns->names[row->columns->count - 1], "schema")) {
		rows->header = row->columns;
		return false;
	}
	return !str_is(row->columns->header, "error") || fail_with_earlier(row->line, error);
}

/* Whether the line is a row. If not, it was blank, a header, held back, or wrong. */
static bool take_line(struct row_reader *rows, struct row *row, struct error *error)
{
	struct str line = row->line;
	bool plain = line.size && is_digit(line.data[0]) && !rows->unterminated;

	if (!plain) {
		if (!str_trim(line).size)
			return false;
		if (is_json(str_trim(line)))
			return take_json(rows, row, error);
		if (!check_whole(rows, line, error))
			return false;
	}
	fields_split(&rows->fields, line);

	bool header = !plain && is_header(rows, line);

	rows->started = true;
	if (header) {
		rows->header = remember_header(rows, line);
		return false;
	}
	row->columns = rows->header;
	if (LIKELY(row->columns && row->columns->count == rows->fields.count))
		return true;
	row->columns = find_columns(rows, error);
	if (!row->columns && !error->message)
		hold_the_rest(rows, line, error);
	return row->columns != NULL;
}

struct str row_reader_take_plain(struct row_reader *rows)
{
	struct reader *reader = rows->reader;
	const char *start = reader->at;
	char *end;

	while (!rows->replaying && saved_form_is_plain(rows->form) && is_digit(*reader->at) &&
	       (end = memchr(reader->at, '\n', reader_bytes(reader).size)) && end[-1] != '\r' &&
	       !has_quote(rows, str_between(reader->at, end))) {
		reader->at = end + 1;
		rows->line_number++;
	}
	return str_between(start, reader->at);
}

bool row_next(struct row_reader *rows, struct row *row, struct error *error)
{
	while (rows->replaying ? replay_line(rows, &row->line)
			       : read_line(rows, &row->line, error)) {
		row->number = ++rows->line_number;
		if (take_line(rows, row, error)) {
			row->fields = rows->fields.items;
			return true;
		}
		if (error->message) {
			error_prefix(error, "line %" PRIu64, rows->line_number);
			break;
		}
	}
	return false;
}
