/*
 * Which function of which offered module a WebAssembly frame is. Modules have no identity that
 * stripping keeps, so all the frames of an image must agree with a module: in their indexes, their
 * names, and their addresses, which are where V8 says that the function's code starts.
 */
#ifndef XT_NAMES_WASM_MATCH_H
#define XT_NAMES_WASM_MATCH_H

#include "base/options.h"
#include "binary/wasm.h"
#include "sample/stack.h"

struct wasm_place {
	const struct wasm_module *module; /* NULL if the frame is in none */
	size_t index;			  /* WASM_NO_FUNCTION if several have its name */
};

/* Each word is [IMAGE=]FILE. With `need_names`, a module without them is an error. */
struct wasm_match *wasm_match_open(struct words words, bool need_names, struct error *error);
void wasm_match_close(struct wasm_match *match);
size_t wasm_match_count(const struct wasm_match *match);
const struct wasm_module *wasm_match_module(const struct wasm_match *match, size_t number);

/* Call this for every stack first. */
void wasm_match_see(struct wasm_match *match, const struct stack *stack);
/* It is an error if a module is another build, or could be several images. It notes unused ones. */
bool wasm_match_settle(struct wasm_match *match, struct error *error);
/* Call this once the modules are matched. */
struct wasm_place wasm_match_place(const struct wasm_match *match, frame_id frame);

/*
 * The name is demangled, in stream form, and kept until the program ends. A function without a name
 * is wasm-function[INDEX].
 */
struct str wasm_shown_name(const struct wasm_module *module, size_t index);
/* Whether the name has the form wasm-function[7]. */
bool wasm_parse_index(struct str name, uint64_t *index);

#endif
