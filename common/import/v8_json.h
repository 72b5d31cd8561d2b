/*
 * Steps through the outer objects and arrays of a JSON document and has jansson parse what is in
 * them, a value at a time. A tree of the whole document would be ten times its size.
 */
#ifndef XT_IMPORT_V8_JSON_H
#define XT_IMPORT_V8_JSON_H

#include <jansson.h>

#include "base/reader.h"

/* After an error every call fails, so a caller need only look at `error` in the end. */
struct json_walk {
	struct reader *reader;
	struct error *error;
	bool at_first; /* nothing has been taken from the object or array just entered */
};

/* The next byte that is not blank, which stays unread; EOF at the end or after an error. */
int json_walk_peek(struct json_walk *walk);
/* Enters the next value, if it starts with this bracket. */
bool json_walk_enter(struct json_walk *walk, char bracket);
/* Whether the array has another item, which is then to be taken. If not, it is left. */
bool json_walk_item(struct json_walk *walk);
/* The same for an object: the next key as a string to be released, or NULL. */
json_t *json_walk_key(struct json_walk *walk);
/* Takes a value, to be released, in which all numbers are reals. NULL on an error. */
json_t *json_walk_value(struct json_walk *walk);
/* Takes a value. NAN unless it is a number. */
double json_walk_number(struct json_walk *walk);
/* Fails if anything but blanks is left. */
void json_walk_end(struct json_walk *walk);

/* Empty unless the value is a string. */
static inline struct str json_text(const json_t *value)
{
	return json_is_string(value)
		       ? (struct str){json_string_value(value), json_string_length(value)}
		       : STR("");
}

static inline double json_number_or(const json_t *value, double otherwise)
{
	return json_is_real(value) ? json_real_value(value) : otherwise;
}

#endif
