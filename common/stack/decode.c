#include "stack/encoding.h"

#include "base/cache.h"
#include "base/hash.h"
#include "base/memo.h"
#include "base/number.h"
#include "base/split.h"
#include "table/escape.h"

enum {
	/* An item that names its image by number. One with a UUID is longer. */
	LONGEST_REPEAT = 32,
	/* Hashing a whole stack pays only if enough come again, so it rests when too few have. */
	TRIAL_STACKS = 2048,
	LEAST_HITS = TRIAL_STACKS / 3,
	RESTING_STACKS = 16 * TRIAL_STACKS,
	CACHE_MEMORY = 2 * 1024 * 1024,
};

/* One frame of the row, between the pass that hashes and the pass that looks up. */
struct item {
	uint64_t key;
	const struct image *image;
	uint32_t token_start; /* in `addrs`, after the image */
};

/* Stacks, frames and images are known again by their hashes alone. */
struct stack_decoder {
	struct memo frame_ids;
	struct map image_numbers; /* label -> place in `images` + 1 */
	LIST(const struct image *) images;
	LIST(const struct image *) row_images;
	struct cache stacks;
	size_t tried;
	size_t hits;
	size_t resting;
	struct piece_ends name_ends;
	struct piece_ends address_ends;
	LIST(struct item) items;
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
	memo_free(&decoder->frame_ids);
	map_free(&decoder->image_numbers);
	free(decoder->images.items);
	free(decoder->row_images.items);
	cache_free(&decoder->stacks);
	free(decoder->name_ends.items);
	free(decoder->address_ends.items);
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

/* Finds the image of an item of `addrs`, and moves past it. False if the item is malformed. */
static ALWAYS_INLINE bool take_image(struct stack_decoder *decoder, struct str *item,
				     const struct image **image)
{
	uint64_t word = load_u64(item->data);
	unsigned digits = word_digit_count(word);
	size_t plus = item->size;

	*image = NULL;
	if (digits && digits < item->size && item->data[digits] == '+' &&
	    item->size <= LONGEST_REPEAT) {
		uint64_t ordinal = word_digit_value(word, digits);

		if (ordinal - 1 >= decoder->row_images.count)
			return false;
		*image = decoder->row_images.items[ordinal - 1];
		*item = (struct str){item->data + digits, item->size - digits};
		return true;
	}

	uint64_t marks = plus >= 8 ? mark_equal(load_u64(item->data + plus - 8), '+') : 0;

	if (marks)
		plus -= 1 + (size_t)__builtin_clzll(marks) / 8;
	else
		while (plus && item->data[--plus] != '+')
			continue;
	if (!plus)
		return true;

	uint64_t key = hash_padded(item->data, plus);
	uint64_t number = map_get(&decoder->image_numbers, key);

	if (UNLIKELY(!number) &&
	    !(number = new_image(decoder, (struct str){item->data, plus}, key)))
		return false;
	*image = decoder->images.items[number - 1];
	LIST_PUSH(decoder->row_images, *image);
	*item = (struct str){item->data + plus, item->size - plus};
	return true;
}

/* `token` is an item of `addrs` from its '+' on. Returns 0 if it is malformed. */
static NOINLINE frame_id new_frame(struct stack_decoder *decoder, const struct item *item,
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

	frame_id id = frame_keep(item->image, address, flags,
				 (struct location){.function = unescaped(decoder, name)});

	memo_put(&decoder->frame_ids, item->key, id);
	return id;
}

/* Two passes, so that the memory for one frame is fetched while the next is being hashed. */
static bool decode_frames(struct stack_decoder *decoder, struct str names, struct str addrs)
{
	split_text(&decoder->name_ends, names, ';');
	split_text(&decoder->address_ends, addrs, ';');

	const size_t depth = decoder->name_ends.count;
	const uint32_t *name_ends = decoder->name_ends.items;
	const uint32_t *address_ends = decoder->address_ends.items;

	if (addrs.size && decoder->address_ends.count != depth)
		return false;
	GROW(decoder->items.items, decoder->items.capacity, depth);
	GROW(decoder->frames.items, decoder->frames.capacity, depth);
	decoder->row_images.count = 0;

	struct item *items = decoder->items.items;

	for (uint32_t i = 0, name = 0, address = 0; i < depth; name = name_ends[i++] + 1) {
		struct str token = {addrs.data + address,
				    addrs.size ? address_ends[i] - address : 0};

		address += (uint32_t)token.size + (addrs.size > 0);
		if (!take_image(decoder, &token, &items[i].image))
			return false;
		items[i].token_start = (uint32_t)(token.data - addrs.data);
		items[i].key =
			hash_padded(names.data + name, name_ends[i] - name) +
			hash_fold(hash_padded(token.data, token.size) + (uintptr_t)items[i].image,
				  HASH_ODD);
		memo_prefetch(&decoder->frame_ids, items[i].key);
	}
	for (size_t i = 0; i < depth; i++) {
		frame_id id = memo_get(&decoder->frame_ids, items[i].key);

		if (UNLIKELY(!id))
			id = new_frame(decoder, &items[i],
				       str_between(addrs.data + items[i].token_start,
						   addrs.data + (addrs.size ? address_ends[i] : 0)),
				       str_between(names.data + (i ? name_ends[i - 1] + 1 : 0),
						   names.data + name_ends[i]));
		if (!id)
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
		return fail(error,
			    "`addrs` does not fit `stack`; change the frames of both or neither, "
			    "or leave the column `addrs` out");
	*stack = (struct stack){decoder->frames.items, decoder->frames.count, 0, 0};
	if (key) {
		size_t size = stack->depth * sizeof(frame_id);

		cache_trim(&decoder->stacks);
		memcpy(cache_put(&decoder->stacks, key, size), stack->frames, size);
	}
	return true;
}
