/* Where the offered binaries were loaded, as a command line says. */
#ifndef XT_INPUT_PLACE_H
#define XT_INPUT_PLACE_H

#include "names/placement.h"

struct place_options {
	struct finder_options finder;
	const char *images;
	struct words load_addresses;
	const char *arch;
};

/* --images, --load-address and --arch. */
extern const struct option place_option_table[];

/* The option groups of a program that finds and places binaries. */
#define PLACE_OPTION_GROUPS(options)              \
	{finder_option_table, &(options).finder}, \
	{                                         \
		place_option_table, &(options)    \
	}

/* `run` is that of --run, for a recording named by --images. */
struct placement place_or_die(const struct place_options *options, const struct finder *finder,
			      struct optional_number run);

#endif
