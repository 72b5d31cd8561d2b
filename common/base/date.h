/* Dates as nanoseconds since 1970 in UTC. Nothing here depends on TZ or the locale. */
#ifndef XT_BASE_DATE_H
#define XT_BASE_DATE_H

#include <stdint.h>

#include "base/buf.h"

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

/*
 * ISO 8601, as in "2026-03-01T12:00:00.25+01:00", for the years 1960 to 2139. A space may stand for
 * the T and before the zone, which is Z, +HH, +HHMM or +HH:MM. With no zone it fails.
 */
bool parse_date(struct str text, int64_t *ns);
/* As "2026-03-01T11:00:00.250Z", with 0 to 9 `decimals`; the rest is cut off. */
void buf_add_date(struct buf *buf, int64_t ns, int decimals);

int64_t date_now(void);
/* Nanoseconds on a clock that is never set, for lengths of time. */
int64_t steady_now(void);

#endif
