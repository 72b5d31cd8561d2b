#include "sample/frame.h"

#include "base/hash.h"
#include "base/intern.h"
#include "base/memo.h"
#include "base/number.h"
#include "base/program.h"
#include "base/secrets.h"
#include "binary/demangle.h"
#include "sample/encoding.h"
#include "table/escape.h"

enum { MOST_IMAGES = (1 << 24) - 1 };

struct frame_tables frame_tables;

static size_t frame_count = 1;
static size_t function_count = 1;

static LIST(bool) unnamed_functions; /* by function, so that a new frame need not read its name */
static struct intern files;
static struct intern labels; /* of images */
static struct buf scratch;

/* A profiler of JavaScript puts the URL of a script in any of a frame's names. */
static struct str without_credentials(struct str name)
{
	static struct buf masked;

	return secrets_mask_urls(&masked, name);
}

/* The text escaped as a frame of `stack` or `addrs`. It is kept until the program ends. */
static struct str without_semicolons(struct str text)
{
	if (!memchr(text.data, ';', text.size))
		return text;
	scratch.size = 0;
	for (size_t i = 0; i < text.size; i++)
		buf_add(&scratch,
			text.data[i] == ';' ? STR("\\x3b") : (struct str){text.data + i, 1});
	return str_keep(buf_str(&scratch));
}

const struct image *image_keep(struct str name, struct uuid uuid)
{
	static struct arena storage;
	static size_t capacity;
	struct str kept = escape_keep(without_credentials(name));
	struct str spelled = without_semicolons(kept);

	scratch.size = 0;
	encode_image(&scratch, spelled, uuid);

	uint32_t number = intern_add(&labels, buf_str(&scratch)) + 1;
	struct image image = {number, kept, uuid, labels.items[number - 1]};

	if (number > MOST_IMAGES)
		die_out_of_memory();
	GROW(frame_tables.images, capacity, number + 1);
	if (!frame_tables.images[number])
		frame_tables.images[number] = arena_copy(&storage, &image, sizeof(image));
	return frame_tables.images[number];
}

bool function_is_unnamed(const struct function *function)
{
	struct str name = function->name;
	struct str image = function->image;
	uint64_t address;

	if (image.size && name.size > image.size && name.data[image.size] == '+' &&
	    memcmp(name.data, image.data, image.size) == 0)
		name = str_skip(name, image.size + 1);
	/* Folded stacks have no images. A backtick would come before a function's name. */
	else if (!image.size && str_find(name, STR("+0x")) && !str_find(name, STR("`")))
		name = str_between(str_find_last(name, STR("+0x")) + 1, name.data + name.size);
	return str_starts(name, "0x") && parse_hex(name, &address);
}

function_id function_keep(struct str name, struct str image)
{
	static struct index ids;
	static struct arena names; /* side by side, so that writing stacks touches little memory */
	static size_t capacity;
	static size_t spelling_capacity;
	uint64_t hash =
		hash_mix(hash_bytes(name.data, name.size), hash_bytes(image.data, image.size));
	struct index_search search = index_search(&ids, hash);

	for (function_id id; (id = index_next(&search));)
		if (str_eq(function_at(id)->name, name) && str_eq(function_at(id)->image, image))
			return id;
	GROW(frame_tables.functions, capacity, function_count + 1);
	GROW(frame_tables.spellings, spelling_capacity, function_count + 1);
	name.data = arena_copy(&names, name.data, name.size);
	frame_tables.functions[function_count] = (struct function){name, str_keep(image)};
	frame_tables.spellings[function_count] = without_semicolons(name);
	GROW(unnamed_functions.items, unnamed_functions.capacity, function_count + 1);
	unnamed_functions.items[function_count] =
		function_is_unnamed(&frame_tables.functions[function_count]);
	index_add(&ids, hash, function_count);
	return (function_id)function_count++;
}

function_id function_named(const struct image *image, struct str raw)
{
	/* A function has many frames, and demangling is slow. */
	static struct memo known;
	uint64_t hash = hash_mix(hash_bytes(raw.data, raw.size), image ? image->number : 0);
	function_id function = memo_get(&known, hash);

	if (!function) {
		scratch.size = 0;
		escape_add(&scratch, without_credentials(demangle(raw)));
		function = function_keep(buf_str(&scratch), image ? image->name : STR(""));
		memo_put(&known, hash, function);
	}
	return function;
}

function_id function_unnamed(const struct image *image, uint64_t address)
{
	scratch.size = 0;
	if (image) {
		buf_add(&scratch, image->name);
		buf_add_char(&scratch, '+');
	}
	buf_add_hex(&scratch, address);
	return function_keep(buf_str(&scratch), image ? image->name : STR(""));
}

static frame_id find_frame(struct frame frame, struct frame_place place)
{
	static struct index ids;
	static size_t capacities[3];
	uint64_t hash = hash_mix(hash_mix(hash_mix(frame.image, frame.address), frame.function),
				 (uint64_t)place.line << 8 | frame.flags);
	struct index_search search = index_search(&ids, hash);

	for (frame_id id; (id = index_next(&search));)
		if (str_eq(KEY_OF(frame_tables.frames[id]), KEY_OF(frame)) &&
		    str_eq(KEY_OF(frame_tables.places[id]), KEY_OF(place)))
			return id;
	GROW(frame_tables.frames, capacities[0], frame_count + 1);
	GROW(frame_tables.places, capacities[1], frame_count + 1);
	GROW(frame_tables.unnamed, capacities[2], frame_count / 8 + 1);
	frame_tables.frames[frame_count] = frame;
	frame_tables.places[frame_count] = place;
	if (unnamed_functions.items[frame.function])
		frame_tables.unnamed[frame_count / 8] |= (uint8_t)(1U << frame_count % 8);
	index_add(&ids, hash, frame_count);
	return (frame_id)frame_count++;
}

frame_id frame_keep(const struct image *image, uint64_t address, unsigned flags,
		    struct location location)
{
	struct frame frame = {address,
			      location.function.size ? function_named(image, location.function)
						     : function_unnamed(image, address),
			      (image ? image->number : 0) & MOST_IMAGES, flags & UINT8_MAX};
	struct frame_place place = {.line = location.line};

	if (location.file.size) {
		scratch.size = 0;
		escape_add(&scratch, without_credentials(location.file));
		place.file = intern_add(&files, buf_str(&scratch)) + 1;
	}
	return find_frame(frame, place);
}

frame_id frame_renamed(frame_id id, struct str name)
{
	struct frame frame = *frame_at(id);

	frame.function = function_keep(name, function_at(frame.function)->image);
	return find_frame(frame, frame_tables.places[id]);
}

frame_id frame_moved(frame_id id, uint64_t address)
{
	struct frame frame = *frame_at(id);

	frame.address = address;
	if (frame_is_unnamed(id))
		frame.function = function_unnamed(frame_image(&frame), address);
	return find_frame(frame, (struct frame_place){0});
}

frame_id frame_with_call_line(frame_id id, struct str file, uint32_t line)
{
	struct frame frame = *frame_at(id);

	frame.flags |= FRAME_FROM_BINARY;
	return find_frame(frame, (struct frame_place){intern_add(&files, file) + 1, line});
}

size_t image_limit(void)
{
	return labels.count + 1;
}

size_t frame_limit(void)
{
	return frame_count;
}

size_t function_limit(void)
{
	return function_count;
}

struct str frame_file(frame_id id)
{
	uint32_t file = frame_tables.places[id].file;

	return file ? files.items[file - 1] : STR("");
}
