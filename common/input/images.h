#ifndef XT_INPUT_IMAGES_H
#define XT_INPUT_IMAGES_H

#include "input/input.h"
#include "names/sightings.h"

/* Where images were loaded, from a bundle or an export of its kdebug table. Errors name the file.
 */
bool images_read(const char *path, struct optional_number run, struct image_loads *loads,
		 struct error *error);

/* All that any recording or stream shows of its images, by their loads and by its samples. */
bool images_survey(const char *path, const struct input_options *options,
		   struct sightings *sightings, struct error *error);

#endif
