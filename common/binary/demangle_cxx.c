/* C++ names in the spelling of Apple's runtime, whichever runtime this is. */
#include <signal.h>
#include <sys/time.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/program.h"
#include "binary/mangling.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the runtime's header is for C++ only */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

#ifdef __APPLE__
#define RUNTIME_IS_APPLES true
#else
#define RUNTIME_IS_APPLES false
#endif

/* Rewriting a symbol for an older runtime, or respelling a name, takes quadratic time. */
enum { LONGEST_MENDED = 64 * 1024, LONGEST_RESPELT = 256 * 1024 };
/* Each reference to an earlier part ends in '_', and two of them can double the name. */
enum { MANY_REFERENCES = 32 };
/* In processor time, so that a busy machine refuses no name. */
enum { TICK_US = 100000, MOST_TICKS = 5 };

/* Bytes that no symbol holds. */
#define CUT_FROM "\1"
#define CUT_TO "\2"

/* GNU's spelling, and then LLVM's. */
static const struct respelling {
	struct str from;
	struct str to;
} respellings[] = {
	{STR_INIT("decltype(nullptr)"), STR_INIT("std::nullptr_t")},
	{STR_INIT(", , "), STR_INIT(", ")}, /* an empty pack */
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

/* The call of the runtime that the timer is watching. */
static struct {
	volatile char *volatile erasable; /* the symbol, if the runtime may loop on it */
	volatile sig_atomic_t ticks;
} watched;

static void on_tick(int signal_number)
{
	(void)signal_number;
	for (volatile char *at = watched.erasable; at && *at; at++)
		*at = '\0';
	if (++watched.ticks == MOST_TICKS)
		die_at_once("a C++ name is still growing after half a second of demangling; the "
			    "file that holds it is damaged");
}

static bool may_explode(const char *symbol)
{
	size_t references = 0;

	for (; *symbol; symbol++)
		references += *symbol == '_';
	return references >= MANY_REFERENCES;
}

/*
 * A signal handler must not jump out of the runtime, which may be inside malloc. GCC 12's parser
 * loops forever where it cannot read the scope of a dependent name, "sr". The loop checks for the
 * end of the symbol in each round, so the timer's first tick erases the symbol, and the runtime
 * returns by itself. Nothing can stop a name that keeps growing, so the last tick ends the program.
 */
static char *call_runtime(const char *symbol)
{
	static const struct itimerval ticking = {.it_interval.tv_usec = TICK_US,
						 .it_value.tv_usec = TICK_US};
	static const struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
	static struct buf copy;
	const bool may_loop = !RUNTIME_IS_APPLES && strstr(symbol, "sr");
	int status;

	if (!may_loop && !may_explode(symbol))
		return __cxa_demangle(symbol, NULL, NULL, &status);
	if (!copy.data)
		sigaction(SIGVTALRM, &action, NULL);
	copy.size = 0;
	buf_add(&copy, str_of(symbol));
	symbol = buf_cstr(&copy);
	watched.erasable = may_loop ? copy.data : NULL;
	watched.ticks = 0;
	setitimer(ITIMER_VIRTUAL, &ticking, NULL);

	char *text = __cxa_demangle(symbol, NULL, NULL, &status);

	setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
	watched.erasable = NULL;
	if (*symbol)
		return text;
	free(text); /* it was printed from an erased symbol */
	return NULL;
}

static bool run_runtime(struct buf *symbol, struct buf *to)
{
	char *text = call_runtime(buf_cstr(symbol));

	if (!text)
		return false;
	buf_add(to, str_of(text));
	free(text);
	return true;
}

/* Where the type is a built-in one, as in a pack of indexes, nothing can refer back to it. */
static void drop_plain_parameter_types(struct buf *symbol)
{
	for (const char *at = buf_cstr(symbol); (at = strstr(at, "TpTn")); at++)
		if (at[4] >= 'a' && at[4] <= 'z' && at[5] == 'J') {
			splice(symbol, (size_t)(at - symbol->data), strlen("TpTnm"), STR(""));
			buf_cstr(symbol);
		}
}

/*
 * Older runtimes miscount the parts of a trait like "u7__decayI...E", and then print wrong types.
 * std::allocator, "Sa", counts as the trait should. Returns where `end` has moved to.
 */
static size_t replace_traits(struct buf *symbol, size_t start, size_t end)
{
	for (size_t i = start; i < end; i++) {
		const char *at = buf_cstr(symbol) + i;
		char *name;
		size_t size = at[0] == 'u' && is_digit(at[1]) ? strtoul(at + 1, &name, 10) : 0;

		if (!size || size >= end - i || !str_starts(str_of(name), "__"))
			continue;
		size += (size_t)(name - at);
		if (size < end - i && at[size] == 'I') {
			splice(symbol, i, size, STR("Sa"));
			end -= size - strlen("Sa");
		}
	}
	return end;
}

/*
 * Since Clang 18 an enable_if parameter is mangled as "Tn TYPE VALUE", which runtimes before GCC 14
 * refuse. Later parts refer back into TYPE, so it must be parsed, but it cannot be printed. The one
 * place for such a type is an inherited constructor's base. So the parameter becomes a pack of a
 * made-up constructor and the value, with two literals that mark what to cut from the text.
 */
static void hide_parameter_types(struct buf *symbol)
{
	for (const char *at; (at = strstr(buf_cstr(symbol), "TnN"));) {
		const char *last_part = strstr(at, "4typeEL");

		if (!last_part || !strchr(last_part + strlen("4typeE"), 'E'))
			return;

		size_t start = (size_t)(at - symbol->data);
		size_t value = replace_traits(symbol, start, (size_t)(last_part - symbol->data)) +
			       strlen("4typeE");

		splice(symbol, value + strcspn(buf_cstr(symbol) + value, "E"), 0, STR("E"));
		splice(symbol, value, 0, STR("EELi" CUT_TO "E"));
		splice(symbol, start, strlen("Tn"), STR("JLi" CUT_FROM "EL_ZNSaCI1"));
	}
}

static void cut_marked(struct buf *name, size_t start)
{
	for (const char *to; (to = strstr(buf_cstr(name) + start, CUT_TO ", "));) {
		const char *from =
			str_find_last(str_between(name->data + start, to), STR(CUT_FROM));

		if (!from)
			return;
		splice(name, (size_t)(from - name->data), (size_t)(to - from) + strlen(CUT_TO ", "),
		       STR(""));
	}
}

/*
 * GNU's runtime takes the first parameter of a constructor for a return type if the constructor is
 * a template with an ABI tag, as many in libc++ are. This moves such a tag from `symbol` to `tag`.
 */
static void take_constructor_tag(struct buf *symbol, struct buf *tag)
{
	for (char *at = buf_cstr(symbol); (at = strchr(at, 'C')); at++) {
		if ((at[1] != '1' && at[1] != '2') || at[2] != 'B' || !is_digit(at[3]))
			continue;

		char *text;
		size_t size = strtoul(at + 3, &text, 10);

		if (size < strlen(text) && text[size] == 'I') {
			buf_printf(tag, "[abi:%.*s]", (int)size, text);
			splice(symbol, (size_t)(at + 2 - symbol->data),
			       (size_t)(text + size - at - 2), STR(""));
			return;
		}
	}
}

/* The constructor is the first part of a path that repeats the one before it. */
static void restore_constructor_tag(struct buf *name, size_t start, struct str tag)
{
	struct str previous = {0};
	size_t depth = 0;

	for (const char *at = buf_cstr(name) + start; *at; at++) {
		struct str part = {at, depth ? 0 : strcspn(at, "<>:[( ")};

		if (part.size && str_eq(part, previous) && at[part.size] == '<') {
			splice(name, (size_t)(at - name->data) + part.size, 0, tag);
			return;
		}
		if (part.size) {
			previous = part;
			at += part.size - 1;
		}
		depth += *at == '<';
		depth -= *at == '>' && depth;
	}
}

static bool add_demangled(struct str mangled, struct buf *to)
{
	static struct buf symbol;
	static struct buf tag;
	size_t start = to->size;
	bool mendable = mangled.size <= LONGEST_MENDED;

	symbol.size = tag.size = 0;
	buf_add(&symbol, mangled);
	if (!RUNTIME_IS_APPLES && mendable)
		take_constructor_tag(&symbol, &tag);
	if (!run_runtime(&symbol, to)) {
		if (!mendable)
			return false;
		drop_plain_parameter_types(&symbol);
		hide_parameter_types(&symbol);
		if (!run_runtime(&symbol, to))
			return false;
		cut_marked(to, start);
	}
	if (tag.size)
		restore_constructor_tag(to, start, buf_str(&tag));
	if (!RUNTIME_IS_APPLES && to->size - start <= LONGEST_RESPELT)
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
	const char *marker = strstr(symbol, "_block_invoke");

	buf_add(to, STR("invocation function for block in "));
	return marker && add_demangled(str_between(symbol, marker), to);
}
