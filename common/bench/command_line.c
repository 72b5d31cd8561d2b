#include "bench/command_line.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/intern.h"
#include "base/secrets.h"
#include "table/escape.h"

#define BLANKS " \t\n"

static bool needs_shell(char c, struct error *error)
{
	if (c == '\n')
		return fail(error, "it has several lines, and no shell is run; use sh -c '...'");
	return fail(error,
		    "%c needs a shell, and none is run; use sh -c '...', or put \\ before it if "
		    "it is plain text",
		    c);
}

/* These take what follows the opening quote, and leave `at` on the closing one. */

static bool take_single_quoted(const char **at, struct buf *word, struct error *error)
{
	const char *end = strchr(*at, '\'');

	if (!end)
		return fail(error, "a ' is not closed");
	buf_add(word, str_between(*at, end));
	*at = end;
	return true;
}

static bool take_double_quoted(const char **at, struct buf *word, struct error *error)
{
	for (; **at != '"'; ++*at) {
		if (!**at)
			return fail(error, "a \" is not closed");
		if (**at == '$' || **at == '`')
			return needs_shell(**at, error);
		if (**at == '\\' && (*at)[1] && strchr("$`\"\\\n", (*at)[1]) && *++*at == '\n')
			continue;
		buf_add_char(word, **at);
	}
	return true;
}

static bool take_word(const char **at, struct buf *word, struct error *error)
{
	if (**at == '~' || **at == '#')
		return needs_shell(**at, error);
	for (; **at && !strchr(BLANKS, **at); ++*at) {
		char c = **at;

		if (c == '\'' || c == '"') {
			++*at;
			if (!(c == '"' ? take_double_quoted : take_single_quoted)(at, word, error))
				return false;
		} else if (strchr("|&;<>()$`*?[", c)) {
			return needs_shell(c, error);
		} else if (c != '\\' || !(*at)[1] || *++*at != '\n') {
			buf_add_char(word, **at);
		}
	}
	return true;
}

static bool starts_setting(const char *text)
{
	const char *at = text;

	while (is_alphanumeric(*at) || *at == '_')
		at++;
	return at > text && !is_digit(*text) && *at == '=';
}

bool command_line_parse(struct command_line *line, const char *text, struct error *error)
{
	struct buf word = {0};
	bool line_ended = false;

	for (const char *at = text; *at && !error->message; word.size = 0) {
		bool is_setting = !line->words.count && starts_setting(at);

		if (at[0] == '\\' && at[1] == '\n')
			at += 2;
		else if (strchr(BLANKS, *at))
			line_ended |= *at++ == '\n' && (line->words.count || line->settings.count);
		else if (line_ended)
			needs_shell('\n', error);
		else if (take_word(&at, &word, error))
			words_add(is_setting ? &line->settings : &line->words,
				  str_keep(buf_str(&word)).data);
	}
	buf_free(&word);
	if (!line->words.count)
		fail(error, "it names no program");
	return !error->message;
}

const char *command_line_find(const struct command_line *line, struct error *error)
{
	const char *name = line->words.items[0];
	const char *own_path = lasting(str_dup(str_of(getenv("PATH"))));
	bool has_path = false;
	struct buf shown = {0};

	for (size_t i = 0; i < line->settings.count; i++)
		if (str_starts(str_of(line->settings.items[i]), "PATH="))
			has_path =
				setenv("PATH", line->settings.items[i] + strlen("PATH="), 1) == 0;

	const char *found = lasting(child_find(name));

	if (has_path)
		setenv("PATH", own_path, 1);
	if (found)
		return found;
	command_line_show(&shown, line, false);
	fail(error, "cannot run %s: %s", buf_cstr(&shown),
	     access(name, F_OK) != 0 ? "there is no such program"
	     : strchr(name, '/')     ? "it is not an executable file"
				     : "it is not on PATH; put ./ before it");
	buf_free(&shown);
	return NULL;
}

/* Quotes only where that helps a reader, so "--size=2" stays as it is. */
static void add_word(struct buf *to, const char *word)
{
	if (to->size)
		buf_add_char(to, ' ');
	if (*word && !strpbrk(word, BLANKS "'\"\\|&;<>()$`*?"))
		buf_add(to, str_of(word));
	else
		shell_quote(to, str_of(word));
}

void command_line_show(struct buf *to, const struct command_line *line, bool whole)
{
	size_t program = line->settings.count;
	struct words all = {0};
	struct buf text = {0};

	for (size_t i = 0; i < program + line->words.count; i++)
		words_add(&all,
			  i < program ? line->settings.items[i] : line->words.items[i - program]);

	struct words masked = secrets_mask_words(all);

	for (size_t i = 0; i < masked.count; i++)
		if (whole || i == program)
			add_word(&text, masked.items[i]);
	escape_add(to, buf_str(&text));
	secrets_free_words(&masked);
	buf_free(&text);
}
