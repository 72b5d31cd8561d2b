#include "run/leftovers.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/program.h"
#include "run/new_run.h"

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

	if (real)
		directory_list(real, &names, &ignored);
	for (size_t i = 0; i < names.count; i++) {
		struct str name = str_of(names.items[i]);
		char *path = format_new("%s/%s", real, name.data);
		bool matches = (str_starts(name, "instruments") && str_ends(name, ".ktrace")) ||
			       str_starts(name, "xrtmp__");

		if (matches && !is_among(paths, path))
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
	*leftovers = (struct leftovers){folder, list_shared()};
	setenv("TMPDIR", folder, 1);
	return true;
}

void leftovers_remove(struct leftovers *leftovers)
{
	if (!leftovers->own_folder)
		return;

	struct names after = list_shared();

	setenv("TMPDIR", users_temp_folder(), 1);
	if (!remove_tree(leftovers->own_folder))
		note("cannot remove %s: %s", leftovers->own_folder, strerror(errno));
	for (size_t i = 0; i < after.count; i++)
		if (!is_among(&leftovers->before, after.items[i]))
			note("%s is new, but may be another recording's; remove it once none is "
			     "running",
			     after.items[i]);
	names_free(&after);
	names_free(&leftovers->before);
	free(leftovers->own_folder);
	leftovers->own_folder = NULL;
}
