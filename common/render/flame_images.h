/*
 * Colours by image: warm for the user's code, pale for a language's library within it, and cool for
 * the system's. A colour depends only on the names of the image and the function.
 */
#ifndef XT_RENDER_FLAME_IMAGES_H
#define XT_RENDER_FLAME_IMAGES_H

#include "render/flame.h"

extern const struct flame_scheme flame_by_image;

#endif
