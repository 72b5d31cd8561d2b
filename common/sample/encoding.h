/*
 * The `stack` and `addrs` fields. Both list frames from the root, separated by ';'. An item of
 * `addrs` is one of these, with UUID as 32 digits (or empty) and addresses in hexadecimal:
 *
 *	NAME@UUID+OFFSET	the first frame of an image in this row
 *	N+OFFSET		the Nth image that this row introduced
 *	0xADDRESS		no image is known
 *
 * Then comes 'i' if the frame is inlined, and 'r' if it came from the link register. A frame that
 * has no address leaves OFFSET or 0xADDRESS out.
 */
#ifndef XT_SAMPLE_ENCODING_H
#define XT_SAMPLE_ENCODING_H

#include "base/buf.h"
#include "base/error.h"
#include "sample/stack.h"

void encode_stack(struct buf *to, const struct stack *stack);
void encode_addrs(struct buf *to, const struct stack *stack);
/* Starts fetching the memory that those two functions will need. */
void encode_prefetch(const struct stack *stack);

/* NAME@UUID, which an image keeps ready. */
void encode_image(struct buf *to, struct str name, struct uuid uuid);

struct stack_decoder *stack_decoder_new(void);
/* For folded stacks, which have no `addrs` and can name an image only as image`function. */
void stack_decoder_split_images(struct stack_decoder *decoder);
void stack_decoder_free(struct stack_decoder *decoder);

/* This many bytes after each field must be readable. */
enum { DECODE_SLACK = 72 };

/* Sets all but the pc; the frames are valid until the next call. `addrs` may be empty. */
bool decode_stack(struct stack_decoder *decoder, struct str names, struct str addrs,
		  struct stack *stack, struct error *error);

#endif
