/*
 * The last line of each file of a report. It holds a checksum of all before it, by which xt knows
 * a file that it wrote, and whether someone has edited that since.
 */
#ifndef XT_REPORT_MARK_H
#define XT_REPORT_MARK_H

#include "base/buf.h"

enum authorship {
	NOT_A_REPORT,
	REPORT_AS_WRITTEN,
	REPORT_EDITED,
	REPORT_WITHOUT_CHECKSUM, /* from xt 0.1.0; it may have been edited */
};

/* Adds the line that follows `content`, which may be the text of `to` itself. */
void report_mark_add(struct buf *to, struct str content);
/* What cannot be read as a regular file is not a report. */
enum authorship report_authorship(const char *path);

#endif
