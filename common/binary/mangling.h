/*
 * The languages behind demangle.h. Each demangle_* takes a symbol without Mach-O's underscore and
 * adds its readable form to `to`, or returns false, perhaps having added a part.
 */
#ifndef XT_BINARY_MANGLING_H
#define XT_BINARY_MANGLING_H

#include "base/buf.h"

bool demangle_cxx(const char *symbol, struct buf *to);
/* The symbol of a block inside a C++ function, with one underscore left in front. */
bool demangle_cxx_block(const char *symbol, struct buf *to);
bool demangle_rust_legacy(const char *symbol, struct buf *to);
bool demangle_rust_v0(const char *symbol, struct buf *to);
bool demangle_swift(const char *symbol, struct buf *to);

/* "::h" and 16 hexadecimal digits. */
enum { RUST_HASH_SIZE = 19 };

bool rust_ends_in_hash(struct str name);

/* Whether a C++ demangler has been over a legacy Rust name, leaving its escapes and hash. */
static inline bool rust_is_half_demangled(struct str name)
{
	return name.size > RUST_HASH_SIZE && name.data[name.size - RUST_HASH_SIZE] == ':' &&
	       rust_ends_in_hash(name);
}

void rust_finish(struct str half_demangled, struct buf *to);

/* Shows a suffix like ".cold.1", which marks a part or a copy of a function, as Apple does. */
static inline void add_clone_suffix(struct buf *to, const char *suffix)
{
	if (*suffix)
		buf_printf(to, " (%s)", suffix);
}

#endif
