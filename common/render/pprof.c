#include "render/pprof.h"

#include <math.h>
#include <zlib.h>

#include "base/buf.h"
#include "base/intern.h"
#include "base/program.h"
#include "table/escape.h"

/* The wire format of protocol buffers: each call adds one field to a message. */

/* A number without a field, as packed lists hold them. */
static void protobuf_varint(struct buf *to, uint64_t value)
{
	char *at = buf_reserve(to, 10);

	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	buf_commit(to, at);
}

/* 0 is every field's default, and is left out. */
static void protobuf_number(struct buf *to, unsigned field, uint64_t value)
{
	if (value) {
		protobuf_varint(to, field << 3);
		protobuf_varint(to, value);
	}
}

/* A string, or fields that are already encoded. */
static void protobuf_bytes(struct buf *to, unsigned field, struct str bytes)
{
	protobuf_varint(to, field << 3 | 2);
	protobuf_varint(to, bytes.size);
	buf_add(to, bytes);
}

/* Moves a message or a packed list into its parent, which leaves `part` empty for the next. */
static void protobuf_nest(struct buf *to, unsigned field, struct buf *part)
{
	protobuf_bytes(to, field, buf_str(part));
	part->size = 0;
}

/* The field numbers of profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_DURATION = 10,
	PROFILE_PERIOD_TYPE,
	PROFILE_DEFAULT_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { STACK_LOCATIONS = 1, STACK_VALUES, STACK_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum {
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_INLINE_FRAMES = 10,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

/* Stacks of a deep recursion take memory in the square of the depth. */
enum { DEEP = 2000, MOST_DEEP_FRAMES = 100000000 };

static const enum sample_column labelled[] = {SAMPLE_PROCESS, SAMPLE_PID, SAMPLE_THREAD,
					      SAMPLE_TID};

enum { LABELS = sizeof(labelled) / sizeof(*labelled) };

/* Texts are held as their numbers in `strings`. */
struct source_line {
	uint32_t file;
	uint32_t line;
};

/* The frames follow it. */
struct stack_key {
	uint32_t labels[LABELS];
	struct source_line leaf; /* a stream has this in columns, and not in the frame */
};

struct mapping {
	uint32_t name;
	uint32_t build_id;
};

struct stack_sums {
	uint64_t samples;
	uint64_t weight;
};

struct pprof {
	bool all_caller_lines;
	struct intern strings; /* in stream form */
	struct intern stacks;  /* struct stack_key */
	LIST(struct stack_sums) sums;
	struct stack_key last;
	size_t deep_frames;
	struct buf key;

	/* An entry's id is its number here plus 1. */
	struct intern mappings; /* struct mapping */
	struct intern functions;
	struct intern locations;
	LIST(uint64_t) limits;	 /* by mapping */
	uint32_t *lone_location; /* by frame: that of a caller with nothing inlined, once known */

	struct buf profile; /* not yet compressed */
	struct buf sample, location, part, list;
	z_stream gzip;
};

static uint32_t string_of(struct pprof *pprof, struct str text)
{
	return text.size ? intern_add(&pprof->strings, text) : 0;
}

/* Successive samples mostly agree, and comparing is cheaper than looking up. */
static void update_string(struct pprof *pprof, uint32_t *number, struct str text)
{
	if (!str_eq(pprof->strings.items[*number], text))
		*number = string_of(pprof, text);
}

static void *create(const void *spec)
{
	struct pprof *pprof = NEW(struct pprof);

	pprof->all_caller_lines = *(const bool *)spec;
	intern_add(&pprof->strings, STR(""));
	return pprof;
}

static bool add(void *state, const struct sample *sample, struct error *error)
{
	struct pprof *pprof = state;
	size_t depth = sample->stack.depth;
	uint64_t line = 0;

	if (pprof->all_caller_lines && sample->stack_is_text && !sample->facts->named)
		return fail(error, "a stream has callers' lines only from --binary; give "
				   "--caller-lines the recording itself");
	for (size_t i = 0; i < LABELS; i++)
		update_string(pprof, &pprof->last.labels[i], sample->fields[labelled[i]]);
	update_string(pprof, &pprof->last.leaf.file, sample->fields[SAMPLE_FILE]);
	pprof->last.leaf.line = parse_u64(sample->fields[SAMPLE_LINE], &line) && line <= UINT32_MAX
					? (uint32_t)line
					: 0;
	pprof->key.size = 0;
	buf_add(&pprof->key, KEY_OF(pprof->last));
	if (depth) {
		buf_add_bytes(&pprof->key, sample->stack.frames, depth * sizeof(frame_id));
	} else {
		frame_id none = frame_keep(NULL, 0, FRAME_NO_ADDRESS,
					   (struct location){.function = STR(NO_STACK)});

		buf_add(&pprof->key, KEY_OF(none));
	}

	uint32_t number = intern_add(&pprof->stacks, buf_str(&pprof->key));

	if (number == pprof->sums.count) {
		LIST_PUSH(pprof->sums, (struct stack_sums){0});
		pprof->deep_frames += depth > DEEP ? depth : 0;
	}
	pprof->sums.items[number].samples += sample->count;
	pprof->sums.items[number].weight += sample->weight;
	return pprof->deep_frames <= MOST_DEEP_FRAMES ||
	       fail(error,
		    "the distinct stacks of over %d frames come to over %d frames; "
		    "--hide shortens them",
		    DEEP, MOST_DEEP_FRAMES);
}

static void destroy(void *state)
{
	struct pprof *pprof = state;

	intern_free(&pprof->strings);
	intern_free(&pprof->stacks);
	intern_free(&pprof->mappings);
	intern_free(&pprof->functions);
	intern_free(&pprof->locations);
	free(pprof->sums.items);
	free(pprof->limits.items);
	free(pprof->lone_location);
	buf_free(&pprof->key);
	buf_free(&pprof->profile);
	buf_free(&pprof->sample);
	buf_free(&pprof->location);
	buf_free(&pprof->part);
	buf_free(&pprof->list);
	free(pprof);
}

struct collector pprof_collector(const bool *all_caller_lines)
{
	return (struct collector){create, add, destroy, all_caller_lines,
				  SAMPLES_WITH_STACKS | SAMPLES_WITH_CALL_LINES};
}

static void compress_profile(struct pprof *pprof, int flush)
{
	z_stream *gzip = &pprof->gzip;

	gzip->next_in = (Bytef *)pprof->profile.data;
	gzip->avail_in = (uInt)pprof->profile.size;
	do {
		gzip->next_out = (Bytef *)buf_reserve(&output, OUTPUT_BLOCK);
		gzip->avail_out = OUTPUT_BLOCK;
		deflate(gzip, flush);
		buf_commit(&output, (char *)gzip->next_out);
		output_step();
	} while (!gzip->avail_out);
	pprof->profile.size = 0;
}

/* Fields may come in any order, so each entry is written when it is first needed. */
static void write_entry(struct pprof *pprof, unsigned field, struct buf *entry)
{
	protobuf_nest(&pprof->profile, field, entry);
	if (pprof->profile.size >= OUTPUT_BLOCK)
		compress_profile(pprof, Z_NO_FLUSH);
}

static uint32_t mapping_of(struct pprof *pprof, const struct frame *frame)
{
	const struct image *image = frame_image(frame);
	struct mapping mapping = {string_of(pprof, function_at(frame->function)->image)};

	if (image && uuid_is_known(image->uuid)) {
		struct uuid_text uuid = uuid_format(image->uuid);

		mapping.build_id = string_of(pprof, str_of(uuid.text));
	}
	if (!mapping.name && !mapping.build_id)
		return 0;

	uint32_t number = intern_add(&pprof->mappings, KEY_OF(mapping));

	if (number == pprof->limits.count)
		LIST_PUSH(pprof->limits, 0);
	if (frame->address >= pprof->limits.items[number])
		pprof->limits.items[number] = frame->address + 1;
	return number + 1;
}

static uint32_t function_of(struct pprof *pprof, function_id function, uint32_t file)
{
	const uint32_t key[] = {function, file};
	size_t known = pprof->functions.count;
	uint32_t id = intern_add(&pprof->functions, KEY_OF(key)) + 1;

	if (id > known) {
		protobuf_number(&pprof->part, FUNCTION_ID, id);
		protobuf_number(&pprof->part, FUNCTION_NAME,
				string_of(pprof, function_at(function)->name));
		protobuf_number(&pprof->part, FUNCTION_FILE, file);
		write_entry(pprof, PROFILE_FUNCTION, &pprof->part);
	}
	return id;
}

/* Of the frames at one address, outermost first. `inner`, if known, is the line of the last. */
static uint32_t location_of(struct pprof *pprof, const frame_id *frames, size_t count,
			    struct source_line inner)
{
	size_t known = pprof->locations.count;

	pprof->key.size = 0;
	buf_add(&pprof->key, KEY_OF(inner));
	buf_add_bytes(&pprof->key, frames, count * sizeof(*frames));

	uint32_t id = intern_add(&pprof->locations, buf_str(&pprof->key)) + 1;

	if (id <= known)
		return id;
	protobuf_number(&pprof->location, LOCATION_ID, id);
	protobuf_number(&pprof->location, LOCATION_MAPPING, mapping_of(pprof, frame_at(*frames)));
	protobuf_number(&pprof->location, LOCATION_ADDRESS, frame_at(*frames)->address);
	for (size_t i = count; i--;) {
		struct source_line at = inner;

		if (i + 1 < count)
			at = (struct source_line){0};
		if (!at.file && !at.line &&
		    (pprof->all_caller_lines || frame_has_call_line(frames[i])))
			at = (struct source_line){string_of(pprof, frame_file(frames[i])),
						  frame_line(frames[i])};

		uint32_t function = function_of(pprof, frame_at(frames[i])->function, at.file);

		protobuf_number(&pprof->part, LINE_FUNCTION, function);
		protobuf_number(&pprof->part, LINE_NUMBER, at.line);
		protobuf_nest(&pprof->location, LOCATION_LINE, &pprof->part);
	}
	write_entry(pprof, PROFILE_LOCATION, &pprof->location);
	return id;
}

/* A filter may have taken out the frame that it was inlined into. */
static bool is_inlined_into(const struct frame *frame, const struct frame *outer)
{
	return frame->flags & FRAME_INLINED && frame->address == outer->address &&
	       frame->image == outer->image;
}

static void list_locations(struct pprof *pprof, const struct stack_key *stack, size_t depth)
{
	const frame_id *frames = (const void *)(stack + 1);

	for (size_t end = depth, start; end; end = start) {
		start = end - 1;
		while (start &&
		       is_inlined_into(frame_at(frames[start]), frame_at(frames[start - 1])))
			start--;

		bool lone = end < depth && start + 1 == end;
		uint32_t id = lone ? pprof->lone_location[frames[start]] : 0;

		if (!id)
			id = location_of(pprof, frames + start, end - start,
					 end == depth ? stack->leaf : (struct source_line){0});
		if (lone)
			pprof->lone_location[frames[start]] = id;
		protobuf_varint(&pprof->list, id);
	}
	protobuf_nest(&pprof->sample, STACK_LOCATIONS, &pprof->list);
}

static void write_samples(struct pprof *pprof, bool counted)
{
	uint32_t keys[LABELS];

	for (size_t i = 0; i < LABELS; i++)
		keys[i] = string_of(pprof, sample_columns(STR(""))->names[labelled[i]]);
	pprof->lone_location = xcalloc(frame_limit(), sizeof(*pprof->lone_location));
	for (size_t i = 0; i < pprof->stacks.count; i++) {
		struct str key = pprof->stacks.items[i];
		const struct stack_key *stack = (const void *)key.data;

		list_locations(pprof, stack, (key.size - sizeof(*stack)) / sizeof(frame_id));
		if (counted)
			protobuf_varint(&pprof->list, pprof->sums.items[i].samples);
		protobuf_varint(&pprof->list, pprof->sums.items[i].weight);
		protobuf_nest(&pprof->sample, STACK_VALUES, &pprof->list);
		for (size_t j = 0; j < LABELS; j++) {
			if (!stack->labels[j])
				continue;
			protobuf_number(&pprof->part, LABEL_KEY, keys[j]);
			protobuf_number(&pprof->part, LABEL_TEXT, stack->labels[j]);
			protobuf_nest(&pprof->sample, STACK_LABEL, &pprof->part);
		}
		write_entry(pprof, PROFILE_SAMPLE, &pprof->sample);
	}
}

static const struct mapping *mapping_at(const struct pprof *pprof, size_t number)
{
	return (const void *)pprof->mappings.items[number].data;
}

/*
 * pprof takes the first mapping for the program, so start with the image that is named like the
 * process.
 */
static void write_mappings(struct pprof *pprof)
{
	size_t count = pprof->mappings.count;
	size_t first = 0;

	while (first < count && mapping_at(pprof, first)->name != pprof->last.labels[0])
		first++;
	for (size_t i = 0; i < count; i++) {
		size_t number = (first + i) % count;

		protobuf_number(&pprof->part, MAPPING_ID, number + 1);
		protobuf_number(&pprof->part, MAPPING_LIMIT, pprof->limits.items[number]);
		protobuf_number(&pprof->part, MAPPING_FILE, mapping_at(pprof, number)->name);
		protobuf_number(&pprof->part, MAPPING_BUILD_ID,
				mapping_at(pprof, number)->build_id);
		/* Otherwise pprof would take names from any local binary of that name. */
		for (unsigned has = MAPPING_HAS_FUNCTIONS; has <= MAPPING_HAS_INLINE_FRAMES; has++)
			protobuf_number(&pprof->part, has, true);
		write_entry(pprof, PROFILE_MAPPING, &pprof->part);
	}
}

/* Returns the number of the type's name. */
static uint32_t write_type(struct pprof *pprof, unsigned field, struct str event)
{
	enum unit unit = event_unit(event);
	const char *unit_name = unit == UNIT_NS	     ? "nanoseconds"
				: unit == UNIT_BYTES ? "bytes"
						     : "count";

	event.size -= unit == UNIT_NS ? strlen("-ns") : 0;

	uint32_t name = string_of(pprof, event.size ? event : STR("weight"));

	protobuf_number(&pprof->part, TYPE_NAME, name);
	protobuf_number(&pprof->part, TYPE_UNIT, string_of(pprof, str_of(unit_name)));
	write_entry(pprof, field, &pprof->part);
	return name;
}

void pprof_write(struct pprof *pprof, const struct totals *totals, bool by_count)
{
	enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
	bool counted = !totals->uncounted && !str_is(totals->event, "samples");
	uint64_t ns = totals->seconds > 0 ? (uint64_t)llround(totals->seconds * 1e9)
					  : totals->last_time - totals->first_time;

	if (totals->weight > INT64_MAX || totals->samples > INT64_MAX)
		die("the total does not fit in pprof's 63 bits; leave out --format");
	if (deflateInit2(&pprof->gzip, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
			 MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		die_out_of_memory();

	uint32_t count = counted ? write_type(pprof, PROFILE_SAMPLE_TYPE, STR("samples")) : 0;
	uint32_t weight = write_type(pprof, PROFILE_SAMPLE_TYPE, totals->event);

	write_type(pprof, PROFILE_PERIOD_TYPE, totals->event);
	protobuf_number(&pprof->profile, PROFILE_DEFAULT_TYPE, by_count && count ? count : weight);
	protobuf_number(&pprof->profile, PROFILE_DURATION, ns <= INT64_MAX ? ns : 0);
	write_samples(pprof, counted);
	write_mappings(pprof);
	for (size_t i = 0; i < pprof->strings.count; i++) {
		unescape_add(&pprof->part, pprof->strings.items[i]);
		write_entry(pprof, PROFILE_STRING, &pprof->part);
	}
	compress_profile(pprof, Z_FINISH);
	deflateEnd(&pprof->gzip);
}
