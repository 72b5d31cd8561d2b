/* Files and paths. Errors hold the system's cause, and not the file's name. */
#ifndef XT_BASE_FILE_H
#define XT_BASE_FILE_H

#include <stdint.h>

#include "base/error.h"
#include "base/str.h"

/* Maps a regular file for reading. */
bool file_map(const char *path, struct str *bytes, struct error *error);
bool file_map_open(int fd, struct str *bytes, struct error *error);
void file_unmap(struct str bytes);

/* Also true of a link that leads nowhere. */
bool path_exists(const char *path);
bool path_is_directory(const char *path);
bool path_is_file(const char *path);
/* The last component, without any slashes after it. */
struct str path_base(struct str path);

/*
 * `stem`, or that with a number after it: the first that is unused. To be freed. With `make`, a
 * folder is made there, or else the result is NULL and errno is set.
 */
char *path_unused(const char *stem, bool make);

struct names {
	char **items;
	size_t count;
	size_t capacity;
};

/* The entries of a directory in byte order, without "." and "..". */
bool directory_list(const char *path, struct names *names, struct error *error);
void names_free(struct names *names);

/* An empty, unlinked file in $TMPDIR, which vanishes however the program ends; or -1. */
int temp_file_open(struct error *error);

/* These leave the cause of a failure in errno. Past the end of its file, read_at gives zeros. */
bool write_all(int fd, struct str bytes);
bool write_at(int fd, const void *data, size_t size, uint64_t offset);
bool read_at(int fd, void *data, size_t size, uint64_t offset);
/* Copies what is left to read of one file into another. */
bool copy_rest(int from, int to);
/* Removes a file, or a folder with its content, and follows no link. */
bool remove_tree(const char *path);

/* Makes the folders that lead to `path`. False, with errno set, if one cannot be made. */
bool make_parents(const char *path);

#endif
