/* Files with a rule to a line. Blank lines and those that start with '#' are skipped. */
#ifndef XT_BASE_RULE_LINES_H
#define XT_BASE_RULE_LINES_H

#include "base/error.h"
#include "base/str.h"

/* Gets a line without the blanks around it. */
typedef bool rule_taker(void *context, struct str line, struct error *error);

bool rule_lines_parse(struct str lines, rule_taker *take, void *context, struct error *error);
/* Errors name the file and the line. A file without any rule is an error. */
bool rule_lines_read(const char *path, rule_taker *take, void *context, struct error *error);

#endif
