#include "input/place.h"

#include "base/program.h"
#include "input/images.h"

const struct option place_option_table[] = {
	{"images", "FILE", OPTION_TEXT, offsetof(struct place_options, images),
	 "take load addresses from this bundle or kdebug export"},
	{"load-address", "[IMAGE=]ADDR", OPTION_WORDS,
	 offsetof(struct place_options, load_addresses),
	 "where a binary was loaded; cannot be checked"},
	{"arch", "NAME", OPTION_TEXT, offsetof(struct place_options, arch),
	 "the slice that --load-address means"},
	{0},
};

struct placement place_or_die(const struct place_options *options, const struct finder *finder,
			      struct optional_number run)
{
	struct placement placement = {0};
	struct image_loads loads = {0};
	struct error error = {0};

	if (options->finder.folders.count && !finder_count(finder))
		note(FOUND_NO_BINARY);
	else if (options->images && !finder_count(finder))
		die("--images only says where binaries were loaded; give them with --binary or "
		    "--search");
	if (options->arch && !options->load_addresses.count)
		die("--arch goes with --load-address; otherwise the UUID picks the slice");
	if (options->images && images_read(options->images, run, &loads, &error))
		placement_add_recorded(&placement, finder, &loads, &error);
	for (size_t i = 0; i < options->load_addresses.count; i++)
		placement_add_given(&placement, finder, options->load_addresses.items[i],
				    options->arch, &error);
	die_on(&error);
	if (options->load_addresses.count)
		note("--load-address cannot be checked: with another build or address, the names "
		     "will be wrong");
	free(loads.items);
	return placement;
}
