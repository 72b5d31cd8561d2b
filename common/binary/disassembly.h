/*
 * arm64 and x86-64 instructions as text, through capstone, in the syntax of Apple's tools. Only a
 * program that calls this needs the library.
 */
#ifndef XT_BINARY_DISASSEMBLY_H
#define XT_BINARY_DISASSEMBLY_H

#include "base/buf.h"
#include "base/error.h"

struct instruction {
	size_t size;
	struct str text; /* lasts until the next one; ends with the target, if there is one */
	bool known;	 /* if not, the text gives the bytes */
	bool has_target; /* it is a direct call or branch */
	bool is_call;
	uint64_t target;
};

/* For the one function that lies between those addresses. */
struct disassembler *disassembler_open(const char *arch, uint64_t start, uint64_t end,
				       struct error *error);
void disassembler_close(struct disassembler *disassembler);

/* Go through the function in order. `code` starts at the address, and must not be empty. */
struct instruction disassemble(struct disassembler *disassembler, struct str code,
			       uint64_t address);
/* The first few of these bytes, which are no instruction. */
struct instruction disassemble_data(struct disassembler *disassembler, struct str data);

#endif
