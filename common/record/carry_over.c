#include "record/carry_over.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/options.h"
#include "base/program.h"
#include "report/dir.h"
#include "report/mark.h"

#define FILES_KEY "files"

/* A file of such a name is xt's if the metadata has that key, with the name or with any value. */
static const struct {
	const char *name;
	const char *key;
	bool is_named;
} fixed_names[] = {
	{RUN_METADATA, "format", false},
	{RUN_METADATA ".new", "format", false},
	{RUN_COMMAND, "recorder", false},
	{"recorder.log", "recorder", false},
	{RUN_SNAPSHOTS, "snapshots", true},
	{"recording.trace", "recording", true},
	{"sample.txt", "recording", true},
	{"perf.txt", "recording", true},
	/* A good run does not keep this, so there it is the user's. */
	{"perf.data", "recording", true},
	{RUN_EXPORTS "/toc.xml", "recorder", false},
};

/* What lies in these is read as part of the run, whoever put it there. */
static bool is_in_run_data(const char *name)
{
	struct str rest = str_of(name);
	struct str first = str_cut(&rest, '/');

	return str_is(first, RUN_BINARIES) || str_is(first, RUN_EXPORTS);
}

static bool has_fixed_name(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(fixed_names); i++)
		if (strcmp(name, fixed_names[i].name) == 0)
			return true;
	return false;
}

static const char *path_in(const char *folder, const char *name)
{
	return lasting(format_new("%s/%s", folder, name));
}

/* A link to a folder is none. */
static bool is_real_folder(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Adds the entries of the folder `name` within `root`, as paths from there. "" is the root. */
static void add_entries(struct names *to, const char *root, const char *name, struct error *error)
{
	struct names entries;

	directory_list(path_in(root, name), &entries, error);
	for (size_t i = 0; i < entries.count; i++)
		LIST_PUSH(*to, format_new("%s%s%s", name, *name ? "/" : "", entries.items[i]));
	names_free(&entries);
}

void own_files_list(json_t *metadata, const char *folder, bool is_private)
{
	struct error unreadable = {0};
	struct names names = {0};
	json_t *files = json_array();

	add_entries(&names, folder, "", &unreadable);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];

		if (has_fixed_name(name) || !(is_private || is_in_run_data(name)))
			continue;
		if (is_real_folder(path_in(folder, name)))
			add_entries(&names, folder, name, &unreadable);
		else
			json_array_append_new(files, json_string(name));
	}
	if (json_array_size(files))
		json_object_set(metadata, FILES_KEY, files);
	json_decref(files);
	names_free(&names);
	error_clear(&unreadable);
}

/* Such as those that were made for the program's output. False if any file is left. */
static bool remove_empty_folders(const char *root)
{
	struct error unreadable = {0};
	struct names names = {0};

	add_entries(&names, root, "", &unreadable);
	for (size_t i = 0; i < names.count; i++)
		if (is_real_folder(path_in(root, names.items[i])))
			add_entries(&names, root, names.items[i], &unreadable);
	for (size_t i = names.count; i--;)
		rmdir(path_in(root, names.items[i]));
	names_free(&names);
	error_clear(&unreadable);
	return rmdir(root) == 0;
}

bool own_files_remove(const char *folder)
{
	for (size_t i = 0; i < COUNT_OF(fixed_names); i++)
		remove_tree(path_in(folder, fixed_names[i].name));
	remove_tree(path_in(folder, RUN_BINARIES));
	remove_tree(path_in(folder, RUN_EXPORTS));
	return remove_empty_folders(folder);
}

struct move {
	const struct run_dir *old;
	const char *to;
	struct intern listed; /* by the old metadata */
	struct names names;   /* all that was looked at; a folder comes before its entries */
	struct words earlier; /* those that cannot keep their places */
};

static void read_list(struct move *move)
{
	json_t *files = json_object_get(move->old->metadata, FILES_KEY);
	struct str target = path_base(str_of(run_dir_text(move->old, "target")));

	for (size_t i = 0; i < json_array_size(files); i++)
		intern_add(&move->listed, str_of(json_string_value(json_array_get(files, i))));
	/* xt 0.1.0 made no list, but its copy of the program has a known name. */
	if (!files && json_object_get(move->old->metadata, "launched"))
		intern_add(&move->listed,
			   str_of(lasting(format_new(RUN_BINARIES "/%.*s", STR_ARG(target)))));
}

static bool is_own(const struct move *move, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(fixed_names); i++) {
		const char *value = run_dir_text(move->old, fixed_names[i].key);

		if (strcmp(name, fixed_names[i].name) == 0)
			return value && (!fixed_names[i].is_named || strcmp(value, name) == 0);
	}
	/* The program's output is removed only where the new run has put its own. */
	return intern_find(&move->listed, str_of(name)) != INTERN_ABSENT &&
	       !is_real_folder(path_in(move->old->path, name)) &&
	       (is_in_run_data(name) || path_exists(path_in(move->to, name)));
}

static bool is_report(const char *path)
{
	return (str_ends(str_of(path), ".md") || str_ends(str_of(path), ".svg")) &&
	       report_authorship(path) != NOT_A_REPORT;
}

/* Whether the entries of this folder may have to go to different places. */
static bool must_enter(const struct move *move, const char *name)
{
	const char *path = path_in(move->old->path, name);
	const char *place = path_in(move->to, name);

	if (!is_real_folder(path) || has_fixed_name(name))
		return false;
	if (is_in_run_data(name) || path_exists(place))
		return is_in_run_data(name) || is_real_folder(place);
	return !str_starts(path_base(str_of(name)), EARLIER) && !path_is_run_dir(path) &&
	       is_report(path_in(path, report_file_name(REPORT_DOCUMENT)));
}

static bool move_to(const char *path, const char *place, struct error *error)
{
	return (make_parents(place) && rename(path, place) == 0) ||
	       fail(error, "cannot move %s: %s", path, strerror(errno));
}

static void sort_entry(struct move *move, const char *name, struct error *error)
{
	const char *path = path_in(move->old->path, name);
	const char *place = path_in(move->to, name);
	struct stat status;

	if (is_own(move, name)) {
		remove_tree(path);
	} else if (must_enter(move, name)) {
		if (!is_in_run_data(name) && stat(path, &status) == 0)
			mkdir(place, status.st_mode & 0777);
		add_entries(&move->names, move->old->path, name, error);
	} else if (is_in_run_data(name) || path_exists(place) || is_report(path)) {
		words_add(&move->earlier, name);
	} else {
		move_to(path, place, error);
	}
}

static const char *make_earlier(const char *to, struct error *error)
{
	const char *folder = lasting(path_unused(path_in(to, EARLIER), true));

	if (folder)
		note("what belongs to the earlier run is kept in %s", folder);
	else
		fail(error, "cannot make a folder in %s: %s", to, strerror(errno));
	return folder;
}

static void move_run(struct move *move, struct error *error)
{
	const char *from = move->old->path;

	read_list(move);
	add_entries(&move->names, from, "", error);
	for (size_t i = 0; i < move->names.count && !error->message; i++)
		sort_entry(move, move->names.items[i], error);

	const char *earlier =
		move->earlier.count && !error->message ? make_earlier(move->to, error) : NULL;

	for (size_t i = 0; i < move->earlier.count && !error->message; i++)
		move_to(path_in(from, move->earlier.items[i]),
			path_in(earlier, move->earlier.items[i]), error);
	for (size_t i = move->names.count; i--;)
		rmdir(path_in(from, move->names.items[i]));
	if (!error->message && rmdir(from) != 0)
		fail(error, "%s", strerror(errno));
}

bool carry_over(const char *from, const char *to, struct str name, struct error *error)
{
	struct error unknown_version = {0};
	struct move move = {run_dir_at(from, &unknown_version), to};

	if (move.old) {
		move_run(&move, error);
	} else {
		const char *earlier = make_earlier(to, error);

		if (earlier)
			move_to(from, path_in(earlier, lasting(str_dup(name))), error);
	}
	error_clear(&unknown_version);
	intern_free(&move.listed);
	names_free(&move.names);
	return !error->message;
}
