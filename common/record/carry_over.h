/* Tells xt's own files in a run directory from the user's, which are never removed. */
#ifndef XT_RECORD_CARRY_OVER_H
#define XT_RECORD_CARRY_OVER_H

#include "input/run_dir.h"

/* Saves the list of xt's files. In a folder that `is_private`, nobody else has written. */
bool own_files_list(const json_t *metadata, const char *folder, bool is_private,
		    struct error *error);
/* Removes what xt wrote into a folder that it has just made. False if other files are left. */
bool own_files_remove(const char *folder);

/*
 * Empties and removes the run directory `from`. What xt wrote is deleted if it is unchanged, and
 * the user's files move to the same places in `to`. What would be taken for part of the new run
 * moves to a new folder there, "earlier". So does all of a bundle, under `name`. On an error the
 * rest stays.
 */
bool carry_over(const char *from, const char *to, struct str name, struct error *error);

#endif
