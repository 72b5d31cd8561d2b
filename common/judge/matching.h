/* Which rows of different runs are the same thing, though the program was renamed or rebuilt. */
#ifndef XT_JUDGE_MATCHING_H
#define XT_JUDGE_MATCHING_H

#include "judge/compare.h"

/* The rankings must be finished. */
struct matching *matching_new(const struct compared_run *runs, size_t count, struct str key_names);
void matching_free(struct matching *matching);

/* Sets the earlier and the shared name of the main executable, if they differ. */
void matching_program_names(const struct matching *matching, struct str names[2]);

/* What a key of that run's ranking stands for. */
enum match {
	MATCH_WHOLE,
	MATCH_POOLED, /* a part of UNNAMED, which is the key that it gets */
	MATCH_NOTHING /* an UNNAMED whose parts can be told apart */
};

/* Replaces `shared` with the key that all runs have for it. */
enum match matching_key(const struct matching *matching, size_t run, struct str key,
			struct buf *shared);

#endif
