/* The half of the scanner that drives expat. */
#include "xml/scanner_state.h"

#include <expat.h>
#include <inttypes.h>

#include "base/ahead.h"
#include "base/number.h"
#include "base/program.h"
#include "base/utf8.h"
#include "table/source.h"
#include "xml/repair.h"
#include "xml/roles.h"

static const struct {
	const char *tag;
	enum xml_role role;
} roles[] = {
	{"trace-query-result", ROLE_RESULT},
	{"schema", ROLE_SCHEMA},
	{"col", ROLE_COLUMN},
	{"mnemonic", ROLE_MNEMONIC},
	{"engineering-type", ROLE_COLUMN_TYPE},
	{"row", ROLE_ROW},
	{"sentinel", ROLE_SENTINEL},
	{"thread", ROLE_THREAD},
	{"tid", ROLE_TID},
	{"process", ROLE_PROCESS},
	{"pid", ROLE_PID},
	{"core", ROLE_CORE},
	{"tagged-backtrace", ROLE_TAGGED_BACKTRACE},
	{"kperf-bt", ROLE_KPERF_BACKTRACE},
	{"text-addresses", ROLE_ADDRESSES},
	{"text-address", ROLE_ADDRESS},
	{"register-content", ROLE_REGISTER},
	{"frame", ROLE_FRAME},
	{"binary", ROLE_BINARY},
	{"source", ROLE_SOURCE},
};

static int role_of(struct str tag)
{
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (str_is(tag, roles[i].tag))
			return (int)roles[i].role;
	return source_type_kind(tag) == CELL_STACK ? ROLE_BACKTRACE : ROLE_OTHER;
}

enum {
	LONGEST_TOKEN = 64 * 1024 * 1024,
	/* With less than this at hand, a form may have failed only because it is not all there. */
	LOW_WATER = 1024,
	EVENT_BLOCK = 32 * 1024,
};

struct tag_form *xml_tag_keep(struct xml_scanner *scanner, struct str name)
{
	uint32_t number = intern_add(&scanner->tag_names, name);

	if (number >= TAG_LIMIT)
		return NULL;

	struct tag_form *form = &scanner->forms[number];

	if (!form->name.data) {
		size_t size = name.size < sizeof(form->words) ? name.size : sizeof(form->words);

		name = scanner->tag_names.items[number];
		scanner->tags[number] = (struct xml_tag){name, number, role_of(name)};
		*form = (struct tag_form){.name = name,
					  .number = number,
					  .plain = scanner->tags[number].role == ROLE_OTHER};
		memcpy(form->words, name.data, size);
		memset(form->masks, 0xff, size);
	}
	return form;
}

static void add_event(struct xml_scanner *scanner, uint64_t word)
{
	buf_add_bytes(scanner->events, &word, sizeof(word));
}

/* Every handler calls this. False if the event is one of those that follow a stop. */
static bool note_event(struct xml_scanner *scanner)
{
	if (scanner->error->message || scanner->root_closed)
		return false;
	scanner->reported = (uint64_t)XML_GetCurrentByteIndex(scanner->parser) +
			    (uint64_t)XML_GetCurrentByteCount(scanner->parser);
	return true;
}

static bool read_id(const char *name, const char *text, uint64_t *id, struct error *error)
{
	return (parse_u64(str_of(text), id) && *id < ID_LIMIT) ||
	       fail(error, "%s=\"%.40s\" is not a number below 2^36; is this an xctrace export?",
		    name, text);
}

static bool start_element(struct xml_scanner *scanner, const char *name, const char **attributes)
{
	struct tag_form *tag = xml_tag_keep(scanner, str_of(name));
	struct buf *others = &scanner->attributes;
	struct str fmt = STR("");
	uint64_t id = NO_ID;

	if (!tag || scanner->depth == XML_DEEPEST)
		return fail(scanner->error, "the XML has over %d %s, which no export has",
			    tag ? XML_DEEPEST : TAG_LIMIT, tag ? "levels" : "names of elements");
	scanner->childless = false;
	others->size = 0;
	for (const char **at = attributes; *at; at += 2) {
		struct str key = str_of(at[0]);
		bool is_ref = str_eq(key, STR("ref"));

		if ((is_ref || str_eq(key, STR("id"))) && scanner->depth) {
			if (!read_id(at[0], at[1], &id, scanner->error))
				return false;
			scanner->ignored = is_ref;
		} else if (str_eq(key, STR("fmt"))) {
			fmt = str_of(at[1]);
		} else {
			buf_add_bytes(others, at[0], key.size + 1);
			buf_add_bytes(others, at[1], strlen(at[1]) + 1);
		}
		if (scanner->ignored) {
			add_event(scanner, event_word(EVENT_REF, tag->number, id));
			return true;
		}
	}
	scanner->open[scanner->depth++] = tag;
	scanner->expat_depth = scanner->depth;
	scanner->expected = &tag->first_child;
	scanner->childless = true;
	scanner->text.size = 0;
	xml_events_added(scanner, put_open(xml_event_room(scanner, fmt.size + others->size),
					   tag->number, id, fmt, buf_str(others)));
	return true;
}

static void XMLCALL on_start(void *data, const char *name, const char **attributes)
{
	struct xml_scanner *scanner = data;

	if (!note_event(scanner))
		return;
	if (scanner->muted)
		scanner->muted--;
	else if (scanner->ignored)
		scanner->ignored++;
	else if (!start_element(scanner, name, attributes))
		XML_StopParser(scanner->parser, XML_FALSE);
}

static void XMLCALL on_end(void *data, const char *name)
{
	struct xml_scanner *scanner = data;

	(void)name;
	if (!note_event(scanner))
		return;
	if (scanner->ignored) {
		scanner->ignored--;
	} else {
		struct tag_form *tag = scanner->open[--scanner->depth];
		struct str text = scanner->childless ? buf_str(&scanner->text) : STR("");

		scanner->expat_depth = scanner->depth;
		scanner->expected = &tag->next_sibling;
		scanner->childless = false;
		xml_events_added(scanner,
				 put_close(xml_event_room(scanner, text.size), tag->number, text));
	}
	scanner->root_closed = !scanner->depth && !scanner->ignored;
	if (scanner->root_closed)
		XML_StopParser(scanner->parser, XML_FALSE);
}

static void XMLCALL on_text(void *data, const char *text, int size)
{
	struct xml_scanner *scanner = data;

	if (note_event(scanner) && scanner->childless)
		buf_add_bytes(&scanner->text, text, (size_t)size);
}

static void XMLCALL on_other(void *data, const char *text, int size)
{
	(void)text;
	(void)size;
	note_event(data);
}

static void XMLCALL on_cdata_edge(void *data)
{
	struct xml_scanner *scanner = data;

	if (note_event(scanner))
		scanner->in_cdata = !scanner->in_cdata;
}

static void XMLCALL on_declaration(void *data, const char *version, const char *encoding, int alone)
{
	struct xml_scanner *scanner = data;

	(void)version;
	(void)alone;
	scanner->declared = true;
	if (note_event(scanner) && encoding && !str_eq_nocase(str_of(encoding), STR("utf-8")))
		scanner->foreign = true;
}

static void XMLCALL on_doctype(void *data, const char *name, const char *system, const char *public,
			       int has_subset)
{
	struct xml_scanner *scanner = data;

	(void)system;
	(void)public;
	(void)has_subset;
	fail(scanner->error, "this is a document of type %s, not an xctrace export", name);
	XML_StopParser(scanner->parser, XML_FALSE);
}

/* Skips white space and byte order marks. False if nothing follows. */
static bool find_document(struct xml_scanner *scanner)
{
	struct reader *reader = scanner->reader;

	for (;;) {
		if (reader_bytes(reader).size < 4 && reader_more(reader, scanner->error))
			continue;

		struct str bytes = reader_bytes(reader);
		bool little = str_starts(bytes, "\xff\xfe");

		if (!bytes.size || scanner->error->message)
			return false;
		if (little || str_starts(bytes, "\xfe\xff")) {
			scanner->wide = little ? "UTF-16LE" : "UTF-16BE";
			reader->at += 2;
		} else if (scanner->wide) {
			if (bytes.size < 2 || (bytes.data[0] && bytes.data[1]) ||
			    !is_space((char)(bytes.data[0] | bytes.data[1])))
				return true;
			reader->at += 2;
		} else if (str_starts(bytes, UTF8_BOM)) {
			reader->at += 3;
		} else if (is_space(bytes.data[0])) {
			reader->at++;
		} else {
			return true;
		}
	}
}

static bool start_document(struct xml_scanner *scanner)
{
	XML_Parser parser = scanner->parser;

	if (!find_document(scanner))
		return false;
	XML_ParserReset(parser, scanner->wide);
	XML_SetUserData(parser, scanner);
	XML_SetElementHandler(parser, on_start, on_end);
	XML_SetCharacterDataHandler(parser, on_text);
	XML_SetDefaultHandlerExpand(parser, on_other);
	XML_SetCdataSectionHandler(parser, on_cdata_edge, on_cdata_edge);
	XML_SetXmlDeclHandler(parser, on_declaration);
	XML_SetStartDoctypeDeclHandler(parser, on_doctype);
	scanner->in_document = true;
	scanner->foreign = scanner->wide != NULL;
	scanner->root_closed = scanner->declared = false;
	scanner->reported = scanner->fed = 0;
	add_event(scanner, event_word(EVENT_DOCUMENT, 0, 0));
	return true;
}

static bool explain_failure(struct xml_scanner *scanner)
{
	enum XML_Error code = XML_GetErrorCode(scanner->parser);
	struct reader *reader = scanner->reader;
	bool ran_out = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
		       code == XML_ERROR_PARTIAL_CHAR || code == XML_ERROR_UNCLOSED_CDATA_SECTION;

	if (code == XML_ERROR_NO_MEMORY)
		die_out_of_memory();
	/* Only comments followed the last document. */
	if (code == XML_ERROR_NO_ELEMENTS && !scanner->depth && scanner->documents &&
	    !scanner->declared)
		return false;
	if (ran_out)
		return fail(scanner->error,
			    "the XML is cut off after %" PRIu64 " bytes; export it again",
			    reader_offset(reader) + reader_bytes(reader).size);
	return fail(scanner->error, "bad XML at byte %" PRIu64 ": %s; %s",
		    scanner->skew + (uint64_t)XML_GetCurrentByteIndex(scanner->parser),
		    XML_ErrorString(code),
		    scanner->wide
			    ? "Instruments' own faults are not mended in UTF-16, so convert it "
			      "with iconv -f UTF-16 -t UTF-8"
			    : "export it again");
}

/* Acts on what expat returned. False ends the scan. */
static bool settle(struct xml_scanner *scanner, enum XML_Status status)
{
	struct reader *reader = scanner->reader;
	uint64_t reached = scanner->skew + scanner->reported;

	if (scanner->error->message)
		return false;
	if (reached > reader_offset(reader))
		reader->at += reached - reader_offset(reader);

	if (scanner->root_closed) {
		scanner->in_document = false;
		scanner->documents++;
		return true;
	}
	if (status != XML_STATUS_ERROR)
		return true;
	/* After comments, a declaration starts the next document. */
	scanner->in_document = scanner->depth || !scanner->reported ||
			       XML_GetErrorCode(scanner->parser) != XML_ERROR_MISPLACED_XML_PI;
	return !scanner->in_document || explain_failure(scanner);
}

/* Shows expat the start tags that only the recogniser has seen. */
static void replay_open_tags(struct xml_scanner *scanner)
{
	scanner->replay.size = 0;
	for (; scanner->expat_depth < scanner->depth; scanner->expat_depth++, scanner->muted++) {
		buf_add_char(&scanner->replay, '<');
		buf_add(&scanner->replay, scanner->open[scanner->expat_depth]->name);
		buf_add_char(&scanner->replay, '>');
	}
	if (scanner->replay.size) {
		scanner->fed += scanner->replay.size;
		XML_Parse(scanner->parser, scanner->replay.data, (int)scanner->replay.size,
			  XML_FALSE);
	}
}

/*
 * Where expat's next piece ends in the buffered bytes, or 0 if more bytes must be read first. A
 * piece ends before a '<', so that no character is split and the recogniser can take over. While
 * expat is inside a token the pieces double, as it starts on that token anew.
 */
static size_t piece_end(const struct xml_scanner *scanner, size_t pending)
{
	struct str bytes = reader_bytes(scanner->reader);
	struct str fresh = str_skip(bytes, 2 * pending + 1);
	bool whole_blocks = scanner->depth && (scanner->expat_only || scanner->foreign);
	const char *next =
		whole_blocks ? str_find_last(fresh, STR("<")) : memchr(fresh.data, '<', fresh.size);

	if (scanner->wide && fresh.size)
		return bytes.size;
	if (next)
		return (size_t)(next - bytes.data);
	return scanner->reader->ended ? bytes.size : 0;
}

static bool feed_expat(struct xml_scanner *scanner)
{
	struct reader *reader = scanner->reader;
	size_t pending = (size_t)(scanner->fed - scanner->reported);
	size_t end;

	while (!(end = piece_end(scanner, pending)) && !reader->ended) {
		if (reader_bytes(reader).size > LONGEST_TOKEN)
			return fail(scanner->error,
				    "the XML has a tag or text of over 64 MiB at byte %" PRIu64,
				    reader_offset(reader));
		if (!reader_more(reader, scanner->error) && scanner->error->message)
			return false;
	}

	bool last = end == pending;

	/* If the input ended with an error, that is the cause. */
	if (last && !reader_more(reader, scanner->error) && scanner->error->message)
		return false;
	replay_open_tags(scanner);
	if (!scanner->wide)
		xml_repair(reader->at + pending, end - pending, !scanner->foreign);
	scanner->skew = reader_offset(reader) + pending - scanner->fed;
	scanner->fed += end - pending;
	return settle(scanner,
		      XML_Parse(scanner->parser, reader->at + pending, (int)(end - pending), last));
}

static bool may_recognise(const struct xml_scanner *scanner)
{
	return scanner->depth && scanner->fed == scanner->reported && !scanner->expat_only &&
	       !scanner->foreign && !scanner->in_cdata && !scanner->ignored;
}

/* Takes the input one step on. False at its end, or on an error. */
static bool step(struct xml_scanner *scanner)
{
	struct reader *reader = scanner->reader;

	if (!scanner->in_document && !start_document(scanner))
		return false;
	if (may_recognise(scanner)) {
		xml_recognise(scanner);
		if (reader_bytes(reader).size < LOW_WATER && !reader->ended)
			return reader_more(reader, scanner->error) || !scanner->error->message;
	}
	return feed_expat(scanner);
}

static bool fill_block(void *user, struct buf *block, struct error *error)
{
	struct xml_scanner *scanner = user;
	bool more = true;

	scanner->events = block;
	scanner->error = error;
	while (more && block->size < EVENT_BLOCK)
		more = step(scanner);
	add_event(scanner, event_word(EVENT_END, 0, 0));
	buf_reserve(block, EVENT_SLACK * sizeof(uint64_t));
	return more;
}

struct xml_scanner *xml_scanner_new(struct reader *reader)
{
	struct xml_scanner *scanner = NEW(struct xml_scanner);

	scanner->reader = reader;
	scanner->tags = xcalloc(TAG_LIMIT, sizeof(*scanner->tags));
	scanner->forms = xcalloc(TAG_LIMIT, sizeof(*scanner->forms));
	scanner->expected = &scanner->no_expectation;
	scanner->expat_only = str_is(str_of(getenv("XT_XML")), "expat");
	scanner->parser = XML_ParserCreate(NULL);
	if (!scanner->parser)
		die_out_of_memory();
	scanner->ahead = ahead_start(fill_block, scanner);
	return scanner;
}

void xml_scanner_free(struct xml_scanner *scanner)
{
	ahead_stop(scanner->ahead);
	XML_ParserFree(scanner->parser);
	intern_free(&scanner->tag_names);
	free(scanner->tags);
	free(scanner->forms);
	buf_free(&scanner->text);
	buf_free(&scanner->attributes);
	buf_free(&scanner->replay);
	free(scanner);
}

const struct xml_tag *xml_tags(const struct xml_scanner *scanner)
{
	return scanner->tags;
}

const uint64_t *xml_next_events(struct xml_scanner *scanner, struct error *error)
{
	struct str block;

	return ahead_next(scanner->ahead, &block, error) ? (const void *)block.data : NULL;
}
