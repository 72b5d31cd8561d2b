/* Numbers held exactly, so that 0.4s is neither above nor below 400ms. */
#ifndef XT_TABLE_QUANTITY_H
#define XT_TABLE_QUANTITY_H

#include <stdint.h>

#include "base/buf.h"

/* In billionths. */
__extension__ typedef __int128 amount;

#define AMOUNT_ONE ((amount)1000000000)
/* An unknown amount. It is less than every other amount. */
#define AMOUNT_NONE (-((amount)1 << 126))

/* In these two, NAN and AMOUNT_NONE stand for each other. */
amount amount_of_real(double real);
double amount_real(amount value);
amount amount_round(amount value, int decimals);
/* Adds it rounded to at most nine decimals, or nothing for AMOUNT_NONE. */
void amount_write(struct buf *to, amount value, int decimals);
/* The same without zeros at the end of the decimals. */
void amount_write_short(struct buf *to, amount value, int decimals);

/* A decimal number, perhaps negative or with an exponent, below 2^64. */
bool amount_parse(struct str text, amount *value);
/* False if the result is 2^64 or more. */
bool amount_scale(amount *value, uint64_t factor);

#endif
