/* C++ names in the spelling of Apple's runtime, whichever runtime this is. */
#include "base/mem.h"
#include "base/number.h"
#include "symbol/mangling.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the runtime's header is for C++ only */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

/* GNU's spelling, and then LLVM's. */
static const struct respelling {
	struct str from;
	struct str to;
} respellings[] = {
	{STR_INIT("decltype(nullptr)"), STR_INIT("std::nullptr_t")},
	{STR_INIT("operator< <"), STR_INIT("operator<<")},
	{STR_INIT("operator<< <"), STR_INIT("operator<<<")},
};

/* Replaces `count` bytes at `place`. `text` must not lie in the buffer. */
static void splice(struct buf *buf, size_t place, size_t count, struct str text)
{
	size_t tail = buf->size - place - count;

	buf_reserve(buf, text.size);
	memmove(buf->data + place + text.size, buf->data + place + count, tail);
	copy_bytes(buf->data + place, text.data, text.size);
	buf->size = place + text.size + tail;
}

/* The length of the bracketed list that `text` starts with, or 0. */
static size_t list_size(struct str text)
{
	size_t depth = 0;

	for (size_t i = 0; i < text.size && text.data[0] == '('; i++) {
		depth += text.data[i] == '(';
		if (text.data[i] == ')' && !--depth)
			return i + 1;
	}
	return 0;
}

/* "{lambda(int)#2}" becomes "'lambda0'(int)", and "{unnamed type#1}" becomes "'unnamed'". */
static void respell_numbered(struct buf *name, size_t place, const char *from, const char *to)
{
	if (!str_starts(buf_since(name, place), from))
		return;

	size_t head = strlen(from);
	size_t mark = place + head + list_size(buf_since(name, place + head));
	struct str rest = buf_since(name, mark);
	struct str label = str_cut(&rest, '}');
	uint64_t number;

	if (!str_starts(label, "#") || mark + label.size == name->size ||
	    !parse_u64(str_skip(label, 1), &number))
		return;

	struct buf quoted = {0};

	buf_printf(&quoted, "'%s", to);
	if (number > 1)
		buf_add_u64(&quoted, number - 2);
	buf_add_char(&quoted, '\'');
	splice(name, mark, label.size + 1, STR(""));
	splice(name, place, head, buf_str(&quoted));
	buf_free(&quoted);
}

/* "void ( block_pointer)(int)" becomes "void (int) block_pointer". */
static void respell_block(struct buf *name, size_t place)
{
	const struct str marker = STR("( block_pointer)");

	if (!str_starts(buf_since(name, place), marker.data))
		return;
	splice(name, place, marker.size, STR(""));
	splice(name, place + list_size(buf_since(name, place)), 0, STR(" block_pointer"));
}

/* "auto:1", a generic lambda's parameter, becomes "auto". */
static void respell_auto(struct buf *name, size_t colon)
{
	size_t end = colon + 1;

	while (end < name->size && is_digit(name->data[end]))
		end++;
	if (end > colon + 1 && str_ends((struct str){name->data, colon}, "auto"))
		splice(name, colon, end - colon, STR(""));
}

static void respell(struct buf *name, size_t start)
{
	for (size_t i = start; i + 2 < name->size; i++) {
		const char *at = name->data + i;

		if (at[0] == '>' && at[1] == ' ' && at[2] == '>') {
			splice(name, i + 1, 1, STR(""));
		} else if (at[0] == '{') {
			respell_numbered(name, i, "{lambda", "lambda");
			respell_numbered(name, i, "{unnamed type", "unnamed");
		} else if (at[0] == '(' && at[1] == ' ') {
			respell_block(name, i);
		} else if (at[0] == ':' && is_digit(at[1])) {
			respell_auto(name, i);
		}
	}
	for (const struct respelling *r = respellings; r < respellings + COUNT_OF(respellings); r++)
		for (const char *at; (at = strstr(buf_cstr(name) + start, r->from.data));)
			splice(name, (size_t)(at - name->data), r->from.size, r->to);
}

static bool add_demangled(struct str symbol, struct buf *to)
{
	char *terminated = str_dup(symbol);
	int status;
	char *text = __cxa_demangle(terminated, NULL, NULL, &status);
	size_t start = to->size;

	free(terminated);
	if (!text)
		return false;
	buf_add(to, str_of(text));
	free(text);
	respell(to, start);
	return true;
}

bool demangle_cxx(const char *symbol, struct buf *to)
{
	size_t size = strcspn(symbol, ".");

	if (!add_demangled((struct str){symbol, size}, to))
		return false;
	add_clone_suffix(to, symbol + size);
	return true;
}

bool demangle_cxx_block(const char *symbol, struct buf *to)
{
	const char *marker = str_find_last(str_of(symbol), STR("_block_invoke"));

	buf_add(to, STR("invocation function for block in "));
	return marker && add_demangled(str_between(symbol, marker), to);
}
