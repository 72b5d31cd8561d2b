/* The copy of a program that gives a run directory its names and lines after a rebuild. */
#ifndef XT_RECORD_KEEP_BINARY_H
#define XT_RECORD_KEEP_BINARY_H

#include "record/new_run.h"

/*
 * Copies a program and the other images of its application, each with its dSYM or else the object
 * files of its debug map. Failures are noted.
 */
void keep_binary(struct new_run *run, const char *program);

#endif
