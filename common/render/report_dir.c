#include "render/report_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"

static const char *const names[REPORT_FILES] = {REPORT_STEM "-timeline.svg",
						REPORT_STEM "-flame.svg", REPORT_STEM ".md"};

static char *drafts[REPORT_FILES];
static int real_output = -1;

const char *report_file_name(enum report_file file)
{
	return names[file];
}

static char *path_in(const char *directory, size_t file)
{
	return format_new("%s/%s", directory, names[file]);
}

static bool file_holds(const char *path, const char *part)
{
	struct error unreadable = {0};
	struct str bytes = {0};
	bool mapped = path_is_file(path) && file_map(path, &bytes, &unreadable);
	bool holds = mapped && str_find(bytes, str_of(part));

	if (mapped)
		file_unmap(bytes);
	error_clear(&unreadable);
	return holds;
}

void report_dir_check(const char *directory)
{
	struct stat status;

	if (!*directory)
		die("-o needs the name of a directory");
	if (stat(directory, &status) == 0 && !S_ISDIR(status.st_mode))
		die("%s is not a directory; -o takes one, and `> FILE` saves the Markdown alone",
		    directory);
	for (size_t file = 0; file < REPORT_FILES; file++) {
		char *path = path_in(directory, file);

		/* An empty one is what a shell's `>` has just made. */
		if (stat(path, &status) == 0 && status.st_size && !file_holds(path, REPORT_MARK))
			die("%s was not written by xt-report; move it, or give another directory",
			    path);
		free(path);
	}
}

static void remove_drafts(struct str message)
{
	(void)message;
	output.size = 0;
	for (size_t file = 0; file < REPORT_FILES; file++)
		if (drafts[file])
			unlink(drafts[file]);
}

static void make_directories(const char *directory)
{
	char *path = format_new("%s/", directory);

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (!path_is_directory(path) && mkdir(path, 0777) != 0 && errno != EEXIST)
			die("cannot make %s: %s", path, strerror(errno));
		*slash = '/';
	}
	free(path);
}

static void end_file(void)
{
	if (real_output >= 0)
		buf_add(&output, STR(REPORT_MARK));
	output_flush();
}

void report_dir_begin(const char *directory, enum report_file file)
{
	char *draft = format_new("%s/.%s.%ld", directory, names[file], (long)getpid());

	end_file();
	if (real_output < 0) {
		make_directories(directory);
		real_output = dup(STDOUT_FILENO);
		output_on_failure(remove_drafts);
	}

	int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL, 0666);

	if (fd < 0)
		die("cannot write in %s: %s", directory, strerror(errno));
	drafts[file] = draft;
	dup2(fd, STDOUT_FILENO);
	close(fd);
}

void report_dir_commit(const char *directory)
{
	end_file();
	dup2(real_output, STDOUT_FILENO);
	close(real_output);
	for (size_t file = 0; file < REPORT_FILES; file++) {
		char *path = path_in(directory, file);

		if (!drafts[file])
			unlink(path);
		else if (rename(drafts[file], path) != 0)
			die("cannot write %s: %s", path, strerror(errno));
		free(path);
		free(drafts[file]);
		drafts[file] = NULL;
	}
}
