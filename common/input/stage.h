/* A reader that changes the samples of another on their way. */
#ifndef XT_INPUT_STAGE_H
#define XT_INPUT_STAGE_H

#include "sample/sample.h"

struct stage {
	void *state;
	/* Returns the sample to pass on, or NULL on an error. */
	struct sample *(*apply)(void *state, struct sample *sample, struct error *error);
	/* These may be NULL. */
	void (*ended)(void *state);   /* after the last sample, if there was no error */
	void (*release)(void *state); /* when the reader is closed */
};

/* The result takes over the reader. */
struct sample_reader *stage_after(struct sample_reader *reader, struct stage stage);

#endif
