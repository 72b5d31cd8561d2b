#ifndef XT_INPUT_IMAGES_H
#define XT_INPUT_IMAGES_H

#include "input/input.h"
#include "stack/frame.h"

/* Where images were loaded, from a bundle or an export of its kdebug table. Errors name the file.
 */
bool images_read(const char *path, struct optional_number run, struct image_loads *loads,
		 struct error *error);

#endif
