#include "input/sniff_json.h"

#include "base/compiler.h"

#define NOT_CPU ", not a CPU profile; node --cpu-prof writes one"
#define FIREFOX "a profile of Firefox, which xt does not read"

/* Rows of NDJSON can have any key, so a mark is also where the key is and what it holds. */
static const struct mark {
	const char *within; /* a key of the outer object; "" for that itself, "[" for an array */
	const char *key;
	char value;		 /* its first byte */
	const char *description; /* of what is not read */
} marks[] = {
	{"", "timeDeltas", '['},
	{"", "traceEvents", '['},
	{"[", "ph", '"'},
	{"nodes", "callFrame", '{'},
	{"nodes", "functionName", '"'},
	{"head", "selfSize", 0, "a V8 heap profile" NOT_CPU},
	{"head", "hitCount", 0},
	{"head", "lineNumber", 0},
	{"profile", "callFrame", '{'},
	{"result", "callFrame", '{'},
	{"snapshot", "node_fields", '[', "a V8 heap snapshot" NOT_CPU},
	{"shared", "frames", '[', "a speedscope file; give the profile that it was made from"},
	{"threads", "stackTable", '{', FIREFOX},
	{"profile", "stackTable", '{', FIREFOX},
};

struct scan {
	const struct mark *found;
	bool settled; /* more text would change nothing */
};

/* The end of the string whose content starts at `at`, or `end`. */
static const char *string_end(const char *at, const char *end)
{
	while (at < end && *at != '"')
		at += *at == '\\' && at + 1 < end ? 2 : 1;
	return at;
}

static const struct mark *find_mark(struct str within, struct str key, char value)
{
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (str_is(key, marks[i].key) && str_is(within, marks[i].within) &&
		    (!marks[i].value || marks[i].value == value))
			return &marks[i];
	return NULL;
}

static const char *after_blanks(const char *at, const char *end)
{
	while (at < end && is_space(*at))
		at++;
	return at;
}

static struct scan scan_keys(struct str text)
{
	const char *end = text.data + text.size;
	struct str within = STR("[");
	struct scan scan = {0};
	size_t depth = 0;

	for (const char *at = text.data; at < end && !scan.settled; at++) {
		if (*at == '{' || *at == '[')
			depth++;
		else if (*at == '}' || *at == ']')
			scan.settled = !--depth;
		if (*at != '"')
			continue;

		struct str key = str_between(at + 1, string_end(at + 1, end));

		at = key.data + key.size;
		if (at == end)
			break;

		const char *colon = after_blanks(at + 1, end);
		const char *value = colon < end ? after_blanks(colon + 1, end) : end;

		if (value == end || *colon != ':')
			continue;

		const struct mark *mark = find_mark(depth == 1 ? STR("") : within, key, *value);

		if (depth == 1)
			within = key;
		if (mark)
			scan.found = mark;
		/* The nodes of a heap profile have lines too, and only then their size. */
		scan.settled = mark && !str_is(key, "lineNumber");
	}
	return scan;
}

bool sniff_v8(struct reader *reader, struct str *text, struct error *error)
{
	enum { FURTHEST = 256 * 1024 * 1024 };
	struct str inside = str_trim(str_skip(*text, 1));
	bool is_object = str_starts(*text, "{") && str_starts(inside, "\"");

	if (!is_object && !(str_starts(*text, "[") && str_starts(inside, "{")))
		return false;

	struct scan scan = scan_keys(*text);
	size_t start = (size_t)(text->data - reader->at);

	/* Keys come in any order, and what precedes the telling one can be long. */
	while (is_object && !scan.found && !scan.settled && !reader->ended &&
	       reader_bytes(reader).size < FURTHEST) {
		reader_peek(reader, 2 * reader_bytes(reader).size, error);
		*text = str_skip(reader_bytes(reader), start);
		scan = scan_keys(*text);
	}
	if (scan.found && scan.found->description)
		return fail(error, "this is %s", scan.found->description);
	return scan.found != NULL;
}
