/* What a spreadsheet or an editor does to rows, found so that a message can name it. */
#ifndef XT_TABLE_SAVED_H
#define XT_TABLE_SAVED_H

#include "base/error.h"
#include "table/columns.h"

#define SAVED_IN_QUOTES "is in quotes, as a spreadsheet saves it; save it without them"

static inline bool saved_is_quoted(struct str field)
{
	return field.size > 1 && field.data[0] == '"' && field.data[field.size - 1] == '"';
}

/* Fails if a name is empty, in quotes or has blanks around it, or if xt's names have capitals. */
bool saved_check_header(const struct fields *names, struct error *error);
/* Fails if a field is in quotes because it holds a comma or a quote. */
bool saved_check_quotes(struct str line, struct error *error);
/* "commas" or "semicolons" if the text starts like a table that those part, else NULL. */
const char *saved_separator(struct str start);

#endif
