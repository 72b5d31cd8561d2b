/*
 * A .trace directory, read without Xcode. An error of kind ERROR_UNSUPPORTED means that the bundle
 * may be sound but cannot be decoded with certainty, so the caller should try xctrace; its message
 * gives only the cause. Any other error means damage. Messages leave out the bundle's own path. A
 * missing file that the rows do not need is no error; a note says what is lost.
 */
#ifndef XT_BUNDLE_BUNDLE_H
#define XT_BUNDLE_BUNDLE_H

#include "sample/frame.h"
#include "table/source.h"
#include "table/toc.h"

struct bundle;

/* Also explains a directory that is no bundle, or only the shell of a failed recording. */
struct bundle *bundle_open(const char *path, struct error *error);
void bundle_close(struct bundle *bundle);

/* Runs in rising order, each with one counted table per store. */
const struct toc *bundle_toc(const struct bundle *bundle);

/*
 * The rows of every store of that schema in that run, a store being a part. `needed` lists the
 * mnemonics or types that the caller will read, ending with NULL, or is NULL for all: other cells
 * may be CELL_NONE, and their types need not be known. Close the source before the bundle.
 */
struct source *bundle_read(struct bundle *bundle, uint64_t run, struct str schema,
			   const char *const *needed, struct error *error);

/* Adds every image that the processes of the run loaded. */
bool bundle_images(struct bundle *bundle, uint64_t run, struct image_loads *loads,
		   struct error *error);

#endif
