#include "input/sniff.h"

#include "base/compiler.h"
#include "base/reader.h"
#include "base/utf8.h"
#include "import/v8.h"
#include "table/saved.h"

/* What kind of JSON document a file is, by the keys of its first value. */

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

/*
 * Whether `text`, which is the reader's bytes from the first that matters, starts a V8 profile or a
 * Chrome trace. It may peek further, which moves those bytes. A kind that xt knows and does not
 * read sets the error.
 */
static bool sniff_v8(struct reader *reader, struct str *text, struct error *error)
{
	enum { FURTHEST = 256 * 1024 * 1024 };
	struct str inside = str_trim(str_skip(*text, 1));
	bool is_object = str_starts(*text, "{") && str_starts(inside, "\"");

	if (!is_object && !(str_starts(*text, "[") && str_starts(inside, "{")))
		return false;

	struct scan scan = scan_keys(*text);
	size_t start = (size_t)(text->data - reader->at);

	/* Keys come in any order, so the one that identifies the file can be far in. */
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

enum { SNIFFED = 64 * 1024 };

#define UNPACK "; unpack it first"
#define NOT_A_PROFILE ", not a recording, an export, folded stacks or a stream of rows"
#define MACH_O "a Mach-O binary" NOT_A_PROFILE "; xt-symbolize takes it after --binary"

static const struct {
	size_t offset;
	struct str magic;
	const char *description;
} foreign[] = {
	{0, STR_INIT("PK\3\4"), "a zip archive; unzip it and give the .trace folder"},
	{257, STR_INIT("ustar"), "a tar archive; unpack it and give the .trace folder"},
	{0, STR_INIT("BZh9"), "compressed with bzip2" UNPACK},
	{0,
	 STR_INIT("\xfd"
		  "7zXZ"),
	 "compressed with xz" UNPACK},
	{0, STR_INIT("\x28\xb5\x2f\xfd"), "compressed with zstd" UNPACK},
	{0, STR_INIT("\x1f\x8b"), "gzipped twice" UNPACK},
	{0, STR_INIT("\xcf\xfa\xed\xfe"), MACH_O},
	{0, STR_INIT("\xca\xfe\xba\xbe"), MACH_O},
	{0,
	 STR_INIT("\x7f"
		  "ELF"),
	 "an ELF binary" NOT_A_PROFILE},
	{0, STR_INIT("PERFILE2"), "perf's own data; give the text of perf script -i FILE"},
	{0, STR_INIT("bplist"), "a property list; if it is from a .trace, give the whole folder"},
	{0, STR_INIT("\x89PNG"), "a PNG image" NOT_A_PROFILE},
	{0, STR_INIT("%PDF"), "a PDF document" NOT_A_PROFILE},
	{0, STR_INIT("version https://git-lfs"),
	 "a Git LFS pointer; fetch the file with git lfs pull"},
};

static bool is_rows(struct str text)
{
	struct str line = str_cut(&text, '\n');

	return str_find(line, STR("\t")) || str_starts(line, "{\"") || str_starts(line, "{ \"") ||
	       str_starts(line, "#error:") || str_is(str_trim(line), "schema");
}

static enum file_kind refuse(const char *description, struct error *error)
{
	fail(error, "this is %s", description);
	return FILE_UNUSABLE;
}

/* UTF-16 or UTF-32, as iconv names it, by where the zeros are in the first characters; or NULL. */
static const char *wide_encoding(struct str bytes)
{
	static const struct {
		const char *zeros;
		const char *name;
	} encodings[] = {{"..00.000", "UTF-32"},   {"00..000.", "UTF-32"},
			 {".000.000", "UTF-32LE"}, {"000.000.", "UTF-32BE"},
			 {".0.0.0.0", "UTF-16LE"}, {"0.0.0.0.", "UTF-16BE"}};
	char zeros[9] = "";

	for (size_t i = 0; i < sizeof(zeros) - 1 && i < bytes.size; i++)
		zeros[i] = bytes.data[i] ? '.' : '0';
	for (size_t i = 0; i < COUNT_OF(encodings); i++)
		if (strcmp(zeros, encodings[i].zeros) == 0 &&
		    (i > 1 || str_find((struct str){bytes.data, 4}, STR("\xfe"))))
			return encodings[i].name;
	return NULL;
}

/* Text in a form that a reader of lines would take for something else. */
static bool check_lines(struct str text, struct error *error)
{
	const char *separator = saved_separator(text);

	if (separator)
		return fail(error, "this is separated by %s; save it with tabs", separator);
	if (str_starts(text, "[") && str_starts(str_trim(str_skip(text, 1)), "{"))
		return fail(error,
			    "this is a JSON array, and no V8 profile; rows are one object to "
			    "a line, as jq -c '.[]' writes them");
	if (!str_starts(text, "<") && !str_starts(text, "{") && !memchr(text.data, 0, text.size) &&
	    str_find(str_trim(str_cut(&text, '\n')), STR("\r")))
		return fail(error, BARE_RETURNS);
	return true;
}

enum file_kind sniff(struct reader *reader, profile_opener **open_profile, struct error *error)
{
	if (!reader_peek(reader, SNIFFED, error))
		return FILE_UNUSABLE;

	struct str bytes = reader_bytes(reader);
	struct str text = str_trim(without_bom(bytes));
	const char *wide = wide_encoding(bytes);

	if (wide) {
		fail(error, "this is %s text; convert it with iconv -f %s -t UTF-8", wide, wide);
		return FILE_UNUSABLE;
	}
	if (str_starts(bytes, "\xff\xfe") || str_starts(bytes, "\xfe\xff")) {
		for (text = str_skip(bytes, 2);
		     text.size && (!text.data[0] || is_space(text.data[0]));)
			text = str_skip(text, 1);
		return str_starts(text, "<")
			       ? FILE_XML
			       : refuse("UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8",
					error);
	}
	for (size_t i = 0; i < COUNT_OF(foreign); i++) {
		struct str at = str_skip(bytes, foreign[i].offset);

		if (at.size >= foreign[i].magic.size &&
		    memcmp(at.data, foreign[i].magic.data, foreign[i].magic.size) == 0)
			return refuse(foreign[i].description, error);
	}
	if (!text.size && reader->ended)
		return refuse(reader->file_size || strcmp(reader->name, STANDARD_INPUT) != 0
				      ? "an empty file"
				      : "empty; an earlier stage failed or filtered out everything",
			      error);
	*open_profile = sniff_v8(reader, &text, error) ? v8_reader_new
			: check_lines(text, error)     ? text_profile_opener(text)
						       : NULL;
	if (error->message)
		return FILE_UNUSABLE;
	if (*open_profile)
		return FILE_PROFILE;
	if (str_starts(text, "<"))
		return FILE_XML;
	if (memchr(text.data, 0, text.size))
		return refuse("binary data" NOT_A_PROFILE, error);
	if (!text.size || is_rows(text))
		return FILE_ROWS;
	if (str_starts(text, "{") || str_starts(text, "["))
		return refuse("JSON that is no V8 profile, and not one object to a line; jq -c "
			      "writes that",
			      error);
	return refuse("text without tabs" NOT_A_PROFILE, error);
}
