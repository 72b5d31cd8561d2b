/* Which names and values stand for a credential. */
#include "base/secret_marks.h"

enum { SHORTEST_RANDOM = 8, LONGEST_NAME = 128 };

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

/* These only happen to hold the letters of a word such as "key". */
static bool is_ordinary(struct str word)
{
	return any_of(word, str_eq_nocase,
		      "author authors bypass codec compass decode design encode encoded encoder "
		      "highpass hotkey hotkeys keyboard keymap keyword keywords lowpass monkey "
		      "multipass passive signal sortkey unicode");
}

static enum secrecy secrecy_of_word(struct str word, struct str previous)
{
	if (any_of(word, str_contains_nocase,
		   "password passwd passphrase passcode secret credential authorization") ||
	    any_of(word, ends_with_nocase,
		   "token pwd cookie bearer apikey accesskey privatekey authkey storepass "
		   "keypass requirepass dbpass sessionid"))
		return SECRET;
	/* As in --skip-auth and --sort-key. */
	if (is_ordinary(word) ||
	    any_of(previous, str_eq_nocase, "disable foreign partition skip sort without"))
		return NOT_SECRET;
	if (any_of(word, ends_with_nocase, "key pass") ||
	    any_of(word, str_eq_nocase, "auth cred creds jwt otp pw session sig signature"))
		return MAYBE_SECRET;
	return any_of(word, ends_with_nocase, "cookies keys tokens") ? SECRET_OR_COUNT : NOT_SECRET;
}

enum secrecy secrecy_of(struct str name)
{
	enum secrecy secrecy = NOT_SECRET;
	struct str last = {0};

	if (name.size > LONGEST_NAME || str_starts(name, "--no-"))
		return NOT_SECRET;
	for (struct str word; (word = cut_word(&name)).size; last = word) {
		enum secrecy own = secrecy_of_word(word, last);

		secrecy = own > secrecy ? own : secrecy;
	}
	/* --password-file and --key-size say something about a credential, and hold none. */
	return any_of(last, str_eq_nocase,
		      "file path dir stdin fd size bits length count limit type mode method "
		      "timeout")
		       ? NOT_SECRET
		       : secrecy;
}

/* A small number, or a field as sort(1) takes it: "2", "2n" or "2.1". */
static bool is_field(struct str text)
{
	bool fits = text.size && text.size < 4 && (is_digit(text.data[0]) || is_plain_number(text));

	for (size_t i = 1; i < text.size && fits; i++)
		fits = is_one_of(text.data[i], "0123456789.bfghnrV");
	return fits;
}

/* The "2,2" of sort --key=2,2, or the "len" of sorted(x, key=len). */
static bool is_sort_order(struct str value)
{
	struct str last = value, first = str_cut(&last, ',');

	return (is_field(first) && (!last.size || is_field(last))) ||
	       any_of(until(value, "(),"), str_eq,
		      "abs float int itemgetter lambda len operator.itemgetter str str.lower");
}

bool is_secret(enum secrecy secrecy, struct str value)
{
	return secrecy == SECRET || (secrecy == MAYBE_SECRET && !is_sort_order(value)) ||
	       (secrecy == SECRET_OR_COUNT && !is_plain_number(value));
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
	/* Google's tags are public, and are all that tells its scripts apart. */
	bool is_tag = str_is(name, "id") && any_of(value, starts_with, "AW- DC- G- GTM- UA-");

	if (secrecy_of(name) || (secrets_look_random(value) && !is_tag))
		return true;
	for (struct str word; (word = cut_word(&name)).size;)
		if (!is_ordinary(word) &&
		    any_of(word, str_contains_nocase,
			   "auth code cred jwt key pass pw secret session sig token"))
			return true;
	return false;
}

bool secrets_in_header(struct str name)
{
	return !any_of(name, str_eq_nocase,
		       "accept accept-encoding accept-language cache-control connection "
		       "content-type host user-agent");
}
