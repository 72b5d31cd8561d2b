#include "run/poll_secrets.h"

#include <ctype.h>
#include <curl/curl.h>

#include "base/number.h"
#include "base/program.h"

enum { LONG_SECRET = 8 };

static const char *const secret_name_parts[] = {"auth", "code",	  "cred",    "jwt", "key",  "pass",
						"pw",	"secret", "session", "sig", "token"};
static const char *const public_headers[] = {"accept",	      "accept-encoding", "accept-language",
					     "cache-control", "connection",	 "content-type",
					     "host",	      "user-agent"};

static int longest_first(const void *a, const void *b)
{
	return COMPARE(((const struct str *)b)->size, ((const struct str *)a)->size);
}

static void add(struct secrets *secrets, struct str text)
{
	/* The 2 of "X-Version: 2" guards nothing, and a counter would pass through it. */
	if (!text.size || (text.size < 4 && is_plain_number(text)))
		return;
	text.data = arena_copy(&secrets->texts, text.data, text.size);
	LIST_PUSH(secrets->list, text);
	sort_array(secrets->list.items, secrets->list.count, sizeof(text), longest_first);
}

static void add_decoded(struct buf *to, struct str text)
{
	int size = 0;
	char *decoded = curl_easy_unescape(NULL, text.size ? text.data : "", (int)text.size, &size);

	if (!decoded)
		die_out_of_memory();
	buf_add_bytes(to, decoded, (size_t)size);
	curl_free(decoded);
}

/* A server may echo it as it came, decoded, or decoded as a form's field. */
static void add_url_part(struct secrets *secrets, struct str text)
{
	struct buf decoded = {0};

	add(secrets, text);
	add_decoded(&decoded, text);
	add(secrets, buf_str(&decoded));
	decoded.size = 0;
	for (struct str rest = text; rest.size;) {
		add_decoded(&decoded, str_cut(&rest, '+'));
		buf_repeat(&decoded, STR(" "), rest.size ? 1 : 0);
	}
	add(secrets, buf_str(&decoded));
	buf_free(&decoded);
}

static bool looks_random(struct str text)
{
	bool digit = false, letter = false, capital = false;

	for (size_t i = 0; i < text.size; i++) {
		digit |= is_digit(text.data[i]);
		letter |= isalpha((unsigned char)text.data[i]) != 0;
		capital |= isupper((unsigned char)text.data[i]) != 0;
	}
	/* Names such as "worker01" come back as keys, and must stay apart. */
	if (text.size < 2 * (size_t)LONG_SECRET)
		return text.size >= LONG_SECRET && digit && capital;
	return capital || (digit && letter);
}

/* As in the header that curl makes of a login, without the padding. */
static void add_base64(struct secrets *secrets, struct str text)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	struct buf coded = {0};

	for (size_t bit = 0; bit < text.size * 8; bit += 6) {
		const uint8_t *at = (const uint8_t *)text.data + bit / 8;
		unsigned pair = (unsigned)at[0] << 8 | (bit / 8 + 1 < text.size ? at[1] : 0U);

		buf_add_char(&coded, digits[pair >> (10 - bit % 8) & 63]);
	}
	add(secrets, buf_str(&coded));
	buf_free(&coded);
}

void secrets_add_login(struct secrets *secrets, struct str user, struct str password)
{
	struct buf login = {0};

	if (!user.size && !password.size)
		return;
	if (!password.size || looks_random(user))
		add_url_part(secrets, user);
	add_url_part(secrets, password);
	add_decoded(&login, user);
	buf_add_char(&login, ':');
	add_decoded(&login, password);
	add(secrets, buf_str(&login));
	add_base64(secrets, buf_str(&login));
	buf_free(&login);
}

void secrets_add_query(struct secrets *secrets, struct str query)
{
	while (query.size) {
		struct str pair = str_cut(&query, '&'), value = pair;
		struct str name = str_cut(&value, '=');
		bool secret = looks_random(value);

		for (size_t i = 0; i < COUNT_OF(secret_name_parts); i++)
			secret |= str_contains_nocase(name, str_of(secret_name_parts[i]));
		if (secret)
			add_url_part(secrets, value);
		if (value.size || looks_random(name))
			add_url_part(secrets, pair);
	}
}

void secrets_add_header(struct secrets *secrets, struct str name, struct str value)
{
	for (size_t i = 0; i < COUNT_OF(public_headers); i++)
		if (str_eq_nocase(name, str_of(public_headers[i])))
			return;
	add(secrets, value);
	if (str_eq_nocase(name, STR("cookie"))) {
		while (value.size) {
			struct str cookie = str_cut(&value, ';');

			str_cut(&cookie, '=');
			add_url_part(secrets, str_trim(cookie));
		}
	} else {
		/* What follows a word such as "Bearer". */
		str_cut(&value, ' ');
		add(secrets, str_trim(value));
	}
}

void secrets_free(struct secrets *secrets)
{
	free(secrets->list.items);
	arena_free(&secrets->texts);
}

static bool is_in_word(struct str text, size_t at)
{
	return at < text.size &&
	       (isalnum((unsigned char)text.data[at]) ||
		(text.data[at] == '.' && at + 1 < text.size && is_digit(text.data[at + 1])));
}

static size_t secret_at(const struct secrets *secrets, struct str text, size_t at,
			enum secret_place place)
{
	for (size_t i = 0; i < secrets->list.count; i++) {
		struct str secret = secrets->list.items[i];

		if (secret.data[0] != text.data[at] || secret.size > text.size - at ||
		    memcmp(secret.data, text.data + at, secret.size) != 0)
			continue;
		if (secret.size >= LONG_SECRET ||
		    (place == IN_PROSE && !(at && is_in_word(text, at - 1)) &&
		     !is_in_word(text, at + secret.size)))
			return secret.size;
	}
	return 0;
}

bool secrets_hide(const struct secrets *secrets, struct buf *to, struct str text,
		  enum secret_place place)
{
	bool found = false;

	for (size_t at = 0; at < text.size;) {
		size_t size = secret_at(secrets, text, at, place);

		buf_add(to, size ? STR(REDACTED) : (struct str){text.data + at, 1});
		found |= size > 0;
		at += size ? size : 1;
	}
	return found;
}
