/* The functions of a binary and their machine code. Addresses are offsets in the image. */
#ifndef XT_BINARY_CODE_H
#define XT_BINARY_CODE_H

#include "binary/binary.h"
#include "binary/symbols.h"

/* Both give a symbol whose name lasts until the next call. The second is false after the last. */
bool code_function_at(struct binary *binary, uint64_t offset, struct symbol *function);
bool code_function_number(struct binary *binary, size_t number, struct symbol *function);

/* From there to the end of the section. Empty if no file has the code, as with a dSYM alone. */
struct str code_bytes(const struct binary *binary, uint64_t offset);

/*
 * The first data-in-code range that ends after the offset. If there is none, it starts at
 * UINT64_MAX.
 */
struct address_span code_next_data(const struct binary *binary, uint64_t offset);

/* Every instruction starts at a multiple of this. */
static inline unsigned code_alignment(const struct binary *binary)
{
	return str_starts(str_of(binary_info(binary)->arch), "arm64") ? 4 : 1;
}

#endif
