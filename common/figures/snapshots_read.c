/* Reads snapshots, and makes fields of every number in them. */
#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#include "base/date.h"
#include "base/number.h"
#include "base/program.h"
#include "base/reader.h"
#include "figures/snapshots.h"
#include "table/escape.h"
#include "table/json_size.h"
#include "table/quantity.h"

/* Objects that are keyed by ids would otherwise make a field of every request. */
enum { MOST_FIELDS = 5000 };

/* A value that is still to be looked into. */
struct visit {
	json_t *value;
	const char *key;  /* NULL for an element of an array */
	size_t path_size; /* of its parent's path */
	bool in_array;
};

/* An array that was empty before it had shown whether it holds numbers. */
struct early_empty {
	struct str name;
	int64_t time;
};

struct snapshot_reader {
	struct snapshots *snapshots;
	struct period period;
	LIST(struct early_empty) empties;
	int64_t time;
	size_t endpoint;
	struct buf path;
	LIST(struct visit) visits;
	LIST(int64_t) last_heard; /* by endpoint: the last tick with an answer or a failure */
};

enum combination { REPLACE, LARGEST, SUM };

static void add_point(struct snapshot_reader *reading, const char *suffix, double value,
		      enum combination combination)
{
	struct snapshots *snapshots = reading->snapshots;
	size_t size = reading->path.size;

	buf_add(&reading->path, str_of(suffix));

	struct str name = buf_str(&reading->path);
	bool full = snapshots->fields.count >= MOST_FIELDS;
	uint32_t number = (full ? intern_find(&snapshots->field_names, name)
				: intern_add(&snapshots->field_names, name));

	reading->path.size = size;
	snapshots->lost_fields |= number == INTERN_ABSENT;
	if (number == INTERN_ABSENT)
		return;
	if (number == snapshots->fields.count)
		LIST_PUSH(snapshots->fields, (struct field){str_keep(name), reading->endpoint});

	struct field *field = &snapshots->fields.items[number];
	size_t count = field->points.count;

	if (!count || field->points.items[count - 1].time != reading->time) {
		LIST_PUSH(field->points, (struct point){reading->time, value});
		return;
	}

	struct point *last = &field->points.items[count - 1];

	last->value = combination == SUM       ? last->value + value
		      : combination == LARGEST ? fmax(last->value, value)
					       : value;
}

/* Strings hold what is too large for JSON, in decimal or hexadecimal. Longer ones are hashes. */
static bool number_of(const json_t *value, double *number)
{
	struct str text = str_trim(str_of(json_string_value(value)));
	uint64_t whole = 0;
	amount decimal;

	if (json_is_number(value))
		*number = json_number_value(value);
	else if (str_starts(text, "0x") && parse_hex(text, &whole))
		*number = (double)whole;
	else if (is_plain_number(text) || amount_parse(text, &decimal))
		*number = strtod(text.data, NULL);
	else
		return false;
	return isfinite(*number);
}

static void visit_children(struct snapshot_reader *reading, struct visit visit)
{
	size_t first = reading->visits.count;
	const char *key;
	json_t *child;

	json_object_foreach (visit.value, key, child)
		LIST_PUSH(reading->visits,
			  (struct visit){child, key, reading->path.size, visit.in_array});
	for (size_t i = 0; i < json_array_size(visit.value); i++)
		LIST_PUSH(reading->visits, (struct visit){json_array_get(visit.value, i), NULL,
							  reading->path.size, true});
	/* So that fields come in the order of the body. */
	for (size_t end = reading->visits.count; first + 1 < end; first++, end--) {
		struct visit swapped = reading->visits.items[first];

		reading->visits.items[first] = reading->visits.items[end - 1];
		reading->visits.items[end - 1] = swapped;
	}
}

/* An empty array of numbers sums to 0. */
static void take_empty_array(struct snapshot_reader *reading, bool in_array)
{
	size_t size = reading->path.size;

	buf_add(&reading->path, STR(".sum"));

	bool known = intern_find(&reading->snapshots->field_names, buf_str(&reading->path)) !=
		     INTERN_ABSENT;

	if (!known && !in_array)
		LIST_PUSH(reading->empties,
			  (struct early_empty){str_keep(buf_str(&reading->path)), reading->time});
	reading->path.size = size;
	if (known)
		add_point(reading, ".sum", 0, SUM);
}

static void take_early_empties(struct snapshot_reader *reading)
{
	struct snapshots *snapshots = reading->snapshots;

	for (size_t i = 0; i < reading->empties.count; i++) {
		struct early_empty empty = reading->empties.items[i];
		uint32_t number = intern_find(&snapshots->field_names, empty.name);

		if (number != INTERN_ABSENT)
			LIST_PUSH(snapshots->fields.items[number].points,
				  (struct point){empty.time});
	}
}

static void take_body(struct snapshot_reader *reading, json_t *body)
{
	reading->path.size = 0;
	buf_add(&reading->path, reading->snapshots->endpoints.items[reading->endpoint].name);
	LIST_PUSH(reading->visits, (struct visit){body, NULL, reading->path.size});
	while (reading->visits.count) {
		struct visit visit = reading->visits.items[--reading->visits.count];
		double number;

		reading->path.size = visit.path_size;
		if (visit.key) {
			buf_add_char(&reading->path, '.');
			escape_add(&reading->path, str_of(visit.key));
		}
		if (json_is_array(visit.value) && !json_array_size(visit.value)) {
			take_empty_array(reading, visit.in_array);
		} else if (!number_of(visit.value, &number)) {
			visit_children(reading, visit);
		} else if (visit.in_array) {
			add_point(reading, ".max", number, LARGEST);
			add_point(reading, ".sum", number, SUM);
		} else {
			add_point(reading, "", number, REPLACE);
		}
	}
}

/* Returns whether this is the endpoint's first answer or failure in this tick. */
static bool hear_from(struct snapshot_reader *reading, struct str raw_name)
{
	struct snapshots *snapshots = reading->snapshots;
	struct str name = escape_keep(raw_name);

	reading->endpoint = intern_add(&snapshots->endpoint_names, name);
	if (reading->endpoint == snapshots->endpoints.count) {
		LIST_PUSH(snapshots->endpoints, (struct endpoint){name});
		LIST_PUSH(reading->last_heard, INT64_MIN);
	}

	bool first = reading->last_heard.items[reading->endpoint] != reading->time;

	reading->last_heard.items[reading->endpoint] = reading->time;
	return first;
}

static void take_failure(struct snapshot_reader *reading, struct str name, struct str cause)
{
	if (hear_from(reading, name))
		LIST_PUSH(reading->snapshots->failures,
			  (struct failure){reading->time, reading->endpoint,
					   escape_keep(cause.size ? cause : STR("no answer"))});
}

/* An entry is {"name": NAME, "error": CAUSE}, or "NAME: CAUSE". */
static void take_error(struct snapshot_reader *reading, const json_t *entry)
{
	struct str cause = str_of(json_string_value(entry));
	struct str name = str_of(json_string_value(json_object_get(entry, "name")));

	if (cause.size && str_find(cause, STR(": ")))
		name = str_cut(&cause, ':');
	else if (!cause.size)
		cause = str_of(json_string_value(json_object_get(entry, "error")));
	take_failure(reading, name.size ? name : STR("[unnamed]"), str_trim(cause));
}

/* Ticks outside the period are kept only until the first tick inside it, and are then dropped. */
static bool keeps_tick(struct snapshot_reader *reading)
{
	struct snapshots *snapshots = reading->snapshots;
	bool inside = reading->time >= reading->period.from && reading->time <= reading->period.to;

	if (inside && !snapshots->in_period) {
		size_t outside = snapshots->ticks.count;

		snapshots_free(snapshots);
		*snapshots = (struct snapshots){.in_period = true, .outside = outside};
		reading->last_heard.count = reading->empties.count = 0;
	}
	snapshots->outside += snapshots->in_period && !inside;
	return inside || !snapshots->in_period;
}

static bool take_tick(struct snapshot_reader *reading, json_t *tick, struct error *error)
{
	struct snapshots *snapshots = reading->snapshots;
	const json_t *errors = json_object_get(tick, "errors");
	const char *name;
	json_t *body;

	if (!parse_date(str_of(json_string_value(json_object_get(tick, "ts"))), &reading->time))
		return fail(error, "it has no \"ts\" in ISO 8601 with a zone, as xt-poll writes");
	if (!keeps_tick(reading))
		return true;
	LIST_PUSH(snapshots->ticks, reading->time);
	for (size_t i = 0; i < json_array_size(errors); i++)
		take_error(reading, json_array_get(errors, i));
	json_object_foreach (tick, name, body) {
		if (strcmp(name, "ts") == 0 || strcmp(name, "errors") == 0)
			continue;
		if (json_is_null(body)) {
			take_failure(reading, str_of(name), STR(""));
		} else if (hear_from(reading, str_of(name))) {
			snapshots->endpoints.items[reading->endpoint].answers++;
			take_body(reading, body);
			if (!snapshots->has_answers || reading->time < snapshots->first_good)
				snapshots->first_good = reading->time;
			if (!snapshots->has_answers || reading->time > snapshots->last_good)
				snapshots->last_good = reading->time;
			snapshots->has_answers = true;
		}
	}
	return true;
}

static void read_lines(struct snapshot_reader *reading, struct reader *reader, struct error *error)
{
	uint64_t number = 0;
	struct str line;
	bool unterminated;

	while (!error->message && reader_line(reader, &line, &unterminated, error)) {
		json_error_t problem;

		number++;
		if (!str_trim(line).size)
			continue;
		if (!json_line_fits(line, error))
			break;

		json_t *tick = json_loadb(line.data, line.size,
					  JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);
		bool is_cut = !tick && reading->snapshots->ticks.count &&
			      (unterminated ||
			       (reader_peek(reader, 1, error) && reader->at == reader->end));

		reading->snapshots->cut_off |= is_cut;
		if (tick)
			take_tick(reading, tick, error);
		else if (!is_cut)
			fail(error, "%s; a snapshot is one JSON object on one line", problem.text);
		error_prefix(error, "line %" PRIu64, number);
		json_decref(tick);
	}
}

/* Ticks and points both start with their time. */
static int compare_times(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int compare_failures(const void *first, const void *second)
{
	const struct failure *a = first;
	const struct failure *b = second;

	return a->endpoint != b->endpoint ? COMPARE(a->endpoint, b->endpoint)
					  : COMPARE(a->time, b->time);
}

/* Files may have been joined in any order, and clocks step. */
static void put_in_order(struct snapshots *snapshots)
{
	const int64_t *ticks = snapshots->ticks.items;
	LIST(int64_t) steps = {0};

	sort_array(snapshots->ticks.items, snapshots->ticks.count, sizeof(*ticks), compare_times);
	sort_array(snapshots->failures.items, snapshots->failures.count, sizeof(struct failure),
		   compare_failures);
	for (size_t i = 0; i < snapshots->fields.count; i++)
		sort_array(snapshots->fields.items[i].points.items,
			   snapshots->fields.items[i].points.count, sizeof(struct point),
			   compare_times);
	for (size_t i = 1; i < snapshots->ticks.count; i++)
		if (ticks[i] > ticks[i - 1])
			LIST_PUSH(steps, ticks[i] - ticks[i - 1]);
	sort_array(steps.items, steps.count, sizeof(*steps.items), compare_times);
	snapshots->interval = steps.count ? steps.items[(steps.count - 1) / 2] : 0;
	snapshots->origin = ticks[0];
	free(steps.items);
}

bool snapshots_read(struct snapshots *snapshots, struct reader *reader, struct period period,
		    struct error *error)
{
	struct snapshot_reader reading = {snapshots, period};
	const char *path = reader->name;

	*snapshots = (struct snapshots){0};
	read_lines(&reading, reader, error);
	take_early_empties(&reading);
	if (!snapshots->ticks.count)
		fail(error, "it holds no snapshot");
	else
		put_in_order(snapshots);
	if (snapshots->cut_off)
		note("%s: the last line is cut off, and is left out", path);
	if (snapshots->lost_fields)
		note("%s: only the first %d fields are kept", path, MOST_FIELDS);
	error_prefix(error, "%s", path);
	buf_free(&reading.path);
	free(reading.empties.items);
	free(reading.visits.items);
	free(reading.last_heard.items);
	return !error->message;
}
