/* Colours by category: each frame has that of a sample whose stack ended there. */
#ifndef XT_RENDER_FLAME_CATEGORIES_H
#define XT_RENDER_FLAME_CATEGORIES_H

#include "aggregate/categories.h"
#include "render/flame.h"

/*
 * For the first tree of a grown flame, whose stacks were gathered by `spec`, with its categories.
 * Free the scheme's context.
 */
struct flame_scheme flame_by_category(const struct flame *flame, const struct stack_set_spec *spec);

#endif
