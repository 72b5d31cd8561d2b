/* The exports that let a machine without xctrace read all of a run directory's bundle. */
#ifndef XT_RECORD_KEEP_EXPORTS_H
#define XT_RECORD_KEEP_EXPORTS_H

#include "bundle/bundle.h"
#include "record/new_run.h"

/* Exports the table of contents, keeps it less the environment, and reads it into `toc`. */
bool keep_toc(const struct new_run *run, const char *trace, struct toc *toc, struct error *error);

/* Keeps the tables that xt cannot take from `bundle`, which may be NULL. Failures are noted. */
void keep_exports(const struct new_run *run, const char *trace, struct bundle *bundle,
		  const struct toc_run *listed);

#endif
