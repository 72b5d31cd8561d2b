/*
 * The files under a folder, `root`. A name is a path from there, and "" is the root itself. No link
 * is followed.
 */
#ifndef XT_BASE_TREE_H
#define XT_BASE_TREE_H

#include "base/file.h"

/* Lasts as long as the program. */
const char *tree_path(const char *root, const char *name);
bool tree_is_folder(const char *root, const char *name);

/* Adds the entries of the folder `name`. */
bool tree_add_entries(struct names *to, const char *root, const char *name, struct error *error);
/* Adds `name` and all under it, each folder before its entries. False if a folder is unreadable. */
bool tree_add_all(struct names *to, const char *root, const char *name);

/*
 * Gives `to` the permissions of `from`, and its group where that is allowed, if both are files or
 * both folders. A folder stays open to its owner, so that it can be filled.
 */
void copy_permissions(const char *from, const char *to);
/* Moves `name` to the same place under another root. Folders on the way keep their permissions. */
bool tree_move(const char *from, const char *to, const char *name, struct error *error);

#endif
