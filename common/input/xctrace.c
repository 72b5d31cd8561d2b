#include "input/xctrace.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/program.h"
#include "base/said.h"
#include "base/utf8.h"
#include "table/escape.h"

enum {
	MOST_TRIES = 4,
	HEAD_BYTES = 600,
	XCRUN_HAS_NO_SUCH_TOOL = 72,
};

const char NEEDS_XCODE[] =
	"xctrace needs Xcode, and the Command Line Tools are not enough (select Xcode with `sudo "
	"xcode-select -s /Applications/Xcode.app`, or set DEVELOPER_DIR)";

static const struct known_message {
	const char *text;
	enum error_kind kind;
	const char *meaning;
} KNOWN_MESSAGES[] = {
	{"requires Xcode", ERROR_UNSUPPORTED, NEEDS_XCODE},
	{"unable to find utility", ERROR_UNSUPPORTED, NEEDS_XCODE},
	{"invalid active developer path", ERROR_UNSUPPORTED, NEEDS_XCODE},
	{"No developer tools were found", ERROR_UNSUPPORTED, NEEDS_XCODE},
	{"Missing Template", ERROR_PLAIN,
	 "the recording was stopped before xctrace had saved it; record again, and let it finish "
	 "or give it a --time-limit"},
	{"run data is missing", ERROR_PLAIN,
	 "the recording failed and holds no data; record again, and read xctrace's run issues"},
	{"XQueryError", ERROR_PLAIN,
	 "xctrace did not accept the query for that table; see what there is with xt-export --toc"},
	{"No space left on device", ERROR_PLAIN,
	 "the disk has no room for the export; set TMPDIR to a folder that has"},
};

/* Both of the child's outputs go to files: it may flood either, and rows cannot be taken back. */
struct attempt {
	int out;
	int errors;
	int status;
};

static bool holds_xml(int fd)
{
	struct buf head = {0};

	said_add_part(&head, fd, 0, HEAD_BYTES);

	bool is_xml = str_starts(str_trim(without_bom(buf_str(&head))), "<");

	buf_free(&head);
	return is_xml;
}

static const struct known_message *find_known(struct str said)
{
	for (size_t i = 0; i < COUNT_OF(KNOWN_MESSAGES); i++)
		if (str_contains_nocase(said, str_of(KNOWN_MESSAGES[i].text)))
			return &KNOWN_MESSAGES[i];
	return NULL;
}

bool xctrace_lacks_xcode(int status, struct str said)
{
	const struct known_message *known = find_known(said);

	return (known && known->kind == ERROR_UNSUPPORTED) ||
	       (WIFEXITED(status) && WEXITSTATUS(status) == XCRUN_HAS_NO_SUCH_TOOL);
}

const char *xctrace_chosen(void)
{
	const char *chosen = getenv("XCTRACE");

	return chosen && *chosen ? chosen : NULL;
}

struct words xctrace_words(void)
{
	struct words argv = {0};

	if (!xctrace_chosen())
		words_add(&argv, "xcrun");
	words_add(&argv, xctrace_chosen() ? xctrace_chosen() : "xctrace");
	return argv;
}

/* Other signals were sent on purpose, or come from a limit that the next try would meet too. */
static bool crashed(int status)
{
	static const int FINAL[] = {SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM, SIGXCPU, SIGXFSZ};

	if (!WIFSIGNALED(status))
		return false;
	for (size_t i = 0; i < COUNT_OF(FINAL); i++)
		if (WTERMSIG(status) == FINAL[i])
			return false;
	return true;
}

static void add_ending(struct buf *to, const struct attempt *attempt)
{
	int status = attempt->status;

	buf_add(to, STR("xctrace "));
	if (crashed(status))
		buf_printf(to,
			   "crashed %d times, last with signal %d (%s); try again, or with another "
			   "Xcode",
			   MOST_TRIES, WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (status)
		child_add_ending(to, status);
	else
		buf_printf(to, "exported %s; check that the recording opens in Instruments",
			   said_size(attempt->out) ? "no XML" : "nothing");
}

static void explain(const struct attempt *attempt, struct error *error)
{
	struct buf said = {0};
	struct buf message = {0};

	said_add_tail(&said, attempt->errors);
	if (!holds_xml(attempt->out))
		said_add_tail(&said, attempt->out);

	const struct known_message *known = find_known(buf_str(&said));

	if (xctrace_lacks_xcode(attempt->status, buf_str(&said))) {
		fail_unsupported(error, "%s", NEEDS_XCODE);
	} else {
		if (known)
			buf_add(&message, str_of(known->meaning));
		else
			add_ending(&message, attempt);
		said_add_last_lines(&message, "xctrace", str_trim(buf_str(&said)));
		fail(error, "%s", buf_cstr(&message));
	}
	buf_free(&said);
	buf_free(&message);
}

static void attempt_close(struct attempt *attempt)
{
	if (attempt->out >= 0)
		close(attempt->out);
	if (attempt->errors >= 0)
		close(attempt->errors);
	attempt->out = attempt->errors = -1;
}

/* False if xctrace did not start. New files each time keep a crashed try's rows out. */
static bool attempt_run(struct attempt *attempt, const char *input, const char *xpath,
			struct error *error)
{
	const char *chosen = xctrace_chosen();
	const char *rest[] = {"export", "--input", input, xpath ? "--xpath" : "--toc", xpath, NULL};
	struct words argv = xctrace_words();

	for (size_t i = 0; i < COUNT_OF(rest); i++)
		words_add(&argv, rest[i]);
	attempt_close(attempt);
	attempt->out = temp_file_open(error);
	attempt->errors = temp_file_open(error);
	if (attempt->out < 0 || attempt->errors < 0)
		return false;

	pid_t child = child_start(argv.items, CHILD_NULL, attempt->out, attempt->errors);

	if (child < 0 && chosen)
		return fail_unsupported(error, "cannot run XCTRACE=%s (%s)", chosen,
					strerror(errno));
	if (child < 0)
		return fail_unsupported(error, "there is no xctrace on this machine");
	attempt->status = child_wait(child);
	return true;
}

int xctrace_export(const char *trace, const char *xpath, struct error *error)
{
	char *input = path_as_operand(str_of(trace), "");
	struct attempt attempt = {.out = -1, .errors = -1};
	bool ran = attempt_run(&attempt, input, xpath, error);
	int export = -1;

	for (int tries = 1; ran && crashed(attempt.status) && tries < MOST_TRIES; tries++) {
		note("%s: xctrace crashed with signal %d; trying again", trace,
		     WTERMSIG(attempt.status));
		ran = attempt_run(&attempt, input, xpath, error);
	}
	if (ran && attempt.status == 0 && holds_xml(attempt.out)) {
		export = attempt.out;
		attempt.out = -1;
		lseek(export, 0, SEEK_SET);
	} else if (ran) {
		explain(&attempt, error);
	}
	attempt_close(&attempt);
	free(input);
	return export;
}

/* XPath 1.0 has no escapes, so a text with a double quote has to be put together from parts. */
static void add_literal(struct buf *to, struct str stream_text)
{
	struct buf raw = {0};

	unescape_add(&raw, stream_text);

	bool in_parts = str_find(buf_str(&raw), STR("\"")) != NULL;

	buf_add(to, in_parts ? STR("concat(\"") : STR("\""));
	for (size_t i = 0; i < raw.size; i++)
		if (raw.data[i] == '"')
			buf_add(to, STR("\",'\"',\""));
		else
			buf_add_char(to, raw.data[i]);
	buf_add(to, in_parts ? STR("\")") : STR("\""));
	buf_free(&raw);
}

static void add_step(struct buf *to, const char *path, const char *attribute, struct str value)
{
	buf_printf(to, "/%s[@%s=", path, attribute);
	add_literal(to, value);
	buf_add_char(to, ']');
}

char *xctrace_xpath(uint64_t run, const struct toc_table *table)
{
	struct buf xpath = {0};

	if (run)
		buf_printf(&xpath, "/trace-toc/run[@number=\"%" PRIu64 "\"]", run);
	else
		buf_add(&xpath, STR("/trace-toc/run[last()]"));
	if (table->track.size) {
		add_step(&xpath, "tracks/track", "name", table->track);
		add_step(&xpath, "details/detail", "name", table->detail);
	} else {
		add_step(&xpath, "data/table", "schema", table->schema);
	}
	return buf_cstr(&xpath);
}

static void add_option(struct buf *to, const char *name, const char *value)
{
	buf_printf(to, " %s ", name);
	shell_quote(to, str_of(value));
}

char *xctrace_command(const char *trace, const char *xpath)
{
	struct buf command = {0};
	struct str name = path_base(str_of(trace));

	if (str_ends(name, ".trace"))
		name.size -= strlen(".trace");

	char *input = path_as_operand(str_of(trace), "");
	char *saved = path_as_operand(name, xpath ? ".xml" : "-toc.xml");

	buf_add(&command, STR("xcrun xctrace export"));
	add_option(&command, "--input", input);
	if (xpath)
		add_option(&command, "--xpath", xpath);
	else
		buf_add(&command, STR(" --toc"));
	add_option(&command, "--output", saved);
	free(input);
	free(saved);
	return buf_cstr(&command);
}
