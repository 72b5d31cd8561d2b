/* A view of bytes that something else owns. It has no terminator, and a zeroed one is empty. */
#ifndef XT_BASE_STR_H
#define XT_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct str {
	const char *data;
	size_t size;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
/* The same for static tables. */
#define STR_INIT(literal)                       \
	{                                       \
		"" literal, sizeof(literal) - 1 \
	}
/* The arguments for printf's "%.*s". */
#define STR_ARG(text) (int)(text).size, (text).data ? (text).data : ""

/* NULL gives the empty text. */
static inline struct str str_of(const char *text)
{
	return (struct str){text, text ? strlen(text) : 0};
}

static inline struct str str_between(const char *start, const char *end)
{
	return (struct str){start, (size_t)(end - start)};
}

static inline struct str str_skip(struct str text, size_t count)
{
	return count < text.size ? (struct str){text.data + count, text.size - count} : STR("");
}

static inline bool str_eq(struct str a, struct str b)
{
	return a.size == b.size &&
	       (a.data == b.data || !a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool str_is(struct str text, const char *other)
{
	return str_eq(text, str_of(other));
}

static inline bool str_starts(struct str text, const char *prefix)
{
	size_t size = strlen(prefix);

	return text.size >= size && str_is((struct str){text.data, size}, prefix);
}

static inline bool str_ends(struct str text, const char *suffix)
{
	size_t size = strlen(suffix);

	return text.size >= size && str_is(str_skip(text, text.size - size), suffix);
}

/* Byte order, whatever the locale. */
int str_compare(struct str a, struct str b);
/* The first or last place of `part` in `text`, or NULL. */
const char *str_find(struct str text, struct str part);
const char *str_find_last(struct str text, struct str part);
/* These two ignore the case of ASCII letters. */
bool str_eq_nocase(struct str a, struct str b);
bool str_contains_nocase(struct str text, struct str part);
/* Whether it is one of the words, which are separated by spaces. */
bool str_has_word(struct str words, struct str word);
struct str str_trim(struct str text);
/* Removes from `rest`, and returns, what precedes the first `separator`: all if there is none. */
struct str str_cut(struct str *rest, char separator);
/* A terminated copy, to be freed. */
char *str_dup(struct str text);

static inline bool is_space(char c)
{
	return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/* Of ASCII, in any locale. */
static inline bool is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_alphanumeric(char c)
{
	return is_letter(c) || is_digit(c);
}

#endif
