#include "base/tree.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/intern.h"

const char *tree_path(const char *root, const char *name)
{
	return lasting(format_new("%s%s%s", root, *root && *name ? "/" : "", name));
}

bool tree_is_folder(const char *root, const char *name)
{
	struct stat status;

	return lstat(tree_path(root, name), &status) == 0 && S_ISDIR(status.st_mode);
}

bool tree_add_entries(struct names *to, const char *root, const char *name, struct error *error)
{
	struct names entries;
	bool listed = directory_list(tree_path(root, name), &entries, error);

	for (size_t i = 0; i < entries.count; i++)
		LIST_PUSH(*to, str_dup(str_of(tree_path(name, entries.items[i]))));
	names_free(&entries);
	return listed;
}

bool tree_add_all(struct names *to, const char *root, const char *name)
{
	struct error unreadable = {0};
	bool whole = true;

	LIST_PUSH(*to, str_dup(str_of(name)));
	for (size_t i = to->count - 1; i < to->count; i++)
		if (tree_is_folder(root, to->items[i]))
			whole &= tree_add_entries(to, root, to->items[i], &unreadable);
	error_clear(&unreadable);
	return whole;
}

void copy_permissions(const char *from, const char *to)
{
	struct stat old;
	struct stat new;

	if (lstat(from, &old) != 0 || lstat(to, &new) != 0 || S_ISLNK(old.st_mode) ||
	    (old.st_mode & S_IFMT) != (new.st_mode &S_IFMT))
		return;

	mode_t mode = S_ISDIR(old.st_mode) ? (old.st_mode & 07777) | S_IRWXU : old.st_mode & 0777;

	/* Another group must not gain what only the old one had. */
	if (old.st_gid != new.st_gid && chown(to, (uid_t)-1, old.st_gid) != 0)
		mode &= new.st_mode | (mode_t)~S_IRWXG;
	chmod(to, mode);
}

bool tree_move(const char *from, const char *to, const char *name, struct error *error)
{
	for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
		const char *parent = lasting(str_dup(str_between(name, slash)));

		if (mkdir(tree_path(to, parent), 0777) == 0)
			copy_permissions(tree_path(from, parent), tree_path(to, parent));
	}
	return rename(tree_path(from, name), tree_path(to, name)) == 0 ||
	       fail(error, "cannot move %s: %s", tree_path(from, name), strerror(errno));
}
