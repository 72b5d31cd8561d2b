/* Credentials in URLs. */
#include "base/secret_marks.h"

void mark_login(struct marked in, struct str login)
{
	struct str password = login, user = str_cut(&password, ':');

	hide(in, password);
	if (secrets_in_user(user, password))
		hide(in, user);
}

/* Whether the "@" at `sign` belongs to the path or query of a URL that has `host` and `port`. */
static bool is_past_host(struct str scheme, struct str host, struct str port, struct str url,
			 const char *sign)
{
	struct str query = str_between(url.data, sign);
	struct str after = until(str_between(sign + 1, url.data + url.size), "/_");
	size_t dots = 0;

	if (!is_plain_number(port))
		return sign[-1] == '/' && str_ends(scheme, "webpack");
	str_cut(&query, '?');
	if (str_find(query, STR("=")))
		return true;
	for (size_t i = 0; i < after.size; i++)
		dots += after.data[i] == '.';

	bool is_version = after.size && is_digit(after.data[0]) && dots < 3;

	return any_of(scheme, ends_with_nocase, "http https") &&
	       (sign[-1] == '/' || is_version || str_is(host, "localhost") ||
		str_find(host, STR(".")));
}

/* `url` is what follows "://", and `scheme` all that precedes it. */
static struct str login_of(struct str scheme, struct str url)
{
	struct str port = until(url, "/?#");
	const char *end = str_find_last(port, STR("@"));
	struct str host = str_cut(&port, ':');

	/* What seems a port may be the start of a password with a bare "/", "?" or "#". */
	if (!end && port.size && url.data[0] != '[') {
		end = str_find_last(url, STR("@"));
		if (end && is_past_host(scheme, host, port, url, end))
			end = NULL;
	}

	struct str login = str_between(url.data, end ? end : url.data);

	/* In these, a lone name before the "@" is an account or a package, and not a token. */
	if (!str_find(login, STR(":")) && !secrets_look_random(login) &&
	    any_of(scheme, ends_with_nocase, "jsr npm sftp ssh webpack"))
		login.size = 0;
	return login;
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

void mark_urls(struct marked in)
{
	const char *end = in.text.data + in.text.size, *query_end = in.text.data;
	struct str url = {in.text.data, 0};

	/* One URL can hold another. */
	for (const char *at = in.text.data; (at = str_find(str_between(at, end), STR("://")));) {
		struct str scheme = str_between(in.text.data, at);

		at += strlen("://");
		url = at < url.data + url.size ? str_between(at, url.data + url.size)
					       : until(str_between(at, end), " \t\r\n\"<>");

		const char *next = str_find(url, STR("://"));
		struct str login = login_of(scheme, next ? str_between(at, next) : url);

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

/*
 * Finds "a.js;jsessionid=X" and "a.js?token=X". A script's name keeps these when it has lost its
 * scheme and host.
 */
static void mark_parameters(struct marked in)
{
	for (struct str rest = in.text; rest.size;) {
		size_t before = until(rest, ";?#").size;
		struct str pair = str_skip(rest, before + 1), name = leading_name(pair);
		const char *sign = rest.data + before;

		rest = pair;
		if (!name.size || !str_starts(str_skip(pair, name.size), "=") ||
		    sign == in.text.data || !(is_in_name(sign[-1]) || is_one_of(sign[-1], "/]")))
			continue;
		if (*sign == ';' && !secrecy_of(name))
			continue;
		pair = until(pair, *sign == ';' ? " \t\r\n\"';?#&" : " \t\r\n\"'<>");
		rest = str_skip(rest, pair.size);
		while (is_one_of(pair.data[pair.size - 1], ");"))
			pair.size--;
		mark_query(in, pair);
	}
}

/* `urls` is the start of the text, and `query` a part that is known to be one, or is empty. */
static struct str with_urls_masked(struct buf *scratch, struct str text, struct str urls,
				   struct str query)
{
	struct marked marked = marked_new(text);

	mark_urls((struct marked){urls, marked.hidden});
	mark_parameters((struct marked){urls, marked.hidden});
	mark_query(marked, query);
	if (memchr(marked.hidden, true, text.size)) {
		scratch->size = 0;
		add_masked(scratch, marked);
		text = buf_str(scratch);
	}
	free(marked.hidden);
	return text;
}

bool secrets_may_be_in_urls(struct str text)
{
	/* Few names have a "/", and one byte is found far faster than three. */
	return text.size && (memchr(text.data, '=', text.size) ||
			     (memchr(text.data, '/', text.size) && str_find(text, STR("://"))));
}

struct str secrets_mask_urls(struct buf *scratch, struct str text)
{
	return secrets_may_be_in_urls(text)
		       ? with_urls_masked(scratch, text, without_place(text), STR(""))
		       : text;
}

struct str secrets_mask_url(struct buf *scratch, struct str url)
{
	struct str query = url;

	str_cut(&query, '?');
	/* Most URLs have no place for a credential. */
	return until(url, "?@#;").size < url.size ? with_urls_masked(scratch, url, url, query)
						  : url;
}
