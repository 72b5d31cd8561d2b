#include "base/intern.h"
#include "base/program.h"
#include "record/record.h"

static const struct command command = {
	"xt-record",
	"(-p PID|NAME | --all | -- COMMAND...)",
	"Record with xctrace, sample or perf into a run directory, and print its path.",
	"xt-flame \"$(xt-record -- ./app)\" > app.svg\n"
	"xt-record -t alloc -d 30s --label before -p MyApp\n"
	"xt-record -d 60s -p server --poll status=http://localhost:8080/status -o runs/load\n"
	"xt-record -t power --device 'My iPhone' -d 2m -p MyApp",
};

struct options {
	struct record_request request;
	bool dry_run;
};

#define AT(member) offsetof(struct options, request.member)

static const struct option option_table[] = {
	{"attach", "PROCESS", OPTION_TEXT, AT(attach), "record the process of this id or name",
	 'p'},
	{"all", NULL, OPTION_FLAG, AT(all), "record every process"},
	{"template", "NAME", OPTION_TEXT, AT(template_name),
	 "time, alloc, leaks, sys, ..., a full name or a file (time)", 't'},
	{"duration", "TIME", OPTION_DURATION, AT(duration), "stop after this long", 'd'},
	{"output", "DIR", OPTION_TEXT, AT(output), "the run directory (named by time and label)",
	 'o'},
	{"label", "TEXT", OPTION_TEXT, AT(label), "describe the run"},
	{"force", NULL, OPTION_FLAG, AT(force), "replace an earlier run, once this one is good",
	 'f'},
	{"with", "xctrace|sample|perf", OPTION_CHOICE, AT(with), "the recorder (this machine's)"},
	{"device", "NAME", OPTION_TEXT, AT(device), "record on the device of this name or UDID"},
	{"env", "K=V", OPTION_WORDS, AT(settings), "set a variable for the command"},
	{"target-stdout", "FILE", OPTION_TEXT, AT(target_stdout),
	 "send the command's output there (standard error)"},
	{"stop-existing", NULL, OPTION_FLAG, AT(stop_existing),
	 "first end your processes of the same executable"},
	{"freq", "N", OPTION_NUMBER, AT(frequency), "samples per second, for perf and sample"},
	{"call-graph", "fp|dwarf", OPTION_CHOICE, AT(call_graph), "how perf finds callers"},
	{"poll", "NAME=URL", OPTION_WORDS, AT(endpoints), "take snapshots of this JSON endpoint"},
	{"interval", "TIME", OPTION_DURATION, AT(poll_interval), "between snapshots (1s)"},
	{"start-timeout", "TIME", OPTION_DURATION, AT(start_timeout),
	 "give up on a recorder that has not begun (45s)"},
	{"dry-run", NULL, OPTION_FLAG, offsetof(struct options, dry_run),
	 "print the recorder's command, and do nothing"},
	{0},
};

/* They may hold passwords, and ps shows a program's arguments as they now are in its memory. */
static void hide_from_ps(struct words words)
{
	for (size_t i = 0; i < words.count; i++) {
		char *argument = (char *)words.items[i];

		words.items[i] = str_keep(str_of(argument)).data;
		for (char *at = strchr(argument, '='); at && *++at;)
			*at = '*';
	}
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options}, {0}};
	struct error error = {0};
	struct words words = options_parse(&command, groups, argc, argv);

	/* In "xt-record ./app -f", the option may be meant for either. */
	if (words.count && words.items[0] != argv[(size_t)argc - words.count])
		die("put the options first, then -- and the command");
	options.request.command = words;
	hide_from_ps(options.request.endpoints);
	hide_from_ps(options.request.settings);
	if (options.dry_run) {
		record_dry_run(&options.request, &output, &error);
	} else {
		char *path = record(&options.request, &error);

		if (path)
			buf_printf(&output, "%s\n", path);
		free(path);
	}
	die_on(&error);
	return finish(STATUS_OK);
}
