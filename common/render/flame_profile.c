#include "render/flame_profile.h"

#include "aggregate/categories.h"
#include "base/hash.h"
#include "render/svg.h"
#include "sample/origin.h"

/*
 * Colours by image: warm for the user's code, pale for a language's library within it, and cool for
 * the system's. A colour depends only on the names of the image and the function.
 */

enum { RANK_OWN, RANK_LIBRARY, RANK_SYSTEM, RANK_UNKNOWN };
enum { LIBRARY_RGB = 0xf1e3c3, UNKNOWN_RGB = 0xd4d4d4, MOST_TINT = 22 };

static const uint32_t system_colors[] = {0xa5c4e4, 0xa3d0d6, 0xb4bde3, 0xa9d3c0,
					 0xb3c5d1, 0xbcd4b4, 0xc3d9ee};

/* These images occur together in most profiles, so their colours are not left to a hash. */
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

static const struct flame_scheme flame_by_image = {paint_by_image, NULL, NULL};

/* Colours by category: each frame has the category of a sample whose stack ends at that frame. */

enum { OTHER_RGB = 0xd4d4d4, MOST_CATEGORY_TINT = 16 };

/* Light enough for black text, and neighbours differ most. */
static const uint32_t category_colors[] = {0xf28e82, 0x8ab8ec, 0xf6d365, 0xc5a3e6,
					   0x8fd19e, 0xf5a3cf, 0x7fd4d4, 0xffb066,
					   0xc2cc70, 0xc9a88a, 0xa9b0f5, 0xb6e3c6};

struct call_categories {
	const struct categories *categories;
	uint32_t numbers[]; /* by call */
};

static struct flame_paint paint_by_category(const void *untyped, const struct flame_tree *tree,
					    size_t call)
{
	const struct call_categories *context = untyped;
	uint32_t number = context->numbers[call];
	struct str name = categories_name(context->categories, number);

	return (struct flame_paint){
		str_is(name, "other") ? OTHER_RGB
				      : category_colors[number % COUNT_OF(category_colors)],
		name, 0,
		(unsigned)(function_at(tree->calls.items[call].function)->name.size * 7 %
			   MOST_CATEGORY_TINT)};
}

static void describe_category(struct buf *to, const void *untyped, const struct flame_tree *tree,
			      size_t call)
{
	buf_add(to, STR("\ncategory: "));
	svg_add_text(to, paint_by_category(untyped, tree, call).legend);
}

/*
 * For the first tree of a grown flame, whose stacks were gathered by `spec`, with its categories.
 * Free the scheme's context.
 */
static struct flame_scheme flame_by_category(const struct flame *flame,
					     const struct stack_set_spec *spec)
{
	const struct call_tree *calls = &flame->trees[0].calls;
	struct call_categories *context =
		xmalloc(sizeof(*context) + calls->count * sizeof(uint32_t));
	function_id *path = xcalloc(calls->count + 1, sizeof(*path));

	context->categories = spec->categories;
	for (size_t i = 0; i < calls->count; i++) {
		const struct call_node *call = &calls->items[i];

		path[call->depth] = call->function;

		/*
		 * In an inverted graph the path holds a frame's callees, which do not decide its
		 * category.
		 */
		size_t first = spec->inverted ? call->depth : spec->threads;

		context->numbers[i] = categories_sort_path(
			spec->categories, path + first,
			call->depth || !spec->threads ? call->depth + 1 - first : 0,
			spec->threads ? thread_of_label(path[0]) : STR(""));
	}
	free(path);
	return (struct flame_scheme){paint_by_category, describe_category, context};
}

void flame_begin(struct flame *flame, const struct totals *totals)
{
	totals_describe(&flame->subtitle, totals);
	buf_add(&flame->subtitle, flame->inverted ? STR("; inverted") : STR(""));
	flame->unit = event_unit(totals->event);
	flame->trees[0] = (struct flame_tree){.name = STR("all"),
					      .weight = totals->weight,
					      .samples = totals->uncounted ? 0 : totals->samples,
					      .whole = totals->weight,
					      .scale = 1};
	flame->tree_count = 1;
}

void flame_draw(struct flame *flame, struct stack_set *set, const struct stack_set_spec *spec,
		const struct totals *totals, double least_pixels)
{
	flame_begin(flame, totals);
	flame_grow(flame, 0, stack_set_sort(set, false), least_pixels);
	flame->scheme = spec->categories ? flame_by_category(flame, spec) : flame_by_image;
	flame_write(flame);
	free((void *)flame->scheme.context);
}
