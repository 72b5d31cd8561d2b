/* The XML members of a bundle, streamed through expat. */
#ifndef XT_BUNDLE_MARKUP_H
#define XT_BUNDLE_MARKUP_H

#include <expat.h>

#include "base/error.h"
#include "base/str.h"

struct markup_handlers {
	XML_StartElementHandler start;
	XML_EndElementHandler end;
	XML_CharacterDataHandler text;
};

/*
 * Apple writes names and log messages as they are, so bytes that XML forbids are repaired
 * (xml/repair.h), and a carriage return is kept.
 */
bool markup_read(const char *root, const char *name, struct markup_handlers handlers, void *user,
		 struct error *error);

/* Empty if absent. */
struct str markup_attribute(const char **attributes, const char *name);

#endif
