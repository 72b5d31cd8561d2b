/*
 * The files that xt wrote in a folder, with their checksums. Only a file that is on that list and
 * unchanged may be removed. Any other that must make way is kept in a folder named "earlier".
 */
#ifndef XT_BASE_WRITTEN_H
#define XT_BASE_WRITTEN_H

#include "base/intern.h"
#include "base/options.h"
#include "base/tree.h"

#define EARLIER "earlier"

struct written {
	const char *root;
	bool has_list;
	struct intern lines; /* a checksum, a space and a name */
	struct intern names;
};

enum written_state { WRITTEN_BY_OTHERS, WRITTEN_AND_EDITED, WRITTEN_AND_UNCHANGED };

/* Writes the file `list` in `root`, with all files that have those names or lie under them. */
bool written_save(const char *root, const char *list, struct words names, struct error *error);

/* A list that is missing or unreadable counts as empty. */
struct written written_read(const char *root, const char *list);
/* A folder is judged whole: one changed or added file makes it edited. */
enum written_state written_state(const struct written *written, const char *name);
void written_free(struct written *written);

/* Makes a new folder "earlier" in `root`, with a number if need be. Its lasting path, or NULL. */
const char *earlier_make(const char *root, struct error *error);
/* Moves those names of `from` to such a folder in `to`. NULL if there are none, or on an error. */
const char *earlier_keep(const char *from, const char *to, struct words names, struct error *error);

#endif
