/*
 * A run directory, as xt-run(5) lays it out. What these return lasts as long as the program. Errors
 * leave its own path out.
 */
#ifndef XT_INPUT_RUN_DIR_H
#define XT_INPUT_RUN_DIR_H

#include <jansson.h>

#include "base/error.h"
#include "table/toc.h"

#define RUN_METADATA "metadata.json"
#define RUN_COMMAND "command.txt"
#define RUN_SNAPSHOTS "snapshots.ndjson"
#define RUN_FORMAT "xt-run"
enum { RUN_VERSION = 1 };

/* The folders for the launched binary with its debug information, and for xctrace's exports. */
#define RUN_BINARIES "binary"
#define RUN_EXPORTS "exports"

struct run_dir {
	const char *path;
	json_t *metadata; /* an object */
};

/* Whether it is a folder whose metadata says that it is one, in any version. */
bool path_is_run_dir(const char *path);

/* Each is read once. NULL, with no error, if the path is something else. */
const struct run_dir *run_dir_at(const char *path, struct error *error);

/* The text under that key of the metadata, or NULL. */
const char *run_dir_text(const struct run_dir *run, const char *key);
/* The path of the file that such a key names, or NULL. It lies in the directory. */
const char *run_dir_file(const struct run_dir *run, const char *key);

/* The folder of the binaries that it keeps. NULL if there is none, or `run` is NULL. */
const char *run_dir_binaries(const struct run_dir *run);
/*
 * Where the export of a table is kept, which may be gzipped; or with NULL that of the table of
 * contents.
 */
const char *run_dir_export_path(const char *directory, const struct toc_table *table);

#endif
