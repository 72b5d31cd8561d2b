#include "stack/frame.h"

#include "base/hash.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/number.h"
#include "stack/encoding.h"
#include "symbol/demangle.h"
#include "table/escape.h"

struct place {
	struct str file;
	struct str line;
};

struct frame *frame_table;
struct function *function_table;

static size_t frame_count = 1;
static size_t function_count = 1;
static struct intern places;
static struct buf scratch;

/* The text as one frame of `stack` or `addrs` holds it. */
static struct str without_semicolons(struct str text)
{
	if (!str_find(text, STR(";")))
		return text;
	scratch.size = 0;
	for (size_t i = 0; i < text.size; i++)
		buf_add(&scratch,
			text.data[i] == ';' ? STR("\\x3b") : (struct str){text.data + i, 1});
	return str_keep(buf_str(&scratch));
}

const struct image *image_keep(struct str name, struct uuid uuid)
{
	static struct intern labels;
	static struct arena storage;
	static LIST(const struct image *) images;
	struct str kept = escape_keep(name);
	struct str spelled = without_semicolons(kept);

	scratch.size = 0;
	encode_image(&scratch, spelled, uuid);

	uint32_t index = intern_add(&labels, buf_str(&scratch));

	if (index == images.count) {
		struct image image = {index + 1, kept, uuid, labels.items[index]};

		LIST_PUSH(images, arena_copy(&storage, &image, sizeof(image)));
	}
	return images.items[index];
}

static bool is_address(struct str name, struct str image)
{
	uint64_t address;

	if (image.size && name.size > image.size && name.data[image.size] == '+' &&
	    memcmp(name.data, image.data, image.size) == 0)
		name = str_skip(name, image.size + 1);
	return str_starts(name, "0x") && parse_hex(name, &address);
}

function_id function_keep(struct str name, struct str image)
{
	static struct map ids;
	static size_t capacity;

	name = str_keep(name);
	image = str_keep(image);

	uint64_t key = hash_mix(hash_mix(0, (uintptr_t)name.data), (uintptr_t)image.data);

	for (function_id id; (id = (function_id)map_get(&ids, key)); key++)
		if (function_table[id].name.data == name.data &&
		    function_table[id].image.data == image.data)
			return id;
	GROW(function_table, capacity, function_count + 1);
	function_table[function_count] = (struct function){name, image, is_address(name, image)};
	map_put(&ids, key, function_count);
	return (function_id)function_count++;
}

static function_id name_frame(const struct image *image, uint64_t address, struct str raw)
{
	scratch.size = 0;
	if (raw.size) {
		escape_add(&scratch, demangle(raw));
	} else {
		if (image) {
			buf_add(&scratch, image->name);
			buf_add_char(&scratch, '+');
		}
		buf_add_hex(&scratch, address);
	}
	return function_keep(buf_str(&scratch), image ? image->name : STR(""));
}

static uint32_t place_keep(struct location location)
{
	char digits[NUMBER_ROOM];

	if (!location.file.size && !location.line)
		return 0;

	const char *end = location.line ? put_u64(digits, location.line) : digits;
	struct place place = {escape_keep(location.file), str_keep(str_between(digits, end))};

	return intern_add(&places, KEY_OF(place)) + 1;
}

static struct place place_of(const struct frame *frame)
{
	struct place place = {STR(""), STR("")};

	if (frame->place)
		memcpy(&place, places.items[frame->place - 1].data, sizeof(place));
	return place;
}

static frame_id find_frame(const struct image *image, uint64_t address, unsigned flags,
			   function_id function, uint32_t place)
{
	static struct map ids;
	static size_t capacity;
	uint64_t key = hash_mix(hash_mix(hash_mix((uintptr_t)image, address), function),
				(uint64_t)place << 8 | flags);

	for (frame_id id; (id = (frame_id)map_get(&ids, key)); key++) {
		const struct frame *known = &frame_table[id];

		if (known->image == image && known->address == address && known->flags == flags &&
		    known->function == function && known->place == place)
			return id;
	}
	GROW(frame_table, capacity, frame_count + 1);
	frame_table[frame_count] = (struct frame){
		.name = without_semicolons(function_table[function].name),
		.image = image,
		.address = address,
		.function = function,
		.place = place,
		.flags = (uint8_t)flags,
	};
	encode_token(&frame_table[frame_count]);
	map_put(&ids, key, frame_count);
	return (frame_id)frame_count++;
}

frame_id frame_keep(const struct image *image, uint64_t address, unsigned flags,
		    struct location location)
{
	return find_frame(image, address, flags, name_frame(image, address, location.function),
			  place_keep(location));
}

frame_id frame_renamed(frame_id id, struct str name)
{
	struct frame frame = frame_table[id];

	return find_frame(frame.image, frame.address, frame.flags,
			  function_keep(name, function_table[frame.function].image), frame.place);
}

size_t frame_limit(void)
{
	return frame_count;
}

size_t function_limit(void)
{
	return function_count;
}

struct str frame_file(const struct frame *frame)
{
	return place_of(frame).file;
}

struct str frame_line(const struct frame *frame)
{
	return place_of(frame).line;
}
