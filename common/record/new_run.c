#include "record/new_run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/program.h"
#include "base/secrets.h"
#include "base/tree.h"
#include "base/utf8.h"
#include "record/carry_over.h"

enum { LONGEST_LABEL_IN_NAME = 60 };

/* Only what needs no quotes in a shell or a makefile. */
static void add_label(struct buf *name, const char *label)
{
	size_t limit = name->size + LONGEST_LABEL_IN_NAME;
	bool gap = true;

	for (; label && *label && name->size < limit; label++) {
		char lower = (char)(*label | 0x20);
		bool plain = is_digit(*label) || (lower >= 'a' && lower <= 'z') || *label == '_';

		if (plain && gap)
			buf_add_char(name, '-');
		if (plain)
			buf_add_char(name, *label);
		gap = !plain;
	}
}

static char *name_by_time(const char *label, bool make)
{
	time_t now = time(NULL);
	struct buf stem = {0};
	struct tm parts = {0};

	localtime_r(&now, &parts);
	buf_printf(&stem, "run-%04d%02d%02d-%02d%02d%02d", parts.tm_year + 1900, parts.tm_mon + 1,
		   parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
	add_label(&stem, secrets_mask_label(label));

	char *path = path_unused(buf_cstr(&stem), make);

	buf_free(&stem);
	return path;
}

char *new_run_name(const char *path, const char *label)
{
	struct str name = str_of(path);

	while (name.size > 1 && str_ends(name, "/"))
		name.size--;
	return path ? str_dup(name) : name_by_time(label, false);
}

static bool holds(const char *folder, const char *name)
{
	char *path = format_new("%s/%s", folder, name);
	bool found = path_exists(path);

	free(path);
	return found;
}

/* One such file alone could be in a user's own folder by chance. */
static bool looks_like_bundle(const char *path)
{
	int signs = str_ends(str_of(path), ".trace") + holds(path, "form.template") +
		    holds(path, "corespace") + holds(path, "instrument_data");

	return signs >= 2;
}

static bool may_replace(const char *path, struct error *error)
{
	return path_is_run_dir(path) || looks_like_bundle(path) ||
	       fail(error,
		    "%s: it exists, and is neither a run directory nor a bundle, so it is not "
		    "replaced; choose another -o",
		    path);
}

static char *make_beside(const char *path, const char *suffix)
{
	char *stem = format_new("%s.%s", path, suffix);
	char *made = path_unused(stem, true);

	free(stem);
	return made;
}

static bool make_folder(struct new_run *run, bool replace, struct error *error)
{
	if (make_parents(run->path) && mkdir(run->path, 0777) == 0) {
		run->folder = str_dup(str_of(run->path));
	} else if (errno == EEXIST) {
		if (!may_replace(run->path, error))
			return false;
		if (!replace)
			return fail(error,
				    "%s: it exists; choose another -o, or replace it with -f",
				    run->path);
		run->replaced = realpath(run->path, NULL);
		run->folder = run->replaced ? make_beside(run->replaced, "new") : NULL;
		if (run->folder)
			copy_permissions(run->replaced, run->folder);
	}
	return run->folder ||
	       fail(error, "%s: cannot make the folder: %s", run->path, strerror(errno));
}

struct new_run *new_run_begin(const char *path, const char *label, bool replace,
			      struct error *error)
{
	struct new_run *run = NEW(struct new_run);

	run->metadata = json_pack("{sssi}", "format", RUN_FORMAT, "version", RUN_VERSION);
	new_run_set_text(run, "label", secrets_mask_label(label));
	if (path) {
		run->path = new_run_name(path, NULL);
		make_folder(run, replace, error);
	} else if ((run->folder = name_by_time(label, true))) {
		run->path = str_dup(str_of(run->folder));
	} else {
		fail(error, "cannot make a folder here: %s; name a place with -o", strerror(errno));
	}
	if (run->folder && new_run_save(run, error))
		return run;
	if (run->folder)
		new_run_discard(run);
	new_run_free(run);
	return NULL;
}

char *new_run_file(const struct new_run *run, const char *name)
{
	return format_new("%s/%s", run->folder, name);
}

int new_run_create(const struct new_run *run, const char *name, struct error *error)
{
	char *path = new_run_file(run, name);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0)
		fail(error, "%s: %s", path, strerror(errno));
	free(path);
	return fd;
}

json_t *json_of_text(struct str text)
{
	struct buf valid = {0};

	while (text.size) {
		uint32_t code;
		size_t size = text.data[0] ? utf8_decode(text, &code) : 0;

		buf_add(&valid, size ? (struct str){text.data, size} : STR(UTF8_REPLACEMENT));
		text = str_skip(text, size ? size : 1);
	}

	json_t *string = json_string(buf_cstr(&valid));

	buf_free(&valid);
	return string;
}

void new_run_set_text(struct new_run *run, const char *key, const char *text)
{
	if (text)
		json_object_set_new(run->metadata, key, json_of_text(str_of(text)));
}

void new_run_set_number(struct new_run *run, const char *key, int64_t number)
{
	json_object_set_new(run->metadata, key, json_integer(number));
}

void new_run_set_date(struct new_run *run, const char *key, int64_t ns)
{
	struct buf text = {0};

	buf_add_date(&text, ns, 6);
	new_run_set_text(run, key, buf_cstr(&text));
	buf_free(&text);
}

bool new_run_save(const struct new_run *run, struct error *error)
{
	int fd = new_run_create(run, RUN_METADATA ".new", error);

	if (fd < 0)
		return false;

	char *draft = new_run_file(run, RUN_METADATA ".new");
	char *path = new_run_file(run, RUN_METADATA);
	bool written =
		json_dumpfd(run->metadata, fd, JSON_INDENT(2)) == 0 && write_all(fd, STR("\n"));
	bool saved = close(fd) == 0 && written && rename(draft, path) == 0;

	if (!saved) {
		fail(error, "%s: %s", path, strerror(errno));
		unlink(draft);
	}
	free(draft);
	free(path);
	return saved;
}

static void keep_users_files(const struct new_run *run, const char *old)
{
	struct error error = {0};

	if (!carry_over(old, run->replaced, path_base(str_of(run->replaced)), &error))
		note("some files of the earlier run stay in %s: %s", old, error.message);
	error_clear(&error);
}

/*
 * The old one is moved aside first, so that at any moment one of the two is whole. The user's files
 * are only ever renamed, so wherever this is killed, each is in the run or in PATH.old.
 */
static bool take_place(struct new_run *run, struct error *error)
{
	bool occupied = path_exists(run->replaced);

	if (occupied && !may_replace(run->replaced, error))
		return false;

	char *old = make_beside(run->replaced, "old");
	bool aside = old && (!occupied || rename(run->replaced, old) == 0);
	bool placed = aside && rename(run->folder, run->replaced) == 0;

	if (!placed)
		fail(error, "%s: cannot replace it: %s", run->path, strerror(errno));
	if (placed && occupied)
		keep_users_files(run, old);
	else if (aside && occupied)
		rename(old, run->replaced);
	else if (old)
		rmdir(old);
	free(old);
	return placed;
}

bool new_run_commit(struct new_run *run, struct error *error)
{
	if (!new_run_save(run, error) ||
	    !own_files_list(run->metadata, run->folder, run->replaced != NULL, error))
		return false;
	if (!run->replaced)
		return true;
	if (!take_place(run, error)) {
		error_prefix(error, "the new run stays in %s", run->folder);
		return false;
	}
	free(run->folder);
	run->folder = run->replaced;
	run->replaced = NULL;
	return true;
}

void new_run_discard(struct new_run *run)
{
	if (own_files_remove(run->folder))
		return;
	new_run_set_aside(run);
	note("the files that xt did not write stay in %s", run->folder);
}

void new_run_set_aside(struct new_run *run)
{
	char *aside = make_beside(run->path, "failed");

	if (aside && rename(run->folder, aside) == 0) {
		free(run->folder);
		run->folder = aside;
	} else {
		free(aside);
	}
}

void new_run_free(struct new_run *run)
{
	if (!run)
		return;
	json_decref(run->metadata);
	free(run->path);
	free(run->folder);
	free(run->replaced);
	free(run);
}
