/* Any input as rows of text: what xt-export would write for it. Errors name the file. */
#ifndef XT_INPUT_ANY_ROWS_H
#define XT_INPUT_ANY_ROWS_H

#include "input/input.h"

/* An error in opening comes from any_rows_close. */
struct any_rows *any_rows_open(const char *path, const struct input_options *options);
/* False at the end, or on an error. */
bool any_rows_next(struct any_rows *rows, struct row *row);
/* What is being read, which is all there is to know of a table without rows. */
const struct input *any_rows_input(const struct any_rows *rows);
struct error any_rows_close(struct any_rows *rows);

#endif
