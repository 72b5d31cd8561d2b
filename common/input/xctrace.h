/* Exporting through Apple's xctrace: $XCTRACE if that is set, else `xcrun xctrace`. */
#ifndef XT_INPUT_XCTRACE_H
#define XT_INPUT_XCTRACE_H

#include <stdint.h>

#include "base/error.h"
#include "base/options.h"
#include "table/toc.h"

/* $XCTRACE, or NULL. */
const char *xctrace_chosen(void);
/* The words that run it. */
struct words xctrace_words(void);

/* Whether a call failed for want of Xcode, by its wait status and what it printed; and the cure. */
bool xctrace_lacks_xcode(int status, struct str said);
extern const char NEEDS_XCODE[];

/*
 * Exports what `xpath` selects, or the table of contents if it is NULL, and tries again after a
 * crash. Returns a nameless temporary file that holds the whole export, at offset 0; or -1. The
 * error is ERROR_UNSUPPORTED if, and only if, this machine has no usable xctrace.
 */
int xctrace_export(const char *trace, const char *xpath, struct error *error);

/* The XPath of every table of that schema, or of that detail. Run 0 is the last. To be freed. */
char *xctrace_xpath(uint64_t run, const struct toc_table *table);

/* The same export as a command for the user's shell, which saves it in NAME.xml. To be freed. */
char *xctrace_command(const char *trace, const char *xpath);

#endif
