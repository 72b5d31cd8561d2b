#include "record/record_command.h"

#include <errno.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"

static struct str name_of(const char *setting)
{
	return (struct str){setting, strcspn(setting, "=")};
}

/* The program's own arguments, after "--", may also have an --env. */
static bool is_setting(struct words argv, size_t at)
{
	for (size_t i = 0; i < at; i++)
		if (strcmp(argv.items[i], "--") == 0)
			return false;
	return at && strcmp(argv.items[at - 1], "--env") == 0;
}

static void add_setting(struct buf *to, const char *setting, bool values)
{
	struct str name = name_of(setting);

	shell_quote(to, name);
	buf_add_char(to, '=');
	if (values)
		shell_quote(to, str_of(setting + name.size + 1));
	else if (strspn(setting, NAME_LETTERS) == name.size)
		buf_printf(to, "\"$%.*s\"", STR_ARG(name));
}

static void add_launch(struct buf *to, const struct record_request *request, bool values)
{
	if (request->settings.count)
		buf_add(to, STR("env "));
	for (size_t i = 0; i < request->settings.count; i++) {
		add_setting(to, request->settings.items[i], values);
		buf_add_char(to, ' ');
	}
	for (size_t i = 0; i < request->command.count; i++) {
		shell_quote(to, str_of(request->command.items[i]));
		buf_add_char(to, ' ');
	}
	if (request->target_stdout && strcmp(request->target_stdout, "-") != 0) {
		buf_add(to, STR(">>"));
		shell_quote(to, str_of(request->target_stdout));
		buf_add_char(to, ' ');
	}
	buf_add(to, STR("& "));
}

void record_command_add(struct buf *to, const struct recording *recording, bool values)
{
	struct words argv = recording->argv;
	bool launched_here = recording->program && !recording->recorder->launches;

	if (launched_here)
		add_launch(to, recording->request, values);
	for (size_t i = 0; i < argv.count; i++) {
		if (launched_here && argv.items[i] == recording->process)
			buf_add(to, STR(LAUNCHED_PID));
		else if (is_setting(argv, i))
			add_setting(to, argv.items[i], values);
		else
			shell_quote(to, str_of(argv.items[i]));
		buf_add_char(to, i + 1 < argv.count ? ' ' : '\n');
	}
}

static void set_words(struct new_run *run, const char *key, struct words words, bool only_names)
{
	json_t *array = json_array();

	for (size_t i = 0; i < words.count; i++)
		json_array_append_new(array, json_of_text(only_names || is_setting(words, i)
								  ? name_of(words.items[i])
								  : str_of(words.items[i])));
	if (words.count)
		json_object_set(run->metadata, key, array);
	json_decref(array);
}

bool record_command_keep(const struct recording *recording, struct error *error)
{
	int fd = new_run_create(recording->run, RUN_COMMAND, error);
	struct buf line = {0};

	if (fd < 0)
		return false;
	set_words(recording->run, "command", recording->argv, false);
	set_words(recording->run, "launched", recording->request->command, false);
	set_words(recording->run, "environment", recording->request->settings, true);
	record_command_add(&line, recording, false);
	if (!write_all(fd, buf_str(&line)))
		fail(error, "%s/" RUN_COMMAND ": %s", recording->folder, strerror(errno));
	close(fd);
	buf_free(&line);
	return !error->message;
}
