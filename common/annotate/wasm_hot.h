/* The WebAssembly functions that samples were taken in, each with its text. */
#ifndef XT_ANNOTATE_WASM_HOT_H
#define XT_ANNOTATE_WASM_HOT_H

#include "annotate/spots.h"
#include "names/wasm_match.h"

struct wasm_hot {
	const struct wasm_module *module;
	size_t index;
	struct str name; /* in stream form */
	struct heat heat;
	struct buf text; /* raw; empty if wabt gave none */
};

/* The heaviest first. A zeroed one is empty. */
struct wasm_hots {
	struct wasm_hot *items;
	size_t count;
	size_t capacity;
};

/* These three are a collector (aggregate/profile.h). Its spec points to a pointer to the match. */
void *wasm_leaves_new(const void *spec);
bool wasm_leaves_add(void *state, const struct sample *sample, struct error *error);
void wasm_leaves_free(void *state);

/* Settles the match, and lists every function of its modules. It is an error if none ran. */
bool wasm_hots_find(struct wasm_hots *hots, const void *state, struct error *error);
/* Keeps those with samples and at least `pct` of `whole`, and notes it if there are none. */
void wasm_hots_keep_share(struct wasm_hots *hots, double pct, uint64_t whole);
/* Keeps those of one name, given whole, in part or as wasm-function[N]. */
bool wasm_hots_keep_named(struct wasm_hots *hots, const char *wanted, struct error *error);
/* Failures are only noted, as the figures are useful without the texts. */
void wasm_hots_add_texts(struct wasm_hots *hots, const struct wasm_match *match);
void wasm_hots_free(struct wasm_hots *hots);

#endif
