#include "bundle/markup.h"

#include "base/program.h"
#include "base/utf8.h"
#include "bundle/member.h"

enum { BLOCK = 32 * 1024, LONGEST_CHARACTER = 4 };

struct cleaner {
	struct buf clean;
	bool replacing; /* a run of bad bytes gets one replacement */
};

/* Cleans what is certain to be whole characters, and returns the rest. */
static struct str clean(struct cleaner *cleaner, struct str text, bool last)
{
	cleaner->clean.size = 0;
	while (text.size >= (last ? 1 : LONGEST_CHARACTER)) {
		size_t span = utf8_printable_span(text);
		char first = text.data[0];
		bool bad = !span && !is_space(first);

		if (span)
			buf_add_bytes(&cleaner->clean, text.data, span);
		else if (first == '\r')
			buf_add(&cleaner->clean, STR("&#13;"));
		else if (!bad)
			buf_add_char(&cleaner->clean, first);
		else if (!cleaner->replacing)
			buf_add(&cleaner->clean, STR(UTF8_REPLACEMENT));
		cleaner->replacing = bad;
		text = str_skip(text, span ? span : 1);
	}
	return text;
}

static bool parse(XML_Parser parser, struct member *member, const char *name, struct error *error)
{
	struct cleaner cleaner = {0};
	struct buf raw = {0};
	bool last = false;
	bool sound = true;

	while (sound && !last) {
		size_t kept = raw.size;

		sound = member_read(member, &raw, BLOCK, error);
		if (!sound)
			break;
		last = raw.size - kept < BLOCK;

		struct str rest = clean(&cleaner, buf_str(&raw), last);
		struct str text = buf_str(&cleaner.clean);

		memmove(raw.data, rest.data, rest.size);
		raw.size = rest.size;
		/* A bad checksum is the deeper cause of bad XML. */
		if (XML_Parse(parser, text.data, (int)text.size, last) != XML_STATUS_OK)
			sound = member_finish(member, error) &&
				fail_damaged(error, "%s: bad XML at line %lu (%s)", name,
					     (unsigned long)XML_GetCurrentLineNumber(parser),
					     XML_ErrorString(XML_GetErrorCode(parser)));
	}
	buf_free(&raw);
	buf_free(&cleaner.clean);
	return sound;
}

bool markup_read(const char *root, const char *name, struct markup_handlers handlers, void *user,
		 struct error *error)
{
	struct member *member = member_open(root, name, error);

	if (!member)
		return false;

	XML_Parser parser = XML_ParserCreate("UTF-8");

	if (!parser)
		die_out_of_memory();
	XML_SetUserData(parser, user);
	XML_SetElementHandler(parser, handlers.start, handlers.end);
	XML_SetCharacterDataHandler(parser, handlers.text);

	bool sound = parse(parser, member, name, error);

	XML_ParserFree(parser);
	member_close(member);
	return sound;
}

struct str markup_attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (strcmp(attributes[0], name) == 0)
			return str_of(attributes[1]);
	return STR("");
}
