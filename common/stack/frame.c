#include "stack/frame.h"

#include "base/hash.h"
#include "base/index.h"
#include "base/intern.h"
#include "base/number.h"
#include "stack/encoding.h"
#include "symbol/demangle.h"
#include "table/escape.h"

struct frame *frame_table;
struct function *function_table;

static size_t frame_count = 1;
static size_t function_count = 1;
static struct intern files;
static struct intern labels; /* of images */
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
	static struct index ids;
	static size_t capacity;
	uint64_t hash =
		hash_mix(hash_bytes(name.data, name.size), hash_bytes(image.data, image.size));
	struct index_search search = index_search(&ids, hash);

	for (function_id id; (id = index_next(&search));)
		if (str_eq(function_table[id].name, name) &&
		    str_eq(function_table[id].image, image))
			return id;
	GROW(function_table, capacity, function_count + 1);
	function_table[function_count] =
		(struct function){str_keep(name), str_keep(image), is_address(name, image)};
	index_add(&ids, hash, function_count);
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

/* A frame is as large as a cache line, and reading one should fetch only one. */
static void make_room_for_frame(void)
{
	static char *memory;
	static size_t capacity;
	const size_t line = sizeof(struct frame);

	if (frame_count < capacity)
		return;

	size_t shift = memory ? (size_t)((char *)frame_table - memory) : 0;

	capacity = capacity * 2 + 1024;
	memory = xrealloc(memory, capacity + 1, line);
	frame_table = (void *)(memory + (0 - (uintptr_t)memory) % line);
	memmove(frame_table, memory + shift, frame_count * line);
}

/* `frame` has all but its name and token. */
static frame_id find_frame(struct frame frame)
{
	static struct index ids;
	uint64_t hash = hash_mix(hash_mix((uintptr_t)frame.image + frame.flags, frame.address),
				 (uint64_t)frame.function << 32 | frame.line);
	struct index_search search = index_search(&ids, hash);

	for (frame_id id; (id = index_next(&search));) {
		const struct frame *known = &frame_table[id];

		if (known->image == frame.image && known->address == frame.address &&
		    known->flags == frame.flags && known->function == frame.function &&
		    known->file == frame.file && known->line == frame.line)
			return id;
	}
	frame.name = without_semicolons(function_table[frame.function].name);
	encode_token(&frame);
	make_room_for_frame();
	frame_table[frame_count] = frame;
	index_add(&ids, hash, frame_count);
	return (frame_id)frame_count++;
}

frame_id frame_keep(const struct image *image, uint64_t address, unsigned flags,
		    struct location location)
{
	struct frame frame = {
		.image = image, .address = address, .flags = (uint8_t)flags, .line = location.line};

	frame.function = name_frame(image, address, location.function);
	if (location.file.size) {
		scratch.size = 0;
		escape_add(&scratch, location.file);
		frame.file = intern_add(&files, buf_str(&scratch)) + 1;
	}
	return find_frame(frame);
}

frame_id frame_renamed(frame_id id, struct str name)
{
	struct frame frame = frame_table[id];

	frame.function = function_keep(name, function_table[frame.function].image);
	return find_frame(frame);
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

struct str frame_file(const struct frame *frame)
{
	return frame->file ? files.items[frame->file - 1] : STR("");
}
