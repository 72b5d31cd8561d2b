/* How far a CPU profile can be trusted, which kinds of work it shows, and V8's own complaints. */
#ifndef XT_FIGURES_QUALITY_H
#define XT_FIGURES_QUALITY_H

#include "figures/series.h"
#include "sample/sample.h"

struct quality *quality_new(void);
void quality_free(struct quality *quality);

/* A row in the sample columns, and the sample it was made from or NULL. Only running threads count.
 */
bool quality_add(struct quality *quality, const struct row *row, const struct sample *sample,
		 struct error *error);
/* The figures are of the commonest event. What is wrong is noted, with its remedy. */
void quality_write(struct quality *quality, struct sheet *sheet, struct series_context *context);

#endif
