#include "record/carry_over.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/program.h"
#include "base/written.h"
#include "report/dir.h"
#include "report/mark.h"

#define LIST_NAME ".xt-run"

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
};

/* What lies in these is read as part of the run, whoever put it there. */
static bool is_in_run_data(const char *name)
{
	struct str rest = str_of(name);
	struct str first = str_cut(&rest, '/');

	return str_is(first, RUN_BINARIES) || str_is(first, RUN_EXPORTS);
}

static bool has_fixed_name(const json_t *metadata, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(fixed_names); i++) {
		const char *value =
			json_string_value(json_object_get(metadata, fixed_names[i].key));

		if (strcmp(name, fixed_names[i].name) == 0)
			return value && (!fixed_names[i].is_named || strcmp(value, name) == 0);
	}
	return false;
}

bool own_files_list(const json_t *metadata, const char *folder, bool is_private,
		    struct error *error)
{
	struct names entries = {0};
	struct words own = {0};
	bool listed = tree_add_entries(&entries, folder, "", error);

	for (size_t i = 0; i < entries.count; i++)
		if (is_private || has_fixed_name(metadata, entries.items[i]) ||
		    is_in_run_data(entries.items[i]))
			words_add(&own, entries.items[i]);
	listed = listed && written_save(folder, LIST_NAME, own, error);
	names_free(&entries);
	return listed;
}

/* Such as those that were made for the program's output. False if any file is left. */
static bool remove_empty_folders(const char *root)
{
	struct names names = {0};

	tree_add_all(&names, root, "");
	for (size_t i = names.count; i--;)
		rmdir(tree_path(root, names.items[i]));
	names_free(&names);
	return !path_exists(root);
}

bool own_files_remove(const char *folder)
{
	for (size_t i = 0; i < COUNT_OF(fixed_names); i++)
		remove_tree(tree_path(folder, fixed_names[i].name));
	remove_tree(tree_path(folder, RUN_BINARIES));
	remove_tree(tree_path(folder, RUN_EXPORTS));
	return remove_empty_folders(folder);
}

struct move {
	const struct run_dir *old;
	const char *to;
	struct written written;
	struct names names;   /* all that was looked at; a folder comes before its entries */
	struct words earlier; /* those that cannot keep their places */
};

/* Under any other name, a report is a copy that the user saved. */
static bool is_report(const char *path)
{
	for (enum report_file file = 0; file < REPORT_FILES; file++)
		if (str_is(path_base(str_of(path)), report_file_name(file)))
			return report_authorship(path) != NOT_A_REPORT;
	return false;
}

/* Whether the entries of this folder may have to go to different places. A bundle stays whole. */
static bool must_enter(const struct move *move, const char *name)
{
	const char *path = tree_path(move->old->path, name);

	if (!tree_is_folder(move->old->path, name) || str_ends(str_of(name), ".trace"))
		return false;
	if (is_in_run_data(name) || path_exists(tree_path(move->to, name)))
		return is_in_run_data(name) || tree_is_folder(move->to, name);
	return !str_starts(path_base(str_of(name)), EARLIER) && !path_is_run_dir(path) &&
	       is_report(tree_path(path, report_file_name(REPORT_DOCUMENT)));
}

static void sort_entry(struct move *move, const char *name, struct error *error)
{
	const char *from = move->old->path;
	const char *path = tree_path(from, name);
	const char *place = tree_path(move->to, name);
	/* The program's output makes way only where the new run has put its own. */
	bool makes_way = has_fixed_name(move->old->metadata, name) || is_in_run_data(name) ||
			 path_exists(place);

	if (must_enter(move, name)) {
		if (!is_in_run_data(name))
			mkdir(place, 0700);
		copy_permissions(path, place);
		tree_add_entries(&move->names, from, name, error);
		return;
	}
	/* The copy of a program has the permissions of that program. */
	if (!str_starts(str_of(name), RUN_BINARIES "/"))
		copy_permissions(path, place);
	if (strcmp(name, LIST_NAME) == 0 && move->written.has_list)
		unlink(path);
	else if (makes_way && written_state(&move->written, name) == WRITTEN_AND_UNCHANGED)
		remove_tree(path);
	else if (makes_way || is_report(path))
		words_add(&move->earlier, name);
	else
		tree_move(from, move->to, name, error);
}

static void move_run(const struct run_dir *old, const char *to, struct error *error)
{
	struct move move = {old, to, written_read(old->path, LIST_NAME)};

	tree_add_entries(&move.names, old->path, "", error);
	for (size_t i = 0; i < move.names.count && !error->message; i++)
		sort_entry(&move, move.names.items[i], error);

	const char *earlier = earlier_keep(old->path, to, move.earlier, error);

	if (earlier && move.written.has_list)
		note("what belongs to the earlier run is kept in %s", earlier);
	else if (earlier)
		note("the earlier run has no checksums to show edits, so it is kept in %s; it may "
		     "hold the program's arguments, with any credentials",
		     earlier);
	for (size_t i = move.names.count; i--;)
		rmdir(tree_path(old->path, move.names.items[i]));
	if (!error->message && rmdir(old->path) != 0)
		fail(error, "%s", strerror(errno));
	written_free(&move.written);
	names_free(&move.names);
}

static void move_whole(const char *from, const char *to, struct str name, struct error *error)
{
	const char *earlier = earlier_make(to, error);

	if (earlier && rename(from, tree_path(earlier, str_keep(name).data)) == 0)
		note("what belongs to the earlier run is kept in %s", earlier);
	else if (earlier)
		fail(error, "cannot move %s: %s", from, strerror(errno));
}

bool carry_over(const char *from, const char *to, struct str name, struct error *error)
{
	struct error unknown_version = {0};
	const struct run_dir *old = run_dir_at(from, &unknown_version);

	if (old)
		move_run(old, to, error);
	else
		move_whole(from, to, name, error);
	error_clear(&unknown_version);
	return !error->message;
}
