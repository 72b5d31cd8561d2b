#include "import/folded.h"

#include "base/number.h"
#include "import/text_reader.h"
#include "sample/encoding.h"
#include "table/escape.h"

struct folded_reader {
	struct text_reader text;
	struct stack_decoder *decoder;
	struct buf escaped;
};

/* Removes the last word from a trimmed line, and returns it. */
static struct str cut_weight(struct str *line)
{
	size_t start = line->size;

	while (start && !is_space(line->data[start - 1]))
		start--;

	struct str weight = str_skip(*line, start);

	*line = str_trim((struct str){line->data, start});
	return weight;
}

static bool is_comment(struct str line)
{
	return str_starts(line, "# ") || str_is(line, "#");
}

bool is_folded(struct str start)
{
	struct str line;

	do
		line = str_trim(str_cut(&start, '\n'));
	while (start.size && (!line.size || is_comment(line)));
	if (str_find(line, STR("\t")))
		return false;

	/* A very long line is only seen in part. */
	bool in_part = !start.size && line.size > 32768 && str_find(line, STR(";")) &&
		       line.data[0] != '{' && !str_find(line, STR("\">"));

	return in_part || (is_plain_number(cut_weight(&line)) && line.size);
}

static struct str last_frame(struct str stack)
{
	const char *separator = str_find_last(stack, STR(";"));

	return separator ? str_between(separator + 1, stack.data + stack.size) : stack;
}

static bool take_line(struct folded_reader *reader, struct str line, struct error *error)
{
	struct sample *sample = &reader->text.sample;
	struct str weight = cut_weight(&line);

	/* Some tools write every weight as "12.0". */
	while (str_find(weight, STR(".")) && (str_ends(weight, "0") || str_ends(weight, ".")))
		weight.size--;

	bool has_weight = parse_u64(weight, &sample->weight);

	/* After a cut, a number in a name such as "array<int, 16>" looks like the weight. */
	if (reader->text.unterminated &&
	    (has_weight ? text_name_is_unclosed(last_frame(line)) : !is_plain_number(weight)))
		return fail(error, TEXT_CUT_IN_LINE);
	if (!has_weight)
		return fail(error,
			    "a folded stack ends with a space and a whole number, but this ends "
			    "with \"%.*s\"",
			    STR_ARG(weight));
	if (!escape_is_plain(line)) {
		reader->escaped.size = 0;
		escape_add(&reader->escaped, line);
		buf_reserve(&reader->escaped, DECODE_SLACK);
		line = buf_str(&reader->escaped);
	}
	return decode_stack(reader->decoder, line, (struct str){line.data, 0}, &sample->stack,
			    error);
}

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct folded_reader *reader = (struct folded_reader *)base;
	struct str line;

	while (text_next_line(&reader->text, &line, error)) {
		line = str_trim(line);
		if (line.size && !is_comment(line))
			return take_line(reader, line, error)
				       ? text_finish_sample(&reader->text)
				       : text_blame_line(&reader->text, error);
	}
	return NULL;
}

static void close_reader(struct sample_reader *base)
{
	struct folded_reader *reader = (struct folded_reader *)base;

	stack_decoder_free(reader->decoder);
	buf_free(&reader->escaped);
	free(reader);
}

struct sample_reader *folded_reader_new(struct reader *bytes, unsigned flags)
{
	struct folded_reader *reader = NEW(struct folded_reader);

	text_reader_init(&reader->text, (struct sample_reader){next_sample, close_reader}, bytes,
			 flags);
	reader->decoder = stack_decoder_new();
	stack_decoder_split_images(reader->decoder);
	return &reader->text.reader;
}
