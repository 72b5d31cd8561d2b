/*
 * Writes a made-up export of an interval table of any size: signposts, or GPU intervals that
 * overlap and are slightly out of order. Standard error gets the true figures, as xt-summary names
 * them.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/options.h"
#include "base/program.h"

enum kind { SIGNPOSTS = 1, GPU };
enum { NAMES = 40, STEP_NS = 1000000 };
/* The ids of the values that rows share. Those of the names follow. */
enum { LANE = 1, CATEGORY, SUBSYSTEM, PROCESS, PID, THREAD, TID, FIRST_NAME };

static const struct command command = {"generate_table", "", "Write a made-up interval table.",
				       "generate_table --megabytes 1000 >signposts.xml"};

struct options {
	struct optional_number megabytes;
	struct optional_number rows;
	int kind;
};

static const struct option option_table[] = {
	{"megabytes", "N", OPTION_NUMBER, offsetof(struct options, megabytes), "stop at this size"},
	{"rows", "N", OPTION_NUMBER, offsetof(struct options, rows), "stop at this many rows"},
	{"kind", "signposts|gpu", OPTION_CHOICE, offsetof(struct options, kind), "the table"},
	{0},
};

static void add_schema(enum kind kind)
{
	const char *const columns[][2] = {
		{"start", "start-time"},
		{"duration", "duration"},
		{kind == GPU ? "channel-name" : "name", "string"},
		{"layout-qualifier", "layout-id"},
		{"category", "category"},
		{kind == GPU ? "event-label" : "subsystem", "subsystem"},
		{"process", "process"},
		{"start-thread", "thread"},
		{"end-process", "process"},
		{"end-thread", "thread"},
		{"identifier", "os-signpost-identifier"},
		{"start-message", "os-log-metadata"},
		{"end-message", "os-log-metadata"},
	};

	buf_printf(&output,
		   "<?xml version=\"1.0\"?>\n<trace-query-result>\n"
		   "<node xpath='//trace-toc[1]/run[1]/data[1]/table[1]'><schema name=\"%s\">",
		   kind == GPU ? "metal-gpu-intervals" : "OSSignpostIntervals");
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		buf_printf(
			&output,
			"<col><mnemonic>%s</mnemonic><engineering-type>%s</engineering-type></col>",
			columns[i][0], columns[i][1]);
	buf_add(&output, STR("</schema>"));
}

static void add_shared(bool first)
{
	if (first)
		buf_printf(&output,
			   "<layout-id id=\"%d\" fmt=\"0\">0</layout-id>"
			   "<category id=\"%d\" fmt=\"Work\">Work</category>"
			   "<subsystem id=\"%d\" fmt=\"org.example\">org.example</subsystem>"
			   "<process id=\"%d\" fmt=\"app (42)\"><pid id=\"%d\" "
			   "fmt=\"42\">42</pid></process>"
			   "<thread id=\"%d\" fmt=\"Main Thread 0x7 (app, pid: 42)\">"
			   "<tid id=\"%d\" fmt=\"0x7\">7</tid><process ref=\"%d\"/></thread>",
			   LANE, CATEGORY, SUBSYSTEM, PROCESS, PID, THREAD, TID, PROCESS);
	else
		buf_add(&output,
			STR("<layout-id ref=\"1\"/><category ref=\"2\"/><subsystem ref=\"3\"/>"
			    "<process ref=\"4\"/><thread ref=\"6\"/>"));
	buf_add(&output, STR("<process ref=\"4\"/><thread ref=\"6\"/>"));
}

static void add_row(uint64_t row, uint64_t start, uint64_t duration)
{
	uint64_t id = FIRST_NAME + NAMES + 3 * row;
	uint64_t name = row < NAMES ? row : hash_mix(2, row) % NAMES;

	buf_printf(&output,
		   "<row><start-time id=\"%" PRIu64 "\" fmt=\"%02" PRIu64 ":%02" PRIu64
		   ".%03" PRIu64 ".%03" PRIu64 "\">%" PRIu64 "</start-time><duration id=\"%" PRIu64
		   "\" fmt=\"%" PRIu64 ".00 µs\">%" PRIu64 "</duration>",
		   id, start / 60000000000, start / 1000000000 % 60, start / 1000000 % 1000,
		   start / 1000 % 1000, start, id + 1, duration / 1000, duration);
	if (row < NAMES)
		buf_printf(&output,
			   "<string id=\"%" PRIu64 "\" fmt=\"Step %" PRIu64 "\">Step %" PRIu64
			   "</string>",
			   FIRST_NAME + name, name, name);
	else
		buf_printf(&output, "<string ref=\"%" PRIu64 "\"/>", FIRST_NAME + name);
	add_shared(row == 0);
	buf_printf(&output,
		   "<os-signpost-identifier id=\"%" PRIu64 "\" fmt=\"0x%" PRIx64 "\">%" PRIu64
		   "</os-signpost-identifier><sentinel/><sentinel/></row>\n",
		   id + 2, row, row);
}

int main(int argc, char **argv)
{
	struct options options = {.megabytes.value = 1000};
	const struct option_group groups[] = {{option_table, &options}, {0}};
	uint64_t bytes = 0;
	uint64_t rows = 0;
	uint64_t busy = 0;
	uint64_t last = 0;

	options_parse(&command, groups, argc, argv);
	add_schema((enum kind)options.kind);
	for (; options.rows.given ? rows < options.rows.value
				  : bytes < options.megabytes.value * 1000000;
	     rows++) {
		/* The second of each pair starts earlier and ends later. */
		bool second = rows % 2;
		uint64_t duration =
			second ? last + 500 : 1000 + (hash_mix(1, rows) % 900000 >> rows / 2 % 7);
		size_t before = output.size;

		add_row(rows, rows / 2 * STEP_NS + (second ? 0 : 100), duration);
		busy += second ? duration - last : duration;
		last = duration;
		bytes += output.size - before;
		output_step();
	}
	buf_add(&output, STR("</node></trace-query-result>\n"));
	if (options.kind == GPU)
		fprintf(stderr, "gpu_busy_ms\t%.3f\n", (double)busy / 1e6);
	else
		fprintf(stderr, "interval_count\t%" PRIu64 "\n", rows);
	return finish(STATUS_OK);
}
