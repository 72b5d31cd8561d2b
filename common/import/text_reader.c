#include "import/text_reader.h"

#include <inttypes.h>

void text_reader_init(struct text_reader *text, struct sample_reader methods, struct reader *bytes,
		      unsigned flags)
{
	*text = (struct text_reader){.reader = methods, .bytes = bytes, .flags = flags};
	text->sample = (struct sample){
		.columns = sample_columns(STR("")), .fields = text->fields, .has_weight = true};
}

struct sample *text_finish_sample(struct text_reader *text)
{
	if (!(text->flags & SAMPLES_WITHOUT_LEAF))
		sample_describe_leaf(&text->sample);
	return &text->sample;
}

struct sample *text_blame_line(const struct text_reader *text, struct error *error)
{
	error_prefix(error, "line %" PRIu64, text->line_number);
	return NULL;
}

struct str text_excerpt(struct str line)
{
	enum { LONGEST = 60 };

	line = str_trim(line);
	return (struct str){line.data, line.size < LONGEST ? line.size : LONGEST};
}

struct str text_cut_line(struct str *rest)
{
	while (rest->size) {
		struct str line = str_cut(rest, '\n');

		while (text_drop_suffix(&line, "\r"))
			continue;
		if (str_trim(line).size)
			return line;
	}
	return STR("");
}

bool text_drop_suffix(struct str *text, const char *suffix)
{
	if (!str_ends(*text, suffix))
		return false;
	text->size -= strlen(suffix);
	return true;
}

bool text_drop_group(struct str *text, struct str *inside)
{
	size_t open = 0;
	size_t at = text->size;

	if (!str_ends(*text, ")"))
		return false;
	do {
		at--;
		open += text->data[at] == ')';
		open -= text->data[at] == '(';
	} while (open && at);
	if (open || (at && text->data[at - 1] != ' '))
		return false;
	*inside = (struct str){text->data + at + 1, text->size - at - 2};
	*text = str_trim((struct str){text->data, at});
	return true;
}

bool text_drop_line_number(struct str *text, uint32_t *line)
{
	const char *colon = str_find_last(*text, STR(":"));
	uint64_t number;

	if (!colon || !parse_u64(str_between(colon + 1, text->data + text->size), &number) ||
	    number > UINT32_MAX)
		return false;
	*line = (uint32_t)number;
	*text = str_between(text->data, colon);
	return true;
}

bool text_name_is_unclosed(struct str name)
{
	bool has_operator = str_find(name, STR("operator"));
	size_t open = 0;

	for (size_t i = 0; i < name.size; i++) {
		char c = name.data[i];
		/* C++ and Swift both have operators with angle brackets in their names. */
		bool opens_list =
			c == '<' && !has_operator && i && is_alphanumeric(name.data[i - 1]);

		if (c == '(' || c == '[' || c == '{' || opens_list)
			open++;
		else if (open && (c == ')' || c == ']' || c == '}' || c == '>'))
			open--;
	}
	return open;
}

struct str text_base_name(struct str path)
{
	const char *slash = str_find_last(path, STR("/"));

	return slash ? str_between(slash + 1, path.data + path.size) : path;
}
