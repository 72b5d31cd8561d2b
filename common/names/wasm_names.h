/*
 * Names the WebAssembly frames of samples. Only all of them together tell whether a module is the
 * right one, so they are held, beyond a little memory in a temporary file, until the last has come.
 */
#ifndef XT_NAMES_WASM_NAMES_H
#define XT_NAMES_WASM_NAMES_H

#include "names/wasm_match.h"
#include "sample/sample.h"

/* The words are those of wasm_match_open. It is to be closed even after an error. */
struct wasm_queue *wasm_queue_open(struct words words, struct error *error);
/* The sample needs its stack. */
void wasm_queue_add(struct wasm_queue *queue, const struct sample *sample);
/* Passes on all the samples or, on an error, none. */
bool wasm_queue_finish(struct wasm_queue *queue, struct sample_taker next, struct error *error);
void wasm_queue_close(struct wasm_queue *queue);

#endif
