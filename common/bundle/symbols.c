#include "bundle/symbols.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "bundle/member.h"

/* Versions 1 and 7 have been seen, and have one layout. */
enum { NEWEST_VERSION = 7 };
enum { UUID_AT = 0x34, STRINGS_SIZE_AT = 0x54, HEADER_SIZE = 96 };
enum { LAST_SIBLING = 0x40000000 };

/* In the order of their counts in the header, and of their records after it. */
enum record_table { SEGMENTS, SECTIONS, FUNCTIONS, INLINES, LINES, TABLES };

static const size_t record_sizes[TABLES] = {32, 24, 24, 36, 20};

/* The 32-bit words of a function, an inlined one, and a line. */
enum record_word {
	OFFSET,
	SIZE,
	FLAGS,
	NAME,
	MANGLED_NAME,
	FIRST_INLINE,
	CALL_FILE,
	CALL_LINE,
	LINE_FILE = FLAGS,
	LINE_NUMBER = NAME,
};

#define NO_RECORD UINT32_MAX

struct symbol_archive {
	char *name;
	struct error problem;
	struct buf bytes;
	uint32_t cpu_type;
	uint32_t counts[TABLES];
	struct str tables[TABLES];
	struct str strings;
};

static bool parse(struct symbol_archive *symbols, struct uuid uuid, struct error *error)
{
	struct str bytes = buf_str(&symbols->bytes);
	struct cursor header = cursor_over(bytes);
	struct cursor identity = cursor_at(bytes, UUID_AT);
	struct cursor sizes = cursor_at(bytes, STRINGS_SIZE_AT);
	struct cursor body = cursor_at(bytes, HEADER_SIZE);
	uint32_t version = cursor_u32(&header);
	uint32_t file_size = cursor_u32(&header);
	uint32_t strings_size = cursor_u32(&sizes);

	if (version > NEWEST_VERSION)
		return fail_unsupported(error, "%s: version %" PRIu32 " is unknown", symbols->name,
					version);
	for (size_t i = 0; i < TABLES; i++) {
		symbols->counts[i] = cursor_u32(&header);
		symbols->tables[i] = cursor_bytes(&body, symbols->counts[i] * record_sizes[i]);
	}
	if (body.failed || file_size > bytes.size || strings_size > file_size)
		return fail_damaged(error, "%s: it is cut off", symbols->name);
	if (!str_eq(cursor_bytes(&identity, sizeof(uuid.bytes)),
		    (struct str){(const char *)uuid.bytes, sizeof(uuid.bytes)}))
		return fail_damaged(error, "%s: it describes another image", symbols->name);
	symbols->cpu_type = cursor_u32(&identity);
	symbols->strings = (struct str){bytes.data + file_size - strings_size, strings_size};
	return true;
}

struct symbol_archive *symbols_open(const char *root, struct uuid uuid)
{
	struct symbol_archive *symbols = NEW(struct symbol_archive);

	symbols->name = format_new("symbols/stores/%s.symbolsarchive", uuid_format(uuid).text);
	if (!uuid_is_known(uuid) ||
	    (member_load(root, symbols->name, &symbols->bytes, &symbols->problem) &&
	     parse(symbols, uuid, &symbols->problem)))
		return symbols;
	buf_free(&symbols->bytes);
	*symbols = (struct symbol_archive){symbols->name, symbols->problem};
	return symbols;
}

void symbols_close(struct symbol_archive *symbols)
{
	if (!symbols)
		return;
	free(symbols->name);
	error_clear(&symbols->problem);
	buf_free(&symbols->bytes);
	free(symbols);
}

uint32_t symbols_cpu_type(const struct symbol_archive *symbols)
{
	return symbols->cpu_type;
}

struct segment symbols_segment(const struct symbol_archive *symbols, struct str name)
{
	for (struct cursor all = cursor_over(symbols->tables[SEGMENTS]); cursor_left(&all);) {
		struct segment segment;

		segment.offset = cursor_u64(&all);
		segment.size = cursor_u64(&all);
		if (str_eq(segment_name(cursor_bytes(&all, 16)), name))
			return segment;
	}
	return (struct segment){0};
}

static inline uint32_t word(const struct symbol_archive *symbols, enum record_table table,
			    uint32_t index, enum record_word which)
{
	size_t at = index * record_sizes[table] + which * sizeof(uint32_t);

	return index < symbols->counts[table] ? load_u32(symbols->tables[table].data + at) : 0;
}

static bool covers(const struct symbol_archive *symbols, enum record_table table, uint32_t index,
		   uint64_t offset)
{
	return offset - word(symbols, table, index, OFFSET) < word(symbols, table, index, SIZE);
}

/* The first of the records that start nearest below the offset and reach it. */
static uint32_t search(const struct symbol_archive *symbols, enum record_table table,
		       uint64_t offset)
{
	uint32_t low = 0;
	uint32_t found = NO_RECORD;

	for (uint32_t high = symbols->counts[table]; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (word(symbols, table, middle, OFFSET) <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	for (uint32_t at = low;
	     at-- && word(symbols, table, at, OFFSET) == word(symbols, table, low - 1, OFFSET);)
		if (covers(symbols, table, at, offset))
			found = at;
	return found;
}

/* One search, which notes any reference that leads nowhere. */
struct lookup {
	const struct symbol_archive *symbols;
	bool failed;
};

/* String 0 is a real one, but no record means it. */
static struct str text(struct lookup *lookup, enum record_table table, uint32_t index,
		       enum record_word which)
{
	uint32_t at = word(lookup->symbols, table, index, which);

	if (!at || at == UINT32_MAX)
		return STR("");

	struct cursor cursor = cursor_at(lookup->symbols->strings, at);
	struct str found = cursor_text(&cursor);

	lookup->failed |= cursor.failed;
	return found;
}

static struct str function_name(struct lookup *lookup, enum record_table table, uint32_t index)
{
	struct str name = text(lookup, table, index, NAME);

	if (name.size)
		return name;
	name = text(lookup, table, index, MANGLED_NAME);
	/* A name from debug information may lack the underscore that Mach-O adds. */
	return str_skip(name, str_starts(name, "_") && !str_starts(name, "_Z") &&
				      !str_starts(name, "_R"));
}

/* Which of the siblings from `index` on holds the offset. */
static uint32_t find_inline(struct lookup *lookup, uint32_t index, uint64_t offset)
{
	const struct symbol_archive *symbols = lookup->symbols;

	if (index == NO_RECORD)
		return NO_RECORD;
	for (; index < symbols->counts[INLINES]; index++) {
		if (covers(symbols, INLINES, index, offset))
			return index;
		if (word(symbols, INLINES, index, FLAGS) & LAST_SIBLING)
			return NO_RECORD;
	}
	lookup->failed = true;
	return NO_RECORD;
}

/* Adds the function and those inlined at the offset, outermost first. */
static void descend(struct lookup *lookup, uint32_t index, uint64_t offset,
		    struct resolution *found)
{
	const struct symbol_archive *symbols = lookup->symbols;

	for (enum record_table table = FUNCTIONS; index != NO_RECORD; table = INLINES) {
		struct location location = {function_name(lookup, table, index)};

		if (found->chain.count > symbols->counts[INLINES]) {
			lookup->failed = true; /* they lead in a circle */
			return;
		}
		index = symbols->counts[INLINES]
				? find_inline(lookup, word(symbols, table, index, FIRST_INLINE),
					      offset)
				: NO_RECORD;
		if (index != NO_RECORD) {
			location.file = text(lookup, INLINES, index, CALL_FILE);
			location.line = word(symbols, INLINES, index, CALL_LINE);
		}
		LIST_PUSH(found->chain, location);
	}
}

bool symbols_lookup(const struct symbol_archive *symbols, uint64_t offset, struct resolution *found,
		    struct error *error)
{
	struct lookup lookup = {symbols};
	uint32_t function = search(symbols, FUNCTIONS, offset);
	uint32_t line = search(symbols, LINES, offset);

	found->chain.count = 0;
	found->detailed = false;
	found->has_start = function != NO_RECORD;
	if (symbols->problem.message)
		error_set(error, symbols->problem.kind, "%s", symbols->problem.message);
	if (function == NO_RECORD)
		return !symbols->problem.message;
	/* The linker merged identical functions here. Their own names may follow. */
	if (str_is(function_name(&lookup, FUNCTIONS, function), "<deduplicated_symbol>") &&
	    covers(symbols, FUNCTIONS, function + 1, offset))
		function++;
	found->start = word(symbols, FUNCTIONS, function, OFFSET);
	descend(&lookup, function, offset, found);

	struct location *chain = found->chain.items;

	for (size_t outer = 0, inner = found->chain.count - 1; outer < inner; outer++, inner--) {
		struct location kept = chain[outer];

		chain[outer] = chain[inner];
		chain[inner] = kept;
	}
	if (line != NO_RECORD) {
		chain[0].file = text(&lookup, LINES, line, LINE_FILE);
		chain[0].line = word(symbols, LINES, line, LINE_NUMBER);
		found->detailed = true;
	}
	/* A stripped function has a start and no name. */
	if (found->chain.count == 1 && !chain[0].function.size)
		found->chain.count = 0;
	if (!lookup.failed)
		return true;
	found->chain.count = 0;
	found->has_start = found->detailed = false;
	return fail_damaged(error, "%s: the symbol at 0x%" PRIx64 " refers to nothing",
			    symbols->name, offset);
}
