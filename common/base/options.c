#include "base/options.h"

#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/program.h"

enum { HELP_COLUMN = 26, HELP_WIDTH = 80 };

static const struct command *running;
/* Owns every array of words, so that commands need not free them. */
static struct arena word_arrays;
/* Where operands go, if the last option was of OPTION_FILES. */
static struct words *open_list;

void words_add(struct words *words, const char *word)
{
	if (words->count == words->capacity) {
		words->capacity = words->capacity * 2 + 4;

		const char **items = arena_alloc(&word_arrays, words->capacity * sizeof(*items));

		for (size_t i = 0; i < words->count; i++)
			items[i] = words->items[i];
		words->items = items;
	}
	words->items[words->count++] = word;
}

static void add_usage(struct buf *to)
{
	buf_printf(to, "usage: %s [options] %s\n", running->name, running->operands);
}

static void add_option_help(const struct option *option)
{
	size_t start = output.size;

	buf_add(&output, STR("  "));
	if (option->letter)
		buf_printf(&output, "-%c, ", option->letter);
	buf_printf(&output, "--%s", option->name);
	if (option->value)
		buf_printf(&output, " %s", option->value);
	if (output.size - start + 2 > HELP_COLUMN) {
		buf_add_char(&output, '\n');
		start = output.size;
	}
	buf_repeat(&output, STR(" "), HELP_COLUMN - (output.size - start));
	buf_printf(&output, "%s\n", option->help);
}

static bool is_hidden(const struct option_group *groups, const struct option *option)
{
	for (;; groups++)
		for (const struct option *other = groups->options; other->name; other++)
			if (strcmp(other->name, option->name) == 0)
				return other != option;
}

static void add_option_name(const struct option *option)
{
	size_t line = (size_t)(str_find_last(buf_str(&output), STR("\n")) - output.data);
	size_t size = strlen(option->name) + str_of(option->value).size + sizeof(", --");

	if (line + 1 == output.size)
		buf_add(&output, STR("  "));
	else
		buf_add(&output, output.size - line + size > HELP_WIDTH ? STR(",\n  ") : STR(", "));
	buf_printf(&output, "--%s%s%s", option->name, option->value ? " " : "",
		   option->value ? option->value : "");
}

static void add_options(const struct option_group *groups, bool of_query,
			void (*add)(const struct option *option))
{
	for (const struct option_group *group = groups; group->options; group++)
		for (const struct option *option = group->options; option->name; option++)
			if (group->is_query == of_query && !is_hidden(groups, option))
				add(option);
}

static bool takes_query(const struct option_group *groups)
{
	while (groups->options && !groups->is_query)
		groups++;
	return groups->is_query;
}

static _Noreturn void show_query_help(const struct option_group *groups)
{
	buf_add(&output, STR("query:\n"));
	add_options(groups, true, add_option_help);
	buf_add(&output, STR("\nSee xt-query(7).\n"));
	exit(finish(STATUS_OK));
}

static _Noreturn void show_help(const struct option_group *groups)
{
	add_usage(&output);
	buf_printf(&output, "\n%s\n\noptions:\n", running->summary);
	add_options(groups, false, add_option_help);
	add_option_help(&(struct option){.name = "help", .help = "show this text", .letter = 'h'});
	if (takes_query(groups))
		add_option_help(&(struct option){.name = "help-query",
						 .help = "explain the options of the query"});
	add_option_help(&(struct option){.name = "version", .help = "show the version"});
	if (takes_query(groups)) {
		buf_add(&output, STR("\nquery:\n"));
		add_options(groups, true, add_option_name);
		buf_add_char(&output, '\n');
	}
	buf_add(&output, STR("\nexamples:\n"));
	for (struct str rest = str_of(running->examples); rest.size;) {
		struct str line = str_cut(&rest, '\n');

		buf_printf(&output, "  %.*s\n", STR_ARG(line));
	}
	buf_printf(&output, "\nSee %s(1), and xt(7) for a tour.\n", running->name);
	exit(finish(STATUS_OK));
}

static int parse_choice(const struct option *option, const char *text)
{
	struct str rest = str_of(option->value);

	for (int choice = 1; rest.size; choice++)
		if (str_is(str_cut(&rest, '|'), text))
			return choice;
	die("--%s takes one of %s, not '%s'", option->name, option->value, text);
}

static void store(const struct option *option, void *variable, const char *text)
{
	struct optional_number *number = variable;
	uint64_t millionths = 0;

	switch (option->type) {
	case OPTION_FLAG:
		*(bool *)variable = true;
		break;
	case OPTION_TEXT:
		if (*(const char **)variable)
			die("--%s is given twice; it takes one value", option->name);
		*(const char **)variable = text;
		break;
	case OPTION_FILES:
		open_list = variable;
		words_add(variable, text);
		break;
	case OPTION_WORDS:
		words_add(variable, text);
		break;
	case OPTION_CHOICE:
		*(int *)variable = parse_choice(option, text);
		break;
	case OPTION_NUMBER:
		number->given = parse_u64(str_of(text), &number->value);
		if (!number->given)
			die("--%s takes a whole number, not '%s'", option->name, text);
		break;
	case OPTION_DURATION:
		number->given = parse_duration(str_of(text), &number->value);
		if (!number->given)
			die("--%s takes a time with a unit, such as 500ms, 1.5s or 2m, not '%s'",
			    option->name, text);
		break;
	case OPTION_REAL:
		if (!parse_scaled((struct str){text, strlen(text) - str_ends(str_of(text), "%")},
				  1000000, &millionths))
			die("--%s takes a number such as 2 or 0.5, not '%s'", option->name, text);
		*(double *)variable = (double)millionths / 1e6;
		break;
	}
}

static bool is_named(const struct option *option, struct str word)
{
	if (str_starts(word, "--"))
		return str_is(str_skip(word, 2), option->name);
	return word.size == 2 && word.data[1] == option->letter;
}

/* Takes the option at words[0], and returns whether words[1] was its value. */
static bool take_option(const struct option_group *groups, char **words)
{
	const char *equals = strchr(words[0], '=');
	struct str word = equals ? str_between(words[0], equals) : str_of(words[0]);

	for (; groups->options; groups++)
		for (const struct option *option = groups->options; option->name; option++) {
			if (!is_named(option, word))
				continue;
			if (!option->value && equals)
				die("--%s takes no value", option->name);
			if (option->value && !equals && !words[1])
				die("--%s needs a value: %s", option->name, option->value);
			store(option, (char *)groups->values + option->offset,
			      equals	      ? equals + 1
			      : option->value ? words[1]
					      : "");
			return option->value && !equals;
		}
	die("unknown option %.*s; see %s --help", STR_ARG(word), running->name);
}

struct words options_parse(const struct command *command, const struct option_group *groups,
			   int argc, char **argv)
{
	struct words operands = {0};
	bool options_ended = false;

	running = command;
	program_init(command->name);
	for (int i = 1; i < argc; i++) {
		struct str word = str_of(argv[i]);

		if (options_ended || !str_starts(word, "-") || str_is(word, "-")) {
			words_add(open_list ? open_list : &operands, argv[i]);
		} else if (str_is(word, "--")) {
			options_ended = true;
		} else if (str_is(word, "--help") || str_is(word, "-h")) {
			show_help(groups);
		} else if (str_is(word, "--help-query") && takes_query(groups)) {
			show_query_help(groups);
		} else if (str_is(word, "--version")) {
			buf_printf(&output, "%s %s\n", command->name, XT_VERSION);
			exit(finish(STATUS_OK));
		} else {
			open_list = NULL;
			i += take_option(groups, argv + i);
		}
	}
	return operands;
}

struct words options_take_row_count(struct words operands, struct optional_number *rows)
{
	size_t kept = 0;

	for (size_t i = 0; i < operands.count; i++) {
		const char *word = operands.items[i];
		bool is_file = i > 0 && path_is_file(word);

		if (!rows->given && !is_file && parse_u64(str_of(word), &rows->value))
			rows->given = true;
		else
			operands.items[kept++] = word;
	}
	operands.count = kept;
	return operands;
}

struct words options_input_files(struct words operands)
{
	if (!operands.count)
		words_add(&operands, "-");
	for (size_t i = 0; i < operands.count; i++)
		if (strcmp(operands.items[i], "-") == 0 && isatty(STDIN_FILENO)) {
			add_usage(&output);
			buf_printf(&output, "Name a file or pipe one in; see %s --help.\n",
				   running->name);
			write_all(STDERR_FILENO, buf_str(&output));
			exit(STATUS_ERROR);
		}
	return operands;
}
