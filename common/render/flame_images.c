#include "render/flame_images.h"

#include "base/hash.h"
#include "sample/origin.h"

enum { RANK_OWN, RANK_LIBRARY, RANK_SYSTEM, RANK_UNKNOWN };
enum { LIBRARY_RGB = 0xf1e3c3, UNKNOWN_RGB = 0xd4d4d4, MOST_TINT = 22 };

static const uint32_t system_colors[] = {0xa5c4e4, 0xa3d0d6, 0xb4bde3, 0xa9d3c0,
					 0xb3c5d1, 0xbcd4b4, 0xc3d9ee};

/* These meet in most profiles, so their colours are not left to a hash. */
static const struct {
	const char *image;
	uint32_t rgb;
} common_images[] = {
	{"dyld", 0xbcc6d0},
	{"libsystem_c.dylib", 0x8fd3cc},
	{"libsystem_kernel.dylib", 0xaaaee6},
	{"libsystem_malloc.dylib", 0xa8d3a0},
	{"libsystem_platform.dylib", 0x92c4ee},
};

static uint64_t hash_of(struct str text)
{
	return hash_bytes(text.data, text.size);
}

/* Anything from coral to yellow. */
static uint32_t own_color(struct str name)
{
	uint64_t hash = hash_of(name);

	return 0xff8a38 + (uint32_t)(hash % 0x48 << 8) + (uint32_t)(hash >> 16) % 0x40;
}

static uint32_t system_color(struct str image)
{
	for (size_t i = 0; i < COUNT_OF(common_images); i++)
		if (str_is(image, common_images[i].image))
			return common_images[i].rgb;
	return system_colors[hash_of(image) % COUNT_OF(system_colors)];
}

static struct flame_paint paint_by_image(const void *context, const struct flame_tree *tree,
					 size_t call)
{
	const struct function *function = function_at(tree->calls.items[call].function);
	struct str image = function->image;
	struct str name = function->name;

	(void)context;

	unsigned tint = (unsigned)(hash_of(name) >> 32) % MOST_TINT;

	if (image_is_system(image))
		return (struct flame_paint){system_color(image), image, RANK_SYSTEM, tint};
	if (function_is_library(name))
		return (struct flame_paint){LIBRARY_RGB, STR("standard library"), RANK_LIBRARY,
					    tint};
	if (!image.size && (function_is_unnamed(function) || str_is(name, NO_STACK)))
		return (struct flame_paint){UNKNOWN_RGB, STR("unknown"), RANK_UNKNOWN, tint};
	return (struct flame_paint){own_color(image.size ? image : name), image, RANK_OWN, tint};
}

const struct flame_scheme flame_by_image = {paint_by_image, NULL, NULL};
