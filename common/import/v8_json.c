#include "import/v8_json.h"

#include <inttypes.h>
#include <math.h>

#include "base/mem.h"
#include "base/number.h"

#define CUT_OFF "the JSON is cut off; copy or record it again"

static bool refuse(struct json_walk *walk, const char *cause)
{
	return fail(walk->error, "the JSON is malformed at byte %" PRIu64 ": %s",
		    reader_offset(walk->reader), cause);
}

int json_walk_peek(struct json_walk *walk)
{
	struct reader *reader = walk->reader;

	while (!walk->error->message) {
		while (is_space(*reader->at))
			reader->at++;
		if (reader->at < reader->end)
			return (unsigned char)*reader->at;
		if (!reader_more(reader, walk->error))
			break;
	}
	return EOF;
}

static bool accept(struct json_walk *walk, char mark)
{
	if (json_walk_peek(walk) != mark)
		return false;
	walk->reader->at++;
	return true;
}

static bool expect(struct json_walk *walk, char mark, const char *cause)
{
	return accept(walk, mark) ||
	       (json_walk_peek(walk) == EOF ? fail(walk->error, CUT_OFF) : refuse(walk, cause));
}

bool json_walk_enter(struct json_walk *walk, char bracket)
{
	walk->at_first = accept(walk, bracket);
	return walk->at_first;
}

static bool has_more(struct json_walk *walk, char closing)
{
	bool first = walk->at_first;

	walk->at_first = false;
	return !accept(walk, closing) && (first || expect(walk, ',', "a comma is missing"));
}

bool json_walk_item(struct json_walk *walk)
{
	return has_more(walk, ']');
}

json_t *json_walk_key(struct json_walk *walk)
{
	json_t *key = has_more(walk, '}') ? json_walk_value(walk) : NULL;

	if (key && (json_is_string(key) ? expect(walk, ':', "a colon is missing")
					: refuse(walk, "a key is not a string")))
		return key;
	json_decref(key);
	return NULL;
}

/*
 * The memory that jansson has allocated for the current value, which the text's size does not
 * predict.
 */
static size_t allocated;

static void *counted_malloc(size_t size)
{
	enum { OVERHEAD = 16 };

	allocated += size + OVERHEAD;
	return xmalloc(size);
}

/* jansson reads ahead, so the last piece that it got stays in the reader. */
struct feed {
	struct json_walk *walk;
	size_t passed;
	size_t last;
};

static size_t feed_jansson(void *buffer, size_t room, void *user)
{
	enum { MOST_MIB = 512 };
	struct feed *feed = user;
	struct reader *reader = feed->walk->reader;

	if (allocated >> 20 >= MOST_MIB) {
		fail(feed->walk->error, "one value of the JSON takes over %d MiB of memory",
		     MOST_MIB);
		return 0;
	}
	reader->at += feed->last;
	feed->passed += feed->last;
	if (reader->at == reader->end)
		reader_more(reader, feed->walk->error);
	feed->last = reader_bytes(reader).size < room ? reader_bytes(reader).size : room;
	memcpy(buffer, reader->at, feed->last);
	return feed->last;
}

json_t *json_walk_value(struct json_walk *walk)
{
	/* Traces have ids that are too large for jansson's integers. */
	const size_t flags =
		JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
	struct feed feed = {walk};
	json_error_t problem;

	if (walk->error->message)
		return NULL;
	allocated = 0;
	json_set_alloc_funcs(counted_malloc, free);

	json_t *value = json_load_callback(feed_jansson, &feed, flags, &problem);
	/* The position is an int, and may have wrapped. */
	unsigned used = (unsigned)problem.position - (unsigned)feed.passed;

	json_set_alloc_funcs(malloc, free);
	walk->reader->at += used <= feed.last ? used : 0;
	if (value)
		return value;
	if (!feed.last)
		fail(walk->error, CUT_OFF);
	else if (json_error_code(&problem) == json_error_stack_overflow)
		fail(walk->error, "the JSON is nested more deeply than jansson reads; a profile "
				  "with a flat list of nodes may be deeper");
	else
		refuse(walk, problem.text);
	return NULL;
}

double json_walk_number(struct json_walk *walk)
{
	/* Most of a long profile is short whole numbers, which need no parser. */
	if (json_walk_peek(walk) != EOF) {
		char *at = walk->reader->at;
		uint64_t word = load_u64(at);
		unsigned digits = word_digit_count(word);

		if (digits && (*at != '0' || digits == 1) && at[digits] == ',') {
			walk->reader->at += digits;
			return (double)word_digit_value(word, digits);
		}
	}

	json_t *value = json_walk_value(walk);
	double number = json_number_or(value, NAN);

	json_decref(value);
	return number;
}

void json_walk_end(struct json_walk *walk)
{
	if (json_walk_peek(walk) != EOF)
		refuse(walk, "more follows the profile; give each as a file of its own");
}
