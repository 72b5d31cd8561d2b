#include "import/v8.h"

#include <math.h>

#include "base/program.h"
#include "import/v8_profile.h"

/* What a walk to the root needs of a node. It is small, as such walks wait for memory. */
struct walked_node {
	uint32_t parent;
	frame_id frame;
};

struct v8_reader {
	struct sample_reader reader; /* first, so that a sample_reader is also this */
	struct reader *bytes;
	unsigned flags;
	struct v8_file file;
	struct v8_ticks *ticks; /* of each profile */
	frame_id *frames;	/* of each call */
	function_id root;
	function_id idle;
	double origin;

	/* The profile being read. */
	size_t profile;
	size_t tick;
	uint64_t counted;
	int64_t shift;
	uint64_t keys;
	struct walked_node *steps;
	/* The nodes and frames of a path from the root, of which the next stack changes little. */
	LIST(uint32_t) path;
	struct frames stack;

	struct sample sample;
	struct str fields[SAMPLE_COLUMNS + 1];
};

static void note_estimate(const struct v8_reader *reader, const struct v8_ticks *ticks)
{
	if (ticks->paused)
		note("%s: left out %.0f ms without samples, in which Bun was waiting",
		     reader->bytes->name, (double)ticks->paused / 1e6);
	if (ticks->timed || !ticks->count)
		return;
	note("%s: the profile has %s", reader->bytes->name,
	     ticks->spread ? "no times of samples, so its duration is spread evenly over the hits"
			   : "neither times nor a duration, so its hits are only counted");
}

static bool load(struct v8_reader *reader, struct error *error)
{
	struct v8_file *file = &reader->file;
	uint64_t samples = 0;

	if (!v8_file_read(file, reader->bytes, error))
		return false;
	reader->ticks = xcalloc(file->profiles.count, sizeof(*reader->ticks));
	reader->origin = NAN;
	for (size_t i = 0; i < file->profiles.count; i++) {
		struct v8_ticks *ticks = &reader->ticks[i];

		if (!v8_profile_ticks(&file->profiles.items[i], ticks, error))
			return false;
		note_estimate(reader, ticks);
		samples += ticks->samples;
		reader->origin = fmin(reader->origin, ticks->origin);
		if (reader->flags & SAMPLES_MAY_BE_SUMMED)
			v8_ticks_sum(ticks, file->profiles.items[i].nodes.count);
	}
	if (!samples && !(reader->flags & SAMPLES_MAY_BE_NONE))
		return fail(error, "the profile has no samples; record for longer");
	reader->frames = v8_frames_keep(&file->frames);
	reader->root = function_keep(STR("(root)"), STR(""));
	reader->idle = function_keep(STR("(idle)"), STR(""));
	reader->sample.columns =
		sample_columns(file->has_deopts ? STR("\t" V8_DEOPT_COLUMN) : STR(""));
	return true;
}

/* The profiles of a trace share a clock, which starts with the earliest. */
static void start_profile(struct v8_reader *reader, const struct v8_ticks *ticks)
{
	const struct v8_profile *profile = &reader->file.profiles.items[reader->profile];
	double later = ticks->origin - reader->origin;

	reader->steps = xrealloc(reader->steps, profile->nodes.count, sizeof(*reader->steps));
	for (size_t i = 0; i < profile->nodes.count; i++)
		reader->steps[i] =
			(struct walked_node){profile->nodes.items[i].parent,
					     reader->frames[profile->nodes.items[i].call]};
	reader->shift = ticks->timed && later < V8_LONGEST ? llround(later * 1000) : 0;
	if (ticks->items[0].time + reader->shift < 0)
		reader->shift = -ticks->items[0].time;
	reader->counted = 0;
	reader->path.count = 0;
	reader->keys = stack_key_space();
}

static struct stack stack_of(struct v8_reader *reader, const struct v8_node *nodes, uint32_t leaf)
{
	size_t depth = nodes[leaf].depth;
	size_t at = depth;

	GROW(reader->path.items, reader->path.capacity, depth);
	GROW(reader->stack.items, reader->stack.capacity, depth);
	for (uint32_t node = leaf;
	     at && (at > reader->path.count || reader->path.items[at - 1] != node);
	     node = reader->steps[node].parent) {
		reader->path.items[--at] = node;
		reader->stack.items[at] = reader->steps[node].frame;
	}
	if (at < depth)
		reader->path.count = depth;

	size_t hidden = frame_at(reader->stack.items[0])->function == reader->root;

	return (struct stack){reader->stack.items + hidden, depth - hidden, 0, reader->keys + leaf};
}

/* The share of the duration for that many samples, rounded so that all parts add up. */
static uint64_t share(const struct v8_ticks *ticks, uint64_t samples)
{
	return (uint64_t)(__extension__(unsigned __int128) ticks->spread * samples /
			  ticks->samples);
}

static void weigh(struct v8_reader *reader, const struct v8_ticks *ticks)
{
	const struct v8_tick *tick = &ticks->items[reader->tick];
	struct sample *sample = &reader->sample;

	sample->count = tick->count;
	sample->has_time = ticks->timed;
	sample->time = (uint64_t)(tick->time + reader->shift) * ticks->timed;
	sample->fields[SAMPLE_EVENT] =
		ticks->timed || ticks->summed || ticks->spread ? STR("cpu-ns") : STR("samples");
	if (ticks->timed)
		sample->weight = v8_tick_weight(ticks, reader->tick);
	else if (ticks->summed)
		sample->weight = (uint64_t)tick->time;
	else if (ticks->spread)
		sample->weight =
			share(ticks, reader->counted + tick->count) - share(ticks, reader->counted);
	else
		sample->weight = tick->count;
	reader->counted += tick->count;
}

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct v8_reader *reader = (struct v8_reader *)base;
	struct sample *sample = &reader->sample;
	struct str *fields = reader->fields;

	if (UNLIKELY(!reader->frames) && !load(reader, error))
		return NULL;
	for (; reader->tick == reader->ticks[reader->profile].count; reader->tick = 0) {
		if (reader->profile + 1 == reader->file.profiles.count)
			return NULL;
		reader->profile++;
	}

	const struct v8_profile *profile = &reader->file.profiles.items[reader->profile];
	const struct v8_ticks *ticks = &reader->ticks[reader->profile];
	uint32_t leaf = ticks->items[reader->tick].node;
	const struct v8_node *node = &profile->nodes.items[leaf];

	if (!reader->tick)
		start_profile(reader, ticks);
	weigh(reader, ticks);
	reader->tick++;
	fields[SAMPLE_PID] = profile->pid;
	fields[SAMPLE_PROCESS] = STR(V8_PROCESS);
	fields[SAMPLE_TID] = profile->tid;
	fields[SAMPLE_THREAD] = profile->thread;
	fields[SAMPLE_STATE] = frame_at(reader->frames[node->call])->function == reader->idle
				       ? STR("Idle")
				       : STR("Running");
	fields[SAMPLE_COLUMNS] = node->deopt;
	sample->stack = stack_of(reader, profile->nodes.items, leaf);
	if (!(reader->flags & SAMPLES_WITHOUT_LEAF))
		sample_describe_leaf(sample);
	return sample;
}

static void close_reader(struct sample_reader *base)
{
	struct v8_reader *reader = (struct v8_reader *)base;

	for (size_t i = 0; reader->ticks && i < reader->file.profiles.count; i++)
		free(reader->ticks[i].items);
	free(reader->ticks);
	free(reader->frames);
	free(reader->steps);
	free(reader->path.items);
	free(reader->stack.items);
	v8_file_free(&reader->file);
	free(reader);
}

struct sample_reader *v8_reader_new(struct reader *bytes, unsigned flags)
{
	struct v8_reader *reader = NEW(struct v8_reader);

	reader->reader = (struct sample_reader){next_sample, close_reader};
	reader->bytes = bytes;
	reader->flags = flags;
	reader->sample =
		(struct sample){.fields = reader->fields, .has_weight = true, .has_count = true};
	return &reader->reader;
}
