/* What belongs to an application, for naming its samples and for keeping a copy of it. */
#ifndef XT_NAMES_APP_IMAGES_H
#define XT_NAMES_APP_IMAGES_H

#include "base/file.h"

/* Since Xcode 16, a Debug build's executable is a stub, and its code is in a file beside it. */
#define DEBUG_DYLIB_ENDING ".debug.dylib"

/*
 * Adds the other places that hold images of the program at `path`, an executable or a bundle: the
 * library beside a stub, and the .app whose executable it is. A bundle stands for all that it
 * embeds.
 */
void app_images_add(const char *path, struct names *places);

#endif
