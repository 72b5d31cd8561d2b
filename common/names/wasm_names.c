#include "names/wasm_names.h"

#include "base/cursor.h"
#include "base/spill.h"

enum { HELD_MEMORY = 4 * 1024 * 1024 };

struct wasm_queue {
	struct wasm_match *match;
	struct spill_log held; /* the struct, the frames, then each field after its size */
	struct buf record;
};

struct wasm_queue *wasm_queue_open(struct words words, struct error *error)
{
	struct wasm_queue *queue = NEW(struct wasm_queue);

	queue->match = wasm_match_open(words, true, error);
	spill_log_init(&queue->held, HELD_MEMORY);
	return queue;
}

void wasm_queue_add(struct wasm_queue *queue, const struct sample *sample)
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

bool wasm_queue_finish(struct wasm_queue *queue, struct sample_taker next, struct error *error)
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

void wasm_queue_close(struct wasm_queue *queue)
{
	if (!queue)
		return;
	wasm_match_close(queue->match);
	spill_log_free(&queue->held);
	buf_free(&queue->record);
	free(queue);
}
