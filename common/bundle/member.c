#include "bundle/member.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/ahead.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/mem.h"
#include "base/program.h"

enum { INPUT_BLOCK = 64 * 1024, LOAD_BLOCK = 256 * 1024, LOAD_LIMIT = 1 << 30 };
enum { INFLATED_BLOCK = 128 * 1024 };
/* Real files have up to 100 MiB of padding, which shrinks to a thousandth; their data does not. */
enum { FREE_MIB = 32, PADDED_FREE_MIB = 512, MOST_RATIO = 200 };

struct member {
	char *name;
	int fd;
	uint64_t file_size;
	uint64_t offset;
	bool compressed;
	bool ended;
	int free_mib;  /* what it may inflate to, however small it is */
	uint64_t used; /* these two as expected; 0 if nothing is */
	uint64_t padded_size;
	struct ahead *ahead; /* inflates, which is half the work on a large store */
	struct str inflated; /* and not yet read */
	z_stream zlib;
	unsigned char input[INPUT_BLOCK];
};

bool member_exists(const char *root, const char *name)
{
	char *path = format_new("%s/%s", root, name);
	bool exists = access(path, F_OK) == 0 || errno != ENOENT;

	free(path);
	return exists;
}

/* Takes up to `*size` bytes from the file, and says there how many it took. */
static bool read_file(struct member *member, char *to, size_t *size, struct error *error)
{
	if (*size > member->file_size - member->offset)
		*size = member->file_size - member->offset;
	if (!read_at(member->fd, to, *size, member->offset))
		return fail(error, "%s: %s", member->name, strerror(errno));
	member->offset += *size;
	return true;
}

static bool refill(struct member *member, struct error *error)
{
	size_t size = sizeof(member->input);

	if (!read_file(member, (char *)member->input, &size, error))
		return false;
	member->zlib.next_in = member->input;
	member->zlib.avail_in = (unsigned)size;
	return true;
}

/* A zero leaves the low half of an Adler-32 sum as it is, and adds that to the high half. */
static bool rest_is_padding(const struct member *member)
{
	enum { MODULUS = 65521 };
	uint64_t done = member->zlib.total_out;
	uint64_t low = member->zlib.adler & 0xffff;
	uint64_t high = member->zlib.adler >> 16;
	uint8_t sum[4];

	if (done < member->used || done >= member->padded_size ||
	    !read_at(member->fd, sum, sizeof(sum), member->file_size - sizeof(sum)))
		return false;
	high = (high + (member->padded_size - done) % MODULUS * low) % MODULUS;
	return sum[0] * 256U + sum[1] == high && sum[2] * 256U + sum[3] == low;
}

static bool inflate_block(void *user, struct buf *block, struct error *error)
{
	struct member *member = user;
	z_stream *zlib = &member->zlib;

	zlib->next_out = (unsigned char *)buf_reserve(block, INFLATED_BLOCK);
	zlib->avail_out = INFLATED_BLOCK;
	while (zlib->avail_out && !member->ended) {
		if (!zlib->avail_in && !refill(member, error))
			return false;

		int status = inflate(zlib, Z_NO_FLUSH);

		if (status == Z_MEM_ERROR)
			die_out_of_memory();
		if (status == Z_BUF_ERROR)
			return fail_damaged(error, "%s: the compressed data is cut off",
					    member->name);
		if (status != Z_OK && status != Z_STREAM_END)
			return fail_damaged(error, "%s: the compressed data is corrupt (%s)",
					    member->name, zlib->msg ? zlib->msg : "bad header");
		member->ended = status == Z_STREAM_END;
	}
	if (zlib->total_out > ((uint64_t)member->free_mib << 20) + member->offset * MOST_RATIO)
		return fail_damaged(error, "%s: it inflates to over %d MiB and %d times its size",
				    member->name, member->free_mib, MOST_RATIO);
	block->size = INFLATED_BLOCK - zlib->avail_out;
	return !member->ended && !rest_is_padding(member);
}

static bool read_inflated(struct member *member, char *to, size_t *size, struct error *error)
{
	size_t done = 0;

	while (done < *size &&
	       (member->inflated.size || ahead_next(member->ahead, &member->inflated, error))) {
		size_t part =
			*size - done < member->inflated.size ? *size - done : member->inflated.size;

		memcpy(to + done, member->inflated.data, part);
		member->inflated = str_skip(member->inflated, part);
		done += part;
	}
	*size = done;
	return !error->message;
}

static bool start(struct member *member, struct error *error)
{
	struct stat status;
	unsigned char head[2];

	if (member->fd < 0 && errno == ENOENT)
		return fail_damaged(error, "%s: the file is missing", member->name);
	if (member->fd < 0 || fstat(member->fd, &status) != 0)
		return fail(error, "%s: %s", member->name, strerror(errno));
	if (!S_ISREG(status.st_mode))
		return fail_damaged(error, "%s: not a regular file", member->name);
	if (!read_at(member->fd, head, sizeof(head), 0))
		return fail(error, "%s: %s", member->name, strerror(errno));
	member->file_size = (uint64_t)status.st_size;
	member->compressed = head[0] == 0x78 && (head[0] << 8 | head[1]) % 31 == 0;
	if (member->compressed && inflateInit(&member->zlib) != Z_OK)
		die_out_of_memory();
	if (member->compressed)
		member->ahead = ahead_start(inflate_block, member);
	return true;
}

static struct member *open_member(const char *root, const char *name, int free_mib,
				  struct error *error)
{
	struct member *member = xmalloc(sizeof(*member));
	char *path = format_new("%s/%s", root, name);

	memset(member, 0, offsetof(struct member, input));
	member->name = str_dup(str_of(name));
	member->free_mib = free_mib;
	member->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	bool started = start(member, error);

	free(path);
	if (started)
		return member;
	member_close(member);
	return NULL;
}

struct member *member_open_unpadded(const char *root, const char *name, struct error *error)
{
	return open_member(root, name, FREE_MIB, error);
}

struct member *member_open(const char *root, const char *name, struct error *error)
{
	return open_member(root, name, PADDED_FREE_MIB, error);
}

void member_close(struct member *member)
{
	if (!member)
		return;
	ahead_stop(member->ahead);
	if (member->compressed)
		inflateEnd(&member->zlib);
	if (member->fd >= 0)
		close(member->fd);
	free(member->name);
	free(member);
}

void member_expect_padding(struct member *member, uint64_t used, uint64_t size)
{
	member->used = used;
	member->padded_size = size;
}

bool member_take(struct member *member, char *to, size_t *size, struct error *error)
{
	return (member->compressed ? read_inflated : read_file)(member, to, size, error);
}

bool member_read(struct member *member, struct buf *to, size_t size, struct error *error)
{
	char *room = buf_reserve(to, size);

	if (!member_take(member, room, &size, error))
		return false;
	buf_commit(to, room + size);
	return true;
}

bool member_finish(struct member *member, struct error *error)
{
	struct buf rest = {0};
	bool sound = true;

	for (bool more = member->compressed; sound && more; more = rest.size == LOAD_BLOCK) {
		rest.size = 0;
		sound = member_read(member, &rest, LOAD_BLOCK, error);
	}
	buf_free(&rest);
	return sound;
}

bool member_load(const char *root, const char *name, struct buf *to, struct error *error)
{
	struct member *member = member_open_unpadded(root, name, error);
	bool sound = member != NULL;

	for (size_t step = 4096, before = SIZE_MAX; sound && to->size != before;) {
		before = to->size;
		sound = before < LOAD_LIMIT
				? member_read(member, to, step, error)
				: fail_unsupported(error, "%s: it is over 1 GiB long", name);
		if (to->size - before == step)
			step = LOAD_BLOCK;
	}
	member_close(member);
	return sound;
}

void note_loss(const char *root, struct error *cause, const char *loss)
{
	static struct intern told;
	struct str text = str_of(cause->message);
	size_t before = told.count;

	if (!cause->message)
		return;

	char *key = format_new("%s: %s", root, loss);

	if (str_ends(text, DAMAGE_ADVICE))
		text.size -= strlen(DAMAGE_ADVICE);
	if (intern_add(&told, str_of(key)) == before)
		note("%s: %.*s; %s", root, STR_ARG(text), loss);
	free(key);
	error_clear(cause);
}
