/* Tells xt's own files in a run directory from the user's, which are never removed. */
#ifndef XT_RECORD_CARRY_OVER_H
#define XT_RECORD_CARRY_OVER_H

#include "input/run_dir.h"

/*
 * Lists xt's files that have no fixed name, as the metadata's key "files". In a folder that
 * `is_private`, nobody else has written.
 */
void own_files_list(json_t *metadata, const char *folder, bool is_private);
/* Removes what xt wrote into a folder that it has just made. False if other files are left. */
bool own_files_remove(const char *folder);

/*
 * Empties and removes the run directory `from`. Its recording is deleted, and the user's files move
 * to the same places in `to`. Those that would be taken for part of the new run move to a new
 * folder there, "earlier". So does all of a bundle, under `name`. On an error the rest stays.
 */
bool carry_over(const char *from, const char *to, struct str name, struct error *error);

#endif
