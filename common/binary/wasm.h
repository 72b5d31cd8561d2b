/* The functions of a WebAssembly module: where their code lies, and their names. */
#ifndef XT_BINARY_WASM_H
#define XT_BINARY_WASM_H

#include <stdint.h>

#include "base/error.h"
#include "base/mem.h"
#include "base/str.h"

struct wasm_function {
	struct str name; /* raw, from the name section; or empty */
	uint64_t offset; /* of its body, from the content of the code section; 0 for an import */
	uint64_t size;
};

/* With and without custom sections, and with section sizes as they are, shortest or padded. */
enum { WASM_LAYOUTS = 6 };

struct wasm_module {
	const char *path;
	struct str bytes;
	LIST(struct wasm_function) functions; /* by index, so the imported ones come first */
	size_t imports;
	bool has_names;
	/* Where the content of the code section starts: here, and then in stripped copies. */
	uint64_t code_starts[WASM_LAYOUTS];
};

#define WASM_NO_FUNCTION SIZE_MAX

/* Errors name the file. The path must outlast the module, which is to be closed in any case. */
bool wasm_open(struct wasm_module *module, const char *path, struct error *error);
void wasm_close(struct wasm_module *module);

/* The index of the function whose body starts at that offset of the code section. */
size_t wasm_function_at(const struct wasm_module *module, uint64_t offset);

#endif
