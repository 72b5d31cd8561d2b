#include "base/secrets.h"

#include "base/intern.h"
#include "base/mem.h"
#include "base/number.h"

enum { SHORTEST_RANDOM = 8, SHORTEST_TOKEN = 20, LONGEST_NAME = 128, MOST_NESTING = 4 };

/* A text, and for each of its bytes whether it belongs to a credential. */
struct marked {
	struct str text;
	bool *hidden;
};

static struct marked marked_new(struct str text)
{
	return (struct marked){text, xcalloc(text.size + 1, sizeof(bool))};
}

static void hide(struct marked in, struct str part)
{
	if (part.size)
		memset(in.hidden + (part.data - in.text.data), true, part.size);
}

/* The size of the run from `at` that is all hidden or all shown. */
static size_t run_size(struct marked in, size_t at)
{
	size_t end = at;

	while (end < in.text.size && in.hidden[end] == in.hidden[at])
		end++;
	return end - at;
}

static void add_masked(struct buf *to, struct marked in)
{
	for (size_t at = 0, size; at < in.text.size; at += size) {
		size = run_size(in, at);
		buf_add(to, in.hidden[at] ? STR(REDACTED) : (struct str){in.text.data + at, size});
	}
}

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static bool is_capital(char c)
{
	return c >= 'A' && c <= 'Z';
}

static bool is_in_name(char c)
{
	return is_alphanumeric(c) || is_one_of(c, "_-.");
}

/* The start of `text`, up to the first of the bytes in `stops`. */
static struct str until(struct str text, const char *stops)
{
	size_t size = 0;

	while (size < text.size && !is_one_of(text.data[size], stops))
		size++;
	return (struct str){text.data, size};
}

static struct str leading_name(struct str text)
{
	size_t size = 0;

	while (size < text.size && is_in_name(text.data[size]))
		size++;
	return (struct str){text.data, size};
}

/* Whether `text` passes `test` with any of the words, which are separated by spaces. */
static bool any_of(struct str text, bool (*test)(struct str, struct str), const char *words)
{
	for (struct str rest = str_of(words); rest.size;)
		if (test(text, str_cut(&rest, ' ')))
			return true;
	return false;
}

static bool starts_with(struct str text, struct str start)
{
	return text.size >= start.size && !memcmp(text.data, start.data, start.size);
}

static bool ends_with_nocase(struct str text, struct str end)
{
	return text.size >= end.size && str_eq_nocase(str_skip(text, text.size - end.size), end);
}

/* Names */

/* "key" and "pass" have other meanings too, as in "sort --key=2". */
enum secrecy { NOT_SECRET, MAYBE_SECRET, SECRET };

/* Removes and returns the first word of a name such as "--api-key", "API_KEY" or "apiKey". */
static struct str cut_word(struct str *name)
{
	size_t size = 0;

	while (name->size && !is_letter(name->data[0]))
		*name = str_skip(*name, 1);
	while (size < name->size && is_letter(name->data[size]) &&
	       !(size && is_capital(name->data[size]) && !is_capital(name->data[size - 1])))
		size++;

	struct str word = {name->data, size};

	*name = str_skip(*name, size);
	return word;
}

static enum secrecy secrecy_of(struct str name)
{
	enum secrecy secrecy = NOT_SECRET;
	struct str last = {0};

	if (name.size > LONGEST_NAME || str_starts(name, "--no-"))
		return NOT_SECRET;
	for (struct str word; (word = cut_word(&name)).size; last = word) {
		if (any_of(word, str_contains_nocase,
			   "password passwd passphrase passcode secret credential authorization") ||
		    any_of(word, ends_with_nocase,
			   "token pwd cookie bearer apikey accesskey privatekey authkey storepass "
			   "keypass requirepass dbpass sessionid"))
			secrecy = SECRET;
		else if (!secrecy && any_of(word, str_eq_nocase,
					    "auth cred creds jwt key otp pass pw session sig "
					    "signature"))
			secrecy = MAYBE_SECRET;
	}
	/* --password-file and --key-size say something about a credential, and hold none. */
	return any_of(last, str_eq_nocase,
		      "file path dir stdin fd size bits length count limit type mode method "
		      "timeout")
		       ? NOT_SECRET
		       : secrecy;
}

static bool is_secret(enum secrecy secrecy, struct str value)
{
	return secrecy == SECRET ||
	       (secrecy == MAYBE_SECRET && !(value.size < 4 && is_plain_number(value)));
}

bool secrets_look_random(struct str text)
{
	bool digit = false, letter = false, capital = false;

	for (size_t i = 0; i < text.size; i++) {
		digit |= is_digit(text.data[i]);
		letter |= is_letter(text.data[i]);
		capital |= is_capital(text.data[i]);
	}
	/* Names such as "worker01" must stay apart. */
	if (text.size < 2 * (size_t)SHORTEST_RANDOM)
		return text.size >= SHORTEST_RANDOM && digit && capital;
	return capital || (digit && letter);
}

bool secrets_in_user(struct str user, struct str password)
{
	return !password.size || secrets_look_random(user);
}

/* Wider than the rule for options, where it would spoil --codec, --passes and --author. */
bool secrets_in_query(struct str name, struct str value)
{
	return secrecy_of(name) || secrets_look_random(value) ||
	       any_of(name, str_contains_nocase,
		      "auth code cred jwt key pass pw secret session sig token");
}

bool secrets_in_header(struct str name)
{
	return !any_of(name, str_eq_nocase,
		       "accept accept-encoding accept-language cache-control connection "
		       "content-type host user-agent");
}

/* URLs */

static void mark_login(struct marked in, struct str login)
{
	struct str password = login, user = str_cut(&password, ':');

	hide(in, password);
	if (secrets_in_user(user, password))
		hide(in, user);
}

/* `url` is what follows "://". */
static struct str login_of(struct str url)
{
	struct str host = until(url, "/?#"), port = host;
	const char *end = str_find_last(host, STR("@"));

	str_cut(&port, ':');
	/* What cannot be a port is the start of a password with a bare "/", "?" or "#". */
	if (!end && port.size && !is_plain_number(port) && host.data[0] != '[')
		end = str_find_last(url, STR("@"));
	return str_between(url.data, end ? end : url.data);
}

static void mark_query(struct marked in, struct str query)
{
	while (query.size) {
		struct str pair = until(query, "?&#"), value = pair, name = str_cut(&value, '=');

		if (name.size == pair.size ? secrets_look_random(name)
					   : secrets_in_query(name, value))
			hide(in, name.size == pair.size ? name : value);
		query = str_skip(query, pair.size + 1);
	}
}

static void mark_urls(struct marked in)
{
	const char *end = in.text.data + in.text.size, *query_end = in.text.data;
	struct str url = {in.text.data, 0};

	/* One URL can hold another. */
	for (const char *at = in.text.data; (at = str_find(str_between(at, end), STR("://")));) {
		at += strlen("://");
		url = at < url.data + url.size ? str_between(at, url.data + url.size)
					       : until(str_between(at, end), " \t\r\n\"<>");

		const char *next = str_find(url, STR("://"));
		struct str login = login_of(next ? str_between(at, next) : url);

		mark_login(in, login);
		if (at < query_end)
			continue;

		struct str rest = str_skip(url, login.size);
		struct str query = str_skip(rest, until(rest, "?#").size);

		/* The quote or bracket around a URL is no part of its last value. */
		while (query.size && is_one_of(query.data[query.size - 1], "');"))
			query.size--;
		mark_query(in, query);
		query_end = url.data + url.size;
	}
}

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

/* The credential that the text after `name` gives it, if any. */
static struct str secret_after(struct str name, struct str rest)
{
	struct str value = {0};
	size_t quote =
		str_starts(rest, "\\\":") ? 2 : str_starts(rest, "\":") || str_starts(rest, "':");

	if (str_starts(rest, " ") && str_is(name, "Bearer"))
		return until(str_skip(rest, 1), " \t\r\n\"'");
	if (str_starts(rest, "=") || quote) {
		enum secrecy secrecy = secrecy_of(name);

		if (secrecy)
			value = quote ? value_at(str_trim(str_skip(rest, quote + 1)), ",} \r\n")
				      : value_at(str_skip(rest, 1), ";& \t\r\n\"'");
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
	char password_letter; /* the short option by which this program takes a password */
	enum { ANY, VALUE, VARIABLE, LOGIN, HEADER, SCRIPT, ENV_OPERAND } next;
	enum secrecy secrecy; /* of a VALUE */
};

static void mark_script(struct marked in, int nesting, bool is_command);

static void note_program(struct command_state *state, struct str word)
{
	const char *slash = str_find_last(word, STR("/"));
	struct str name = slash ? str_between(slash + 1, word.data + word.size) : word;

	state->past_start = true;
	state->after_env = any_of(name, str_eq, "env export sudo");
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
	if (state->secrecy)
		state->next = VALUE;
	else if (state->after_env &&
		 any_of(option, str_eq, "-a -C -g -P -u --argv0 --chdir --unset --user"))
		state->next = ENV_OPERAND;
	else if ((state->after_env && any_of(option, str_eq, "-S --split-string")) ||
		 (state->after_shell && is_short && str_ends(option, "c")))
		state->next = SCRIPT;
	else if (any_of(option, str_eq, "-u -U --user --proxy-user"))
		state->next = LOGIN;
	else if (any_of(option, str_eq, "-H --header"))
		state->next = HEADER;
	else if (str_is(option, "--env"))
		state->next = VARIABLE;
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
	if (expected == SCRIPT) {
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
		bool is_variable = expected == VARIABLE || state->after_env || !state->past_start;

		if (is_secret(secrecy_of(name), value) || (is_variable && !is_plain_number(value)))
			hide(in, value);
	} else if (sign == ':' && expected == LOGIN && !str_starts(value, "//")) {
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
	} else if (!is_option && expected != ENV_OPERAND) {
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
		if (text[at] == '\\' && quote != '\'' && at + 1 < in.text.size)
			at++;
		buf_add_char(&plain, text[at]);
		LIST_PUSH(places, at);
	}

	struct marked word = marked_new(buf_str(&plain));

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

/* Without the ":12:3" that gives a line and a column after a script's URL. */
static struct str without_place(struct str name)
{
	uint64_t number;

	for (int i = 0; i < 2; i++) {
		const char *colon = str_find_last(name, STR(":"));

		if (colon && parse_u64(str_between(colon + 1, name.data + name.size), &number))
			name = str_between(name.data, colon);
	}
	return name;
}

/* `urls` is the start of the text, and `query` a part that is known to be one, or is empty. */
static struct str with_urls_masked(struct buf *scratch, struct str text, struct str urls,
				   struct str query)
{
	struct marked marked = marked_new(text);

	mark_urls((struct marked){urls, marked.hidden});
	mark_query(marked, query);
	if (memchr(marked.hidden, true, text.size)) {
		scratch->size = 0;
		add_masked(scratch, marked);
		text = buf_str(scratch);
	}
	free(marked.hidden);
	return text;
}

struct str secrets_mask_urls(struct buf *scratch, struct str text)
{
	return str_find(text, STR("://"))
		       ? with_urls_masked(scratch, text, without_place(text), STR(""))
		       : text;
}

struct str secrets_mask_url(struct buf *scratch, struct str url)
{
	struct str query = url;

	str_cut(&query, '?');
	/* Most URLs have no place for a credential. */
	return query.size || str_find(url, STR("@")) || str_find(url, STR("#"))
		       ? with_urls_masked(scratch, url, url, query)
		       : url;
}

const char *secrets_mask_label(const char *text)
{
	struct buf masked = {0};

	if (!text)
		return NULL;
	secrets_mask_prose(&masked, str_of(text));
	return lasting(buf_cstr(&masked));
}
