/*
 * Making a run directory: begin, write files, commit, free. What it is to replace stays untouched
 * until the commit. Errors name the path.
 */
#ifndef XT_RECORD_NEW_RUN_H
#define XT_RECORD_NEW_RUN_H

#include <stdint.h>

#include "input/run_dir.h"

struct new_run {
	char *path;	  /* where it is once committed */
	char *folder;	  /* where its files are now */
	char *replaced;	  /* the real path of what it is yet to replace, or NULL */
	json_t *metadata; /* starts with the format, version and label */
};

/* `path` without slashes at its end; for NULL, an unused name from the time and label. To free. */
char *new_run_name(const char *path, const char *label);

/*
 * Makes the folder, its parents and a first metadata file. `path` and `label` may be NULL. A path
 * that exists is refused, unless `replace` is set and it is a run directory or a bundle.
 */
struct new_run *new_run_begin(const char *path, const char *label, bool replace,
			      struct error *error);
/* The path of a file in it, to be freed. */
char *new_run_file(const struct new_run *run, const char *name);
/* Opens a new file in it for writing, or returns -1. Children do not inherit it. */
int new_run_create(const struct new_run *run, const char *name, struct error *error);

/* A JSON string of any bytes: those that are not UTF-8 are replaced. */
json_t *json_of_text(struct str text);
/* These set a key of the metadata. A NULL text sets nothing. */
void new_run_set_text(struct new_run *run, const char *key, const char *text);
void new_run_set_number(struct new_run *run, const char *key, int64_t number);
void new_run_set_date(struct new_run *run, const char *key, int64_t ns);
/* Writes the metadata, all or nothing. */
bool new_run_save(const struct new_run *run, struct error *error);

/* Saves the metadata, and puts the folder in the place of what it replaces; see carry_over. */
bool new_run_commit(struct new_run *run, struct error *error);
/* In place of a commit: removes the folder, or sets it aside if others wrote into it. */
void new_run_discard(struct new_run *run);
/* Or keeps it out of the way, as PATH.failed; `folder` then says where. */
void new_run_set_aside(struct new_run *run);
void new_run_free(struct new_run *run);

#endif
