/*
 * The functions of an image as its symbol tables, function starts and stubs mark them out. Each
 * runs to the next one or to the end of its section. Addresses are the file's own.
 */
#ifndef XT_BINARY_SYMBOLS_H
#define XT_BINARY_SYMBOLS_H

#include "base/buf.h"
#include "binary/macho.h"
#include "binary/spans.h"

struct symbols {
	const struct macho *image;
	const struct macho *dsym;
	struct spans functions;
	struct buf stub_name;
	/* A function is often asked for at each of its addresses, and its name may be long. */
	const struct address_span *last;
	struct str last_name;
};

struct symbol {
	uint64_t start;
	uint64_t end;
	struct str name;  /* without Mach-O's underscore; empty if it was stripped */
	bool has_aliases; /* the linker folded several functions into this one */
};

/* One of the two may be NULL. They must outlast `symbols`. */
void symbols_read(struct symbols *symbols, const struct macho *image, const struct macho *dsym);
void symbols_free(struct symbols *symbols);
/* The name lasts until the next call. */
bool symbols_find(struct symbols *symbols, uint64_t address, struct symbol *symbol);

#endif
