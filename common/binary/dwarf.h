/*
 * From an address to functions and lines, by the DWARF 2 to 5 of a Mach-O file. A compilation unit
 * is read when an address first falls in it. Addresses are the file's own.
 */
#ifndef XT_BINARY_DWARF_H
#define XT_BINARY_DWARF_H

#include "binary/location.h"
#include "binary/macho.h"

struct dwarf;

/* Reads nothing yet. The file's bytes must outlast it. */
struct dwarf *dwarf_open(const struct macho *macho);
void dwarf_close(struct dwarf *dwarf);

/*
 * Adds to the chain of `found`; the texts last as long as `dwarf`. Code with lines but in no
 * function, such as assembly, gives one location with no name. Once damage is met, all calls fail.
 */
bool dwarf_lookup(struct dwarf *dwarf, uint64_t address, struct resolution *found,
		  struct error *error);

#endif
