/*
 * Names the WebAssembly frames of samples. Only all of them together tell whether a module is the
 * right one, so they are held, beyond a little memory in a temporary file, until the last has come.
 */
#ifndef XT_NAMES_WASM_NAMES_H
#define XT_NAMES_WASM_NAMES_H

#include "names/wasm_match.h"
#include "sample/sample.h"

/* The words are those of wasm_match_open. It is to be closed even after an error. */
struct wasm_namer *wasm_namer_open(struct words words, struct error *error);
/* The sample needs its stack. */
void wasm_namer_add(struct wasm_namer *namer, const struct sample *sample);
/* Passes on all the samples or, on an error, none. */
bool wasm_namer_finish(struct wasm_namer *namer, struct sample_taker next, struct error *error);
void wasm_namer_close(struct wasm_namer *namer);

#endif
