#include "render/flame_categories.h"

#include "render/svg.h"

enum { OTHER_RGB = 0xd4d4d4, MOST_TINT = 16 };

/* Light enough for black text, and neighbours differ most. */
static const uint32_t colors[] = {0xf28e82, 0x8ab8ec, 0xf6d365, 0xc5a3e6, 0x8fd19e, 0xf5a3cf,
				  0x7fd4d4, 0xffb066, 0xc2cc70, 0xc9a88a, 0xa9b0f5, 0xb6e3c6};

struct context {
	const struct categories *categories;
	uint32_t numbers[]; /* by call */
};

static struct flame_paint paint(const void *untyped, const struct flame_tree *tree, size_t call)
{
	const struct context *context = untyped;
	uint32_t number = context->numbers[call];
	struct str name = categories_name(context->categories, number);

	return (struct flame_paint){
		str_is(name, "other") ? OTHER_RGB : colors[number % COUNT_OF(colors)], name, 0,
		(unsigned)(function_at(tree->calls.items[call].function)->name.size * 7 %
			   MOST_TINT)};
}

static void describe(struct buf *to, const void *untyped, const struct flame_tree *tree,
		     size_t call)
{
	buf_add(to, STR("\ncategory: "));
	svg_add_text(to, paint(untyped, tree, call).legend);
}

struct flame_scheme flame_by_category(const struct flame *flame, const struct stack_set_spec *spec)
{
	const struct call_tree *calls = &flame->trees[0].calls;
	struct context *context = xmalloc(sizeof(*context) + calls->count * sizeof(uint32_t));
	function_id *path = xcalloc(calls->count + 1, sizeof(*path));

	context->categories = spec->categories;
	for (size_t i = 0; i < calls->count; i++) {
		const struct call_node *call = &calls->items[i];

		path[call->depth] = call->function;

		/* Above a frame of an inverted graph are its callees, which say nothing of it. */
		size_t first = spec->inverted ? call->depth : spec->threads;

		context->numbers[i] = categories_sort_path(
			spec->categories, path + first,
			call->depth || !spec->threads ? call->depth + 1 - first : 0,
			spec->threads ? thread_of_label(path[0]) : STR(""));
	}
	free(path);
	return (struct flame_scheme){paint, describe, context};
}
