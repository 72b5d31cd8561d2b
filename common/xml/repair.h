/* Names in an export can hold any bytes, and one bad byte must not make the file unreadable. */
#ifndef XT_XML_REPAIR_H
#define XT_XML_REPAIR_H

#include "base/str.h"

/*
 * Overwrites with DEL, which XML allows, each control byte and each reference to one, and, if
 * `utf8` is set, each byte that is not UTF-8. It also mends the name `resident-%`, which XML
 * does not allow. Offsets stay as they were. The text must not end inside a character.
 */
void xml_repair(char *text, size_t size, bool utf8);
/* The name that an attribute had before the repair. */
struct str xml_original_name(struct str name);

#endif
