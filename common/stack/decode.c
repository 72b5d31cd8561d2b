#include "stack/encoding.h"

#include "base/cache.h"
#include "base/hash.h"
#include "base/number.h"
#include "table/escape.h"

enum {
	/* Beyond this, hashing a stack's text costs about as much as decoding it. */
	CACHED_TEXT = 1024,
	/* An image's name may itself start with '+'. */
	LONGEST_TOKEN = sizeof("+0123456789abcdefir") - 1,
	CACHE_MEMORY = 2 * 1024 * 1024,
};

/* The maps trust 64-bit hashes: a million distinct frames collide once in 30 million runs. */
struct stack_decoder {
	struct map by_token; /* image and address -> the first frame seen there */
	struct map by_name;  /* the same and the name -> any other frame */
	struct map images;   /* label -> place in `all_images` + 1 */
	LIST(const struct image *) all_images;
	LIST(const struct image *) row_images;
	struct cache stacks;
	struct frames frames;
	struct buf scratch;
};

struct stack_decoder *stack_decoder_new(void)
{
	struct stack_decoder *decoder = NEW(struct stack_decoder);

	decoder->stacks.limit = CACHE_MEMORY;
	return decoder;
}

void stack_decoder_free(struct stack_decoder *decoder)
{
	if (!decoder)
		return;
	map_free(&decoder->by_token);
	map_free(&decoder->by_name);
	map_free(&decoder->images);
	free(decoder->all_images.items);
	free(decoder->row_images.items);
	cache_free(&decoder->stacks);
	free(decoder->frames.items);
	buf_free(&decoder->scratch);
	free(decoder);
}

static struct str unescaped(struct stack_decoder *decoder, struct str text)
{
	decoder->scratch.size = 0;
	unescape_add(&decoder->scratch, text);
	return buf_str(&decoder->scratch);
}

/* The image that "N" or "NAME@UUID" stands for, or NULL. */
static const struct image *decode_image(struct stack_decoder *decoder, struct str label)
{
	uint64_t number;

	if (is_digit(label.data[0]) && parse_u64(label, &number))
		return number - 1 < decoder->row_images.count
			       ? decoder->row_images.items[number - 1]
			       : NULL;

	uint64_t key = hash_bytes(label.data, label.size);

	number = map_get(&decoder->images, key);
	if (!number) {
		const char *sign = str_find_last(label, STR("@"));
		const char *end = label.data + label.size;
		struct uuid uuid = {{0}};

		if (!sign || (sign + 1 < end && !uuid_parse(str_between(sign + 1, end), &uuid)))
			return NULL;
		LIST_PUSH(decoder->all_images,
			  image_keep(unescaped(decoder, str_between(label.data, sign)), uuid));
		number = decoder->all_images.count;
		map_put(&decoder->images, key, number);
	}
	LIST_PUSH(decoder->row_images, decoder->all_images.items[number - 1]);
	return decoder->all_images.items[number - 1];
}

/* `token` is an item of `addrs` from its '+' on. Returns 0 if it is malformed. */
static frame_id new_frame(struct stack_decoder *decoder, const struct image *image,
			  struct str token, struct str name)
{
	unsigned flags = 0;
	uint64_t address = 0;

	if (str_ends(token, "r")) {
		flags |= FRAME_LINK_REGISTER;
		token.size--;
	}
	if (str_ends(token, "i")) {
		flags |= FRAME_INLINED;
		token.size--;
	}
	token = str_skip(token, image != NULL);
	if (!token.size)
		flags |= FRAME_NO_ADDRESS;
	else if (!parse_hex(token, &address) || (!image && !str_starts(token, "0x")))
		return 0;
	return frame_keep(image, address, flags,
			  (struct location){.function = unescaped(decoder, name)});
}

/* The end of the item at `at`. */
static inline const char *item_end(const char *at, const char *end)
{
	for (; at < end; at += 8) {
		uint64_t marks = mark_equal(load_u64(at), ';');

		if (marks) {
			at += first_mark(marks);
			break;
		}
	}
	return at < end ? at : end;
}

static inline bool names_frame(const char *at, const char *end, struct str name)
{
	size_t left = (size_t)(end - at);

	return (left == name.size || (left > name.size && at[name.size] == ';')) &&
	       memcmp(at, name.data, name.size) == 0;
}

static NOINLINE frame_id find_by_name(struct stack_decoder *decoder, uint64_t token_key,
				      const struct image *image, struct str token, struct str name)
{
	uint64_t key = hash_mix(token_key, hash_bytes(name.data, name.size));
	frame_id id = (frame_id)map_get(&decoder->by_name, key);

	if (id)
		return id;
	id = new_frame(decoder, image, token, name);
	if (id && !map_get(&decoder->by_token, token_key) && str_eq(frame_at(id)->name, name))
		map_put(&decoder->by_token, token_key, id);
	else if (id)
		map_put(&decoder->by_name, key, id);
	return id;
}

static bool decode_frames(struct stack_decoder *decoder, struct str names, struct str addrs)
{
	const char *name = names.data;
	const char *names_end = name + names.size;
	const char *at = addrs.data;
	const char *addrs_end = at + addrs.size;
	const struct image *current = NULL;
	frame_id id = 0;

	decoder->row_images.count = 0;
	for (;;) {
		const char *end = item_end(at, addrs_end);
		const struct image *image = current;

		if (at == end || *at != '+' || end - at > LONGEST_TOKEN) {
			const char *plus = end;

			while (plus > at && *--plus != '+')
				continue;
			image = NULL;
			if (plus > at) {
				image = current = decode_image(decoder, str_between(at, plus));
				if (!image)
					return false;
				at = plus;
			}
		}

		/* An address nearly always has one name, so the name is checked, not searched for.
		 */
		size_t size = (size_t)(end - at);
		uint64_t key =
			size < 8 ? first_bytes(load_u64(at), (unsigned)size) : hash_bytes(at, size);

		key += (image ? image->number : 0) * UINT64_C(0x9e3779b97f4a7c15);
		if (size && end[-1] == 'i')
			key = hash_mix(key, id);
		id = (frame_id)map_get(&decoder->by_token, key);
		if (LIKELY(id && names_frame(name, names_end, frame_at(id)->name))) {
			name += frame_at(id)->name.size;
		} else {
			struct str text = str_between(name, item_end(name, names_end));

			id = find_by_name(decoder, key, image, str_between(at, end), text);
			if (!id)
				return false;
			name += text.size;
		}
		LIST_PUSH(decoder->frames, id);
		if (name == names_end)
			return end == addrs_end;
		if (end == addrs_end && addrs.size)
			return false;
		name++;
		at = end + (addrs.size > 0);
	}
}

bool decode_stack(struct stack_decoder *decoder, struct str names, struct str addrs,
		  struct stack *stack, struct error *error)
{
	uint64_t key = 0;

	if (names.size && names.size + addrs.size <= CACHED_TEXT) {
		key = hash_mix(hash_bytes(names.data, names.size),
			       hash_bytes(addrs.data, addrs.size));

		struct str known = cache_get(&decoder->stacks, key);

		if (known.data) {
			stack->frames = (const void *)known.data;
			stack->depth = known.size / sizeof(frame_id);
			stack->key = key;
			return true;
		}
	}
	decoder->frames.count = 0;
	if (names.size && !decode_frames(decoder, names, addrs))
		return fail(error,
			    "`addrs` does not fit `stack` at frame %zu; change both or neither",
			    decoder->frames.count + 1);
	stack->frames = decoder->frames.items;
	stack->depth = decoder->frames.count;
	stack->key = 0;
	if (key) {
		size_t size = stack->depth * sizeof(frame_id);

		cache_trim(&decoder->stacks);
		memcpy(cache_put(&decoder->stacks, key, size), stack->frames, size);
	}
	return true;
}
