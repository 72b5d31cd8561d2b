#include "base/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/program.h"
#include "base/utf8.h"

/* Small enough to stay in the processor's cache between the read and the scan. */
enum { BLOCK = 256 * 1024 };
/* AMD's processors copy a file four times as slowly to an address that is a few bytes off. */
enum { ALIGNMENT = 64 };

#define GZIP_MAGIC "\x1f\x8b"

struct gzip {
	z_stream stream;
	bool member_ended;
	bool in_plain_text; /* that was appended to the last member */
	unsigned char input[BLOCK / 4];
};

static struct reader *reader_new(int fd, const char *name)
{
	struct reader *reader = NEW(struct reader);

	reader->fd = fd;
	reader->name = name;
	reader->at = reader->end = reader->buffer = reader->memory = xcalloc(1, READER_SLACK);
	return reader;
}

/* Files are read by position, since on macOS every open of /dev/stdin shares one offset. */
struct reader *reader_open_fd(int fd, const char *name)
{
	struct reader *reader = reader_new(fd, name);
	off_t start = lseek(fd, 0, SEEK_CUR);
	struct stat status;

	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > start &&
	    start >= 0) {
		reader->start = (uint64_t)start;
		reader->file_size = (uint64_t)(status.st_size - start);
	}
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

static void end_gzip(struct reader *reader)
{
	if (reader->gzip)
		inflateEnd(&reader->gzip->stream);
	free(reader->gzip);
	reader->gzip = NULL;
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	if (!reader->is_copy)
		close(reader->fd);
	end_gzip(reader);
	error_clear(&reader->postponed);
	free(reader->memory);
	free(reader);
}

/* Gives fewer bytes only at the end. An error waits until the bytes before it have been used. */
static size_t read_file(struct reader *reader, void *to, size_t size)
{
	size_t done = 0;

	while (done < size) {
		char *at = (char *)to + done;
		ssize_t got = reader->file_size ? pread(reader->fd, at, size - done,
							(off_t)(reader->start + reader->position))
						: read(reader->fd, at, size - done);

		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			fail(&reader->postponed, "%s", strerror(errno));
		if (got <= 0)
			break;
		done += (size_t)got;
		reader->position += (size_t)got;
	}
	return done;
}

/* Whether `least` compressed bytes are at hand, after reading more if need be. */
static bool has_input(struct reader *reader, size_t least)
{
	struct gzip *gzip = reader->gzip;
	z_stream *stream = &gzip->stream;

	if (stream->avail_in < least) {
		memmove(gzip->input, stream->next_in, stream->avail_in);
		stream->next_in = gzip->input;
		stream->avail_in += (uInt)read_file(reader, gzip->input + stream->avail_in,
						    sizeof(gzip->input) - stream->avail_in);
	}
	return stream->avail_in >= least;
}

/* What follows a member is padding, another member, or text that gzread would drop unseen. */
static void pass_member_end(struct reader *reader)
{
	struct gzip *gzip = reader->gzip;
	z_stream *stream = &gzip->stream;

	for (; has_input(reader, 1) && !*stream->next_in; stream->avail_in--)
		stream->next_in++;
	gzip->member_ended = false;
	gzip->in_plain_text = !has_input(reader, 2) || memcmp(stream->next_in, GZIP_MAGIC, 2) != 0;
	inflateReset(stream);
}

static size_t read_gzip(struct reader *reader, char *to, size_t size)
{
	struct gzip *gzip = reader->gzip;
	z_stream *stream = &gzip->stream;

	stream->next_out = (unsigned char *)to;
	stream->avail_out = (uInt)size;
	while (stream->avail_out && !gzip->in_plain_text && !reader->postponed.message) {
		bool has_more = has_input(reader, 1);
		int result = gzip->member_ended ? Z_OK : inflate(stream, Z_NO_FLUSH);

		if (gzip->member_ended)
			pass_member_end(reader);
		else if (result == Z_STREAM_END)
			gzip->member_ended = true;
		else if (result != Z_OK)
			fail(&reader->postponed, "the gzip data is %s; copy or compress it again",
			     result == Z_BUF_ERROR && !has_more ? "cut off" : "damaged");
	}
	for (; stream->avail_out && gzip->in_plain_text && has_input(reader, 1);
	     stream->avail_in--) {
		*stream->next_out++ = *stream->next_in++;
		stream->avail_out--;
	}
	return size - stream->avail_out;
}

static size_t read_bytes(struct reader *reader, char *to, size_t size)
{
	if (reader->gzip)
		return read_gzip(reader, to, size);

	size_t first = reader->position ? 0 : read_file(reader, to, size < 2 ? size : 2);

	if (first < 2 || memcmp(to, GZIP_MAGIC, 2) != 0)
		return first + read_file(reader, to + first, size - first);
	reader->gzip = NEW(struct gzip);
	reader->gzip->stream.next_in = memcpy(reader->gzip->input, to, 2);
	reader->gzip->stream.avail_in = 2;
	if (inflateInit2(&reader->gzip->stream, MAX_WBITS + 16) != Z_OK)
		die_out_of_memory();
	return read_gzip(reader, to, size);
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

	size_t added = read_bytes(reader, reader->buffer + kept, size);

	reader->ended = added < size;
	reader->at = reader->buffer;
	reader->end = reader->buffer + kept + added;
	memset(reader->end, 0, READER_SLACK);
	return added;
}

bool reader_more(struct reader *reader, struct error *error)
{
	if (!reader->ended && read_block(reader, BLOCK)) {
		if (reader->file_size)
			progress(reader->name, reader->position, reader->file_size);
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
	size_t searched = 0;
	char *newline;

	while (!(newline = memchr(reader->at + searched, '\n',
				  reader_bytes(reader).size - searched))) {
		searched = reader_bytes(reader).size;
		if (searched > READER_LONGEST_LINE)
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

struct reader *reader_copy(const struct reader *reader)
{
	struct reader *copy = reader_new(reader->fd, reader->name);

	copy->is_copy = true;
	copy->start = reader->start;
	copy->file_size = reader->file_size;
	if (reader->ended || !reader->file_size) {
		copy->at = copy->buffer = reader->buffer;
		copy->end = reader->end;
		copy->ended = true;
	}
	if (reader->postponed.message && copy->ended)
		fail(&copy->postponed, "%s", reader->postponed.message);
	return copy;
}

bool reader_spool(struct reader *reader, struct error *error)
{
	if (reader_copies_all(reader))
		return true;

	int fd = temp_file_open(error);

	for (bool more = fd >= 0; more; more = reader_more(reader, error)) {
		if (!write_all(fd, reader_bytes(reader))) {
			fail(error, "cannot keep it in a temporary file: %s; set TMPDIR",
			     strerror(errno));
			break;
		}
		reader->at = reader->end;
	}
	if (fd < 0)
		return false;
	close(reader->fd);
	end_gzip(reader);
	reader->fd = fd;
	reader->file_size = reader_offset(reader);
	reader->at = reader->end = reader->buffer;
	reader->dropped = reader->position = 0;
	reader->ended = false;
	return !error->message;
}
