/* The line table of one compilation unit. A zeroed one is empty. */
#ifndef XT_BINARY_DWARF_LINE_H
#define XT_BINARY_DWARF_LINE_H

#include "binary/dwarf_unit.h"
#include "binary/location.h"

struct line_table {
	const struct dwarf_unit *unit;
	struct spans rows;
	LIST(struct line_file) directories;
	LIST(struct line_file) files;
};

/* Damage is recorded in the unit's sections. */
void line_table_read(struct line_table *table, const struct dwarf_unit *unit);
void line_table_free(struct line_table *table);

/* Sets the file and the line, if the table covers the address. */
bool line_table_find(struct line_table *table, uint64_t address, struct location *location);
/* The whole path of the file with that number, which lasts as long as the table; or nothing. */
struct str line_table_file(struct line_table *table, uint64_t number);

#endif
