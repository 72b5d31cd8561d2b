/* Any input as rows of text: what xt-export would write for it. Errors name the file. */
#ifndef XT_INPUT_ANY_ROWS_H
#define XT_INPUT_ANY_ROWS_H

#include "input/input.h"

/* An error in opening comes from any_rows_close. */
struct any_rows *any_rows_open(const char *path, const struct input_options *options);
/* The same for an input that is open, and that stays the caller's. */
struct any_rows *any_rows_of(struct input *input);
/* Any table of an input that is not a pipe. A bundle is not opened again. `schema` is lasting. */
struct any_rows *any_rows_of_table(struct input *input, uint64_t run, struct str schema);

/* What there is to know about a table without rows. Either may be NULL. */
const struct source *any_rows_source(const struct any_rows *rows);
const struct columns *any_rows_header(const struct any_rows *rows);

/* Spares writing stacks as text, which leaves `stack` and `addrs` empty. */
void any_rows_hold_stacks(struct any_rows *rows);
/* The sample that the last row was made from, or NULL. */
const struct sample *any_rows_sample(const struct any_rows *rows);

bool any_rows_failed(const struct any_rows *rows);
/* Whether that is only for want of xctrace. */
bool any_rows_unsupported(const struct any_rows *rows);
/* False at the end, or on an error. */
bool any_rows_next(struct any_rows *rows, struct row *row);
/* What is being read, which is all there is to know of a table without rows. */
const struct input *any_rows_input(const struct any_rows *rows);
/* Names the file in the error. One of reading replaces the caller's, which it may have caused. */
bool any_rows_close(struct any_rows *rows, struct error *error);

#endif
