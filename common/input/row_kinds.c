#include "input/row_kinds.h"

#include "base/utf8.h"
#include "sample/stream_reader.h"

static struct str first_line(const struct reader *reader)
{
	struct str text = without_bom(reader_bytes(reader));
	struct str line = {0};

	while (text.size && !str_trim(line).size)
		line = str_cut(&text, '\n');
	line.size -= str_ends(line, "\r");
	return line;
}

/* A value may be spelled like a key, as the event "samples" is. */
static bool has_json_key(struct str line, const char *name)
{
	char *key = format_new("\"%s\"", name);
	bool found = false;

	for (const char *at; !found && (at = str_find(line, str_of(key)));) {
		line = str_between(at + strlen(key), line.data + line.size);
		found = str_starts(str_trim(line), ":");
	}
	free(key);
	return found;
}

bool rows_have_column(const struct input *input, const char *name)
{
	struct str line = first_line(input->reader);
	bool found = str_starts(line, "{") && has_json_key(line, name);

	while (line.size && !found)
		found = str_is(str_cut(&line, '\t'), name);
	return found;
}

bool rows_are_exported(const struct input *input)
{
	return rows_have_column(input, "schema");
}

/* The first line need not be the header if they are samples. */
bool rows_are_sample_stream(const struct input *input)
{
	struct fields fields = {0};

	if (rows_have_column(input, "samples"))
		return false;
	if (rows_have_column(input, "weight"))
		return rows_have_column(input, "stack") || rows_have_column(input, "function") ||
		       rows_have_column(input, "event");
	fields_split(&fields, first_line(input->reader));

	bool headless = sample_columns_guess(&fields, true) != NULL;

	free(fields.items);
	return headless;
}
