/* Which function a user means by a name, or by a part of one. Names are in stream form. */
#ifndef XT_AGGREGATE_NAME_FIT_H
#define XT_AGGREGATE_NAME_FIT_H

#include "base/error.h"
#include "base/intern.h"

/*
 * Only the best kind of fit that occurs counts. A library's function is sampled along with its
 * stub, and is the one meant. An unqualified name lacks only scope, parameters or template
 * arguments.
 */
enum name_fit { NAME_UNFIT, NAME_OF_STUB, NAME_PART, NAME_UNQUALIFIED, NAME_EXACT };

/*
 * Turns what the user typed, which may be mangled or NULL, into a name that is kept until the
 * program ends.
 */
struct str name_wanted(const char *typed);
enum name_fit name_fit(struct str name, struct str wanted);

/* The names that fit best. A zeroed one is empty. */
struct candidates {
	struct intern names;
	LIST(struct fitting_name) list; /* by the number of the name */
};

void candidates_add(struct candidates *candidates, struct str name, uint64_t samples);
/* Frees the candidates. If there are several, the error lists those with the most samples. */
bool candidates_close(struct candidates *candidates, struct str wanted, struct error *error);

/*
 * The depth in a name's brackets after that character. The signs in `operator<` or `->` are not
 * brackets.
 */
int name_depth_after(struct str name, size_t at, int depth);

#endif
