/* The exports that let a machine without xctrace read all of a run directory's bundle. */
#ifndef XT_RECORD_KEEP_EXPORTS_H
#define XT_RECORD_KEEP_EXPORTS_H

#include "bundle/bundle.h"
#include "record/recorder.h"

/* Exports the table of contents, keeps it less the environment and the arguments, and reads it into
 * `toc`. */
bool keep_toc(const struct capture *capture, const char *trace, struct toc *toc,
	      struct error *error);

/* Keeps the tables that xt cannot take from `bundle`, which may be NULL. Failures are noted. */
void keep_exports(const struct capture *capture, const char *trace, struct bundle *bundle,
		  const struct toc_run *listed);

#endif
