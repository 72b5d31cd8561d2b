/* Where each image was loaded, with guesses for the named binaries that the recording lacks. */
#ifndef XT_NAMES_SLIDES_H
#define XT_NAMES_SLIDES_H

#include "binary/finder.h"
#include "names/sightings.h"
#include "table/view.h"

/* It is an error if there is nothing to show, or if a named binary is another build of an image. */
bool slides_print(const struct sightings *sightings, const struct finder *finder,
		  const struct view_options *options, struct error *error);

#endif
