/* The stages of the query that follow decoding, in their one order, for one reading's samples. */
#ifndef XT_INPUT_STAGES_H
#define XT_INPUT_STAGES_H

#include "input/read.h"

/* `run` is that of the table being read, or NULL. Close the stages also after an error. */
struct stages *stages_new(struct recording *recording, const struct toc_run *run,
			  struct filter *filter, const struct consumer *consumer,
			  struct census *census, struct error *error);
/* The sample_flags to decode with. */
unsigned stages_flags(const struct stages *stages);
/* The sample has the facts that its own row gives. */
bool stages_add(struct stages *stages, struct sample *sample, struct error *error);
/* Whether samples like the last one go through just as they came. */
bool stages_change_nothing(const struct stages *stages);
/* Unless there is an error, passes on what was held back and notes what was left out. */
void stages_close(struct stages *stages, struct error *error);

#endif
