/* What the readers of text profiles share: numbered lines in, and one sample to fill. */
#ifndef XT_IMPORT_TEXT_READER_H
#define XT_IMPORT_TEXT_READER_H

#include "base/reader.h"
#include "sample/sample.h"

/* For a last line that cannot be shown to be whole. */
#define TEXT_CUT_IN_LINE \
	"the text is cut short in its last line; save it again, or add the newline if it is whole"

/* The first member of each reader, so that a sample_reader is also that. */
struct text_reader {
	struct sample_reader reader;
	struct reader *bytes;
	unsigned flags;
	uint64_t line_number;
	bool unterminated; /* the line last taken lacks its newline */
	struct sample sample;
	struct str fields[SAMPLE_COLUMNS];
};

void text_reader_init(struct text_reader *text, struct sample_reader methods, struct reader *bytes,
		      unsigned flags);

/* The line lasts until the next, and READER_SLACK bytes after it may be read. */
static inline bool text_next_line(struct text_reader *text, struct str *line, struct error *error)
{
	if (!reader_line(text->bytes, line, &text->unterminated, error))
		return false;
	text->line_number++;
	return true;
}

/* Returns the sample, whose stack is set, with the columns of its leaf if they are wanted. */
struct sample *text_finish_sample(struct text_reader *text);
/* Puts the line's number before the error, and returns NULL. */
struct sample *text_blame_line(const struct text_reader *text, struct error *error);

/* As much of a line as a message should quote. */
struct str text_excerpt(struct str line);
/* Removes from `rest` the lines up to the first that is not blank, and returns that as it is. */
struct str text_cut_line(struct str *rest);
/* Removes `suffix` if the text ends with it. */
bool text_drop_suffix(struct str *text, const char *suffix);
/* Likewise a space and a group in parentheses, in which others may nest; `inside` gets that. */
bool text_drop_group(struct str *text, struct str *inside);
/* Likewise ":" and a line number. */
bool text_drop_line_number(struct str *text, uint32_t *line);
/* Whether a function's name leaves a bracket open, as one that was cut short may. */
bool text_name_is_unclosed(struct str name);
/* What follows the last '/'. */
struct str text_base_name(struct str path);

#endif
