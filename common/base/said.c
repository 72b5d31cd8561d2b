#include "base/said.h"

#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"

enum { SEARCHED_BYTES = 64 * 1024, SHOWN_BYTES = 600, SHOWN_LINES = 5 };

uint64_t said_size(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);

	return size > 0 ? (uint64_t)size : 0;
}

void said_add_part(struct buf *to, int fd, uint64_t offset, size_t size)
{
	char *at = buf_reserve(to, size);

	if (read_at(fd, at, size, offset))
		buf_commit(to, at + size);
}

void said_add_tail(struct buf *to, int fd)
{
	uint64_t size = said_size(fd);
	size_t kept = size < SEARCHED_BYTES ? size : SEARCHED_BYTES;

	said_add_part(to, fd, size - kept, kept);
}

void said_add_last_lines(struct buf *to, const char *who, struct str said)
{
	size_t start = said.size;

	for (int lines = 1; start && said.size - start < SHOWN_BYTES; start--)
		if (said.data[start - 1] == '\n' && ++lines > SHOWN_LINES)
			break;
	if (said.size)
		buf_printf(to, "\n%s %s:", who, start ? "ended by saying" : "said");
	for (struct str rest = str_skip(said, start); rest.size;) {
		buf_add(to, STR("\n  "));
		utf8_add_printable(to, str_trim(str_cut(&rest, '\n')));
	}
}
