/*
 * A parsed JSON value takes a hundred times the room of its text, so a line is checked before it is
 * parsed.
 */
#ifndef XT_TABLE_JSON_SIZE_H
#define XT_TABLE_JSON_SIZE_H

#include "base/error.h"
#include "base/str.h"

static inline bool json_line_fits(struct str line, struct error *error)
{
	enum { MOST_MARKS = 1 << 20 };
	size_t marks = 0;

	for (size_t i = 0; line.size > MOST_MARKS && i < line.size && marks <= MOST_MARKS; i++)
		marks += line.data[i] == ',' || line.data[i] == '[' || line.data[i] == '{';
	return marks <= MOST_MARKS ||
	       fail(error, "the JSON has over %d commas and brackets on one line", MOST_MARKS);
}

#endif
