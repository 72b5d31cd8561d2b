/* The flame graph of one profile, which must have some weight. */
#ifndef XT_RENDER_FLAME_PROFILE_H
#define XT_RENDER_FLAME_PROFILE_H

#include "render/flame.h"

/* Gives the flame its subtitle, its unit and a first tree without calls. */
void flame_begin(struct flame *flame, const struct totals *totals);

/* Begins, grows and writes the flame, coloured by the spec's categories or else by image. */
void flame_draw(struct flame *flame, struct stack_set *set, const struct stack_set_spec *spec,
		const struct totals *totals, double least_pixels);

#endif
