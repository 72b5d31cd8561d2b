#include "names/namer.h"

#include "base/cursor.h"
#include "base/program.h"
#include "base/spill.h"
#include "names/app_images.h"
#include "names/symbolize.h"
#include "names/wasm_match.h"

/*
 * Names the WebAssembly frames of samples. It takes all the samples to tell whether a module is the
 * right one, so they are queued until the last has come. A long queue spills to a temporary file.
 */

enum { HELD_MEMORY = 4 * 1024 * 1024 };

struct wasm_queue {
	struct wasm_match *match;
	struct spill_log held; /* the struct, the frames, then each field after its size */
	struct buf record;
};

/* The words are those of wasm_match_open. Close the queue even after an error. */
static struct wasm_queue *wasm_queue_open(struct words words, struct error *error)
{
	struct wasm_queue *queue = NEW(struct wasm_queue);

	queue->match = wasm_match_open(words, true, error);
	spill_log_init(&queue->held, HELD_MEMORY);
	return queue;
}

/* The sample needs its stack. */
static void wasm_queue_add(struct wasm_queue *queue, const struct sample *sample)
{
	struct buf *record = &queue->record;
	uint64_t place;

	wasm_match_see(queue->match, &sample->stack);
	record->size = 0;
	buf_add_bytes(record, sample, sizeof(*sample));
	buf_add_bytes(record, sample->stack.frames, sample->stack.depth * sizeof(frame_id));
	for (size_t i = 0; i < sample->columns->count; i++) {
		bool is_stack = i == SAMPLE_STACK || i == SAMPLE_ADDRS;
		struct str field = is_stack && !sample->stack_is_text ? STR("") : sample->fields[i];
		uint64_t size = field.size;

		buf_add_bytes(record, &size, sizeof(size));
		buf_add(record, field);
	}
	memcpy(spill_log_add(&queue->held, record->size, &place), record->data, record->size);
}

static struct sample restore(struct str record, struct fields *fields)
{
	struct sample sample = *(const struct sample *)(const void *)record.data;
	struct cursor cursor =
		cursor_at(record, sizeof(sample) + sample.stack.depth * sizeof(frame_id));

	sample.stack.frames = (const void *)(record.data + sizeof(sample));
	GROW(fields->items, fields->capacity, sample.columns->count);
	for (size_t i = 0; i < sample.columns->count; i++)
		fields->items[i] = cursor_bytes(&cursor, cursor_u64(&cursor));
	sample.fields = fields->items;
	sample.line = STR("");
	return sample;
}

/* By frame, and 0 for those of no module. Free it. */
static frame_id *named_frames(const struct wasm_match *match)
{
	size_t limit = frame_limit();
	frame_id *named = xcalloc(limit, sizeof(*named));

	for (frame_id frame = 1; frame < limit; frame++) {
		struct wasm_place place = wasm_match_place(match, frame);

		if (place.index != WASM_NO_FUNCTION &&
		    place.module->functions.items[place.index].name.size)
			named[frame] =
				frame_renamed(frame, wasm_shown_name(place.module, place.index));
		else if (place.module)
			named[frame] = frame;
	}
	return named;
}

/* A frame that stays is also written anew, as a stream's text may have its name mangled. */
static void rename_frames(struct sample *sample, const frame_id *named, struct frames *frames)
{
	struct str file = sample->fields[SAMPLE_FILE];
	struct str line = sample->fields[SAMPLE_LINE];
	bool in_module = false;

	frames->count = 0;
	for (size_t i = 0; i < sample->stack.depth; i++) {
		frame_id frame = sample->stack.frames[i];

		LIST_PUSH(*frames, named[frame] ? named[frame] : frame);
		in_module |= named[frame] != 0;
	}
	if (!in_module)
		return;
	sample_set_frames(sample, frames->items, frames->count, sample->stack.key);
	sample_describe_leaf(sample);
	sample->fields[SAMPLE_FILE] = file;
	sample->fields[SAMPLE_LINE] = line;
}

/* Passes on all the samples or, on an error, none. */
static bool wasm_queue_finish(struct wasm_queue *queue, struct sample_taker next,
			      struct error *error)
{
	if (!wasm_match_settle(queue->match, error))
		return false;

	frame_id *named = named_frames(queue->match);
	struct fields fields = {xcalloc(SAMPLE_COLUMNS, sizeof(struct str)), 0, SAMPLE_COLUMNS};
	struct frames frames = {0};
	struct str record;

	for (uint64_t place = 0; spill_log_next(&queue->held, &place, &record);) {
		struct sample sample = restore(record, &fields);

		rename_frames(&sample, named, &frames);
		if (!next.take(next.state, &sample, error))
			break;
	}
	free(named);
	free(fields.items);
	free(frames.items);
	return !error->message;
}

static void wasm_queue_close(struct wasm_queue *queue)
{
	if (!queue)
		return;
	wasm_match_close(queue->match);
	spill_log_free(&queue->held);
	buf_free(&queue->record);
	free(queue);
}

/* Binaries, and where they were loaded. */
struct offer {
	struct finder *finder;
	struct placement placement;
	struct symbolizer *symbolizer; /* NULL if there is no binary, or before the first sample */
};

struct namer {
	const struct name_sources *sources;
	const struct image_loads *loads;
	struct offer given;
	const char *kept_folder;
	struct offer kept;
	struct wasm_queue *wasm;
	struct sample_taker next;
	const struct run_facts *facts; /* of the last sample, as it came and as it went on */
	const struct run_facts *named_facts;
};

const char *name_sources_given(const struct name_sources *sources)
{
	return sources->finder.binaries.count  ? "--binary"
	       : sources->finder.dsyms.count   ? "--dsym"
	       : sources->finder.folders.count ? "--search"
	       : sources->wasm.count	       ? "--wasm"
					       : NULL;
}

/* Each binary brings the other images of its application. */
static struct finder *open_with_apps(struct finder_options options, struct error *error)
{
	struct names places = {0};

	for (size_t i = 0; i < options.binaries.count; i++)
		LIST_PUSH(places, str_dup(str_of(options.binaries.items[i])));
	for (size_t i = 0; i < options.binaries.count; i++)
		app_images_add(options.binaries.items[i], &places);
	options.binaries = (struct words){(const char **)places.items, places.count};

	struct finder *finder = finder_open(&options, error);

	names_free(&places);
	return finder;
}

static void open_given(struct namer *namer, struct error *error)
{
	const struct name_sources *sources = namer->sources;
	struct offer *given = &namer->given;

	given->finder = open_with_apps(sources->finder, error);
	if (!given->finder)
		return;
	if (sources->finder.folders.count && !finder_count(given->finder))
		note(FOUND_NO_BINARY);
	else if (sources->images && !finder_count(given->finder))
		fail(error, "--images only says where binaries were loaded; give them with "
			    "--binary or --search");
	if (sources->arch && !sources->load_addresses.count)
		fail(error, "--arch goes with --load-address; otherwise the UUID picks the slice");
	if (sources->images && !error->message)
		placement_add_recorded(&given->placement, given->finder, namer->loads, error);
	for (size_t i = 0; i < sources->load_addresses.count; i++)
		placement_add_given(&given->placement, given->finder,
				    sources->load_addresses.items[i], sources->arch, error);
	if (sources->load_addresses.count && !error->message)
		note("--load-address cannot be checked: with another build or address, the names "
		     "will be wrong");
}

struct namer *namer_open(const struct name_sources *sources, const struct image_loads *loads,
			 struct error *error)
{
	struct namer *namer = NEW(struct namer);

	namer->sources = sources;
	namer->loads = loads;
	if (!sources->are_optional)
		open_given(namer, error);
	return namer;
}

static void close_offer(struct offer *offer)
{
	if (offer->symbolizer)
		symbolizer_close(offer->symbolizer);
	placement_free(&offer->placement);
	finder_close(offer->finder);
	*offer = (struct offer){0};
}

void namer_close(struct namer *namer)
{
	if (!namer)
		return;
	close_offer(&namer->kept);
	close_offer(&namer->given);
	wasm_queue_close(namer->wasm);
	free(namer);
}

const struct finder *namer_finder(const struct namer *namer)
{
	return namer->given.finder;
}

const struct placement *namer_placement(const struct namer *namer)
{
	return &namer->given.placement;
}

static void start_offer(struct offer *offer)
{
	if (!offer->symbolizer && offer->finder && finder_count(offer->finder))
		offer->symbolizer = symbolizer_new(offer->finder, &offer->placement);
}

bool namer_begin(struct namer *namer, const char *kept, bool is_baseline, struct sample_taker next,
		 struct error *error)
{
	namer->next = next;
	if (!str_eq(str_of(kept), str_of(namer->kept_folder))) {
		close_offer(&namer->kept);
		if (kept)
			namer->kept.finder =
				finder_open(&(struct finder_options){.folders = {&kept, 1}}, error);
		namer->kept_folder = kept;
	}
	start_offer(&namer->kept);
	if (!namer->given.finder && !namer->kept.symbolizer)
		open_given(namer, error);
	start_offer(&namer->given);
	/*
	 * A run directory keeps the build that was recorded; the user's binary may have been
	 * rebuilt since.
	 */
	if (namer->given.symbolizer)
		symbolizer_allow_other_builds(namer->given.symbolizer,
					      is_baseline || namer->kept.symbolizer);
	wasm_queue_close(namer->wasm);
	namer->wasm =
		namer->sources->wasm.count ? wasm_queue_open(namer->sources->wasm, error) : NULL;
	return namer->kept.symbolizer || namer->given.symbolizer || namer->wasm;
}

static bool has_same_functions(const struct stack *a, const struct stack *b)
{
	for (size_t i = 0; i < a->depth && a->depth == b->depth; i++)
		if (frame_at(a->frames[i])->function != frame_at(b->frames[i])->function)
			return false;
	return a->depth == b->depth;
}

/* Whether a filter of an earlier stage would have given another result with the new names. */
static bool comes_too_late(const struct namer *namer, const struct sample *sample,
			   const struct stack *before)
{
	const struct run_facts *facts = sample->facts;

	if (namer->given.placement.images.count && (facts->filtered || facts->by_image))
		return true;
	return facts->filtered && (namer->wasm || !has_same_functions(before, &sample->stack));
}

/* Whether an earlier stage has named all that these binaries could, before it filtered. */
static bool is_named_already(const struct namer *namer, const struct sample *sample)
{
	if (!sample->facts->named || !sample->facts->filtered || namer->wasm ||
	    !namer->given.finder)
		return false;
	for (size_t i = 0; i < sample->stack.depth; i++) {
		const struct image *image = frame_image(frame_at(sample->stack.frames[i]));

		if (frame_is_unnamed(sample->stack.frames[i]) &&
		    (image ? finder_by_uuid(namer->given.finder, image->uuid) != NULL
			   : namer->given.placement.images.count > 0))
			return false;
	}
	return true;
}

bool namer_add(struct namer *namer, struct sample *sample, struct error *error)
{
	struct symbolizer *symbolizers[] = {namer->kept.symbolizer, namer->given.symbolizer};
	const struct run_facts *facts = sample->facts;
	struct stack before = sample->stack;

	if (UNLIKELY(is_named_already(namer, sample)))
		return namer->next.take(namer->next.state, sample, error);
	for (size_t i = 0; i < COUNT_OF(symbolizers); i++)
		if (symbolizers[i] && !symbolizer_apply(symbolizers[i], sample, error))
			return false;
	if (UNLIKELY(comes_too_late(namer, sample, &before)))
		return fail(error, NAMES_TOO_LATE);
	if (UNLIKELY(facts != namer->facts)) {
		struct run_facts named = *facts;

		named.named = true;
		namer->facts = facts;
		namer->named_facts = run_facts_keep(named);
	}
	if (symbolizers[0] || symbolizers[1])
		sample->facts = namer->named_facts;
	if (!namer->wasm)
		return namer->next.take(namer->next.state, sample, error);
	wasm_queue_add(namer->wasm, sample);
	return true;
}

bool namer_end(struct namer *namer, struct error *error)
{
	return !namer->wasm || wasm_queue_finish(namer->wasm, namer->next, error);
}
