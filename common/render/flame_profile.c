#include "render/flame_profile.h"

#include "render/flame_categories.h"
#include "render/flame_images.h"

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
