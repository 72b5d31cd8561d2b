#include "xml/backtrace.h"

#include "base/hash.h"
#include "base/number.h"
#include "sample/bias.h"

struct loaded_image {
	const struct image *image;
	uint64_t load_address;
	uint64_t arm64; /* a whole word, as the struct is a key */
};

/* A frame as exported. What it means depends on where in which kind of backtrace it stands. */
struct exported_frame {
	uint64_t address;
	uint32_t name;	 /* a number in `texts` */
	uint32_t binary; /* a number in `binaries` + 1, or 0 */
	uint32_t file;	 /* a number in `texts` */
	uint32_t line;
	uint32_t has_address; /* whole words, so that there is no padding to compare */
	uint32_t flagged_inline;
};

enum { LINE_BITS = 24 };

enum variant { AS_LEAF = 1, AS_TAGGED = 2, AS_INLINED = 4, VARIANTS = 8 };

/*
 * The payload of a VALUE_FRAME. It holds what the frame meant where it was defined, which is nearly
 * always what it means again, so that most refs need no further look-up.
 */
struct frame_value {
	uint32_t index; /* in `exported` */
	frame_id frame;
	unsigned variant; /* AS_LEAF, AS_TAGGED or 0; or both, if the frame's number did not fit */
	bool may_inline;
};

enum { INDEX_BITS = 24, INDEX_LIMIT = 1 << INDEX_BITS, FRAME_LIMIT = 1 << 21 };

static inline xml_value pack_frame(struct frame_value parts)
{
	return value_make(VALUE_FRAME, (((uint64_t)parts.frame << INDEX_BITS | parts.index) << 2 |
					parts.variant) << 1 |
					       parts.may_inline);
}

static inline struct frame_value unpack_frame(xml_value value)
{
	uint64_t bits = value_payload(value);

	return (struct frame_value){bits >> 3 & (INDEX_LIMIT - 1),
				    (frame_id)(bits >> (3 + INDEX_BITS)), bits >> 1 & 3, bits & 1};
}

struct backtraces {
	struct values *values;
	struct intern binaries;
	struct intern texts; /* the first is empty */
	LIST(struct exported_frame) exported;

	struct index exported_numbers;
	struct map variants; /* exported frame and variant -> frame */
	struct map bare;     /* address and flags -> frame */

	bool seen_unaligned; /* so the old dialect's addresses are not arm64's */
	struct frames frames;
	struct buf scratch;
};

struct backtraces *backtraces_new(struct values *values)
{
	struct backtraces *backtraces = NEW(struct backtraces);

	backtraces->values = values;
	intern_add(&backtraces->texts, STR(""));
	return backtraces;
}

void backtraces_free(struct backtraces *backtraces)
{
	intern_free(&backtraces->binaries);
	intern_free(&backtraces->texts);
	free(backtraces->exported.items);

	index_free(&backtraces->exported_numbers);
	map_free(&backtraces->variants);
	map_free(&backtraces->bare);
	free(backtraces->frames.items);
	buf_free(&backtraces->scratch);
	free(backtraces);
}

/* An exporter that has no name writes "0x1f00" or "+ 0x1f00". */
static struct str real_name(struct str name)
{
	struct str digits = str_starts(name, "+ ") ? str_skip(name, 2) : name;
	uint64_t address;

	return str_starts(digits, "0x") && parse_hex(digits, &address) ? STR("") : name;
}

bool frame_tag_read(struct backtraces *backtraces, const struct xml_element *element,
		    struct frame_tag *tag, struct error *error)
{
	struct str address = xml_attribute(element, "addr");

	*tag = (struct frame_tag){
		.name = intern_add(&backtraces->texts, real_name(xml_attribute(element, "name"))),
		.has_address = address.size > 0,
		.flagged_inline = str_is(xml_attribute(element, "inlined"), "true"),
	};
	return !address.size || parse_hex(address, &tag->address) ||
	       fail(error, "a frame's address is \"%.*s\", not a number", STR_ARG(address));
}

xml_value backtrace_binary(struct backtraces *backtraces, const struct xml_element *element)
{
	struct loaded_image loaded = {.arm64 = str_starts(xml_attribute(element, "arch"), "arm64")};
	struct uuid uuid = {{0}};

	/* Without a load address the offsets are unknown, so no binary may be matched to them. */
	if (parse_hex(xml_attribute(element, "load-addr"), &loaded.load_address))
		uuid_parse(xml_attribute(element, "UUID"), &uuid);
	loaded.image = image_keep(xml_attribute(element, "name"), uuid);
	return value_make(VALUE_BINARY, intern_add(&backtraces->binaries, KEY_OF(loaded)));
}

xml_value backtrace_source(struct backtraces *backtraces, uint32_t line, xml_value path)
{
	backtraces->scratch.size = 0;
	value_add_raw(&backtraces->scratch, backtraces->values, path);

	uint64_t file = intern_add(&backtraces->texts, buf_str(&backtraces->scratch));

	return value_make(VALUE_SOURCE, file << LINE_BITS | (line >> LINE_BITS ? 0 : line));
}

static struct loaded_image binary_of(const struct backtraces *backtraces,
				     const struct exported_frame *frame)
{
	struct loaded_image loaded = {0};

	if (frame->binary)
		memcpy(&loaded, backtraces->binaries.items[frame->binary - 1].data, sizeof(loaded));
	return loaded;
}

static uint64_t true_address(const struct backtraces *backtraces,
			     const struct exported_frame *frame, unsigned variant)
{
	struct bias bias = {.leaf_plus_one = true,
			    .callers_reduced = variant & AS_TAGGED,
			    .arm64 = binary_of(backtraces, frame).arm64};
	uint64_t address = address_strip(frame->address);

	return variant & AS_LEAF ? bias_leaf(bias, address) : bias_caller(bias, address);
}

static frame_id make_variant(const struct backtraces *backtraces, size_t index, unsigned variant)
{
	const struct exported_frame *frame = &backtraces->exported.items[index];
	struct loaded_image loaded = binary_of(backtraces, frame);
	const struct str *texts = backtraces->texts.items;
	uint64_t address = true_address(backtraces, frame, variant);
	unsigned flags = variant & AS_INLINED ? FRAME_INLINED : 0;

	if (!frame->has_address)
		flags |= FRAME_NO_ADDRESS;
	else if (address < loaded.load_address)
		loaded.image = NULL;
	else
		address -= loaded.load_address;
	return frame_keep(loaded.image, address, flags,
			  (struct location){texts[frame->name], texts[frame->file], frame->line});
}

static frame_id variant_of(struct backtraces *backtraces, size_t index, unsigned variant)
{
	uint64_t key = index * VARIANTS + variant;
	frame_id id = (frame_id)map_get(&backtraces->variants, key);

	if (!id) {
		id = make_variant(backtraces, index, variant);
		map_put(&backtraces->variants, key, id);
	}
	return id;
}

/* Equal frames get new ids in each document and process. Those of one address share a hash. */
static struct frame_value keep_exported(struct backtraces *backtraces, struct exported_frame frame)
{
	uint64_t hash = frame.has_address ? hash_mix(frame.binary, frame.address)
					  : hash_bytes(&frame, sizeof(frame));
	struct index_search search = index_search(&backtraces->exported_numbers, hash);
	struct frame_value kept = {.index = (uint32_t)backtraces->exported.count};

	for (uint32_t number; (number = index_next(&search));)
		if (str_eq(KEY_OF(backtraces->exported.items[number - 1]), KEY_OF(frame)))
			kept.index = number - 1;
		else
			kept.may_inline = true;
	if (kept.index == backtraces->exported.count) {
		LIST_PUSH(backtraces->exported, frame);
		index_add(&backtraces->exported_numbers, hash, backtraces->exported.count);
	}
	return kept;
}

xml_value backtrace_frame(struct backtraces *backtraces, const struct frame_tag *tag,
			  const xml_value *children, size_t count, struct error *error)
{
	struct exported_frame frame = {tag->address, tag->name, .has_address = tag->has_address,
				       .flagged_inline = tag->flagged_inline};

	for (size_t i = 0; i < count; i++) {
		uint64_t payload = value_payload(children[i]);

		if (value_kind(children[i]) == VALUE_BINARY) {
			frame.binary = (uint32_t)payload + 1;
		} else if (value_kind(children[i]) == VALUE_SOURCE) {
			frame.file = (uint32_t)(payload >> LINE_BITS);
			frame.line = payload & ((1U << LINE_BITS) - 1);
		}
	}

	struct frame_value value = keep_exported(backtraces, frame);

	value.variant = tag->is_leaf ? AS_LEAF : tag->in_tagged ? AS_TAGGED : 0;
	value.frame = make_variant(backtraces, value.index, value.variant);
	if (value.frame >= FRAME_LIMIT)
		value = (struct frame_value){value.index, 0, AS_LEAF | AS_TAGGED, value.may_inline};
	if (backtraces->texts.count >= INDEX_LIMIT || value.index >= INDEX_LIMIT)
		fail(error, "there are over %d distinct frames", INDEX_LIMIT);
	return pack_frame(value);
}

/*
 * Inlined functions are extra frames with the address of the frame that holds them. Exports flag
 * either the inlined frame or its host, so the flag only shows that the dialect has such frames.
 * `first` is the innermost frame at this address: meeting it again is recursion.
 */
static void mark_inlined(struct backtraces *backtraces, const xml_value *frames, size_t count,
			 bool tagged)
{
	const struct exported_frame *exported = backtraces->exported.items;

	for (size_t i = 0, first = 0; i < count; i++) {
		struct frame_value inner = unpack_frame(frames[i]);
		struct frame_value outer = unpack_frame(frames[i + 1 < count ? i + 1 : first]);
		bool inlined = (inner.may_inline || outer.may_inline) &&
			       outer.index != unpack_frame(frames[first]).index &&
			       exported[inner.index].has_address &&
			       exported[inner.index].address == exported[outer.index].address &&
			       (tagged || exported[inner.index].flagged_inline ||
				exported[outer.index].flagged_inline);

		if (inlined || (i && !first))
			backtraces->frames.items[count - 1 - i] =
				variant_of(backtraces, inner.index,
					   (!first   ? AS_LEAF
					    : tagged ? AS_TAGGED
						     : 0) |
						   (inlined ? AS_INLINED : 0));
		if (!inlined)
			first = i + 1;
	}
}

void backtrace_expect_leaf(const struct backtraces *backtraces, xml_value frame)
{
	struct frame_value value = unpack_frame(frame);

	__builtin_prefetch(&backtraces->exported.items[value.index]);
	__builtin_prefetch(&frame_tables.places[value.frame]);
	__builtin_prefetch(frame_at(value.frame));
}

xml_value backtrace_of_frames(struct backtraces *backtraces, const xml_value *frames, size_t count,
			      bool tagged)
{
	const struct exported_frame *leaf =
		&backtraces->exported.items[unpack_frame(frames[0]).index];
	unsigned variant = AS_LEAF;
	bool may_inline = false;

	GROW(backtraces->frames.items, backtraces->frames.capacity, count);
	backtraces->frames.count = count;

	frame_id *to = backtraces->frames.items + count;

	for (size_t i = 0; i < count; i++) {
		struct frame_value value = unpack_frame(frames[i]);

		*--to = LIKELY(value.variant == variant)
				? value.frame
				: variant_of(backtraces, value.index, variant);
		may_inline |= value.may_inline;
		variant = tagged ? AS_TAGGED : 0;
	}
	if (may_inline)
		mark_inlined(backtraces, frames, count, tagged);
	return value_of_stack(backtraces->values, true_address(backtraces, leaf, AS_LEAF),
			      &backtraces->frames);
}

bool addresses_add(struct addresses *addresses, struct values *values, xml_value list)
{
	struct cell cell;
	struct stack unused;

	value_to_cell(values, list, &cell, &unused);
	if (cell.kind == CELL_NUMBER)
		LIST_PUSH(*addresses, address_strip(cell.number));
	for (struct str rest = cell.kind == CELL_TEXT ? cell.text : STR(""); rest.size;) {
		struct str word = str_cut(&rest, ' ');
		uint64_t address;

		if (word.size && !parse_u64(word, &address))
			return false;
		if (word.size)
			LIST_PUSH(*addresses, address_strip(address));
	}
	return true;
}

static void push_bare(struct backtraces *backtraces, uint64_t address, unsigned flags)
{
	/* Stripping has made this bit equal to its neighbours, so it is free to hold the flag. */
	uint64_t key = address ^ (flags ? UINT64_C(1) << 55 : 0);
	frame_id id = (frame_id)map_get(&backtraces->bare, key);

	if (!id) {
		id = frame_keep(NULL, address, flags, (struct location){0});
		map_put(&backtraces->bare, key, id);
	}
	LIST_PUSH(backtraces->frames, id);
}

static xml_value bare_stack(struct backtraces *backtraces, struct bias bias, uint64_t leaf,
			    struct str leaf_name, uint64_t link, const uint64_t *callers,
			    size_t count)
{
	uint64_t pc = bias_leaf(bias, leaf);

	backtraces->frames.count = 0;
	for (size_t i = count; i-- > 0;)
		if (callers[i])
			push_bare(backtraces, bias_caller(bias, callers[i]), 0);
	if (link_register_may_be_caller(link, pc, count ? callers[0] : 0))
		push_bare(backtraces, bias_caller(bias, link), FRAME_LINK_REGISTER);
	if (leaf_name.size)
		LIST_PUSH(backtraces->frames,
			  frame_keep(NULL, pc, 0, (struct location){.function = leaf_name}));
	else if (pc)
		push_bare(backtraces, pc, 0);
	return value_of_stack(backtraces->values, pc, &backtraces->frames);
}

/*
 * These exports name neither version nor architecture. Those of 12 end the list with a 0, have the
 * true pc, and on arm64 callers that are 2 modulo 4; those of 14 have pc + 1.
 */
static struct bias guess_bias(struct backtraces *backtraces, uint64_t leaf, const uint64_t *callers,
			      size_t count)
{
	bool old = count && !callers[count - 1];

	backtraces->seen_unaligned |= (leaf & 3) > !old;
	for (size_t i = 0; i < count; i++)
		backtraces->seen_unaligned |=
			callers[i] & (old ? 1 : 3) || (callers[i] && (callers[i] ^ callers[0]) & 3);
	return (struct bias){.leaf_plus_one = !old, .arm64 = count && !backtraces->seen_unaligned};
}

xml_value backtrace_of_fragments(struct backtraces *backtraces, const struct addresses *addresses,
				 size_t first_count, struct str fmt)
{
	if (!addresses->count)
		return value_make(VALUE_NONE, 0);

	/* Only the leaf has a name, as "NAME ← (N other frames)". */
	const char *arrow = str_find_last(fmt, STR("←"));
	struct str name = real_name(str_trim(arrow ? str_between(fmt.data, arrow) : fmt));
	const uint64_t *all = addresses->items;
	size_t skipped = first_count == 2 ? 2 : 1;
	size_t count = addresses->count - skipped;

	return bare_stack(backtraces, guess_bias(backtraces, all[0], all + skipped, count), all[0],
			  name, skipped == 2 ? all[1] : 0, all + skipped, count);
}

xml_value backtrace_of_registers(struct backtraces *backtraces, uint64_t pc, uint64_t link,
				 const struct addresses *callers)
{
	pc = address_strip(pc);

	/* A stackshot's list starts with the pc. */
	bool repeats = callers->count && callers->items[0] == pc &&
		       callers->items[callers->count - 1] != 0;

	return bare_stack(backtraces, (struct bias){0}, pc, STR(""), address_strip(link),
			  repeats ? callers->items + 1 : callers->items, callers->count - repeats);
}
