/* The section on the run itself: what it was, how it was recorded, and its files. */
#include <sys/stat.h>

#include "base/child.h"
#include "base/date.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/program.h"
#include "base/secrets.h"
#include "report/dir.h"
#include "report/report.h"
#include "report/text.h"
#include "table/escape.h"

static const struct {
	const char *name;
	const char *key;    /* of the metadata, which comes first */
	enum toc_fact fact; /* or TOC_FACTS */
} facts[] = {
	{"Label", "label", TOC_FACTS},
	{"Target", "target", TOC_TARGET},
	{"Recorder", "recorder", TOC_FACTS},
	{"Template", "template", TOC_TEMPLATE},
	{"Instruments", NULL, TOC_INSTRUMENTS},
	{"Device", "device", TOC_DEVICE},
	{"System", "os", TOC_OS},
	{"Ended by", NULL, TOC_END_REASON},
};

struct str report_metadata(const struct report *report, const char *key)
{
	struct buf masked = {0};

	if (report->run_dir && key)
		secrets_mask_prose(&masked, str_of(run_dir_text(report->run_dir, key)));

	struct str kept = str_keep(buf_str(&masked));

	buf_free(&masked);
	return kept;
}

static void write_fact(const char *name, struct str text)
{
	if (!text.size)
		return;
	buf_printf(&output, "- **%s:** ", name);
	markdown_add_text(&output, text);
	buf_add_char(&output, '\n');
}

static void write_path(const char *name, const char *path)
{
	if (!path)
		return;
	buf_printf(&output, "- **%s:** ", name);
	if (strcmp(path, "-") == 0)
		buf_add(&output, STR(STANDARD_INPUT));
	else
		report_add_path(&output, path);
	buf_add_char(&output, '\n');
}

static void write_facts(const struct report *report)
{
	const struct report_options *options = report->options;
	struct buf text = {0};

	for (size_t i = 0; i < COUNT_OF(facts); i++) {
		struct str fact = escape_keep(report_metadata(report, facts[i].key));

		if (!fact.size && facts[i].fact != TOC_FACTS)
			fact = report->facts[facts[i].fact];
		write_fact(facts[i].name, fact);
	}
	if (report->has_start || report->snapshots.ticks.count)
		buf_add_date(&text, report->has_start ? report->start : report->snapshots.origin,
			     3);
	write_fact(report->has_start ? "Started" : "First snapshot", buf_str(&text));
	text.size = 0;
	if (report->duration_ns)
		unit_add_number(&text, UNIT_NS, (double)report->duration_ns);
	write_fact("Length", buf_str(&text));
	write_path(report->run_dir	   ? "Directory"
		   : report->has_recording ? "Recording"
					   : "Snapshots",
		   options->path);
	write_path("Snapshots", options->state);
	write_path("Rules", options->rules);
	for (size_t i = 0; i < options->budgets.count; i++)
		write_path("Budget", options->budgets.items[i]);
	for (size_t i = 0; i < options->derived.count; i++)
		write_path("Derived", options->derived.items[i]);
	buf_free(&text);
}

/* Without a report's own, so that writing one there does not change the next. */
static void write_files(const char *directory)
{
	struct error unreadable = {0};
	struct names names = {0};
	struct buf list = {0};

	directory_list(directory, &names, &unreadable);
	for (size_t i = 0; i < names.count; i++) {
		char *path = format_new("%s/%s", directory, names.items[i]);
		struct stat status;

		if (names.items[i][0] != '.' && !str_starts(str_of(names.items[i]), REPORT_STEM) &&
		    stat(path, &status) == 0) {
			buf_add(&list, list.size ? STR(", ") : STR(""));
			report_add_path(&list, names.items[i]);
			if (S_ISREG(status.st_mode)) {
				buf_add(&list, STR(" ("));
				unit_add_number(&list, UNIT_BYTES, (double)status.st_size);
				buf_add_char(&list, ')');
			}
		}
		free(path);
	}
	buf_printf(&output, "- **Files:** %s\n", buf_cstr(&list));
	buf_free(&list);
	names_free(&names);
	error_clear(&unreadable);
}

static struct words words_at(const struct run_dir *run, const char *key)
{
	json_t *array = json_object_get(run->metadata, key);
	struct words words = {0};

	for (size_t i = 0; i < json_array_size(array); i++)
		if (json_is_string(json_array_get(array, i)))
			words_add(&words, json_string_value(json_array_get(array, i)));
	return words;
}

/* Masked here too, since an older run directory holds credentials in the clear. */
static void write_words(const char *introduction, struct words words)
{
	struct words masked = secrets_mask_words(words);
	struct buf line = {0};

	for (size_t i = 0; i < masked.count; i++) {
		buf_add(&line, i ? STR(" ") : STR(""));
		shell_quote(&line, str_of(masked.items[i]));
	}
	if (line.size) {
		report_paragraph("%s", introduction);
		report_code(buf_str(&line));
	}
	buf_free(&line);
	secrets_free_words(&masked);
}

/* In this file the program's arguments cannot be told from the recorder's. */
static void write_command_file(const struct run_dir *run)
{
	char *path = format_new("%s/" RUN_COMMAND, run->path);
	struct error absent = {0};
	struct buf command = {0};
	struct stat status;
	struct str bytes;

	/* A link in someone else's run must not put a file of this machine into the report. */
	if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	    file_map(path, &bytes, &absent)) {
		secrets_mask_text(&command, str_trim(bytes));
		file_unmap(bytes);
	}
	if (command.size) {
		report_paragraph("It was recorded by:");
		report_code(buf_str(&command));
	}
	buf_free(&command);
	error_clear(&absent);
	free(path);
}

static void write_commands(const struct run_dir *run, bool shows_arguments)
{
	struct words recorder = words_at(run, "command");
	struct words program = words_at(run, "launched");
	size_t own = 0;

	/* A recorder that launches the program has its command after "--". */
	while (own < recorder.count && strcmp(recorder.items[own], "--") != 0)
		own++;
	if (!program.count && own < recorder.count)
		program = (struct words){recorder.items + own + 1, recorder.count - own - 1};
	recorder.count = own;
	write_words("It was recorded by:", recorder);
	if (!shows_arguments && program.count > 1)
		report_paragraph(
			"The program's arguments are left out; `--show-arguments` adds them.");
	else if (shows_arguments && (program.count || recorder.count))
		write_words("The program was run as:", program);
	else if (shows_arguments)
		write_command_file(run);
}

void report_write_run(const struct report *report)
{
	report_heading(2, STR("The run"));
	write_facts(report);
	if (report->run_dir)
		write_files(report->run_dir->path);
	buf_add_char(&output, '\n');
	if (report->run_dir)
		write_commands(report->run_dir, report->options->shows_arguments);
}
