/* The samples of some inputs as the sample stream, on standard output. */
#ifndef XT_INPUT_COPY_H
#define XT_INPUT_COPY_H

#include "input/query.h"

enum copy_flags {
	COPY_AS_JSON = 1,
	COPY_MERGED = 2,    /* see sample/merge.h */
	COPY_UNCHECKED = 4, /* rows that nothing changes may pass without being looked into */
};

/* Or dies. */
void samples_copy(struct words files, const struct query *query, unsigned flags);

#endif
