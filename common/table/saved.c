#include "table/saved.h"

#include "base/number.h"

/* A header that has all the names of one entry is xt's. The first such entry applies. */
static const struct own_header {
	const char *names;
	bool has_counters; /* names of counters keep their capitals */
} own_headers[] = {
	{"weight event stack", true},
	{"schema"},
	{"weight stack", true},
	{"weight function", true},
	{"weight samples event", true},
	{"self_pct", true},
	{"total_pct", true},
	{"run_ns"},
	{"metric value unit item"},
	{"before after change change_pct"},
	{"rule value unit result"},
	{"run kind name pid rows value"},
	{"samples weight pct"},
	{"allocs allocs_per_s"},
	{"pid seconds cpu_avg"},
};

/* The names that stand beside counters, and the one mnemonic that has capitals. */
static const char own_names[] =
	"time pid process tid thread core cluster state event weight count pc image function file "
	"line stack addrs deopt run_ns run_end run_exit covers lines schema self self_pct total "
	"total_pct samples category depth ipc cut whole address pct instruction inlined_into "
	"connection-UUID";

/* The item of the list that is `name` in any case; empty if there is none. */
static struct str find_nocase(struct str list, char separator, struct str name)
{
	while (list.size) {
		struct str item = str_cut(&list, separator);

		if (str_eq_nocase(item, name))
			return item;
	}
	return STR("");
}

static bool has_exactly(struct str header, struct str name)
{
	while (header.size)
		if (str_eq(str_cut(&header, '\t'), name))
			return true;
	return false;
}

/* `recased` says whether one of the names that identify the header has capitals. */
static const struct own_header *find_own_header(struct str header, bool *recased)
{
	for (size_t i = 0; i < COUNT_OF(own_headers); i++) {
		bool has_all = true;

		*recased = false;
		for (struct str rest = str_of(own_headers[i].names); has_all && rest.size;) {
			struct str name = str_cut(&rest, ' ');
			struct str found = find_nocase(header, '\t', name);

			/* Exported rows end with `schema`; elsewhere it is a user's column. */
			has_all = found.size &&
				  (!str_is(name, "schema") ||
				   found.data + found.size == header.data + header.size);
			*recased |= !has_exactly(header, name);
		}
		if (has_all)
			return &own_headers[i];
	}
	return NULL;
}

static bool is_numbered_counter(struct str name)
{
	const struct str stem = STR("counter");

	return is_plain_number(str_skip(name, stem.size)) &&
	       str_eq_nocase((struct str){name.data, stem.size}, stem);
}

static void restore_case(struct buf *header)
{
	bool recased;
	const struct own_header *own = find_own_header(buf_str(header), &recased);

	for (struct str rest = buf_str(header); own && rest.size;) {
		char *at = header->data + (rest.data - header->data);
		struct str name = str_cut(&rest, '\t');
		struct str spelling = find_nocase(str_of(own_names), ' ', name);

		if (spelling.size) {
			/* Beside `count`, "Count" is a column that someone added. */
			if (!has_exactly(buf_str(header), spelling))
				memcpy(at, spelling.data, spelling.size);
		} else if (recased && (!own->has_counters || is_numbered_counter(name))) {
			for (size_t i = 0; i < name.size; i++)
				if (is_letter(at[i]))
					at[i] |= 0x20;
		}
	}
}

/* Why a spreadsheet would have quoted a field, from the weakest evidence to the strongest. */
enum quoting { NOT_QUOTED, FOR_NO_REASON, FOR_A_SEPARATOR, FOR_A_QUOTE };

static enum quoting quoting_of(struct str field)
{
	enum quoting quoting = FOR_NO_REASON;

	if (!saved_is_quoted(field))
		return NOT_QUOTED;
	for (size_t i = 1; i < field.size - 1; i++) {
		if (field.data[i] == '"') {
			/* Inside a spreadsheet's quotes every quote is doubled. */
			if (++i == field.size - 1 || field.data[i] != '"')
				return NOT_QUOTED;
			quoting = FOR_A_QUOTE;
		} else if (quoting == FOR_NO_REASON &&
			   (field.data[i] == ',' || field.data[i] == ';')) {
			quoting = FOR_A_SEPARATOR;
		}
	}
	return quoting;
}

static void add_unquoted(struct buf *to, struct str field)
{
	char *at = buf_reserve(to, field.size);

	for (size_t i = 1; i < field.size - 1; i += field.data[i] == '"' ? 2 : 1)
		*at++ = field.data[i];
	buf_commit(to, at);
}

bool saved_clean_header(struct str line, struct saved_form *form, struct buf *clean)
{
	*form = (struct saved_form){0};
	clean->size = 0;
	for (; str_ends(line, "\t"); line.size--)
		form->padding++;
	for (bool first = true; line.size; first = false) {
		struct str field = str_cut(&line, '\t');
		struct str bare = str_trim(field);
		bool quoted = quoting_of(bare) != NOT_QUOTED;
		struct str name =
			quoted ? str_trim((struct str){bare.data + 1, bare.size - 2}) : bare;

		if (name.size ? is_digit(name.data[0]) || name.data[0] == '-' : !first)
			return false;
		form->quotes |= quoted;
		form->blanks |= name.size + (quoted ? 2 : 0) != field.size;
		if (!first)
			buf_add_char(clean, '\t');
		for (size_t i = 0; i < name.size; i += quoted && name.data[i] == '"' ? 2 : 1)
			buf_add_char(clean, name.data[i]);
	}
	restore_case(clean);
	/* One word and some tabs is a row with empty fields. */
	return clean->size && (!form->padding || memchr(clean->data, '\t', clean->size));
}

/* This recognises a quoted row that sort has moved away from its header. */
static bool is_quoted_throughout(struct str line)
{
	size_t count = 0;

	for (; line.size; count++)
		if (!saved_is_quoted(str_cut(&line, '\t')))
			return false;
	return count > 1;
}

void saved_clean_row(struct str line, struct saved_form form, bool crlf, struct buf *clean)
{
	/* A recording's own text can be in quotes too, but xt never ends a line with CRLF. */
	enum quoting least = crlf ? FOR_A_SEPARATOR : FOR_A_QUOTE;

	for (size_t left = form.padding; left && str_ends(line, "\t"); left--)
		line.size--;
	if (form.quotes || is_quoted_throughout(line))
		least = FOR_NO_REASON;
	clean->size = 0;
	for (bool more = true; more;) {
		size_t left = line.size;
		struct str field = str_cut(&line, '\t');

		more = field.size < left;
		if (form.blanks)
			field = str_trim(field);
		if (quoting_of(field) >= least)
			add_unquoted(clean, field);
		else
			buf_add(clean, field);
		if (more)
			buf_add_char(clean, '\t');
	}
}

/* Whether it is two or more words that could be names of columns. */
static bool is_header(struct str line, char separator)
{
	if (!memchr(line.data, separator, line.size))
		return false;
	for (size_t i = 0; i < line.size; i++) {
		char c = line.data[i];

		if (c != separator && !is_alphanumeric(c) && c != '"' && c != '_' && c != '-')
			return false;
	}
	return true;
}

/* Folded stacks may start with the ids of a process and a thread, but those repeat. */
static bool is_timed_rows(struct str text, char separator)
{
	enum { ENOUGH = 8 };
	struct str before = STR("");
	size_t rows = 0;

	for (; text.size && rows < ENOUGH; rows++) {
		struct str line = str_cut(&text, '\n');
		struct str first = str_cut(&line, separator);

		if (!is_plain_number(first) || str_eq(first, before) ||
		    !is_plain_number(str_cut(&line, separator)))
			return false;
		before = first;
	}
	return rows == ENOUGH;
}

const char *saved_separator(struct str start)
{
	struct str rest = start;
	struct str line = str_trim(str_cut(&rest, '\n'));

	if (rest.size && (is_header(line, ',') || is_timed_rows(start, ',')))
		return "commas";
	return rest.size && (is_header(line, ';') || is_timed_rows(start, ';')) ? "semicolons"
										: NULL;
}
