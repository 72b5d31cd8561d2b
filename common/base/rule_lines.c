#include "base/rule_lines.h"

#include <inttypes.h>

#include "base/reader.h"

static bool is_rule(struct str *line)
{
	*line = str_trim(*line);
	return line->size && line->data[0] != '#';
}

bool rule_lines_parse(struct str lines, rule_taker *take, void *context, struct error *error)
{
	while (lines.size) {
		struct str line = str_cut(&lines, '\n');

		if (is_rule(&line) && !take(context, line, error))
			return false;
	}
	return true;
}

bool rule_lines_read(const char *path, rule_taker *take, void *context, struct error *error)
{
	struct reader *reader = reader_open(path, error);
	bool has_rules = false;
	uint64_t number = 0;
	struct str line;
	bool unterminated;

	while (!error->message && reader_line(reader, &line, &unterminated, error)) {
		number++;
		if (!is_rule(&line))
			continue;
		has_rules = true;
		if (memchr(line.data, 0, line.size))
			fail(error, "this is not UTF-8 text");
		else
			take(context, line, error);
		error_prefix(error, "line %" PRIu64, number);
	}
	if (!has_rules)
		fail(error, "it has no rules");
	error_prefix(error, "%s", path);
	reader_close(reader);
	return !error->message;
}
