/* What every SVG of ours needs. Texts are in stream form (table/escape.h). */
#ifndef XT_RENDER_SVG_H
#define XT_RENDER_SVG_H

#include "base/buf.h"

/* Text is 12px monospace unless a style says otherwise. This is one character's width in it. */
#define SVG_CHARACTER_WIDTH 7.25

/* Opens a document with a light background. `style` is CSS, and may use the class "dim". */
void svg_begin(struct buf *to, size_t width, size_t height, const char *style);
void svg_end(struct buf *to);

/* Adds text for an element or an attribute in double quotes. Tabs and newlines become spaces. */
void svg_add_text(struct buf *to, struct str text);

bool svg_text_fits(struct str text, double pixels);
/* As svg_add_text, but cut with "…" to fit in `pixels`; or nothing, if too little would be left. */
void svg_add_fitted(struct buf *to, struct str text, double pixels);

#endif
