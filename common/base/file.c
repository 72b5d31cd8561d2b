#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/mem.h"

enum { OPEN_FOLDERS = 16, COPIED_BYTES = 256 * 1024 };

bool file_map_open(int fd, struct str *bytes, struct error *error)
{
	struct stat status;

	*bytes = STR("");
	if (fstat(fd, &status) != 0)
		return fail(error, "%s", strerror(errno));
	if (!S_ISREG(status.st_mode))
		return fail(error, "not a regular file");
	if (!status.st_size)
		return true;

	void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return fail(error, "%s", strerror(errno));
	*bytes = (struct str){data, (size_t)status.st_size};
	return true;
}

bool file_map(const char *path, struct str *bytes, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	*bytes = STR("");
	if (fd < 0)
		return fail(error, "%s", strerror(errno));

	bool mapped = file_map_open(fd, bytes, error);

	close(fd);
	return mapped;
}

void file_unmap(struct str bytes)
{
	if (bytes.size)
		munmap((void *)bytes.data, bytes.size);
}

bool path_exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

bool path_is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

struct str path_base(struct str path)
{
	while (path.size > 1 && path.data[path.size - 1] == '/')
		path.size--;

	const char *slash = str_find_last(path, STR("/"));

	return slash && path.size > 1 ? str_between(slash + 1, path.data + path.size) : path;
}

char *path_unused(const char *stem, bool make)
{
	for (unsigned number = 1;; number++) {
		char *path = number > 1 ? format_new("%s-%u", stem, number) : str_dup(str_of(stem));

		if (make ? mkdir(path, 0777) == 0 : !path_exists(path))
			return path;

		int cause = errno;

		free(path);
		errno = cause;
		if (make && cause != EEXIST)
			return NULL;
	}
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

bool directory_list(const char *path, struct names *names, struct error *error)
{
	DIR *directory = opendir(path);

	*names = (struct names){0};
	if (!directory)
		return fail(error, "%s", strerror(errno));
	for (struct dirent *entry; (entry = readdir(directory));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			LIST_PUSH(*names, str_dup(str_of(entry->d_name)));
	closedir(directory);
	sort_array(names->items, names->count, sizeof(*names->items), compare_names);
	return true;
}

void names_free(struct names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->items[i]);
	free(names->items);
	*names = (struct names){0};
}

int temp_file_open(struct error *error)
{
	const char *directory = getenv("TMPDIR");
	sigset_t all;
	sigset_t before;

	if (!directory || !*directory)
		directory = "/tmp";

	char *path = format_new("%s/xt-XXXXXX", directory);

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);

	int fd = mkstemp(path);

	if (fd < 0) {
		fail(error,
		     "cannot make a temporary file in %s: %s; set TMPDIR to a writable folder",
		     directory, strerror(errno));
	} else {
		int first = fd;

		unlink(path);
		/*
		 * If standard error is closed, this file must not get its descriptor, or notes
		 * would go into it.
		 */
		fd = fcntl(first, F_DUPFD_CLOEXEC, 3);
		if (fd < 0)
			fail(error, "cannot open a temporary file: %s", strerror(errno));
		close(first);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	free(path);
	return fd;
}

bool write_all(int fd, struct str bytes)
{
	while (bytes.size) {
		/* macOS refuses to write 2 GiB at once. */
		ssize_t done = write(fd, bytes.data, bytes.size < 1U << 30 ? bytes.size : 1U << 30);

		if (done < 0 && errno != EINTR)
			return false;
		if (done > 0)
			bytes = str_skip(bytes, (size_t)done);
	}
	return true;
}

bool write_at(int fd, const void *data, size_t size, uint64_t offset)
{
	for (size_t at = 0; at < size;) {
		ssize_t done = pwrite(fd, (const char *)data + at, size - at, (off_t)(offset + at));

		if (done < 0 && errno != EINTR)
			return false;
		if (done > 0)
			at += (size_t)done;
	}
	return true;
}

bool read_at(int fd, void *data, size_t size, uint64_t offset)
{
	for (size_t at = 0; at < size;) {
		ssize_t done = pread(fd, (char *)data + at, size - at, (off_t)(offset + at));

		if (done < 0 && errno != EINTR)
			return false;
		if (done == 0) {
			memset((char *)data + at, 0, size - at);
			break;
		}
		if (done > 0)
			at += (size_t)done;
	}
	return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

bool remove_tree(const char *path)
{
	return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

bool copy_rest(int from, int to)
{
	char *block = xmalloc(COPIED_BYTES);
	ssize_t size;

	do
		size = read(from, block, COPIED_BYTES);
	while (size > 0 && write_all(to, (struct str){block, (size_t)size}));
	free(block);
	return size == 0;
}

bool make_parents(const char *path)
{
	char *copy = str_dup(str_of(path));
	int cause = 0;

	for (char *slash = copy; !cause && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(copy, 0777) != 0)
			cause = errno == EEXIST ? ENOTDIR : errno;
		if (path_is_directory(copy))
			cause = 0;
		*slash = '/';
	}
	free(copy);
	errno = cause;
	return !cause;
}
