/* Undoes what a spreadsheet or an editor does to the lines of a stream. */
#ifndef XT_TABLE_SAVED_H
#define XT_TABLE_SAVED_H

#include "base/buf.h"

#define SAVED_IN_QUOTES "is in quotes, as a spreadsheet saves it; save it without them"

static inline bool saved_is_quoted(struct str field)
{
	return field.size > 1 && field.data[0] == '"' && field.data[field.size - 1] == '"';
}

/* What was done to a header, and so to the rows under it. All is zero for a header of xt's. */
struct saved_form {
	size_t padding; /* tabs at the end of the line */
	bool quotes;
	bool blanks; /* around fields */
};

static inline bool saved_form_is_plain(struct saved_form form)
{
	return !form.padding && !form.quotes && !form.blanks;
}

/*
 * Sets `clean` to the line as a header: without padding, quotes and blanks, and spelled as xt does
 * if these are xt's columns. False if it has a number, or an empty name after the first.
 */
bool saved_clean_header(struct str line, struct saved_form *form, struct buf *clean);
/* Sets `clean` to a row as it was before saving. `crlf` says how its line ended. */
void saved_clean_row(struct str line, struct saved_form form, bool crlf, struct buf *clean);

/* "commas" or "semicolons" if the text starts like a table with those separators, else NULL. */
const char *saved_separator(struct str start);

#endif
