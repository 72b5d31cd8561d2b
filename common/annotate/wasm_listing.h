/* Hot WebAssembly functions as people read them, or as rows for programs. It writes to `output`. */
#ifndef XT_ANNOTATE_WASM_LISTING_H
#define XT_ANNOTATE_WASM_LISTING_H

#include "aggregate/totals.h"
#include "annotate/wasm_hot.h"

void wasm_listing_print(const struct wasm_hots *hots, const struct totals *totals,
			const struct view_options *options);

#endif
