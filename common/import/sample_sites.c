#include "import/sample_sites.h"

#include "base/hash.h"
#include "sample/bias.h"

uint32_t sample_sites_add(struct sample_sites *sites, struct str label)
{
	uint64_t hash = hash_bytes(label.data, label.size);
	uint32_t number = memo_get(&sites->numbers, hash);

	if (!number) {
		label.data = arena_copy(&sites->texts, label.data, label.size);
		LIST_PUSH(sites->labels, label);
		number = (uint32_t)sites->labels.count;
		memo_put(&sites->numbers, hash, number);
	}
	return number - 1;
}

void sample_sites_set_load(struct sample_sites *sites, struct str image, uint64_t address)
{
	if (address)
		map_put(&sites->loads, hash_bytes(image.data, image.size), address);
}

static int compare_images(const void *a, const void *b)
{
	return COMPARE(((const struct sample_image *)a)->first,
		       ((const struct sample_image *)b)->first);
}

void sample_sites_settle(struct sample_sites *sites)
{
	struct sample_site site;

	sites->callers = xcalloc(sites->labels.count + 1, sizeof(*sites->callers));
	sites->leaves = xcalloc(sites->labels.count + 1, sizeof(*sites->leaves));
	sort_array(sites->images.items, sites->images.count, sizeof(*sites->images.items),
		   compare_images);
	for (size_t i = 0; i < sites->labels.count; i++)
		if (sites->labels.items[i].data[0] == '?') {
			sample_parse_site(sites->labels.items[i], &site);
			sample_sites_set_load(sites, site.image, site.load);
		}
}

/* `first` is 0 if the load address is unknown. */
static struct sample_image find_image(const struct sample_sites *sites,
				      const struct sample_site *site)
{
	const struct sample_image *images = sites->images.items;
	size_t low = 0;

	for (size_t high = sites->images.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (images[middle].first <= site->address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low && images[low - 1].first && site->address <= images[low - 1].last)
		return images[low - 1];

	uint64_t load =
		site->load ? site->load
			   : map_get(&sites->loads, hash_bytes(site->image.data, site->image.size));

	return (struct sample_image){.first = load <= site->address ? load : 0};
}

bool sample_sites_lack_image(const struct sample_sites *sites)
{
	struct sample_site site;

	for (size_t i = 0; i < sites->labels.count; i++) {
		sample_parse_site(sites->labels.items[i], &site);
		if (site.image.size && site.address && !find_image(sites, &site).last)
			return true;
	}
	return false;
}

static const struct image *keep_image(struct sample_sites *sites, struct str name, struct uuid uuid)
{
	uint64_t hash = hash_mix(hash_bytes(name.data, name.size), hash_bytes(&uuid, sizeof(uuid)));
	uint32_t number = memo_get(&sites->image_numbers, hash);

	if (!number) {
		number = image_keep(name, uuid)->number;
		memo_put(&sites->image_numbers, hash, number);
	}
	return frame_tables.images[number];
}

static frame_id make_frame(struct sample_sites *sites, const struct sample_site *site, bool leaf)
{
	uint64_t address = address_strip(site->address);
	bool named = site->location.function.size;

	address = leaf ? address : bias_caller((struct bias){0}, address);
	if (!site->image.size)
		return frame_keep(NULL, address, address || !named ? 0 : FRAME_NO_ADDRESS,
				  site->location);

	struct sample_image place = find_image(sites, site);
	const struct image *image = keep_image(sites, site->image, place.uuid);
	bool placed = place.first && address >= place.first;

	if (named && !placed)
		return frame_keep(image, 0, FRAME_NO_ADDRESS, site->location);

	uint64_t load = placed ? place.first : 0;
	frame_id frame = frame_keep(placed ? image : NULL, address - load, 0, site->location);

	if (named || site->start <= load)
		return frame;
	return frame_renamed(
		frame,
		function_at(function_unnamed(placed ? image : NULL, site->start - load))->name);
}

frame_id sample_sites_caller(struct sample_sites *sites, uint32_t number)
{
	if (!sites->callers[number]) {
		struct sample_site site;

		sample_parse_site(sites->labels.items[number], &site);
		sites->callers[number] = make_frame(sites, &site, false);
	}
	return sites->callers[number];
}

const struct site_frame *sample_sites_leaf(struct sample_sites *sites, uint32_t number)
{
	if (!sites->leaves[number].frame) {
		struct sample_site site;

		sample_parse_site(sites->labels.items[number], &site);
		sites->leaves[number] = (struct site_frame){
			make_frame(sites, &site, true), sample_site_waits(&site),
			site.merged ? 0 : address_strip(site.address)};
	}
	return &sites->leaves[number];
}

void sample_sites_free(struct sample_sites *sites)
{
	memo_free(&sites->numbers);
	arena_free(&sites->texts);
	free(sites->labels.items);
	free(sites->callers);
	free(sites->leaves);
	free(sites->images.items);
	memo_free(&sites->image_numbers);
	map_free(&sites->loads);
	*sites = (struct sample_sites){0};
}
