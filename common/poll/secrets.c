#include "poll/secrets.h"

#include <ctype.h>
#include <jansson.h>

#include "base/buf.h"
#include "base/number.h"

/* The ways in which a server commonly respells a text that it was sent. */

/* The last two digits of the usual alphabet, and of that for URLs. */
#define BASE64_USUAL "+/"
#define BASE64_FOR_URLS "-_"

#define FIRST_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

/* Without padding. */
static void base64_add(struct buf *to, struct str bytes, const char *last_digits)
{
	for (size_t bit = 0; bit < bytes.size * 8; bit += 6) {
		const uint8_t *at = (const uint8_t *)bytes.data + bit / 8;
		unsigned pair = (unsigned)at[0] << 8 | (bit / 8 + 1 < bytes.size ? at[1] : 0U);
		unsigned digit = pair >> (10 - bit % 8) & 63;

		buf_add_bytes(to, digit < 62 ? &FIRST_DIGITS[digit] : &last_digits[digit - 62], 1);
	}
}

/* Of the usual alphabet, as far as the text is in it. */
static void base64_add_decoded(struct buf *to, struct str text)
{
	const struct str digits = STR(FIRST_DIGITS BASE64_USUAL);
	const char *digit;
	unsigned bits = 0;

	for (size_t i = 0;
	     i < text.size && (digit = memchr(digits.data, text.data[i], digits.size)); i++) {
		bits = (bits & 63) << 6 | (unsigned)(digit - digits.data);
		if (i % 4)
			buf_add_char(to, (char)(bits >> (6 - i % 4 * 2)));
	}
}

/* Each of these adds what the escape at the start of `text` means, and returns its size, or 0. */
typedef size_t decoder(struct buf *to, struct str text);

static size_t decode_percent(struct buf *to, struct str text)
{
	if (text.size < 3 || text.data[0] != '%' || hex_digit(text.data[1]) < 0 ||
	    hex_digit(text.data[2]) < 0)
		return 0;
	buf_add_char(to, (char)(hex_digit(text.data[1]) * 16 + hex_digit(text.data[2])));
	return 3;
}

static size_t decode_backslash(struct buf *to, struct str text)
{
	/* \", \u00e9, and a pair of surrogates. */
	static const int sizes[] = {2, 6, 12};

	for (size_t i = 0; i < COUNT_OF(sizes) && (size_t)sizes[i] <= text.size; i++) {
		char *quoted = format_new("\"%.*s\"", sizes[i], text.data);
		json_t *string = json_loads(quoted, JSON_DECODE_ANY, NULL);

		free(quoted);
		if (string) {
			buf_add(to, str_of(json_string_value(string)));
			json_decref(string);
			return (size_t)sizes[i];
		}
	}
	return 0;
}

static size_t decode_entity(struct buf *to, struct str text)
{
	static const struct {
		const char *entity;
		char meaning;
	} entities[] = {{"&amp;", '&'},	  {"&lt;", '<'},   {"&gt;", '>'},   {"&quot;", '"'},
			{"&apos;", '\''}, {"&#34;", '"'},  {"&#39;", '\''}, {"&#x27;", '\''},
			{"&#43;", '+'},	  {"&#x2F;", '/'}, {"&#x3D;", '='}};

	for (size_t i = 0; i < COUNT_OF(entities); i++)
		if (str_starts(text, entities[i].entity)) {
			buf_add_char(to, entities[i].meaning);
			return strlen(entities[i].entity);
		}
	return 0;
}

static size_t decode_any(struct buf *to, struct str text)
{
	return text.data[0] == '\\'  ? decode_backslash(to, text)
	       : text.data[0] == '&' ? decode_entity(to, text)
				     : decode_percent(to, text);
}

static void add_decoded(struct buf *to, struct str text, decoder *decode)
{
	while (text.size) {
		size_t size = decode(to, text);

		if (!size)
			buf_add_char(to, text.data[0]);
		text = str_skip(text, size ? size : 1);
	}
}

static void percent_add_decoded(struct buf *to, struct str text)
{
	add_decoded(to, text, decode_percent);
}

/* Undoes one layer of the escapes of URLs, JSON and HTML. All else is added as it is. */
static void escapes_add_decoded(struct buf *to, struct str text)
{
	add_decoded(to, text, decode_any);
}

enum { LONG_SECRET = 8, MOST_LAYERS = 3 };

static int longest_first(const void *a, const void *b)
{
	return COMPARE(((const struct str *)b)->size, ((const struct str *)a)->size);
}

static void add_spelling(struct secrets *secrets, struct str text)
{
	if (intern_add(&secrets->texts, text) < secrets->list.count)
		return;
	LIST_PUSH(secrets->list, secrets->texts.items[secrets->list.count]);
	sort_array(secrets->list.items, secrets->list.count, sizeof(text), longest_first);
	secrets->starts[(uint8_t)text.data[0]] = true;
}

/*
 * In the base64 of a longer text, a secret has one of three alignments, and its first and last
 * digits depend on its neighbours.
 */
static void add_in_base64(struct secrets *secrets, struct str text, const char *last_digits)
{
	struct buf coded = {0};

	base64_add(&coded, text, last_digits);
	add_spelling(secrets, buf_str(&coded));
	for (size_t skipped = 0; skipped < 3; skipped++) {
		struct str rest = str_skip(text, skipped);

		coded.size = 0;
		base64_add(&coded, rest, last_digits);
		coded.size = rest.size * 8 / 6;
		if (coded.size >= LONG_SECRET)
			add_spelling(secrets, buf_str(&coded));
	}
	buf_free(&coded);
}

static void add_replaced(struct buf *to, struct str text, char from, char into)
{
	for (size_t i = 0; i < text.size; i++)
		buf_add_bytes(to, text.data[i] == from ? &into : &text.data[i], 1);
}

static void add(struct secrets *secrets, struct str text)
{
	struct buf as_form = {0};

	/*
	 * The 2 of "X-Version: 2" is no secret, and hiding it would spoil any counter that reaches
	 * 2.
	 */
	if (!text.size || (text.size < 4 && is_plain_number(text)))
		return;
	add_spelling(secrets, text);
	add_replaced(&as_form, text, ' ', '+');
	add_spelling(secrets, buf_str(&as_form));
	add_in_base64(secrets, text, BASE64_USUAL);
	add_in_base64(secrets, text, BASE64_FOR_URLS);
	buf_free(&as_form);
}

/* A server may echo it as it came, decoded, or decoded as a form's field. */
static void add_url_part(struct secrets *secrets, struct str text)
{
	struct buf decoded = {0};
	struct buf spaced = {0};

	add(secrets, text);
	percent_add_decoded(&decoded, text);
	add(secrets, buf_str(&decoded));
	decoded.size = 0;
	add_replaced(&spaced, text, '+', ' ');
	percent_add_decoded(&decoded, buf_str(&spaced));
	add(secrets, buf_str(&decoded));
	buf_free(&decoded);
	buf_free(&spaced);
}

void secrets_add_login(struct secrets *secrets, struct str user, struct str password)
{
	struct buf login = {0};

	if (!user.size && !password.size)
		return;
	if (secrets_in_user(user, password))
		add_url_part(secrets, user);
	add_url_part(secrets, password);
	percent_add_decoded(&login, user);
	buf_add_char(&login, ':');
	percent_add_decoded(&login, password);
	add(secrets, buf_str(&login));
	buf_free(&login);
}

void secrets_add_query(struct secrets *secrets, struct str query)
{
	while (query.size) {
		struct str pair = str_cut(&query, '&'), value = pair;
		struct str name = str_cut(&value, '=');

		if (secrets_in_query(name, value))
			add_url_part(secrets, value);
		if (value.size || secrets_look_random(name))
			add_url_part(secrets, pair);
	}
}

static void add_basic(struct secrets *secrets, struct str coded)
{
	struct buf login = {0};

	base64_add_decoded(&login, coded);

	struct str password = buf_str(&login), user = str_cut(&password, ':');

	secrets_add_login(secrets, user, password);
	buf_free(&login);
}

void secrets_add_header(struct secrets *secrets, struct str name, struct str value)
{
	if (!secrets_in_header(name))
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
		struct str scheme = str_cut(&value, ' ');

		add(secrets, str_trim(value));
		if (str_eq_nocase(scheme, STR("basic")))
			add_basic(secrets, str_trim(value));
	}
}

void secrets_free(struct secrets *secrets)
{
	free(secrets->list.items);
	intern_free(&secrets->texts);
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
	for (size_t i = 0; secrets->starts[(uint8_t)text.data[at]] && i < secrets->list.count;
	     i++) {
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

static bool hide_spellings(const struct secrets *secrets, struct buf *to, struct str text,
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

bool secrets_hide(const struct secrets *secrets, struct buf *to, struct str text,
		  enum secret_place place)
{
	size_t start = to->size;
	bool found = hide_spellings(secrets, to, text, place);
	struct buf layer = {0};
	struct buf decoded = {0};

	if (!secrets->list.count)
		return false;
	buf_add(&layer, buf_since(to, start));
	for (int i = 0; i < MOST_LAYERS; i++) {
		decoded.size = 0;
		escapes_add_decoded(&decoded, buf_str(&layer));
		if (decoded.size == layer.size)
			break;
		layer.size = 0;
		if (hide_spellings(secrets, &layer, buf_str(&decoded), place)) {
			found = true;
			to->size = start;
			buf_add(to, buf_str(&layer));
		}
	}
	buf_free(&layer);
	buf_free(&decoded);
	return found;
}
