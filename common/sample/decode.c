#include "sample/encoding.h"

#include "base/cache.h"
#include "base/hash.h"
#include "base/memo.h"
#include "base/number.h"
#include "base/split.h"
#include "table/escape.h"

enum {
	/* Hashing a whole stack pays only if stacks repeat, so it is paused when too few have. */
	TRIAL_STACKS = 2048,
	LEAST_HITS = TRIAL_STACKS / 3,
	RESTING_STACKS = 16 * TRIAL_STACKS,
	CACHE_MEMORY = 2 * 1024 * 1024,
};

/* One frame of the row, between the pass that hashes and the pass that looks up. */
struct pending_frame {
	uint64_t key;
	const struct image *image;
	const char *name;
	const char *token; /* in `addrs`, after the image */
};

/* Stacks, frames and images are recognised by their hashes alone. */
struct stack_decoder {
	struct memo frame_ids;
	struct map image_numbers; /* label -> place in `images` + 1 */
	LIST(const struct image *) images;
	LIST(const struct image *) row_images;
	struct cache stacks;
	size_t tried;
	size_t hits;
	size_t resting;
	bool names_hold_images;

	LIST(struct pending_frame) items;
	struct frames frames;
	struct buf scratch;
};

struct stack_decoder *stack_decoder_new(void)
{
	struct stack_decoder *decoder = NEW(struct stack_decoder);

	decoder->stacks.limit = CACHE_MEMORY;
	return decoder;
}

void stack_decoder_split_images(struct stack_decoder *decoder)
{
	decoder->names_hold_images = true;
}

void stack_decoder_free(struct stack_decoder *decoder)
{
	if (!decoder)
		return;
	memo_free(&decoder->frame_ids);
	map_free(&decoder->image_numbers);
	free(decoder->images.items);
	free(decoder->row_images.items);
	cache_free(&decoder->stacks);

	free(decoder->items.items);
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

static NOINLINE uint64_t new_image(struct stack_decoder *decoder, struct str label, uint64_t key)
{
	const char *sign = str_find_last(label, STR("@"));
	const char *end = label.data + label.size;
	struct uuid uuid = {{0}};

	if (!sign || (sign + 1 < end && !uuid_parse(str_between(sign + 1, end), &uuid)))
		return 0;
	LIST_PUSH(decoder->images,
		  image_keep(unescaped(decoder, str_between(label.data, sign)), uuid));
	map_put(&decoder->image_numbers, key, decoder->images.count);
	return decoder->images.count;
}

/* Takes the image from the start of an item of `addrs`, if it has one. False if it is malformed. */
static NOINLINE bool take_image(struct stack_decoder *decoder, struct str *item,
				const struct image **image)
{
	size_t plus = item->size;
	uint64_t marks = plus >= 8 ? mark_equal(load_u64(item->data + plus - 8), '+') : 0;
	uint64_t number;

	if (marks)
		plus -= 1 + (size_t)__builtin_clzll(marks) / 8;
	else
		while (plus && item->data[--plus] != '+')
			continue;

	struct str label = {item->data, plus};

	*image = NULL;
	*item = (struct str){item->data + plus, item->size - plus};
	if (!plus)
		return true;
	if (is_digit(label.data[0]) && parse_u64(label, &number)) {
		*image = number - 1 < decoder->row_images.count
				 ? decoder->row_images.items[number - 1]
				 : NULL;
		return *image != NULL;
	}

	uint64_t key = hash_padded(label.data, label.size, 0);

	number = map_get(&decoder->image_numbers, key);
	if (UNLIKELY(!number) && !(number = new_image(decoder, label, key)))
		return false;
	*image = decoder->images.items[number - 1];
	LIST_PUSH(decoder->row_images, *image);
	return true;
}

/*
 * The commonest item is short, and has an image's number of one or two digits. Returns NULL for any
 * other item.
 */
static inline const struct image *take_known_image(const struct stack_decoder *decoder,
						   struct str *item)
{
	const char *at = item->data;
	size_t wide = at[1] != '+';
	size_t ordinal =
		(size_t)(at[0] - '0') + ((size_t)(at[0] - '0') * 9 + (size_t)(at[1] - '0')) * wide;

	if (item->size - 2 - wide > 7 || at[1 + wide] != '+' || !is_digit(at[0]) ||
	    !is_digit(at[wide]) || ordinal - 1 >= decoder->row_images.count)
		return NULL;
	*item = (struct str){at + 1 + wide, item->size - 1 - wide};
	return decoder->row_images.items[ordinal - 1];
}

static inline uint64_t hash_token(struct str token, const struct image *image)
{
	uint64_t word = token.size > 8 ? hash_bytes(token.data, token.size)
				       : load_u64(token.data) & load_u64((const char *)hash_masks +
									 HASH_PADDING - token.size);

	return hash_fold(word ^ hash_salt[0], (uintptr_t)image ^ hash_salt[3]);
}

/*
 * Swift quotes names in pairs of these marks, so only an unpaired mark separates an image from a
 * name.
 */
static const struct image *cut_image(struct stack_decoder *decoder, struct str *name)
{
	size_t marks = 0;

	for (size_t i = 0; i < name->size; i++)
		marks += name->data[i] == '`';
	if (marks % 2 == 0 || str_starts(*name, "`") || (marks == 1 && str_ends(*name, "`")))
		return NULL;
	return image_keep(unescaped(decoder, str_cut(name, '`')), (struct uuid){{0}});
}

/* `token` is an item of `addrs` from its '+' on. Returns 0 if it is malformed. */
static NOINLINE frame_id new_frame(struct stack_decoder *decoder, const struct pending_frame *item,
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
	token = str_skip(token, item->image != NULL);
	if (!token.size)
		flags |= FRAME_NO_ADDRESS;
	else if (!parse_hex(token, &address) || (!item->image && !str_starts(token, "0x")))
		return 0;

	const struct image *image =
		decoder->names_hold_images ? cut_image(decoder, &name) : item->image;
	frame_id id = frame_keep(image, address, flags,
				 (struct location){.function = unescaped(decoder, name)});

	memo_put(&decoder->frame_ids, item->key, id);
	return id;
}

/* The first pass. False unless both fields have as many frames, or `addrs` is empty. */
static bool hash_frames(struct stack_decoder *decoder, struct str names, struct str addrs)
{
	const char *names_end = names.data + names.size;
	const char *addrs_end = addrs.data + addrs.size;
	const char *name = names.data;
	const char *address = addrs.data;

	decoder->row_images.count = 0;
	for (size_t count = 1;; count++) {
		struct str token = {address, piece_size(address, addrs_end, ';')};
		size_t name_size = piece_size(name, names_end, ';');

		decoder->items.count = count;
		if (UNLIKELY(count > STACK_DEEPEST))
			return false;
		address += token.size;
		GROW(decoder->items.items, decoder->items.capacity, count);

		struct pending_frame *item = &decoder->items.items[count - 1];

		item->image = take_known_image(decoder, &token);
		if (!item->image) {
			struct str whole = token;

			if (!take_image(decoder, &whole, &item->image))
				return false;
			token = whole;
		}
		item->name = name;
		item->token = token.data;
		item->key = hash_padded(name, name_size, hash_token(token, item->image));
		memo_prefetch(&decoder->frame_ids, item->key);
		name += name_size;
		if (name == names_end || (address == addrs_end && addrs.size))
			return name == names_end && address == addrs_end;
		name++;
		address += addrs.size > 0;
	}
}

static struct str piece_at(const char *at, struct str field)
{
	return (struct str){at, piece_size(at, field.data + field.size, ';')};
}

/* Two passes, so that the memory for one frame is fetched while the next is being hashed. */
static bool decode_frames(struct stack_decoder *decoder, struct str names, struct str addrs)
{
	if (!hash_frames(decoder, names, addrs))
		return false;

	const struct pending_frame *items = decoder->items.items;
	const size_t depth = decoder->items.count;

	GROW(decoder->frames.items, decoder->frames.capacity, depth);
	for (size_t i = 0; i < depth; i++) {
		frame_id id = memo_get(&decoder->frame_ids, items[i].key);

		if (UNLIKELY(!id) &&
		    !(id = new_frame(decoder, &items[i], piece_at(items[i].token, addrs),
				     piece_at(items[i].name, names))))
			return false;
		decoder->frames.items[i] = id;
	}
	decoder->frames.count = depth;
	return true;
}

static bool is_worth_caching(struct stack_decoder *decoder)
{
	if (decoder->resting) {
		decoder->resting--;
		return false;
	}
	if (++decoder->tried == TRIAL_STACKS) {
		decoder->resting = decoder->hits < LEAST_HITS ? RESTING_STACKS : 0;
		decoder->tried = decoder->hits = 0;
	}
	return true;
}

bool decode_stack(struct stack_decoder *decoder, struct str names, struct str addrs,
		  struct stack *stack, struct error *error)
{
	uint64_t key = 0;

	if (names.size && is_worth_caching(decoder)) {
		key = hash_mix(hash_bytes(names.data, names.size),
			       hash_bytes(addrs.data, addrs.size));

		struct str known = cache_get(&decoder->stacks, key);

		if (known.data) {
			decoder->hits++;
			*stack = (struct stack){(const void *)known.data,
						known.size / sizeof(frame_id), 0, key};
			return true;
		}
	}
	decoder->frames.count = 0;
	if (names.size && !decode_frames(decoder, names, addrs))
		return decoder->items.count > STACK_DEEPEST
			       ? fail(error, STACK_TOO_DEEP)
			       : fail(error, "`addrs` does not fit `stack`; change the frames of "
					     "both or neither, "
					     "or leave the column `addrs` out");
	*stack = (struct stack){decoder->frames.items, decoder->frames.count, 0, 0};
	if (key) {
		size_t size = stack->depth * sizeof(frame_id);

		cache_trim(&decoder->stacks);
		memcpy(cache_put(&decoder->stacks, key, size), stack->frames, size);
	}
	return true;
}
