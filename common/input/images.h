#ifndef XT_INPUT_IMAGES_H
#define XT_INPUT_IMAGES_H

#include "input/recording.h"
#include "names/sightings.h"

/* Where images were loaded, from a bundle or an export of its kdebug table. */
bool images_read(struct recording *recording, struct image_loads *loads, struct error *error);
/* All that any recording or stream shows of its images, by their loads and by its samples. */
bool images_survey(struct recording *recording, struct sightings *sightings, struct error *error);

#endif
