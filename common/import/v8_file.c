#include "import/v8_file.h"

#include <math.h>

#include "base/program.h"
#include "base/secrets.h"
#include "base/utf8.h"
#include "import/v8_json.h"
#include "table/escape.h"

enum { MOST_SAMPLES = 50, MOST_NODES = 10 }; /* in millions */

struct parser {
	struct v8_file *file;
	struct json_walk walk;
	struct v8_profile plain; /* unless the file is a trace */
	bool is_trace;

	struct intern profile_keys; /* numbered like the file's profiles */
	struct intern thread_keys;
	LIST(struct str) thread_names;
	struct buf key;
};

static const struct v8_profile empty_profile = {.start = NAN, .end = NAN};

static double number_at(const json_t *object, const char *key)
{
	return json_number_or(json_object_get(object, key), NAN);
}

static void add_node(struct v8_file *file, struct v8_profile *profile, const json_t *json,
		     double id)
{
	const json_t *call_frame = json_object_get(json, "callFrame");
	struct str reason =
		json_text(json_object_get(json, call_frame ? "deoptReason" : "bailoutReason"));
	struct v8_node node = {
		.id = id,
		.hits = json_number_or(json_object_get(json, "hitCount"), 0),
		.call = v8_frames_add(&file->frames, call_frame ? call_frame : json, !call_frame)};
	struct str name = json_text(json_object_get(call_frame, "functionName"));

	profile->has_engine |= str_is(name, "(program)") || str_is(name, "(idle)");
	if (!reason.size && !call_frame)
		reason = json_text(json_object_get(json, "deoptReason"));
	if (reason.size && !str_is(reason, "no reason")) {
		node.deopt = escape_keep(reason);
		file->has_deopts = true;
	}
	LIST_PUSH(profile->nodes, node);
}

static void add_flat_node(struct v8_file *file, struct v8_profile *profile, const json_t *json)
{
	const json_t *children = json_object_get(json, "children");
	double id = number_at(json, "id");
	double parent = number_at(json, "parent");

	add_node(file, profile, json, id);
	if (!isnan(parent))
		LIST_PUSH(profile->links, (struct v8_link){parent, id});
	for (size_t i = 0; i < json_array_size(children); i++)
		LIST_PUSH(profile->links,
			  (struct v8_link){id, json_number_or(json_array_get(children, i), NAN)});
}

static void add_nested_nodes(struct v8_file *file, struct v8_profile *profile, const json_t *head)
{
	LIST(struct waiting {
		const json_t *json;
		double parent;
	})
	queue = {0};

	profile->nested = true;
	LIST_PUSH(queue, (struct waiting){head, NAN});
	for (size_t at = 0; at < queue.count; at++) {
		struct waiting node = queue.items[at];
		const json_t *children = json_object_get(node.json, "children");
		/* Without samples, nodes need no ids. */
		double id = json_number_or(json_object_get(node.json, "id"), -1 - (double)at);

		add_node(file, profile, node.json, id);
		if (at)
			LIST_PUSH(profile->links, (struct v8_link){node.parent, id});
		for (size_t i = 0; i < json_array_size(children); i++)
			LIST_PUSH(queue, (struct waiting){json_array_get(children, i), id});
	}
	free(queue.items);
}

/* The list that a key fills, or NULL. */
static struct v8_numbers *numbers_of(struct v8_profile *profile, struct str key)
{
	struct v8_numbers *times = str_is(key, "timeDeltas")   ? &profile->deltas
				   : str_is(key, "timestamps") ? &profile->timestamps
							       : NULL;

	profile->has_times |= times != NULL;
	return str_is(key, "samples") ? &profile->samples : times;
}

static void take_member(struct v8_file *file, struct v8_profile *profile, struct str key,
			const json_t *value)
{
	struct v8_numbers *numbers = json_is_array(value) ? numbers_of(profile, key) : NULL;

	for (size_t i = 0; numbers && i < json_array_size(value); i++)
		LIST_PUSH(*numbers, json_number_or(json_array_get(value, i), NAN));
	for (size_t i = 0; str_is(key, "nodes") && i < json_array_size(value); i++)
		add_flat_node(file, profile, json_array_get(value, i));
	if (str_is(key, "head") && json_is_object(value))
		add_nested_nodes(file, profile, value);
	else if (str_is(key, "startTime"))
		profile->start = json_number_or(value, NAN);
	else if (str_is(key, "endTime"))
		profile->end = json_number_or(value, NAN);
}

static void take_members(struct v8_file *file, struct v8_profile *profile, json_t *object)
{
	for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
		take_member(file, profile, str_of(json_object_iter_key(at)),
			    json_object_iter_value(at));
}

/* An id of a trace, which may be a number or a string, as a text that is never freed. */
static struct str id_at(struct parser *parser, const json_t *event, const char *key)
{
	const json_t *id = json_object_get(event, key);

	if (!json_is_real(id))
		return escape_keep(json_text(id));
	parser->key.size = 0;
	buf_printf(&parser->key, "%.0f", json_real_value(id));
	return str_keep(buf_str(&parser->key));
}

static struct str pair_key(struct parser *parser, struct str first, struct str second)
{
	parser->key.size = 0;
	buf_printf(&parser->key, "%.*s\t%.*s", STR_ARG(first), STR_ARG(second));
	return buf_str(&parser->key);
}

/* Chunks come from the profiler's own thread, so a profile is known by its process and id. */
static struct v8_profile *profile_of(struct parser *parser, const json_t *event, bool whole)
{
	struct v8_file *file = parser->file;
	struct str pid = id_at(parser, event, "pid");
	const json_t *scoped = json_object_get(event, "id2");
	struct str id = scoped ? id_at(parser, scoped, "local") : id_at(parser, event, "id");
	size_t number = file->profiles.count;

	number = intern_add(&parser->profile_keys,
			    whole ? KEY_OF(number) : pair_key(parser, pid, id));
	if (number == file->profiles.count)
		LIST_PUSH(file->profiles, empty_profile);
	file->profiles.items[number].pid = pid;
	return &file->profiles.items[number];
}

static void take_thread_name(struct parser *parser, const json_t *event, struct str name)
{
	struct str pid = id_at(parser, event, "pid");
	struct str tid = id_at(parser, event, "tid");
	uint32_t number = intern_add(&parser->thread_keys, pair_key(parser, pid, tid));

	GROW(parser->thread_names.items, parser->thread_names.capacity, number + 1);

	struct buf masked = {0};

	parser->thread_names.items[number] = escape_keep(secrets_mask_urls(&masked, name));
	buf_free(&masked);
}

static void take_event(struct parser *parser, const json_t *event)
{
	struct str name = json_text(json_object_get(event, "name"));
	const json_t *args = json_object_get(event, "args");
	json_t *data = json_object_get(args, "data");
	json_t *inner = json_object_get(data, "cpuProfile");
	bool whole = str_is(name, "CpuProfile");
	bool chunk = str_is(name, "ProfileChunk");

	if (str_is(name, "thread_name"))
		take_thread_name(parser, event, json_text(json_object_get(args, "name")));
	if (!whole && !chunk && !str_is(name, "Profile"))
		return;

	struct v8_profile *profile = profile_of(parser, event, whole);
	size_t first = profile->samples.count;

	/* Some converters put a whole profile in the chunk, and its deltas beside it as well. */
	if (json_object_get(data, "timeDeltas"))
		json_object_del(inner, "timeDeltas");
	take_members(parser->file, profile, data);
	take_members(parser->file, profile, inner);
	if (!chunk) {
		profile->announced = true;
		profile->tid = id_at(parser, event, "tid");
		if (isnan(profile->start))
			profile->start = number_at(event, "ts");
	}
	if (whole || profile->samples.count == first)
		return;
	if (profile->has_times && profile->deltas.count != profile->samples.count)
		fail(parser->walk.error, "a ProfileChunk has samples and timeDeltas of unequal "
					 "length; the trace is damaged");
	LIST_PUSH(profile->chunks,
		  (struct v8_chunk){json_number_or(json_object_get(event, "ts"), 0), first,
				    profile->samples.count - first});
}

/* A tracer that was killed leaves a bare array unclosed, perhaps after a comma. */
static void walk_events(struct parser *parser, bool bare)
{
	struct json_walk *walk = &parser->walk;

	parser->is_trace = true;
	while (!(bare && json_walk_peek(walk) == EOF) && json_walk_item(walk)) {
		if ((bare && json_walk_peek(walk) == EOF) || json_walk_peek(walk) == ']')
			continue;

		json_t *event = json_walk_value(walk);

		take_event(parser, event);
		json_decref(event);
	}
}

/* For one more item, as all are held in memory. */
static bool has_room(struct parser *parser, size_t count, size_t millions, const char *items)
{
	return count < millions * 1000000 ||
	       fail(parser->walk.error, "the profile has over %zu million %s", millions, items);
}

/* The long lists are taken an item at a time. */
static bool walk_list(struct parser *parser, struct str key)
{
	struct json_walk *walk = &parser->walk;
	struct v8_numbers *numbers = numbers_of(&parser->plain, key);
	bool nodes = str_is(key, "nodes");

	if (!(numbers || nodes || str_is(key, "traceEvents")) || !json_walk_enter(walk, '['))
		return false;
	if (!numbers && !nodes)
		walk_events(parser, false);
	while (numbers && json_walk_item(walk) &&
	       has_room(parser, numbers->count, MOST_SAMPLES, "samples"))
		LIST_PUSH(*numbers, json_walk_number(walk));
	while (nodes && json_walk_item(walk) &&
	       has_room(parser, parser->plain.nodes.count, MOST_NODES, "nodes")) {
		json_t *node = json_walk_value(walk);

		add_flat_node(parser->file, &parser->plain, node);
		json_decref(node);
	}
	return true;
}

static void walk_object(struct parser *parser)
{
	struct json_walk *walk = &parser->walk;

	for (size_t depth = 1; depth;) {
		json_t *name = json_walk_key(walk);
		struct str key = json_text(name);

		if (!name) {
			depth--;
		} else if ((str_is(key, "result") || str_is(key, "profile")) &&
			   json_walk_enter(walk, '{')) {
			/* The inspector's answer to Profiler.stop, saved as it came. */
			depth++;
		} else if (json_walk_peek(walk) != '[' || !walk_list(parser, key)) {
			json_t *value = json_walk_value(walk);

			take_member(parser->file, &parser->plain, key, value);
			json_decref(value);
		}
		json_decref(name);
	}
}

static void free_profile(struct v8_profile *profile)
{
	free(profile->nodes.items);
	free(profile->links.items);
	free(profile->chunks.items);
	free(profile->samples.items);
	free(profile->deltas.items);
	free(profile->timestamps.items);
}

static void name_threads(struct parser *parser)
{
	for (size_t i = 0; i < parser->file->profiles.count; i++) {
		struct v8_profile *profile = &parser->file->profiles.items[i];
		uint32_t number = intern_find(&parser->thread_keys,
					      pair_key(parser, profile->pid, profile->tid));

		if (number != INTERN_ABSENT)
			profile->thread = parser->thread_names.items[number];
	}
}

/* A trace can begin with the last chunks of a profile whose start and nodes came before it. */
static void drop_remnants(struct v8_file *file, const char *name)
{
	size_t kept = 0;
	size_t lost = 0;

	for (size_t i = 0; i < file->profiles.count; i++) {
		struct v8_profile *profile = &file->profiles.items[i];
		bool has_root = profile->nodes.count > profile->links.count;

		if (!has_root && !profile->announced) {
			lost += profile->samples.count;
			free_profile(profile);
		} else {
			file->profiles.items[kept++] = *profile;
		}
	}
	file->profiles.count = kept;
	if (lost)
		note("%s: left out %zu samples of a profile that began before the trace", name,
		     lost);
}

bool v8_file_read(struct v8_file *file, struct reader *reader, struct error *error)
{
	struct parser parser = {file, {reader, error}, empty_profile};

	if (str_starts(reader_bytes(reader), UTF8_BOM))
		reader->at += strlen(UTF8_BOM);
	if (json_walk_enter(&parser.walk, '['))
		walk_events(&parser, true);
	else if (json_walk_enter(&parser.walk, '{'))
		walk_object(&parser);
	json_walk_end(&parser.walk);
	if (parser.is_trace) {
		free_profile(&parser.plain);
		drop_remnants(file, reader->name);
	} else {
		LIST_PUSH(file->profiles, parser.plain);
	}
	name_threads(&parser);
	intern_free(&parser.profile_keys);
	intern_free(&parser.thread_keys);
	free(parser.thread_names.items);
	buf_free(&parser.key);
	if (!file->profiles.count)
		fail(error, "this trace has no CPU profile; record it with JavaScript samples, "
			    "which is the category disabled-by-default-v8.cpu_profiler");
	return !error->message;
}

void v8_file_free(struct v8_file *file)
{
	for (size_t i = 0; i < file->profiles.count; i++)
		free_profile(&file->profiles.items[i]);
	free(file->profiles.items);
	v8_frames_free(&file->frames);
}
