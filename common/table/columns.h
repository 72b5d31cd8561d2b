/* The header of a stream. Each distinct one is kept once, so two can be compared as pointers. */
#ifndef XT_TABLE_COLUMNS_H
#define XT_TABLE_COLUMNS_H

#include <stdint.h>

#include "base/mem.h"
#include "base/str.h"

/* What a field becomes in NDJSON. */
enum column_type {
	COLUMN_BY_NAME = '?', /* only as an argument */
	COLUMN_ANY = 'a',     /* a number if it looks like one */
	COLUMN_TEXT = 't',    /* always a string */
	COLUMN_FRAMES = 'f',  /* a string in which \x3b stays, so that a split at ';' is right */
};

struct columns {
	struct str header; /* the names, separated by tabs */
	size_t count;
	const struct str *names;
	const char *types;
};

/* `types` has a letter per column. Where it ends, the names decide. */
const struct columns *columns_keep(struct str header, struct str types);

#define NO_COLUMN SIZE_MAX

size_t columns_find(const struct columns *columns, struct str name);
enum column_type column_type_of(struct str name);

struct fields {
	struct str *items;
	size_t count;
	size_t capacity;
};

/* Splits a line at its tabs. */
void fields_split(struct fields *fields, struct str line);

#endif
