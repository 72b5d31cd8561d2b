#include "bench/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/program.h"
#include "base/written.h"

#define WRITTEN ".xt-bench"

static const char *const results[] = {BENCH_COMMENT, BENCH_FLAME, BENCH_RESULT};

/* An empty file may just have been created by a shell's `>`. */
static bool is_free(const char *path)
{
	struct stat status;

	return lstat(path, &status) != 0 || (S_ISREG(status.st_mode) && !status.st_size);
}

static void check_folder(const char *root)
{
	if (!*root)
		die("-o needs the name of a directory");
	if (access(root, F_OK) == 0 && !path_is_directory(root))
		die("%s is not a directory; -o takes one, and `--format markdown > FILE` saves the "
		    "comment alone",
		    root);

	struct written written = written_read(root, WRITTEN);
	const char *foreign = NULL;

	if (path_exists(tree_path(root, BENCH_RUNS)) && !tree_is_folder(root, BENCH_RUNS))
		foreign = BENCH_RUNS;
	for (size_t i = 0; i < COUNT_OF(results) && !foreign; i++)
		if (!is_free(tree_path(root, results[i])) &&
		    written_state(&written, results[i]) != WRITTEN_AND_UNCHANGED)
			foreign = results[i];
	written_free(&written);
	if (foreign)
		die("%s was edited, or not written by xt-bench; move it, or give another directory",
		    tree_path(root, foreign));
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
	die("cannot write %s: %s", tree_path(folder->path, name), strerror(cause));
}

void bench_folder_begin(struct bench_folder *folder, const char *name)
{
	int fd = open(tree_path(folder->draft, name), O_WRONLY | O_CREAT | O_EXCL, 0666);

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

/* The results in `root`, and each of its runs. A run is only ever removed or moved whole. */
static struct words list_parts(const char *root, struct error *error)
{
	struct words parts = {0};
	struct names runs = {0};

	for (size_t i = 0; i < COUNT_OF(results); i++)
		if (path_exists(tree_path(root, results[i])))
			words_add(&parts, results[i]);
	if (tree_is_folder(root, BENCH_RUNS))
		tree_add_entries(&runs, root, BENCH_RUNS, error);
	error_prefix(error, "%s", tree_path(root, BENCH_RUNS));
	for (size_t i = 0; i < runs.count; i++)
		words_add(&parts, str_keep(str_of(runs.items[i])).data);
	names_free(&runs);
	return parts;
}

/* An edited run moves even if its name is not needed, or it would pass for one of the new runs. */
static void clear_results(const struct bench_folder *folder, struct error *error)
{
	const char *root = folder->path;
	struct written written = written_read(root, WRITTEN);
	struct words parts = list_parts(root, error);
	struct words kept = {0};

	for (size_t i = 0; i < parts.count; i++) {
		const char *path = tree_path(root, parts.items[i]);
		const char *draft = tree_path(folder->draft, parts.items[i]);
		enum written_state state = written_state(&written, parts.items[i]);

		copy_permissions(path, draft);
		if (state == WRITTEN_AND_UNCHANGED || (path_exists(draft) && is_free(path)))
			remove_tree(path);
		else if (!is_free(path) && (state == WRITTEN_AND_EDITED || path_exists(draft)))
			words_add(&kept, parts.items[i]);
	}
	written_free(&written);

	const char *earlier = earlier_keep(root, root, kept, error);

	if (earlier)
		note("what was edited in the earlier result is kept in %s", earlier);
}

void bench_folder_commit(const struct bench_folder *folder)
{
	struct error error = {0};
	struct words parts = list_parts(folder->draft, &error);

	if (!error.message && written_save(folder->draft, WRITTEN, parts, &error))
		clear_results(folder, &error);
	words_add(&parts, WRITTEN);
	for (size_t i = 0; i < parts.count && !error.message; i++)
		tree_move(folder->draft, folder->path, parts.items[i], &error);
	/* It is left empty if this result has no runs. */
	rmdir(tree_path(folder->path, BENCH_RUNS));
	if (error.message)
		remove_tree(folder->draft);
	die_on(&error);
}

void bench_folder_close(struct bench_folder *folder)
{
	remove_tree(folder->draft);
	free(folder->draft);
}
