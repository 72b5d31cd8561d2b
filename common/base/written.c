#include "base/written.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/hash.h"

enum { BLOCK = 256 * 1024 };

/* By blocks, since a mapped recording would count as memory in use. */
static bool hash_file(const char *path, uint64_t size, char *block, uint64_t *hash)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool whole = fd >= 0;

	for (uint64_t at = 0; whole && at < size; at += BLOCK) {
		size_t part = size - at < BLOCK ? (size_t)(size - at) : BLOCK;

		whole = read_at(fd, block, part, at);
		if (whole)
			*hash = hash_mix(*hash, hash_bytes(block, part));
	}
	if (fd >= 0)
		close(fd);
	return whole;
}

/* The line of the list for a file or a link. NULL for anything else, or if it cannot be read. */
static const char *line_for(const char *root, const char *name)
{
	const char *path = tree_path(root, name);
	struct stat status;

	if (lstat(path, &status) != 0)
		return NULL;

	char *block = xmalloc(BLOCK);
	ssize_t link_size = readlink(path, block, BLOCK);
	uint64_t hash = link_size > 0 ? hash_bytes(block, (size_t)link_size) : 0;
	bool known = S_ISREG(status.st_mode)
			     ? hash_file(path, (uint64_t)status.st_size, block, &hash)
			     : link_size > 0;

	free(block);
	return known ? lasting(format_new("%016" PRIx64 " %s", hash, name)) : NULL;
}

bool written_save(const char *root, const char *list, struct words names, struct error *error)
{
	const char *path = tree_path(root, list);
	struct names files = {0};
	struct buf text = {0};

	for (size_t i = 0; i < names.count; i++)
		tree_add_all(&files, root, names.items[i]);
	for (size_t i = 0; i < files.count; i++) {
		const char *line = line_for(root, files.items[i]);

		if (line && !strchr(line, '\n'))
			buf_printf(&text, "%s\n", line);
	}

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	bool saved = fd >= 0 && write_all(fd, buf_str(&text));

	if ((fd >= 0 && close(fd) != 0) || !saved)
		saved = fail(error, "%s: %s", path, strerror(errno));
	buf_free(&text);
	names_free(&files);
	return saved;
}

struct written written_read(const char *root, const char *list)
{
	struct error unreadable = {0};
	struct str text;
	struct written written = {root, file_map(tree_path(root, list), &text, &unreadable)};

	for (struct str rest = text; rest.size;) {
		struct str line = str_cut(&rest, '\n');

		intern_add(&written.lines, line);
		str_cut(&line, ' ');
		if (line.size)
			intern_add(&written.names, line);
	}
	file_unmap(text);
	error_clear(&unreadable);
	return written;
}

static bool is_unchanged(const struct written *written, const char *name)
{
	const char *line = line_for(written->root, name);

	return line && intern_find(&written->lines, str_of(line)) != INTERN_ABSENT;
}

enum written_state written_state(const struct written *written, const char *name)
{
	struct names files = {0};
	bool unchanged = tree_add_all(&files, written->root, name);
	bool any_listed = false;

	for (size_t i = 0; i < files.count; i++) {
		bool listed = intern_find(&written->names, str_of(files.items[i])) != INTERN_ABSENT;

		any_listed |= listed;
		if (unchanged && !tree_is_folder(written->root, files.items[i]))
			unchanged = listed && is_unchanged(written, files.items[i]);
	}
	names_free(&files);
	return !any_listed ? WRITTEN_BY_OTHERS
	       : unchanged ? WRITTEN_AND_UNCHANGED
			   : WRITTEN_AND_EDITED;
}

void written_free(struct written *written)
{
	intern_free(&written->lines);
	intern_free(&written->names);
}

const char *earlier_make(const char *root, struct error *error)
{
	char *folder = path_unused(tree_path(root, EARLIER), true);

	if (!folder)
		fail(error, "cannot make a folder in %s: %s", root, strerror(errno));
	return lasting(folder);
}

const char *earlier_keep(const char *from, const char *to, struct words names, struct error *error)
{
	const char *folder = names.count && !error->message ? earlier_make(to, error) : NULL;

	for (size_t i = 0; folder && i < names.count; i++)
		if (!tree_move(from, folder, names.items[i], error))
			return NULL;
	return folder;
}
