#include <errno.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/number.h"
#include "base/options.h"
#include "base/program.h"
#include "base/rule_lines.h"
#include "poll/lines.h"
#include "record/new_run.h"
#include "table/unit.h"

static const struct command command = {
	"xt-poll",
	"NAME=URL...",
	"Snapshot JSON endpoints at a fixed interval, one line of NDJSON for each tick.",
	"xt-poll -d 70s status=http://localhost:8080/status > snapshots.ndjson\n"
	"xt-poll --interval 500ms --format table queue=http://localhost:8080/queue\n"
	"xt-poll -o runs/sync --header @token.txt - < endpoints.txt",
};

enum { FORMAT_JSON = 1, FORMAT_TABLE };

struct options {
	struct optional_number interval;
	struct optional_number duration;
	struct optional_number timeout;
	const char *max_size;
	struct words headers;
	int format;
	bool json;
	const char *output;
	const char *label;
	bool force;
	bool dry_run;
};

static const struct option option_table[] = {
	{"interval", "TIME", OPTION_DURATION, offsetof(struct options, interval),
	 "from one tick to the next (default 1s)"},
	{"duration", "TIME", OPTION_DURATION, offsetof(struct options, duration),
	 "how long to poll (default: until stopped)", 'd'},
	{"timeout", "TIME", OPTION_DURATION, offsetof(struct options, timeout),
	 "the limit of a request (default 90% of the interval)"},
	{"max-size", "SIZE", OPTION_TEXT, offsetof(struct options, max_size),
	 "the limit of a body (default 1MiB)"},
	{"header", "TEXT", OPTION_WORDS, offsetof(struct options, headers),
	 "send 'Name: value', or the lines of @FILE, to every endpoint"},
	{"format", "json|table", OPTION_CHOICE, offsetof(struct options, format),
	 "NDJSON (default), or a log for reading"},
	{"json", NULL, OPTION_FLAG, offsetof(struct options, json), "short for --format json"},
	{"output", "DIR", OPTION_TEXT, offsetof(struct options, output),
	 "make a run directory of the snapshots, and print its path", 'o'},
	{"label", "TEXT", OPTION_TEXT, offsetof(struct options, label), "describe that run"},
	{"force", NULL, OPTION_FLAG, offsetof(struct options, force),
	 "replace a run directory that exists", 'f'},
	{"dry-run", NULL, OPTION_FLAG, offsetof(struct options, dry_run),
	 "check the endpoints' spelling, and fetch nothing"},
	{0},
};

static struct poll_plan plan_of(const struct options *options)
{
	struct poll_plan plan = {
		.interval_ns = options->interval.given ? options->interval.value : NS_PER_SECOND,
		.duration_ns = options->duration.given ? options->duration.value : UINT64_MAX};
	struct str size = str_of(options->max_size ? options->max_size : "1MiB");
	struct scale scale = scale_of_unit(cut_unit(&size));

	if (plan.interval_ns < NS_PER_MS)
		die("--interval must be at least 1ms");
	plan.timeout_ns =
		options->timeout.given ? options->timeout.value : plan.interval_ns / 10 * 9;
	if (!plan.timeout_ns || plan.timeout_ns >= plan.interval_ns)
		die("--timeout must be above 0 and below the interval; raise --interval for a slow "
		    "server");
	if (scale.dimension != DIMENSION_SIZE ||
	    !parse_scaled(size, scale.factor, &plan.max_bytes) || !plan.max_bytes)
		die("--max-size takes a size with a unit, such as 500kB or 4MiB, not '%s'",
		    options->max_size);
	return plan;
}

static bool take_endpoint(void *poller, struct str line, struct error *error)
{
	return poller_add_endpoint(poller, line, error);
}

static bool take_header(void *poller, struct str line, struct error *error)
{
	return poller_add_header(poller, line, error);
}

static void read_lines(const char *path, rule_taker *take, struct poller *poller, const char *what)
{
	struct error error = {0};

	if (!rule_lines_read(path, take, poller, &error) &&
	    str_ends(str_of(error.message), "no rules"))
		die("%s: it has no %s line", path, what);
	die_on(&error);
}

/* A faulty one is named by its place, as its text may hold credentials. */
static void add_requests(struct poller *poller, struct words endpoints, struct words headers)
{
	struct error error = {0};

	if (!endpoints.count)
		die("name an endpoint, as in status=http://localhost:8080/status");
	for (size_t i = 0; i < endpoints.count; i++) {
		if (strcmp(endpoints.items[i], "-") == 0)
			read_lines("-", take_endpoint, poller, "NAME=URL");
		else if (!poller_add_endpoint(poller, str_of(endpoints.items[i]), &error))
			error_prefix(&error, "endpoint %zu", i + 1);
		die_on(&error);
	}
	for (size_t i = 0; i < headers.count; i++) {
		if (headers.items[i][0] == '@')
			read_lines(headers.items[i] + 1, take_header, poller, "header");
		else if (!poller_add_header(poller, str_of(headers.items[i]), &error))
			error_prefix(&error, "header %zu", i + 1);
		die_on(&error);
	}
}

static void poll_to_output(struct poller *poller, const struct options *options)
{
	for (struct snapshot snapshot; poller_next(poller, &snapshot);) {
		if (options->format == FORMAT_TABLE)
			snapshot_add_log(&output, &snapshot);
		else
			snapshot_add_json(&output, &snapshot);
		output_flush();
	}
}

static void poll_to_run(struct poller *poller, const struct options *options)
{
	struct error error = {0};
	struct new_run *run =
		new_run_begin(options->output, options->label, options->force, &error);

	if (!run)
		die("%s", error.message);

	int file = new_run_create(run, RUN_SNAPSHOTS, &error);
	struct buf lines = {0};
	bool answered = false;

	die_on(&error);
	/* Saved first, so that the directory is of use even if this program is killed. */
	new_run_set_text(run, "snapshots", RUN_SNAPSHOTS);
	new_run_save(run, &error);
	die_on(&error);
	for (struct snapshot snapshot; poller_next(poller, &snapshot); lines.size = 0) {
		snapshot_add_json(&lines, &snapshot);
		if (!write_all(file, buf_str(&lines)))
			die("%s: cannot write the snapshots: %s", run->folder, strerror(errno));
		for (size_t i = 0; i < snapshot.count; i++)
			answered |= !snapshot.answers[i].error.message;
		lines.size = 0;
		if (options->format == FORMAT_TABLE)
			snapshot_add_log(&lines, &snapshot);
		write_all(STDERR_FILENO, buf_str(&lines));
	}
	close(file);
	buf_free(&lines);
	if (!answered && run->replaced) {
		new_run_discard(run);
		die("%s: kept as it was, since no request succeeded; poll without -o to see why",
		    run->path);
	}
	if (!answered)
		note("%s: no request succeeded; " RUN_SNAPSHOTS " has the causes", run->path);
	new_run_commit(run, &error);
	die_on(&error);
	buf_printf(&output, "%s\n", run->path);
	new_run_free(run);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options}, {0}};
	struct words endpoints = options_parse(&command, groups, argc, argv);

	if (!options.output && (options.label || options.force))
		die("--label and -f are about the run directory; add -o DIR");
	if (options.json && options.format == FORMAT_TABLE)
		die("--json and --format table contradict each other");

	struct poller *poller = poller_new(plan_of(&options));

	add_requests(poller, endpoints, options.headers);
	poller_stop_on_signals();
	if (options.output && !options.dry_run)
		poll_to_run(poller, &options);
	else if (!options.dry_run)
		poll_to_output(poller, &options);
	poller_free(poller);
	return finish(STATUS_OK);
}
