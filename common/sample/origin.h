/* Whose code an image is. The stream has no paths, so the system's images are known by name. */
#ifndef XT_SAMPLE_ORIGIN_H
#define XT_SAMPLE_ORIGIN_H

#include "base/str.h"

bool image_is_system(struct str image);
/* What C++ and Rust compile into every program. */
bool function_is_library(struct str name);

#endif
