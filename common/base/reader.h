/*
 * Bytes from a file or a pipe, gzipped or not, in large blocks. The caller looks at `at` to `end`,
 * moves `at` past what it has used, and asks for more. READER_SLACK zero bytes follow `end`, so
 * that a scanner may load whole words without checking.
 */
#ifndef XT_BASE_READER_H
#define XT_BASE_READER_H

#include <stdint.h>

#include "base/error.h"
#include "base/str.h"

enum { READER_SLACK = 128, READER_LONGEST_LINE = 256 * 1024 * 1024 };

/* The name of "-" in messages. */
#define STANDARD_INPUT "standard input"
#define BARE_RETURNS "its lines end in a bare carriage return; convert it with tr '\\r' '\\n'"

struct reader {
	char *at;
	char *end;
	bool ended; /* nothing follows `end` */
	const char *name;

	char *memory;
	size_t capacity;
	char *buffer;	    /* where in that the bytes start */
	uint64_t dropped;   /* bytes that came before the buffer */
	uint64_t file_size; /* 0 unless it is a regular file */
	int fd;
	bool is_copy;	   /* the descriptor belongs to another reader */
	uint64_t start;	   /* where in a regular file the input begins */
	uint64_t position; /* how many bytes of the file were taken */
	struct gzip *gzip; /* set while the input is gzip data */
	struct error postponed;
};

/* "-" is standard input. */
struct reader *reader_open(const char *path, struct error *error);
/* Takes over `fd`. `name` is for progress, and must outlast the reader. */
struct reader *reader_open_fd(int fd, const char *name);
void reader_close(struct reader *reader);

/* Keeps the bytes from `at` on, perhaps moving them, and adds a block. False if none was added. */
bool reader_more(struct reader *reader, struct error *error);
/* Reads until `size` bytes are at hand or the input ends. False on an error. */
bool reader_peek(struct reader *reader, size_t size, struct error *error);
/*
 * Takes the next line, without its end or a byte order mark. False at the end of the input.
 * `unterminated` says whether it is a last line that lacks its newline.
 */
bool reader_line(struct reader *reader, struct str *line, bool *unterminated, struct error *error);
/*
 * These three are for a reader that has only been peeked at, and is then kept to make others from.
 * A copy reads the input from its start, without opening it again. If the input is a pipe, the copy
 * ends with the bytes at hand. reader_spool moves the whole of a pipe to a temporary file.
 */
struct reader *reader_copy(const struct reader *reader);
bool reader_spool(struct reader *reader, struct error *error);

static inline bool reader_copies_all(const struct reader *reader)
{
	return reader->file_size || reader->ended;
}

static inline struct str reader_bytes(const struct reader *reader)
{
	return str_between(reader->at, reader->end);
}

/* The position of `at` in the input, after decompression. */
static inline uint64_t reader_offset(const struct reader *reader)
{
	return reader->dropped + (uint64_t)(reader->at - reader->buffer);
}

#endif
