#include "bench/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/intern.h"
#include "base/mem.h"
#include "base/options.h"
#include "base/program.h"

/* A line for each file that xt-bench wrote: a hash, a space and the path within the folder. */
#define WRITTEN ".xt-bench"

static const char *join(const char *folder, struct str name)
{
	return lasting(format_new("%s%s%.*s", folder, *folder ? "/" : "", STR_ARG(name)));
}

/* Adds the path within `root` of all that is under `name`, other than folders. Follows no link. */
static void list_files(const char *root, const char *name, struct words *files)
{
	struct words pending = {0};
	struct error ignored = {0};

	words_add(&pending, name);
	for (size_t i = 0; i < pending.count; i++) {
		const char *path = join(root, str_of(pending.items[i]));
		struct names entries = {0};
		struct stat status;

		if (lstat(path, &status) != 0)
			continue;
		if (S_ISDIR(status.st_mode))
			directory_list(path, &entries, &ignored);
		else
			words_add(files, pending.items[i]);
		for (size_t j = 0; j < entries.count; j++)
			words_add(&pending, join(pending.items[i], str_of(entries.items[j])));
		names_free(&entries);
	}
	error_clear(&ignored);
}

static struct str line_for(const char *root, const char *name)
{
	const char *path = join(root, str_of(name));
	struct error ignored = {0};
	struct str bytes = STR("");
	bool mapped = path_is_file(path) && file_map(path, &bytes, &ignored);
	uint64_t hash = mapped ? hash_bytes(bytes.data, bytes.size) : 0;

	if (mapped)
		file_unmap(bytes);
	error_clear(&ignored);
	return str_of(lasting(format_new("%016" PRIx64 " %s\n", hash, name)));
}

/* Sorts the files that have the names of results into those that xt-bench wrote and the rest. */
static void sort_files(const char *root, struct words *own, struct words *foreign)
{
	static const char *const names[] = {BENCH_COMMENT, BENCH_FLAME, BENCH_RESULT, BENCH_RUNS};
	struct error ignored = {0};
	struct words files = {0};
	struct str list = {0};
	const char *list_path = join(root, STR(WRITTEN));
	bool has_list = path_is_file(list_path) && file_map(list_path, &list, &ignored);

	for (size_t i = 0; i < COUNT_OF(names); i++)
		list_files(root, names[i], &files);
	for (size_t i = 0; i < files.count; i++)
		words_add(has_list && str_find(list, line_for(root, files.items[i])) ? own
										     : foreign,
			  files.items[i]);
	if (has_list)
		file_unmap(list);
	error_clear(&ignored);
}

/* An empty file may just have been created by a shell's `>`. */
static bool is_free(const char *path)
{
	struct stat status;

	return lstat(path, &status) != 0 || (S_ISREG(status.st_mode) && !status.st_size);
}

static void check_folder(const char *root)
{
	struct words own = {0};
	struct words foreign = {0};

	if (!*root)
		die("-o needs the name of a directory");
	if (access(root, F_OK) == 0 && !path_is_directory(root))
		die("%s is not a directory; -o takes one, and `--format markdown > FILE` saves the "
		    "comment alone",
		    root);
	sort_files(root, &own, &foreign);
	for (size_t i = 0; i < foreign.count; i++) {
		const char *path = join(root, str_of(foreign.items[i]));

		if (!str_starts(str_of(foreign.items[i]), BENCH_RUNS "/") && !is_free(path))
			die("%s was edited, or not written by xt-bench; move it, or give another "
			    "directory",
			    path);
	}
}

void bench_folder_open(struct bench_folder *folder, const char *path)
{
	const char *temporary = getenv("TMPDIR");
	const char *parent = path ? path : str_of(temporary).size ? temporary : "/tmp";

	if (path)
		check_folder(path);
	folder->path = path;
	folder->draft = format_new("%s/" WRITTEN "-XXXXXX", parent);
	if ((path && !make_parents(folder->draft)) || !mkdtemp(folder->draft))
		die("cannot write in %s: %s", parent, strerror(errno));
}

const char *bench_folder_run(const struct bench_folder *folder, const char *side, size_t number)
{
	return lasting(format_new("%s/" BENCH_RUNS "/%s-%zu", folder->draft, side, number));
}

static _Noreturn void cannot_write(const struct bench_folder *folder, const char *name)
{
	int cause = errno;

	remove_tree(folder->draft);
	die("cannot write %s: %s", join(folder->path, str_of(name)), strerror(cause));
}

void bench_folder_begin(struct bench_folder *folder, const char *name)
{
	int fd = open(join(folder->draft, str_of(name)), O_WRONLY | O_CREAT | O_EXCL, 0666);

	if (fd < 0)
		cannot_write(folder, name);
	output_flush();
	folder->real_output = dup(STDOUT_FILENO);
	dup2(fd, STDOUT_FILENO);
	close(fd);
}

void bench_folder_end(struct bench_folder *folder)
{
	output_flush();
	dup2(folder->real_output, STDOUT_FILENO);
	close(folder->real_output);
}

/* Also removes the folders that this leaves empty. */
static void remove_file(const char *root, const char *name)
{
	unlink(join(root, str_of(name)));
	for (struct str rest = str_of(name); str_find(rest, STR("/"));) {
		rest = str_between(name, str_find_last(rest, STR("/")));
		rmdir(join(root, rest));
	}
}

void bench_folder_commit(const struct bench_folder *folder)
{
	const char *root = folder->path;
	struct words own = {0};
	struct words foreign = {0};
	struct words drafts = {0};
	struct buf list = {0};

	sort_files(root, &own, &foreign);
	for (size_t i = 0; i < own.count; i++)
		remove_file(root, own.items[i]);
	list_files(folder->draft, "", &drafts);
	for (size_t i = 0; i < drafts.count; i++) {
		const char *name = drafts.items[i];
		const char *path = join(root, str_of(name));

		if (!is_free(path) && strchr(name, '/')) {
			note("%s was edited, so it stays as it is", path);
			continue;
		}
		errno = EEXIST;
		if (!is_free(path) || !make_parents(path) ||
		    rename(join(folder->draft, str_of(name)), path) != 0)
			cannot_write(folder, name);
		buf_add(&list, line_for(root, name));
	}

	const char *draft = join(folder->draft, STR(WRITTEN));
	int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL, 0666);

	if (fd < 0 || !write_all(fd, buf_str(&list)) || close(fd) != 0 ||
	    rename(draft, join(root, STR(WRITTEN))) != 0)
		cannot_write(folder, WRITTEN);
	buf_free(&list);
}

void bench_folder_close(struct bench_folder *folder)
{
	remove_tree(folder->draft);
	free(folder->draft);
}
