/* Pairs the Begin and End events of os-signpost into the rows of an interval table. */
#ifndef XT_IMPORT_SIGNPOSTS_H
#define XT_IMPORT_SIGNPOSTS_H

#include "table/row_reader.h"

#define SIGNPOST_INTERVALS_HINT                                                               \
	"intervals with a duration are in --table OSSignpostIntervals, os-signpost-interval " \
	"or region-of-interest, and xt-summary gives their figures"
/* As in Instruments. The table of potential hangs also has shorter delays. */
#define SHORTEST_HANG_NS 250000000

/* For the end of a message about a column that such events lack; for other rows it is "". */
const char *signposts_hint(const struct columns *columns);

/* NULL unless rows with these columns are such events. */
struct signposts *signposts_new(const struct columns *columns);
void signposts_free(struct signposts *signposts);

/*
 * Whether the event completes a row of start, duration, pid, process, name and run_ns. One that
 * stands alone gives a row without a duration.
 */
bool signposts_pair(struct signposts *signposts, const struct row *event, struct row *interval);
/* How many events have no partner so far. */
uint64_t signposts_unpaired(const struct signposts *signposts);

#endif
