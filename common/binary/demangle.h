/* Names as people read them. */
#ifndef XT_BINARY_DEMANGLE_H
#define XT_BINARY_DEMANGLE_H

#include "base/str.h"

/* What Instruments puts before the name of the function that a stub jumps to. */
#define STUB_PREFIX "DYLD-STUB$$"

/*
 * Demangles C++, Rust and Swift names, finishes the legacy Rust names that Instruments leaves half
 * done, and drops Rust hashes and ".llvm.N". Any other name, or one whose demangler is not
 * installed, comes back as it is. The result lasts until the next call, and must not be passed to
 * it.
 */
struct str demangle(struct str name);
/* Whether the name starts as those of some scheme do. */
bool is_mangled(struct str name);

#endif
