#include "xml/toc_xml.h"

#include "base/buf.h"
#include "base/number.h"
#include "table/escape.h"

/* The children of <summary>. */
static const struct {
	const char *tag;
	enum toc_fact fact;
} summary_facts[] = {
	{"template-name", TOC_TEMPLATE},
	{"start-date", TOC_START_DATE},
	{"end-reason", TOC_END_REASON},
	{"instruments-version", TOC_INSTRUMENTS},
};

bool toc_xml_is_root(struct str tag)
{
	return str_is(tag, "trace-toc") || str_is(tag, "info");
}

static bool is_inside(const struct toc_parser *parser, const char *parent)
{
	return parser->depth && parser->depth <= COUNT_OF(parser->path) &&
	       str_is(parser->path[parser->depth - 1], parent);
}

static struct toc_run *current_run(const struct toc_parser *parser)
{
	return toc_run(parser->toc, parser->run);
}

static struct str kept_attribute(const struct xml_element *element, const char *name)
{
	return escape_keep(xml_attribute(element, name));
}

static void add_device(struct toc_run *run, const struct xml_element *element)
{
	struct str model = kept_attribute(element, "model");
	char *os = format_new("%.*s %.*s", STR_ARG(xml_attribute(element, "platform")),
			      STR_ARG(xml_attribute(element, "os-version")));

	run->facts[TOC_DEVICE] = model.size ? model : kept_attribute(element, "name");
	run->facts[TOC_OS] = escape_keep(str_trim(str_of(os)));
	free(os);
}

static void add_table(struct toc_run *run, const struct xml_element *element)
{
	struct toc_table *table = toc_add_table(run, kept_attribute(element, "schema"));
	struct str name;
	struct str value;

	for (struct str rest = element->attributes; take_attribute(&rest, &name, &value);)
		if (!str_is(name, "schema") && !str_is(name, "documentation"))
			LIST_PUSH(table->settings,
				  (struct toc_setting){escape_keep(name), escape_keep(value)});
}

void toc_xml_open(struct toc_parser *parser, const struct xml_element *element)
{
	struct str tag = element->tag->name;

	if (!parser->depth) {
		parser->run = 1;
	} else if (is_inside(parser, "trace-toc") && str_is(tag, "run")) {
		parse_u64(xml_attribute(element, "number"), &parser->run);
		current_run(parser);
	} else if (is_inside(parser, "target") && str_is(tag, "device")) {
		add_device(current_run(parser), element);
	} else if (is_inside(parser, "target") && str_is(tag, "process")) {
		struct str reason = kept_attribute(element, "termination-reason");

		current_run(parser)->facts[TOC_TARGET] = kept_attribute(element, "name");
		current_run(parser)->attached = str_is(xml_attribute(element, "type"), "attached");
		current_run(parser)->exit = reason.size && !str_starts(reason, "exit(")
						    ? reason
						    : kept_attribute(element, "return-exit-status");
	} else if (is_inside(parser, "processes") && str_is(tag, "process")) {
		struct toc_run *run = current_run(parser);

		LIST_PUSH(run->processes, (struct toc_process){kept_attribute(element, "pid"),
							       kept_attribute(element, "name"),
							       kept_attribute(element, "path")});
	} else if (is_inside(parser, "data") && str_is(tag, "table")) {
		add_table(current_run(parser), element);
	} else if (is_inside(parser, "tracks") && str_is(tag, "track")) {
		parser->track = kept_attribute(element, "name");
	} else if (is_inside(parser, "details") && str_is(tag, "detail")) {
		toc_add_detail(current_run(parser), parser->track, kept_attribute(element, "name"));
	}
	if (parser->depth < COUNT_OF(parser->path))
		parser->path[parser->depth] = tag;
	parser->depth++;
}

void toc_xml_close(struct toc_parser *parser, const struct xml_tag *tag, struct str text)
{
	parser->depth--;
	if (!is_inside(parser, "summary"))
		return;
	if (str_is(tag->name, "duration"))
		parse_scaled(str_trim(text), 1000000000, &current_run(parser)->duration_ns);
	for (size_t i = 0; i < COUNT_OF(summary_facts); i++)
		if (str_is(tag->name, summary_facts[i].tag))
			current_run(parser)->facts[summary_facts[i].fact] =
				escape_keep(str_trim(text));
}
