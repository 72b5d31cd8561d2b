#include "base/str.h"

#include "base/mem.h"

int str_compare(struct str a, struct str b)
{
	size_t shared = a.size < b.size ? a.size : b.size;
	int order = shared ? memcmp(a.data, b.data, shared) : 0;

	return order ? order : COMPARE(a.size, b.size);
}

const char *str_find(struct str text, struct str part)
{
	return text.size ? memmem(text.data, text.size, part.data, part.size) : NULL;
}

const char *str_find_last(struct str text, struct str part)
{
	for (size_t end = text.size; end >= part.size && end > 0; end--)
		if (!part.size || (text.data[end - 1] == part.data[part.size - 1] &&
				   memcmp(text.data + end - part.size, part.data, part.size) == 0))
			return text.data + end - part.size;
	return NULL;
}

static int lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool str_eq_nocase(struct str a, struct str b)
{
	if (a.size != b.size)
		return false;
	for (size_t i = 0; i < a.size; i++)
		if (lower(a.data[i]) != lower(b.data[i]))
			return false;
	return true;
}

bool str_contains_nocase(struct str text, struct str part)
{
	if (!part.size)
		return true;
	for (size_t i = 0; i + part.size <= text.size; i++)
		if (str_eq_nocase((struct str){text.data + i, part.size}, part))
			return true;
	return false;
}

bool str_has_word(struct str words, struct str word)
{
	while (words.size)
		if (str_eq(str_cut(&words, ' '), word))
			return true;
	return false;
}

struct str str_trim(struct str text)
{
	while (text.size && is_space(text.data[0]))
		text = str_skip(text, 1);
	while (text.size && is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

struct str str_cut(struct str *rest, char separator)
{
	const char *end = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
	struct str first = end ? str_between(rest->data, end) : *rest;

	*rest = str_skip(*rest, first.size + 1);
	return first;
}

char *str_dup(struct str text)
{
	char *copy = xmalloc(text.size + 1);

	if (text.size)
		memcpy(copy, text.data, text.size);
	copy[text.size] = '\0';
	return copy;
}
