#include "base/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/mem.h"
#include "base/program.h"
#include "base/utf8.h"

/* Small enough to stay in the processor's cache between the read and the scan. */
enum { BLOCK = 256 * 1024 };
/* AMD's processors copy a file four times as slowly to an address that is a few bytes off. */
enum { ALIGNMENT = 64 };

struct reader *reader_open_fd(int fd, const char *name)
{
	struct reader *reader = NEW(struct reader);
	struct stat status;

	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		reader->file_size = (uint64_t)status.st_size;
	reader->name = name;
	reader->file = gzdopen(fd, "rb");
	if (!reader->file)
		die_out_of_memory();
	gzbuffer(reader->file, BLOCK / 4);
	reader->at = reader->end = reader->buffer = reader->memory = xcalloc(1, READER_SLACK);
	return reader;
}

struct reader *reader_open(const char *path, struct error *error)
{
	bool standard = strcmp(path, "-") == 0;
	int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
			  : open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		fail(error, "%s", strerror(errno));
		return NULL;
	}
	return reader_open_fd(fd, standard ? STANDARD_INPUT : path);
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	gzclose(reader->file);
	error_clear(&reader->postponed);
	free(reader->memory);
	free(reader);
}

/* An error waits until the bytes before it have been used. */
static void note_end(struct reader *reader)
{
	int cause = errno;
	int code = Z_OK;

	gzerror(reader->file, &code);
	reader->ended = true;
	if (code == Z_BUF_ERROR)
		fail(&reader->postponed, "the gzip data is cut off; copy or compress it again");
	else if (code == Z_ERRNO)
		fail(&reader->postponed, "%s", strerror(cause));
	else if (code != Z_OK)
		fail(&reader->postponed, "the gzip data is damaged; copy or compress it again");
}

static size_t read_block(struct reader *reader, size_t size)
{
	size_t kept = (size_t)(reader->end - reader->at);
	char *old = reader->memory;

	reader->dropped = reader_offset(reader);
	/* It also shrinks, after a large peek or a long line. */
	if (kept + size > reader->capacity || (kept + size) * 8 < reader->capacity) {
		reader->capacity = kept + kept / 2 + size;
		reader->memory = xmalloc(ALIGNMENT + reader->capacity + READER_SLACK);
	}
	reader->buffer = reader->memory + (reader->dropped - (uintptr_t)reader->memory) % ALIGNMENT;
	if (reader->at != reader->buffer)
		memmove(reader->buffer, reader->at, kept);
	if (old != reader->memory)
		free(old);

	int got = gzread(reader->file, reader->buffer + kept, (unsigned)size);
	size_t added = got > 0 ? (size_t)got : 0;

	if (added < size)
		note_end(reader);
	reader->at = reader->buffer;
	reader->end = reader->buffer + kept + added;
	memset(reader->end, 0, READER_SLACK);
	return added;
}

bool reader_more(struct reader *reader, struct error *error)
{
	if (!reader->ended && read_block(reader, BLOCK)) {
		if (reader->file_size)
			progress(reader->name, (uint64_t)gzoffset(reader->file), reader->file_size);
		return true;
	}
	if (reader->postponed.message)
		fail(error, "%s", reader->postponed.message);
	return false;
}

bool reader_peek(struct reader *reader, size_t size, struct error *error)
{
	size_t have = reader_bytes(reader).size;

	if (have < size && !reader->ended)
		read_block(reader, size - have);
	return reader->at < reader->end || !reader->postponed.message ||
	       fail(error, "%s", reader->postponed.message);
}

bool reader_line(struct reader *reader, struct str *line, bool *unterminated, struct error *error)
{
	enum { LONGEST_LINE = 256 * 1024 * 1024 };
	size_t searched = 0;
	char *newline;

	while (!(newline = memchr(reader->at + searched, '\n',
				  reader_bytes(reader).size - searched))) {
		searched = reader_bytes(reader).size;
		if (searched > LONGEST_LINE)
			return fail(error, "a line is longer than 256 MiB");
		if (reader_more(reader, error))
			continue;
		if (error->message || !searched)
			return false;
		break;
	}
	*unterminated = !newline;
	*line = str_between(reader->at, newline ? newline : reader->end);
	reader->at = newline ? newline + 1 : reader->end;
	while (UNLIKELY(line->size && line->data[line->size - 1] == '\r'))
		line->size--;
	if (!newline && str_find(*line, STR("\r")))
		return fail(error, BARE_RETURNS);
	if (UNLIKELY(line->data[0] == UTF8_BOM[0]) && str_starts(*line, UTF8_BOM))
		*line = str_skip(*line, sizeof(UTF8_BOM) - 1);
	return true;
}

static bool holds_everything(const struct reader *reader)
{
	return reader->ended && !reader->dropped;
}

bool reader_can_rewind(const struct reader *reader)
{
	return holds_everything(reader) || reader->file_size;
}

void reader_rewind(struct reader *reader)
{
	reader->at = reader->buffer;
	if (holds_everything(reader))
		return;
	reader->end = reader->buffer;
	memset(reader->end, 0, READER_SLACK);
	reader->dropped = 0;
	reader->ended = false;
	error_clear(&reader->postponed);
	gzclearerr(reader->file);
	if (gzrewind(reader->file) != 0) {
		reader->ended = true;
		fail(&reader->postponed, "cannot read it again: %s", strerror(errno));
	}
}
