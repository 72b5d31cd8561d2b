#include "poll/body.h"

#include <jansson.h>

#include "base/utf8.h"

/* A line must stay within what its readers take, and jq stops at 128 objects. */
enum { DEEPEST = 100 };

/* Takes a string, a word or a mark from valid JSON. It is empty at the end. */
static struct str next_token(struct str *rest)
{
	struct str text = str_trim(*rest);
	size_t size = text.size ? 1 : 0;

	if (size && text.data[0] == '"') {
		while (text.data[size] != '"')
			size += text.data[size] == '\\' ? 2 : 1;
		size++;
	} else if (size && !strchr("{}[],:", text.data[0])) {
		while (size < text.size && !strchr("}], \t\r\n", text.data[size]))
			size++;
	}
	*rest = str_skip(text, size);
	return (struct str){text.data, size};
}

static int depth_change(struct str token)
{
	char mark = token.data[0];

	return (mark == '{' || mark == '[') - (mark == '}' || mark == ']');
}

void body_add_string(struct buf *to, struct str text)
{
	json_t *string = json_stringn(text.size ? text.data : "", text.size);
	/* Jansson leaves the controls above ASCII as they are, and a terminal obeys them. */
	size_t flags = utf8_printable_span(text) < text.size ? JSON_ENSURE_ASCII : 0;
	char *written = json_dumps(string, JSON_ENCODE_ANY | flags);

	/* Hiding a credential that is not UTF-8 can cut a character in two. */
	buf_add(to, written ? str_of(written) : STR("\"" REDACTED "\""));
	free(written);
	json_decref(string);
}

static void add_token(struct buf *to, struct str token, bool is_key, const struct secrets *secrets,
		      struct buf *hidden)
{
	bool is_string = token.data[0] == '"';
	struct str text = is_string ? (struct str){token.data + 1, token.size - 2} : token;
	json_t *decoded = NULL;

	if (memchr(text.data, '\\', text.size)) {
		decoded =
			json_loadb(token.data, token.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
		text = (struct str){json_string_value(decoded), json_string_length(decoded)};
	}
	hidden->size = 0;
	if (secrets_hide(secrets, hidden, text,
			 is_string && !is_key ? IN_PROSE : IN_KEY_OR_NUMBER) ||
	    utf8_printable_span(token) < token.size)
		body_add_string(to, buf_str(hidden));
	else
		buf_add(to, token);
	json_decref(decoded);
}

bool body_add_compact(struct buf *to, struct str body, const struct secrets *secrets,
		      struct error *error)
{
	json_error_t problem;
	struct buf hidden = {0};
	int depth = 0;

	body = without_bom(body);
	if (!str_trim(body).size)
		return fail(error, "not JSON: the body is empty");
	if (memchr(body.data, 0, body.size))
		return fail(error, "not JSON: the body is binary");

	json_t *parsed =
		json_loadb(body.data, body.size,
			   JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);

	if (!parsed) {
		/* The rest of jansson's message quotes the body, so it is dropped. */
		char *quote = strstr(problem.text, " near ");

		if (quote)
			*quote = '\0';
		return str_starts(str_trim(body), "<")
			       ? fail(error, "not JSON: the body is HTML or XML")
			       : fail(error, "not JSON: %s in line %d", problem.text, problem.line);
	}
	json_decref(parsed);
	for (struct str token; depth <= DEEPEST && (token = next_token(&body)).size;) {
		depth += depth_change(token);
		add_token(to, token, str_starts(str_trim(body), ":"), secrets, &hidden);
	}
	buf_free(&hidden);
	return depth <= DEEPEST || fail(error, "the body is nested more than %d deep", DEEPEST);
}

void body_add_fields(struct buf *to, struct str compact)
{
	size_t starts[DEEPEST + 1]; /* of each open object's key in `path` */
	size_t depth = 0, first = to->size;
	struct buf path = {0};

	for (struct str token; (token = next_token(&compact)).size;) {
		if (str_is(token, "{") && !str_starts(compact, "}")) {
			starts[depth++] = path.size;
		} else if (depth && str_is(token, "}")) {
			depth--;
		} else if (depth && str_starts(compact, ":")) {
			path.size = starts[depth - 1];
			buf_add_item(&path, ".", (struct str){token.data + 1, token.size - 2});
		} else if (!str_is(token, ",") && !str_is(token, ":")) {
			for (int open = depth_change(token); open > 0;) {
				struct str inner = next_token(&compact);

				open += depth_change(inner);
				token.size += inner.size;
			}
			buf_printf(to, "%s%s%s%.*s", to->size > first ? "  " : "", buf_cstr(&path),
				   depth ? "=" : "", STR_ARG(token));
		}
	}
	buf_free(&path);
}
