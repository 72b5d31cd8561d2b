/* The half of the scanner that drives expat. */
#include "xml/scanner_state.h"

#include <expat.h>
#include <inttypes.h>

#include "base/number.h"
#include "base/program.h"
#include "base/utf8.h"
#include "xml/repair.h"

enum {
	LONGEST_TOKEN = 64 * 1024 * 1024,
	/* With less than this at hand, a form may have failed only because it is not all there. */
	LOW_WATER = 1024,
};

struct xml_tag *xml_tag_keep(struct xml_scanner *scanner, struct str name)
{
	uint32_t number = intern_add(&scanner->tag_names, name);

	if (number >= XML_MOST_TAGS)
		return NULL;
	if (number == scanner->tags.count) {
		struct xml_tag tag = {.name = scanner->tag_names.items[number], .number = number};
		size_t size = name.size < sizeof(tag.words) ? name.size : sizeof(tag.words);

		tag.role = scanner->handlers->classify(tag.name);
		memcpy(tag.words, name.data, size);
		memset(tag.masks, 0xff, size);
		LIST_PUSH(scanner->tags, arena_copy(&scanner->tag_storage, &tag, sizeof(tag)));
	}
	return scanner->tags.items[number];
}

struct str xml_attribute(const struct xml_element *element, const char *name)
{
	for (const char **at = element->attributes; *at; at += 2)
		if (at[0][0] == name[0] && strcmp(at[0], name) == 0)
			return str_of(at[1]);
	return STR("");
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
	return (parse_u64(str_of(text), id) && *id != XML_NO_ID) ||
	       fail(error, "%s=\"%.40s\" is not a number; is this an xctrace export?", name, text);
}

static bool start_element(struct xml_scanner *scanner, const char *name, const char **attributes)
{
	struct xml_tag *tag = xml_tag_keep(scanner, str_of(name));
	struct xml_element element = {tag, XML_NO_ID, {"", 0}, attributes};
	struct error *error = scanner->error;

	if (!tag || scanner->depth == XML_DEEPEST)
		return fail(error, "the XML has over %d %s, which no export has",
			    tag ? XML_DEEPEST : XML_MOST_TAGS,
			    tag ? "levels" : "names of elements");
	scanner->childless = false;
	for (const char **at = attributes; *at; at += 2) {
		struct xml_ref ref = {tag, 0};

		if (strcmp(at[0], "ref") == 0) {
			scanner->ignored = 1;
			return read_id(at[0], at[1], &ref.id, error) &&
			       scanner->handlers->refs(scanner->context, &ref, 1, error);
		}
		if (strcmp(at[0], "fmt") == 0)
			element.fmt = str_of(at[1]);
		else if (strcmp(at[0], "id") == 0 && scanner->depth &&
			 !read_id(at[0], at[1], &element.id, error))
			return false;
	}
	scanner->open[scanner->depth++] = tag;
	scanner->expat_depth = scanner->depth;
	scanner->expected = &tag->first_child;
	scanner->childless = true;
	scanner->text.size = 0;
	return scanner->handlers->open(scanner->context, &element, error);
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
		struct xml_tag *tag = scanner->open[--scanner->depth];
		struct str text = scanner->childless ? buf_str(&scanner->text) : STR("");

		scanner->expat_depth = scanner->depth;
		scanner->expected = &tag->next_sibling;
		scanner->childless = false;
		scanner->paused =
			!scanner->handlers->close(scanner->context, tag, text, scanner->error);
	}
	scanner->root_closed = !scanner->depth && !scanner->ignored;
	if (scanner->root_closed || scanner->paused)
		XML_StopParser(scanner->parser, !scanner->root_closed && !scanner->error->message);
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

/* Passes white space and byte order marks. False if nothing follows. */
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
	scanner->root_closed = scanner->declared = scanner->suspended = false;
	scanner->reported = scanner->fed = 0;
	scanner->handlers->document(scanner->context);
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
	return fail(scanner->error, "bad XML at byte %" PRIu64 ": %s; export it again",
		    scanner->skew + (uint64_t)XML_GetCurrentByteIndex(scanner->parser),
		    XML_ErrorString(code));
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
	scanner->suspended = status == XML_STATUS_SUSPENDED;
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
 * How many of the bytes at hand expat should have had after its next piece, or 0 if more are
 * needed to say. A piece ends before a '<', so that no character is split and the recogniser can
 * take over. While expat is inside a token the pieces double, as it starts on that token anew.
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

bool xml_scan(struct xml_scanner *scanner, struct error *error)
{
	struct reader *reader = scanner->reader;

	scanner->error = error;
	for (scanner->paused = false; !scanner->paused;) {
		if (!scanner->in_document && !start_document(scanner))
			return false;
		if (scanner->suspended) {
			if (!settle(scanner, XML_ResumeParser(scanner->parser)))
				return false;
			continue;
		}
		if (may_recognise(scanner)) {
			if (!xml_recognise(scanner))
				return !error->message;
			if (reader_bytes(reader).size < LOW_WATER && !reader->ended) {
				if (!reader_more(reader, error) && error->message)
					return false;
				continue;
			}
		}
		if (!feed_expat(scanner))
			return false;
	}
	return true;
}

struct xml_scanner *xml_scanner_new(struct reader *reader, const struct xml_handlers *handlers,
				    void *context)
{
	struct xml_scanner *scanner = NEW(struct xml_scanner);

	scanner->reader = reader;
	scanner->handlers = handlers;
	scanner->context = context;
	scanner->expected = &scanner->no_expectation;
	scanner->expat_only = str_is(str_of(getenv("XT_XML")), "expat");
	scanner->parser = XML_ParserCreate(NULL);
	if (!scanner->parser)
		die_out_of_memory();
	return scanner;
}

void xml_scanner_free(struct xml_scanner *scanner)
{
	XML_ParserFree(scanner->parser);
	intern_free(&scanner->tag_names);
	free(scanner->tags.items);
	arena_free(&scanner->tag_storage);
	buf_free(&scanner->text);
	buf_free(&scanner->replay);
	free(scanner);
}
