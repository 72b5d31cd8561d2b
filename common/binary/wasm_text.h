/* Functions in the text format, from one run of wabt's wasm2wat. */
#ifndef XT_BINARY_WASM_TEXT_H
#define XT_BINARY_WASM_TEXT_H

#include "base/buf.h"
#include "binary/wasm.h"

/*
 * `texts` has a place for each function by index: NULL, or an empty buffer that gets its raw lines,
 * parted by newlines. On an error, which says what to install, some stay empty.
 */
bool wasm_texts(const struct wasm_module *module, struct buf *const *texts, struct error *error);

#endif
