#include "report/dir.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "base/written.h"
#include "report/mark.h"

static const char *const names[REPORT_FILES] = {REPORT_STEM "-timeline.svg",
						REPORT_STEM "-flame.svg", REPORT_STEM ".md"};

/*
 * The files have no names until the commit, so they are never left behind, however the program
 * ends.
 */
static int contents[REPORT_FILES] = {-1, -1, -1};
static int real_output = -1;

const char *report_file_name(enum report_file file)
{
	return names[file];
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
		const char *path = tree_path(directory, names[file]);
		enum authorship authorship = report_authorship(path);

		/* An empty file may just have been created by a shell's `>`. */
		if (authorship == NOT_A_REPORT && lstat(path, &status) == 0 &&
		    (status.st_size || !S_ISREG(status.st_mode)))
			die("%s was not written by xt-report; move it, or give another directory",
			    path);
		if (authorship == REPORT_EDITED)
			die("%s was edited after xt-report wrote it; move or remove it, or give "
			    "another directory",
			    path);
	}
}

static void end_file(void)
{
	struct error error = {0};
	struct str content;

	output_flush();
	if (real_output < 0)
		return;
	file_map_open(STDOUT_FILENO, &content, &error);
	error_prefix(&error, "a temporary file");
	die_on(&error);
	report_mark_add(&output, content);
	file_unmap(content);
	output_flush();
}

void report_dir_begin(enum report_file file)
{
	struct error error = {0};

	end_file();
	if (real_output < 0)
		real_output = dup(STDOUT_FILENO);
	contents[file] = temp_file_open(&error);
	die_on(&error);
	dup2(contents[file], STDOUT_FILENO);
}

static char *draft_in(const char *directory, size_t file)
{
	return format_new("%s/.%s.%ld", directory, names[file], (long)getpid());
}

static void write_draft(const char *directory, size_t file, struct error *error)
{
	char *draft = draft_in(directory, file);
	int fd = make_parents(draft) ? open(draft, O_WRONLY | O_CREAT | O_EXCL, 0666) : -1;

	if (fd >= 0)
		copy_permissions(tree_path(directory, names[file]), draft);
	lseek(contents[file], 0, SEEK_SET);
	if (fd < 0 || !copy_rest(contents[file], fd) || close(fd) != 0)
		fail(error, "cannot write in %s: %s", directory, strerror(errno));
	close(contents[file]);
	free(draft);
}

/* Its files stay together, so that the document still finds its pictures. */
static void keep_unchecked_report(const char *directory, struct error *error)
{
	struct words unchecked = {0};

	for (size_t file = 0; file < REPORT_FILES; file++)
		if (report_authorship(tree_path(directory, names[file])) == REPORT_WITHOUT_CHECKSUM)
			words_add(&unchecked, names[file]);

	const char *folder = earlier_keep(directory, directory, unchecked, error);

	if (folder)
		note("the report of an older xt may have been edited, so it is kept in %s; it may "
		     "hold the program's arguments, with any credentials",
		     folder);
}

void report_dir_commit(const char *directory)
{
	struct error error = {0};
	sigset_t all;
	sigset_t before;

	end_file();
	dup2(real_output, STDOUT_FILENO);
	close(real_output);
	/* Again, since reading a large recording leaves time for an edit. */
	report_dir_check(directory);
	/* Signals are blocked while there are drafts. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	for (size_t file = 0; file < REPORT_FILES && !error.message; file++)
		if (contents[file] >= 0)
			write_draft(directory, file, &error);
	keep_unchecked_report(directory, &error);
	for (size_t file = 0; file < REPORT_FILES; file++) {
		char *draft = draft_in(directory, file);
		const char *path = tree_path(directory, names[file]);

		if (!error.message && contents[file] < 0)
			unlink(path);
		else if (!error.message && rename(draft, path) != 0)
			fail(&error, "cannot write %s: %s", path, strerror(errno));
		unlink(draft);
		free(draft);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	die_on(&error);
}
