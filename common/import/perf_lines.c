#include "import/perf_lines.h"

#include "import/text_reader.h"

/* With the space before them. An id is narrower than either. */
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17 };

/* A word and the blanks before it. */
struct word {
	struct str text;
	size_t width;
};

static inline struct word cut_first(struct str *rest)
{
	const char *start = rest->data;
	const char *end = start + rest->size;
	const char *at = start;

	while (at < end && *at == ' ')
		at++;

	const char *first = at;

	while (at < end && *at != ' ')
		at++;
	*rest = str_between(at, end);
	return (struct word){str_between(first, at), (size_t)(at - start)};
}

static inline struct word cut_last(struct str *rest)
{
	size_t end = rest->size;

	while (end && rest->data[end - 1] == ' ')
		end--;

	size_t first = end;

	while (first && rest->data[first - 1] != ' ')
		first--;
	for (rest->size = first; rest->size && rest->data[rest->size - 1] == ' ';)
		rest->size--;
	return (struct word){{rest->data + first, end - first}, end - rest->size};
}

static inline bool is_number(struct str text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!is_digit(text.data[i]))
			return false;
	return text.size;
}

static inline bool is_label(struct word word)
{
	return word.text.size > 1 && word.text.data[word.text.size - 1] == ':';
}

static inline bool is_address(struct word word)
{
	uint64_t address;

	return word.width >= ADDRESS_WIDTH && parse_hex(word.text, &address);
}

static inline bool is_id(struct str text)
{
	return is_number(text) || str_is(text, "-1");
}

static bool is_id_pair(struct str text)
{
	return is_id(str_cut(&text, '/')) && is_id(text);
}

static bool is_cpu(struct str text)
{
	return text.size > 2 && text.data[0] == '[' && text.data[text.size - 1] == ']' &&
	       is_id((struct str){text.data + 1, text.size - 2});
}

static bool parse_stamp(struct word word, uint64_t *ns)
{
	struct str seconds = {word.text.data, word.text.size - 1};

	return is_digit(seconds.data[0]) && memchr(seconds.data, '.', seconds.size) &&
	       parse_scaled(seconds, 1000000000, ns);
}

/* What -F +misc and +tod put between the ids and the time. */
static bool is_mode_or_date(struct str text)
{
	const char *letters = text.size && is_digit(text.data[0]) ? "0123456789-:." : "KUHGgMESp";

	for (size_t i = 0; i < text.size; i++)
		if (!strchr(letters, text.data[i]))
			return false;
	return text.size && !is_number(text);
}

/* A command may hold anything, so the fields after it are taken from the right. */
static void take_actor(struct str text, struct perf_headline *headline)
{
	struct str rest = text;
	struct str word = cut_last(&rest).text;

	while (!is_number(word) && is_mode_or_date(word))
		word = cut_last(&rest).text;
	if (is_cpu(word)) {
		headline->cpu = (struct str){word.data + 1, word.size - 2};
		while (headline->cpu.size > 1 && headline->cpu.data[0] == '0')
			headline->cpu = str_skip(headline->cpu, 1);
		text = rest;
		word = cut_last(&rest).text;
	}
	if (is_id(word)) {
		headline->tid = word;
		text = rest;
	} else if (is_id_pair(word)) {
		headline->pid = str_cut(&word, '/');
		headline->tid = word;
		text = rest;
	}
	headline->command = str_trim(text);
}

static void take_after_time(struct str rest, struct perf_headline *headline)
{
	struct word word;

	headline->rest = rest;
	word = cut_first(&rest);
	if (word.width < ADDRESS_WIDTH && parse_u64(word.text, &headline->period)) {
		headline->has_period = true;
		headline->rest = rest;
		word = cut_first(&rest);
	}
	if (is_label(word) && !str_starts(word.text, "PERF_RECORD_")) {
		headline->event = (struct str){word.text.data, word.text.size - 1};
		headline->rest = rest;
		word = cut_first(&rest);
	}
	headline->has_address = is_address(word);
}

/* With no time between them, only its width or what precedes it tells a period from an id. */
static struct str take_period(struct str text, struct perf_headline *headline)
{
	struct str rest = text;
	struct word last = cut_last(&rest);
	struct str before = rest;
	struct str previous = cut_last(&before).text;

	headline->has_period = (last.width + !rest.size >= PERIOD_WIDTH || is_cpu(previous) ||
				is_id_pair(previous)) &&
			       parse_u64(last.text, &headline->period);
	return headline->has_period ? rest : text;
}

void perf_split_headline(struct str line, struct perf_headline *headline)
{
	struct str rest = line;
	struct str event = {0};
	struct str previous = STR("");
	bool event_follows_id = false;

	*headline = (struct perf_headline){0};
	for (struct word word; (word = cut_first(&rest)).text.size; previous = word.text) {
		if (is_address(word)) {
			headline->has_address = true;
			headline->rest =
				(struct str){rest.data - word.width, rest.size + word.width};
			line.size -= headline->rest.size;
			break;
		}
		if (!is_label(word))
			continue;
		if (parse_stamp(word, &headline->time)) {
			headline->has_time = true;
			take_actor(str_between(line.data, word.text.data), headline);
			take_after_time(rest, headline);
			return;
		}
		/* Both a command and a tracepoint's text can have words that end in a colon. */
		if (!event_follows_id) {
			event_follows_id =
				is_id(previous) || is_id_pair(previous) || is_cpu(previous);
			event = word.text;
		}
	}

	struct str after =
		event.size ? str_between(event.data + event.size, line.data + line.size) : line;

	if (event_follows_id || (event.size && !str_trim(after).size)) {
		headline->event = (struct str){event.data, event.size - 1};
		headline->rest = (struct str){after.data, after.size + headline->rest.size};
		line = str_between(line.data, event.data);
	}
	take_actor(take_period(line, headline), headline);
}

struct str perf_find_frame(struct str rest)
{
	struct str found = STR("");

	for (struct word word; (word = cut_first(&rest)).text.size;)
		if (is_address(word))
			found = str_between(word.text.data, rest.data + rest.size);
	return found;
}

/* Removes "+0x1f" from the end. */
static bool drop_offset(struct str *text, uint64_t *offset)
{
	const char *plus = str_find_last(*text, STR("+0x"));

	if (!plus || !parse_hex(str_between(plus + 1, text->data + text->size), offset))
		return false;
	*text = str_between(text->data, plus);
	return true;
}

static struct str unless_unknown(struct str name)
{
	return str_is(name, "[unknown]") ? STR("") : name;
}

bool perf_parse_frame(struct str line, struct perf_frame *frame)
{
	struct str image = STR("");
	uint64_t offset;

	line = str_trim(line);
	*frame = (struct perf_frame){.inlined = text_drop_suffix(&line, " (inlined)")};
	if (!parse_hex(str_cut(&line, ' '), &frame->address))
		return false;
	line = str_trim(line);
	text_drop_group(&line, &image);
	frame->offset = drop_offset(&image, &offset) ? offset : frame->address;
	text_drop_suffix(&image, " (deleted)");
	drop_offset(&line, &offset);
	frame->function = unless_unknown(line);
	frame->image = unless_unknown(text_base_name(image));
	return true;
}

bool perf_parse_source(struct str line, struct perf_source *source)
{
	struct str remark;

	if (!str_starts(line, "  ") || str_starts(line, "   "))
		return false;
	line = str_trim(line);
	*source = (struct perf_source){.inlined = text_drop_suffix(&line, " (inlined)")};
	if (str_find(line, STR(" (discriminator ")))
		text_drop_group(&line, &remark);
	if (text_drop_line_number(&line, &source->line)) {
		source->file = str_is(line, "??") ? STR("") : line;
		return true;
	}
	/* Without line tables it is IMAGE[ADDRESS], or FUNCTION+OFFSET. */
	while (line.size && is_digit(line.data[line.size - 1]))
		line.size--;
	return str_ends(line, "]") || str_ends(line, "+") || str_ends(line, ":?");
}

bool perf_is_aside(struct str line)
{
	static const char *const starts[] = {
		"PERF_RECORD_",
		"Warning:",
		"Processed ",
		"Check IO/CPU",
		"Failed to open ",
		"no symbols found in ",
		"No kallsyms or vmlinux",
		"BFD: ",
		"addr2line",
		"[ perf record:",
		"|", /* -F +srccode */
	};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (str_starts(line, starts[i]))
			return true;
	return str_ends(line, "continuing without symbols") ||
	       str_ends(line, "out of order events recorded.");
}
