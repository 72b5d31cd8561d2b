#include "record/leftovers.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/date.h"
#include "base/intern.h"
#include "base/program.h"
#include "record/processes.h"

const char *users_temp_folder(void)
{
	static const char *folder;
	struct str set = str_of(getenv("TMPDIR"));

	if (!folder)
		folder = set.size ? str_keep(set).data : "/tmp";
	return folder;
}

static bool is_among(const struct names *paths, const char *path)
{
	for (size_t i = 0; i < paths->count; i++)
		if (strcmp(paths->items[i], path) == 0)
			return true;
	return false;
}

static void add_from(struct names *paths, const char *folder)
{
	char *real = realpath(folder, NULL);
	struct error ignored = {0};
	struct names names = {0};

	if (!real)
		return;
	directory_list(real, &names, &ignored);
	for (size_t i = 0; i < names.count; i++) {
		struct str name = str_of(names.items[i]);

		if (!(str_starts(name, "instruments") && str_ends(name, ".ktrace")) &&
		    !str_starts(name, "xrtmp__"))
			continue;

		char *path = format_new("%s/%s", real, name.data);

		if (!is_among(paths, path))
			LIST_PUSH(*paths, path);
		else
			free(path);
	}
	names_free(&names);
	error_clear(&ignored);
	free(real);
}

static struct names list_shared(void)
{
	struct names paths = {0};

	add_from(&paths, users_temp_folder());
#ifdef _CS_DARWIN_USER_TEMP_DIR
	char folder[PATH_MAX];

	if (confstr(_CS_DARWIN_USER_TEMP_DIR, folder, sizeof(folder)))
		add_from(&paths, folder);
#endif
	return paths;
}

bool leftovers_watch(struct leftovers *leftovers, struct error *error)
{
	char *folder = format_new("%s/xt-record-XXXXXX", users_temp_folder());

	if (!mkdtemp(folder)) {
		fail(error, "cannot make a folder in %s: %s; set TMPDIR to a writable folder",
		     users_temp_folder(), strerror(errno));
		free(folder);
		return false;
	}
	*leftovers = (struct leftovers){folder, list_shared(), .began = steady_now()};
	setenv("TMPDIR", folder, 1);
	return true;
}

/* An entry may be a folder. */
static bool is_in_use(const char *entry, const struct names *open_files)
{
	for (size_t i = 0; i < open_files->count; i++) {
		const char *path = open_files->items[i];

		if (str_starts(str_of(path), entry) && strchr("/", path[strlen(entry)]))
			return true;
	}
	return false;
}

void leftovers_look(struct leftovers *leftovers, pid_t recorder)
{
	int64_t now = steady_now();

	if (!leftovers->own_folder || now < leftovers->next_look)
		return;

	struct names shared = list_shared();
	struct names open_files = {0};

	for (size_t i = 0; i < shared.count; i++) {
		const char *entry = shared.items[i];

		if (is_among(&leftovers->before, entry) || is_among(&leftovers->own, entry))
			continue;
		if (!open_files.count)
			open_files = processes_files_of_family(recorder);
		if (is_in_use(entry, &open_files))
			LIST_PUSH(leftovers->own, str_dup(str_of(entry)));
	}
	names_free(&open_files);
	names_free(&shared);

	/* Looks less and less often, so as not to disturb the recorded program. */
	int64_t pause = (now - leftovers->began) / 8;

	leftovers->next_look = now + (pause < 2 * NS_PER_SECOND ? pause : 2 * NS_PER_SECOND);
}

static void remove_or_say(const char *path)
{
	if (!remove_tree(path))
		note("cannot remove %s: %s", path, strerror(errno));
}

void leftovers_remove(struct leftovers *leftovers)
{
	if (!leftovers->own_folder)
		return;

	struct names after = list_shared();

	setenv("TMPDIR", users_temp_folder(), 1);
	remove_or_say(leftovers->own_folder);
	for (size_t i = 0; i < after.count; i++)
		if (is_among(&leftovers->own, after.items[i]))
			remove_or_say(after.items[i]);
		else if (!is_among(&leftovers->before, after.items[i]))
			note("%s is new, but may be another recording's; remove it once none is "
			     "running",
			     after.items[i]);
	names_free(&after);
	names_free(&leftovers->before);
	names_free(&leftovers->own);
	free(leftovers->own_folder);
	leftovers->own_folder = NULL;
}
