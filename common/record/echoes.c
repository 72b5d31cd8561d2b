#include "record/echoes.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/said.h"
#include "base/secrets.h"

/* A shorter one is hidden only as a whole word. */
enum { LONG_SECRET = 8 };

static void add_secret(void *context, struct str secret)
{
	static const char special[] = "&<>\"'";
	static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
	struct echoes *echoes = context;
	struct buf in_xml = {0};

	for (size_t i = 0; i < secret.size; i++) {
		const char *at = strchr(special, secret.data[i]);

		buf_add(&in_xml,
			at ? str_of(entities[at - special]) : (struct str){secret.data + i, 1});
	}
	LIST_PUSH(echoes->secrets, str_keep(secret));
	if (in_xml.size > secret.size)
		LIST_PUSH(echoes->secrets, str_keep(buf_str(&in_xml)));
	buf_free(&in_xml);
}

static int longest_first(const void *a, const void *b)
{
	return COMPARE(((const struct str *)b)->size, ((const struct str *)a)->size);
}

void echoes_find(struct echoes *echoes, struct words command, struct words settings)
{
	/* At the start of a command, K=V is a variable. */
	secrets_find_in_words(settings, add_secret, echoes);
	secrets_find_in_words(command, add_secret, echoes);
	sort_array(echoes->secrets.items, echoes->secrets.count, sizeof(struct str), longest_first);
}

void echoes_free(struct echoes *echoes)
{
	free(echoes->secrets.items);
}

/* A variable may also hold a path or the name of a function, and these must stay. */
static bool is_unmistakable(struct str secret)
{
	bool has_digit = false;

	for (size_t i = 0; i < secret.size; i++)
		has_digit |= is_digit(secret.data[i]);
	return has_digit && secret.data[0] != '/' && secrets_look_random(secret);
}

/* Where `secret` next stands in `text`, from `at` on; or else the end of the text. */
static const char *next_echo(struct str text, const char *at, struct str secret)
{
	const char *end = text.data + text.size;

	for (; (at = str_find(str_between(at, end), secret)); at++)
		if (secret.size >= LONG_SECRET ||
		    ((at == text.data || !is_alphanumeric(at[-1])) &&
		     (at + secret.size == end || !is_alphanumeric(at[secret.size]))))
			return at;
	return end;
}

void echoes_add(const struct echoes *echoes, struct buf *to, struct str text, enum echo_place place)
{
	const struct str *secrets = echoes->secrets.items;
	const char **next = (const char **)xcalloc(echoes->secrets.count + 1, sizeof(*next));
	const char *end = text.data + text.size;

	for (size_t i = 0; i < echoes->secrets.count; i++)
		next[i] = place == ECHO_IN_XML && !is_unmistakable(secrets[i])
				  ? end
				  : next_echo(text, text.data, secrets[i]);
	for (const char *at = text.data; at < end;) {
		struct str first = {end, 0};

		for (size_t i = 0; i < echoes->secrets.count; i++) {
			if (next[i] < at)
				next[i] = next_echo(text, at, secrets[i]);
			if (next[i] < first.data)
				first = (struct str){next[i], secrets[i].size};
		}
		buf_add(to, str_between(at, first.data));
		if (first.size)
			buf_add(to, STR(REDACTED));
		at = first.data + first.size;
	}
	free((void *)next);
}

bool echoes_write(const struct echoes *echoes, int fd, struct str text, enum echo_place place)
{
	struct buf masked = {0};

	echoes_add(echoes, &masked, text, place);

	bool written = write_all(fd, buf_str(&masked));

	buf_free(&masked);
	return written;
}

bool echoes_copy(const struct echoes *echoes, int from, int to, enum echo_place place)
{
	enum { BLOCK = 1024 * 1024 };
	uint64_t size = said_size(from);
	struct buf block = {0};
	bool written = true;

	for (uint64_t done = 0; done < size && written; done += block.size) {
		size_t wanted = size - done < BLOCK ? size - done : BLOCK;

		block.size = 0;
		said_add_part(&block, from, done, wanted);

		/* A block ends where no credential can be cut in two. */
		const char *last =
			str_find_last(buf_str(&block), place == ECHO_IN_XML ? STR(">") : STR("\n"));

		if (last && done + wanted < size)
			buf_commit(&block, last + 1);
		written = block.size && echoes_write(echoes, to, buf_str(&block), place);
	}
	buf_free(&block);
	return written;
}
