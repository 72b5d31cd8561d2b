/* Programs such as env and nice, which only start the program that is to be measured. */
#ifndef XT_RECORD_WRAPPERS_H
#define XT_RECORD_WRAPPERS_H

#include "base/options.h"

/* Its texts are never freed. */
struct wrapped_program {
	const char *name;    /* as the command has it */
	const char *path;    /* NULL unless a wrapper starts a program that can be found */
	unsigned execs;	     /* how often the launched process is replaced on the way to it */
	const char *missing; /* the program that a wrapper is sure not to find, or NULL */
};

/* `settings` are the variables, as K=V, with which the command is launched. */
struct wrapped_program wrappers_look_through(struct words command, struct words settings);

#endif
