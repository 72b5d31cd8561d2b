/* What the files behind base/secrets.h share. Nothing else includes this. */
#ifndef XT_BASE_SECRET_MARKS_H
#define XT_BASE_SECRET_MARKS_H

#include "base/mem.h"
#include "base/number.h"
#include "base/secrets.h"

/* A text, and for each of its bytes whether it belongs to a credential. */
struct marked {
	struct str text;
	bool *hidden;
};

static inline struct marked marked_new(struct str text)
{
	return (struct marked){text, xcalloc(text.size + 1, sizeof(bool))};
}

static inline void hide(struct marked in, struct str part)
{
	if (part.size)
		memset(in.hidden + (part.data - in.text.data), true, part.size);
}

/* The size of the run from `at` that is all hidden or all shown. */
static inline size_t run_size(struct marked in, size_t at)
{
	size_t end = at;

	while (end < in.text.size && in.hidden[end] == in.hidden[at])
		end++;
	return end - at;
}

static inline void add_masked(struct buf *to, struct marked in)
{
	for (size_t at = 0, size; at < in.text.size; at += size) {
		size = run_size(in, at);
		buf_add(to, in.hidden[at] ? STR(REDACTED) : (struct str){in.text.data + at, size});
	}
}

static inline bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static inline bool is_capital(char c)
{
	return c >= 'A' && c <= 'Z';
}

static inline bool is_in_name(char c)
{
	return is_alphanumeric(c) || is_one_of(c, "_-.");
}

/* The start of `text`, up to the first of the bytes in `stops`. */
static inline struct str until(struct str text, const char *stops)
{
	size_t size = 0;

	while (size < text.size && !is_one_of(text.data[size], stops))
		size++;
	return (struct str){text.data, size};
}

static inline struct str leading_name(struct str text)
{
	size_t size = 0;

	while (size < text.size && is_in_name(text.data[size]))
		size++;
	return (struct str){text.data, size};
}

/* Whether `text` passes `test` with any of the words, which are separated by spaces. */
static inline bool any_of(struct str text, bool (*test)(struct str, struct str), const char *words)
{
	for (struct str rest = str_of(words); rest.size;)
		if (test(text, str_cut(&rest, ' ')))
			return true;
	return false;
}

static inline bool starts_with(struct str text, struct str start)
{
	return text.size >= start.size && !memcmp(text.data, start.data, start.size);
}

static inline bool ends_with_nocase(struct str text, struct str end)
{
	return text.size >= end.size && str_eq_nocase(str_skip(text, text.size - end.size), end);
}

/* "key" and "pass" have other meanings too, as in "sort --key=2", and "keys" may be a count. */
enum secrecy { NOT_SECRET, SECRET_OR_COUNT, MAYBE_SECRET, SECRET };

enum secrecy secrecy_of(struct str name);
bool is_secret(enum secrecy secrecy, struct str value);

/* `login` is "user" or "user:password". */
void mark_login(struct marked in, struct str login);
void mark_urls(struct marked in);

#endif
