/* The Markdown of a report. Texts are in stream form, and stay text whatever they hold. */
#ifndef XT_REPORT_TEXT_H
#define XT_REPORT_TEXT_H

#include "table/view.h"

/* Adds the name of a function, field or file, set off from the words around it. */
void report_add_name(struct buf *to, struct str name);
/* The same for any bytes, and never shortened. */
void report_add_path(struct buf *to, const char *path);

/* Adds a name for a cell, without an end that would fill a page. */
void report_add_shortened(struct buf *to, struct str name);

/* These write a block, and the empty line after it, to `output`. */
void report_heading(int level, struct str text);
void report_table(const struct view *view);
/* Any bytes, as they are. */
void report_code(struct str lines);
/* The format and its arguments are Markdown. */
PRINTF_LIKE(1, 2) void report_paragraph(const char *format, ...);

#endif
