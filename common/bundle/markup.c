#include "bundle/markup.h"

#include "base/program.h"
#include "bundle/member.h"
#include "xml/repair.h"

enum { BLOCK = 32 * 1024 };

/* Expat would turn a carriage return into a newline, but not a reference to one. */
static bool feed(XML_Parser parser, struct str text, bool last)
{
	static const char reference[] = "&#13;";

	while (text.size) {
		struct str block = {text.data, text.size < BLOCK ? text.size : BLOCK};
		size_t size = block.size;
		struct str line = str_cut(&block, '\r');
		bool has_return = line.size < size;

		if (!XML_Parse(parser, line.data, (int)line.size, false) ||
		    (has_return && !XML_Parse(parser, reference, sizeof(reference) - 1, false)))
			return false;
		text = str_skip(text, line.size + has_return);
	}
	return !last || XML_Parse(parser, "", 0, true);
}

static bool parse(XML_Parser parser, struct member *member, const char *name, struct error *error)
{
	struct buf raw = {0};
	bool last = false;
	bool sound = true;

	while (sound && !last) {
		size_t kept = raw.size;

		sound = member_read(member, &raw, BLOCK, error);
		last = raw.size - kept < BLOCK;

		/* No character or reference runs across the start of a tag. */
		const char *end =
			last ? raw.data + raw.size : str_find_last(buf_since(&raw, kept), STR("<"));

		if (!sound || !end)
			continue;

		struct str whole = str_between(raw.data, end);

		xml_repair(raw.data, whole.size, true);
		/* If the checksum is bad too, report that: it is why the XML is bad. */
		if (!feed(parser, whole, last))
			sound = member_finish(member, error) &&
				fail_damaged(error, "%s: bad XML at line %lu (%s)", name,
					     (unsigned long)XML_GetCurrentLineNumber(parser),
					     XML_ErrorString(XML_GetErrorCode(parser)));
		raw.size -= whole.size;
		memmove(raw.data, end, raw.size);
	}
	buf_free(&raw);
	return sound;
}

bool markup_read(const char *root, const char *name, struct markup_handlers handlers, void *user,
		 struct error *error)
{
	struct member *member = member_open_unpadded(root, name, error);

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
