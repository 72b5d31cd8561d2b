/* Credentials in commands and running text. */
#include "base/secrets.h"

#include "base/intern.h"
#include "base/secret_marks.h"

enum { SHORTEST_TOKEN = 20, MOST_NESTING = 4 };

/* Settings in running text: connection strings, JSON, headers */

/* The value at the start of `text`, without its quotes or braces. */
static struct str value_at(struct str text, const char *stops)
{
	if (str_starts(text, "\\\""))
		return until(str_skip(text, 2), "\\");
	if (!text.size || !is_one_of(text.data[0], "\"'{"))
		return until(text, stops);

	int close = text.data[0] == '{' ? '}' : text.data[0];
	size_t end = 1;

	while (end < text.size && text.data[end] != close)
		end += text.data[end] == '\\' && end + 1 < text.size ? 2 : 1;
	return (struct str){text.data + 1, end - 1};
}

/* The password in Oracle's "user/password@database". */
static struct str oracle_password(struct str login)
{
	const char *end = str_find_last(login, STR("@"));

	login = end ? str_between(login.data, end) : STR("");
	return str_starts(login, "@") ? STR("") : str_skip(login, until(login, "/").size + 1);
}

static struct str without_blanks(struct str text)
{
	while (text.size && is_one_of(text.data[0], " \t"))
		text = str_skip(text, 1);
	return text;
}

/* The credential that the text after `name` gives it, if any. */
static struct str secret_after(struct str name, struct str rest)
{
	struct str value = {0};
	size_t quote =
		str_starts(rest, "\\\":") ? 2 : str_starts(rest, "\":") || str_starts(rest, "':");

	if (str_starts(rest, " ") && str_is(name, "Bearer"))
		return until(str_skip(rest, 1), " \t\r\n\"'");
	if (str_starts(rest, ":") && any_of(name, str_eq, "oci oci8 thin"))
		return oracle_password(until(str_skip(rest, 1), " \t\r\n"));

	struct str sign = without_blanks(rest);

	if ((str_starts(sign, "=") && !str_starts(sign, "== ")) || quote) {
		enum secrecy secrecy = secrecy_of(name);
		struct str after = str_skip(sign, 1);

		/* A connection string may have blanks around its "=". */
		if (secrecy == SECRET || sign.size < rest.size)
			after = without_blanks(after);
		if (secrecy)
			value = quote ? value_at(str_trim(str_skip(rest, quote + 1)), ",} \r\n")
				      : value_at(after, ";& \t\r\n\"'");
		return is_secret(secrecy, value) ? value : STR("");
	}
	if (str_starts(rest, ": ") &&
	    secrecy_of(name) >= (str_find(name, STR("-")) ? MAYBE_SECRET : SECRET))
		return until(str_skip(rest, 2), "\r\n\"'");
	/* "user:password@host", but not "image:tag@sha256:...". */
	if (str_starts(rest, ":")) {
		value = until(str_skip(rest, 1), "@:/ \t\r\n");
		rest = str_skip(rest, 1 + value.size);
		if (str_starts(rest, "@") && !str_starts(rest, "@sha"))
			return value;
	}
	return STR("");
}

static bool is_known_token(struct str word)
{
	return word.size >= SHORTEST_TOKEN &&
	       any_of(word, starts_with,
		      "AIza AKIA ASIA eyJ gho_ ghp_ ghs_ ghu_ github_pat_ glpat- sk- sk_live_ "
		      "sk_test_ xoxb- xoxp-") &&
	       secrets_look_random(word);
}

static void mark_settings(struct marked in)
{
	mark_urls(in);
	for (struct str rest = in.text; rest.size;) {
		struct str name = leading_name(rest);

		rest = str_skip(rest, name.size ? name.size : 1);
		if (!name.size || in.hidden[name.data - in.text.data])
			continue;
		if (is_known_token(name))
			hide(in, name);

		struct str secret = secret_after(name, rest);

		/* Where the value is in a URL, the URL has already said how far it goes. */
		if (secret.size && !in.hidden[secret.data - in.text.data])
			hide(in, secret);
	}
}

/* Commands */

/* What the earlier words of a command say about the next. */
struct command_state {
	int nesting;
	bool past_start; /* before that, NAME=VALUE sets a variable */
	bool after_env;
	bool after_shell;
	bool script_is_due;   /* a shell has had its -c, and more options may come first */
	char password_letter; /* the short option by which this program takes a password */
	enum { ANY, VALUE, VARIABLE, LOGIN, HEADER, SCRIPT, OPERAND, CAPITAL_VARIABLE } next;
	enum secrecy secrecy; /* of a VALUE */
};

static void mark_script(struct marked in, int nesting, bool is_command);

static void note_program(struct command_state *state, struct str word)
{
	const char *slash = str_find_last(word, STR("/"));
	struct str name = slash ? str_between(slash + 1, word.data + word.size) : word;

	/* A command has yet to start after a shell's keyword or a redirection. */
	if (any_of(word, str_eq,
		   "! builtin command coproc do elif else eval if then time until while"))
		return;
	if (until(word, "<>").size < 2 && until(word, "<>").size < word.size) {
		state->next = is_one_of(word.data[word.size - 1], "<>") ? OPERAND : ANY;
		return;
	}
	state->past_start = !str_is(word, "{");
	state->after_env = any_of(name, str_eq, "declare env export local readonly sudo typeset");
	if (any_of(name, str_eq, "sh bash dash ksh zsh fish su"))
		state->after_shell = true;
	if (any_of(name, str_eq, "mysql mysqldump mysqladmin mysqlslap mariadb mongosh sshpass"))
		state->password_letter = 'p';
	if (any_of(name, str_eq, "redis-cli redis-benchmark"))
		state->password_letter = 'a';
}

static void note_option(struct command_state *state, struct str option)
{
	bool is_short = !str_starts(option, "--");

	state->secrecy = is_short && option.size == 2 && option.data[1] == state->password_letter
				 ? SECRET
				 : secrecy_of(option);
	state->script_is_due |= state->after_shell && is_short && str_find(option, STR("c"));
	if (state->secrecy)
		state->next = VALUE;
	else if (state->after_env &&
		 any_of(option, str_eq, "-a -C -g -P -u --argv0 --chdir --unset --user"))
		state->next = OPERAND;
	else if ((state->after_env && any_of(option, str_eq, "-S --split-string")) ||
		 (state->after_shell && str_is(option, "--command")))
		state->next = SCRIPT;
	else if (state->script_is_due)
		state->next = is_short && ends_with_nocase(option, STR("o")) ? OPERAND : ANY;
	else if (any_of(option, str_eq, "-u -U --user --proxy-user"))
		state->next = LOGIN;
	else if (any_of(option, str_eq, "-H --header"))
		state->next = HEADER;
	else if (str_is(option, "--env"))
		state->next = VARIABLE;
	else if (str_is(option, "-e"))
		state->next = CAPITAL_VARIABLE; /* docker's, but not strace's "trace=open" */
}

/* The 1000:1000 or 1000:100 of docker's -u. A longer second number could be a PIN. */
static bool is_user_and_group(struct str user, struct str group)
{
	return is_plain_number(user) && is_plain_number(group) &&
	       (group.size < 4 || (group.size < 6 && str_eq(user, group)));
}

/* NOLINTBEGIN(misc-no-recursion): a script within a script, to a depth of MOST_NESTING */

/* `part` is a whole word, or what follows the "=" of an option. */
static void mark_argument(struct command_state *state, struct marked in, struct str part)
{
	struct marked inner = {part, in.hidden + (part.data - in.text.data)};
	struct str name = leading_name(part), value = str_skip(part, name.size + 1);
	int sign = name.size && name.size < part.size ? part.data[name.size] : '\0';
	bool is_option = str_starts(part, "-");
	unsigned expected = state->next;

	state->next = ANY;
	if (state->script_is_due && expected == ANY && str_starts(part, "+")) {
		note_option(state, part);
		return;
	}
	if (expected == SCRIPT || (state->script_is_due && expected == ANY && !is_option)) {
		state->script_is_due = false;
		mark_script(inner, state->nesting + 1, true);
		return;
	}
	/* An option such as --ask-password has no value. */
	if (expected == VALUE && !str_starts(part, "--") && !(is_option && part.size == 2)) {
		if (is_secret(state->secrecy, part))
			hide(in, part);
		return;
	}
	if (sign == '=' && !is_option) {
		/* Programs take secrets from variables of any name, so only numbers are shown. */
		bool is_variable = expected == VARIABLE || state->after_env || !state->past_start ||
				   (expected == CAPITAL_VARIABLE && is_capital(name.data[0]));

		if (is_secret(secrecy_of(name), value) || (is_variable && !is_plain_number(value)))
			hide(in, value);
	} else if (sign == ':' && expected == LOGIN && !str_starts(value, "//")) {
		if (!is_user_and_group(name, value))
			mark_login(in, part);
	} else if (sign == ':' && expected == HEADER && secrets_in_header(name)) {
		hide(in, str_trim(value));
	} else if (is_option && part.size > 2 && state->password_letter &&
		   part.data[1] == state->password_letter) {
		hide(in, str_skip(part, 2));
	} else if (is_option && (sign == '=' || name.size == part.size)) {
		note_option(state, name);
		if (sign && state->next == VALUE && is_secret(state->secrecy, value))
			hide(in, value);
		else if (sign && !str_starts(value, "-"))
			mark_argument(state, in, value);
		if (sign)
			state->next = ANY;
	} else if (!is_option && expected != OPERAND) {
		note_program(state, part);
	}
	if (until(part, " \t\n").size < part.size)
		mark_script(inner, state->nesting + 1, false);
	else
		mark_settings(inner);
}

/* Marks the shell word at `at`, as its program would get it, and returns its end. */
static size_t mark_shell_word(struct command_state *state, struct marked in, size_t at)
{
	LIST(size_t) places = {0};
	struct buf plain = {0};
	const char *text = in.text.data;
	int quote = 0;

	for (; at < in.text.size && (quote || !is_one_of(text[at], " \t\r\n;&|()")); at++) {
		if (quote ? text[at] == quote
			  : is_one_of(text[at], "\"'") &&
				    memchr(text + at + 1, text[at], in.text.size - at - 1)) {
			quote = quote ? '\0' : text[at];
			continue;
		}
		if (text[at] == '\\' && quote != '\'' && at + 1 < in.text.size &&
		    text[++at] == '\n')
			continue;
		buf_add_char(&plain, text[at]);
		LIST_PUSH(places, at);
	}

	struct marked word = marked_new(buf_str(&plain));

	if (word.text.size || text[at - 1] != '\n')
		mark_argument(state, word, word.text);
	for (size_t i = 0, size; i < places.count; i += size) {
		size = run_size(word, i);
		if (word.hidden[i])
			hide(in, str_between(text + places.items[i],
					     text + places.items[i + size - 1] + 1));
	}
	free(word.hidden);
	free(places.items);
	buf_free(&plain);
	return at;
}

/* Only in a command does a NAME=VALUE at the start set a variable. */
static void mark_script(struct marked in, int nesting, bool is_command)
{
	const struct command_state start = {.nesting = nesting, .past_start = !is_command};
	struct command_state state = start;

	mark_settings(in);
	for (size_t at = 0; nesting < MOST_NESTING && at < in.text.size;) {
		char c = in.text.data[at];

		if (is_one_of(c, "\n;&|()")) {
			state = start;
			/* A single "&" inside a word is more likely part of a URL. */
			state.past_start |=
				c == '&' && at && !is_one_of(in.text.data[at - 1], "& ");
		}
		at = is_one_of(c, " \t\r\n;&|()") ? at + 1 : mark_shell_word(&state, in, at);
	}
}

/* NOLINTEND(misc-no-recursion) */

static struct marked marked_word(struct command_state *state, const char *text)
{
	struct marked word = marked_new(str_of(text));

	if (word.text.size)
		mark_argument(state, word, word.text);
	else
		state->next = ANY;
	return word;
}

struct words secrets_mask_words(struct words command)
{
	struct words masked = {0};
	struct command_state state = {0};

	for (size_t i = 0; i < command.count; i++) {
		struct marked word = marked_word(&state, command.items[i]);
		struct buf text = {0};

		add_masked(&text, word);
		LIST_PUSH(masked, buf_cstr(&text));
		free(word.hidden);
	}
	return masked;
}

void secrets_free_words(struct words *masked)
{
	for (size_t i = 0; i < masked->count; i++)
		free((void *)masked->items[i]);
	free((void *)masked->items);
	*masked = (struct words){0};
}

void secrets_find_in_words(struct words command, secret_handler *found, void *context)
{
	struct command_state state = {0};

	for (size_t i = 0; i < command.count; i++) {
		struct marked word = marked_word(&state, command.items[i]);

		for (size_t at = 0, size; at < word.text.size; at += size) {
			size = run_size(word, at);
			if (word.hidden[at])
				found(context, (struct str){word.text.data + at, size});
		}
		free(word.hidden);
	}
}

static void add_masked_script(struct buf *to, struct str text, bool is_command)
{
	struct marked marked = marked_new(text);

	if (text.size)
		mark_script(marked, 0, is_command);
	add_masked(to, marked);
	free(marked.hidden);
}

void secrets_mask_text(struct buf *to, struct str text)
{
	add_masked_script(to, text, true);
}

void secrets_mask_prose(struct buf *to, struct str text)
{
	add_masked_script(to, text, false);
}

const char *secrets_mask_label(const char *text)
{
	struct buf masked = {0};

	if (!text)
		return NULL;
	secrets_mask_prose(&masked, str_of(text));
	return lasting(buf_cstr(&masked));
}
