#include "names/wasm_match.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/number.h"
#include "base/program.h"
#include "sample/sample.h"

/* No code starts before the header and three sections; a lower address means "unknown". */
enum { LOWEST_CODE = 22 };

enum fit { FIT_NOT, FIT_POSSIBLE, FIT_CONFIRMED };

struct offered_module {
	struct wasm_module module;
	struct str image;   /* empty unless the user said */
	struct map by_name; /* a function without an image -> index + 1, or SHARED */
	bool used;
};

#define SHARED UINT64_MAX

struct recorded {
	struct str name;
	struct frames frames;
	bool has_unnamed;
	struct offered_module *offer;
	uint64_t code_start;
};

struct wasm_match {
	LIST(struct offered_module) offers;
	struct intern image_names;
	LIST(struct recorded) images; /* by the number of the name */
	LIST(bool) seen;	      /* by frame, up to `capacity` */
};

bool wasm_parse_index(struct str name, uint64_t *index)
{
	struct str rest = str_skip(name, sizeof(WASM_UNNAMED) - 1);

	return str_starts(name, WASM_UNNAMED) && str_ends(rest, "]") &&
	       parse_u64((struct str){rest.data, rest.size - 1}, index);
}

struct str wasm_shown_name(const struct wasm_module *module, size_t index)
{
	struct str raw = module->functions.items[index].name;
	char *made = raw.size ? NULL : format_new(WASM_UNNAMED "%zu]", index);
	function_id function = function_named(NULL, made ? str_of(made) : raw);

	free(made);
	return function_at(function)->name;
}

static bool is_wasm_image(struct str name)
{
	return str_is(name, "wasm") || str_starts(name, "wasm:");
}

struct wasm_match *wasm_match_open(struct words words, bool need_names, struct error *error)
{
	struct wasm_match *match = NEW(struct wasm_match);

	for (size_t i = 0; i < words.count && !error->message; i++) {
		const char *word = words.items[i];
		const char *equals = path_is_file(word) ? NULL : strchr(word, '=');
		struct offered_module offer = {.image = str_between(word, equals ? equals : word)};

		if (wasm_open(&offer.module, equals ? equals + 1 : word, error) && need_names &&
		    !offer.module.has_names)
			fail(error,
			     "%s: no name section names its functions; give the module as it was "
			     "before stripping (wasm-opt keeps names only with -g)",
			     offer.module.path);
		LIST_PUSH(match->offers, offer);
	}
	return match;
}

void wasm_match_close(struct wasm_match *match)
{
	for (size_t i = 0; i < match->offers.count; i++) {
		wasm_close(&match->offers.items[i].module);
		map_free(&match->offers.items[i].by_name);
	}
	for (size_t i = 0; i < match->images.count; i++)
		free(match->images.items[i].frames.items);
	intern_free(&match->image_names);
	free(match->offers.items);
	free(match->images.items);
	free(match->seen.items);
	free(match);
}

size_t wasm_match_count(const struct wasm_match *match)
{
	return match->offers.count;
}

const struct wasm_module *wasm_match_module(const struct wasm_match *match, size_t number)
{
	return &match->offers.items[number].module;
}

/* V8 gives the wrappers between the two languages the module's image too. */
static bool is_wasm_function(frame_id frame)
{
	const struct function *function = function_at(frame_at(frame)->function);

	return is_wasm_image(function->image) && !frame_is_unnamed(frame) &&
	       !str_starts(function->name, "js-to-") && !str_starts(function->name, "wasm-to-");
}

static void add_frame(struct wasm_match *match, frame_id frame)
{
	const struct function *function = function_at(frame_at(frame)->function);
	uint32_t number = intern_add(&match->image_names, function->image);
	uint64_t index;

	if (number == match->images.count)
		LIST_PUSH(match->images, (struct recorded){.name = function->image});
	LIST_PUSH(match->images.items[number].frames, frame);
	match->images.items[number].has_unnamed |= wasm_parse_index(function->name, &index);
}

void wasm_match_see(struct wasm_match *match, const struct stack *stack)
{
	GROW(match->seen.items, match->seen.capacity, frame_limit());
	for (size_t i = 0; i < stack->depth; i++) {
		frame_id frame = stack->frames[i];

		if (!match->seen.items[frame] && is_wasm_function(frame))
			add_frame(match, frame);
		match->seen.items[frame] = true;
	}
}

static uint64_t look_up_name(struct offered_module *offer, struct str name)
{
	const struct wasm_module *module = &offer->module;

	if (!offer->by_name.count)
		for (size_t i = module->imports; i < module->functions.count; i++) {
			function_id key = function_keep(wasm_shown_name(module, i), STR(""));

			map_put(&offer->by_name, key,
				map_get(&offer->by_name, key) ? SHARED : i + 1);
		}
	return map_get(&offer->by_name, function_keep(name, STR("")));
}

static enum fit fit_frame(struct offered_module *offer, uint64_t code_start, frame_id id,
			  size_t *index)
{
	const struct wasm_module *module = &offer->module;
	struct frame frame = *frame_at(id);
	struct str name = function_at(frame.function)->name;
	bool placed = !(frame.flags & FRAME_NO_ADDRESS) && frame.address >= LOWEST_CODE;
	uint64_t number;

	*index = placed ? wasm_function_at(module, frame.address - code_start) : WASM_NO_FUNCTION;
	if (wasm_parse_index(name, &number)) {
		if (number >= module->functions.count || (placed && number != *index))
			return FIT_NOT;
		*index = number;
		return placed ? FIT_CONFIRMED : FIT_POSSIBLE;
	}
	if (placed) {
		bool agrees = *index != WASM_NO_FUNCTION &&
			      (!module->functions.items[*index].name.size ||
			       str_eq(wasm_shown_name(module, *index), name));

		return agrees ? FIT_CONFIRMED : FIT_NOT;
	}
	number = look_up_name(offer, name);
	if (number && number != SHARED)
		*index = number - 1;
	return number ? FIT_CONFIRMED : FIT_NOT;
}

struct image_fit {
	enum fit fit;
	uint64_t code_start;
	frame_id objection; /* against the file as it is */
};

static struct image_fit fit_image(struct offered_module *offer, const struct recorded *image)
{
	struct image_fit result = {0};

	for (size_t layout = 0; layout < WASM_LAYOUTS && !result.fit; layout++) {
		result.code_start = offer->module.code_starts[layout];
		result.fit = FIT_POSSIBLE;
		for (size_t i = 0; i < image->frames.count && result.fit; i++) {
			frame_id frame = image->frames.items[i];
			size_t index;
			enum fit fit = fit_frame(offer, result.code_start, frame, &index);

			if (fit != FIT_POSSIBLE)
				result.fit = fit;
			if (!fit && !layout)
				result.objection = frame;
		}
	}
	return result;
}

static void add_objection(struct buf *to, const struct wasm_module *module, frame_id id)
{
	const struct frame *frame = frame_at(id);
	struct str name = function_at(frame->function)->name;
	uint64_t index;

	buf_printf(to, "has %.*s", STR_ARG(name));
	if (wasm_parse_index(name, &index) && index >= module->functions.count)
		buf_printf(to, ", but the file has only %zu function%s", module->functions.count,
			   plural(module->functions.count));
	else if (frame->address >= LOWEST_CODE)
		buf_printf(to, " at byte %" PRIu64 ", and the file does not", frame->address);
	else
		buf_add(to, STR(", and the file does not"));
}

/* Lists `only` that image, or else all, each with the reason why it does not fit. */
static bool refuse(struct wasm_match *match, struct offered_module *offer,
		   const struct recorded *only, const char *cause, struct error *error)
{
	struct buf list = {0};

	for (size_t i = 0; i < match->images.count; i++) {
		const struct recorded *image = &match->images.items[i];

		if (only && image != only)
			continue;

		struct image_fit result = fit_image(offer, image);

		buf_printf(&list, "\n  %.*s ", STR_ARG(image->name));
		if (image->offer)
			buf_printf(&list, "is %s", image->offer->module.path);
		else if (result.fit)
			buf_add(&list, STR("could be it"));
		else
			add_objection(&list, &offer->module, result.objection);
	}
	fail(error, "%s: %s:%s", offer->module.path, cause, buf_cstr(&list));
	buf_free(&list);
	return false;
}

#define OTHER_BUILD \
	"this is not the build that ran; give the one that the running module was stripped from"
#define SAY_WHICH "say which image it is with --wasm IMAGE=FILE"

static bool assign(struct wasm_match *match, struct offered_module *offer, struct recorded *image,
		   struct error *error)
{
	struct image_fit result = fit_image(offer, image);

	if (!result.fit)
		return refuse(match, offer, image, OTHER_BUILD, error);
	if (image->offer && !str_eq(image->offer->module.bytes, offer->module.bytes))
		return refuse(match, offer, NULL, "two files fit one image; " SAY_WHICH, error);
	image->offer = offer;
	image->code_start = result.code_start;
	offer->used = true;
	return true;
}

static bool assign_as_told(struct wasm_match *match, struct offered_module *offer,
			   struct error *error)
{
	uint32_t number = intern_find(&match->image_names, offer->image);

	if (number == INTERN_ABSENT)
		return refuse(match, offer, NULL,
			      "the samples have no such image; before the = put one of these",
			      error);
	return assign(match, offer, &match->images.items[number], error);
}

static bool assign_confirmed(struct wasm_match *match, struct offered_module *offer,
			     struct error *error)
{
	for (size_t i = 0; i < match->images.count && !error->message; i++) {
		struct recorded *image = &match->images.items[i];

		if (!(image->offer && image->offer->image.size) &&
		    fit_image(offer, image).fit == FIT_CONFIRMED)
			assign(match, offer, image, error);
	}
	return !error->message;
}

/*
 * Indexes alone fit any module that is large enough. They are trusted only if there is no choice:
 * an image that was ruled out might be the intended one, with the file being another build of it.
 */
static bool assign_last(struct wasm_match *match, struct offered_module *offer, bool alone,
			struct error *error)
{
	struct recorded *candidate = NULL;
	size_t free_images = 0;
	size_t unnamed = 0;

	for (size_t i = 0; i < match->images.count; i++) {
		struct recorded *image = &match->images.items[i];

		if (image->offer)
			continue;
		free_images++;
		unnamed += image->has_unnamed;
		if (fit_image(offer, image).fit)
			candidate = image;
	}
	if (!free_images) {
		note("%s: no sample is in this module", offer->module.path);
		return true;
	}
	if (!candidate)
		return refuse(match, offer, NULL, OTHER_BUILD, error);
	if (unnamed > 1 || !alone)
		return refuse(match, offer, NULL, "the samples leave a choice; " SAY_WHICH, error);
	return assign(match, offer, candidate, error);
}

bool wasm_match_settle(struct wasm_match *match, struct error *error)
{
	struct offered_module *offers = match->offers.items;
	size_t left = 0;

	for (size_t i = 0; i < match->offers.count; i++)
		if (offers[i].image.size && match->images.count &&
		    !assign_as_told(match, &offers[i], error))
			return false;
	for (size_t i = 0; i < match->offers.count; i++) {
		if (!offers[i].used && !assign_confirmed(match, &offers[i], error))
			return false;
		left += !offers[i].used;
	}
	for (size_t i = 0; i < match->offers.count; i++)
		if (!offers[i].used && !assign_last(match, &offers[i], left == 1, error))
			return false;
	return true;
}

struct wasm_place wasm_match_place(const struct wasm_match *match, frame_id frame)
{
	struct wasm_place place = {NULL, WASM_NO_FUNCTION};

	if (frame >= match->seen.capacity || !match->seen.items[frame] || !is_wasm_function(frame))
		return place;

	struct str name = function_at(frame_at(frame)->function)->image;
	const struct recorded *image = &match->images.items[intern_find(&match->image_names, name)];

	if (image->offer && fit_frame(image->offer, image->code_start, frame, &place.index))
		place.module = &image->offer->module;
	return place;
}
