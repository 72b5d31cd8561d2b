/*
 * One table of options drives parsing and --help, and through --help the completions and the test
 * of the manual. Options may follow operands, take "--name VALUE" or "--name=VALUE", and end at
 * "--". A mistake ends the program with status 2. An option hides one of the same name in a later
 * group.
 */
#ifndef XT_BASE_OPTIONS_H
#define XT_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Words from the command line. The array lasts as long as the program. */
struct words {
	const char **items;
	size_t count;
	size_t capacity;
};

void words_add(struct words *words, const char *word);

struct optional_number {
	bool given;
	uint64_t value;
};

enum option_type {
	OPTION_FLAG,	 /* bool */
	OPTION_TEXT,	 /* const char * */
	OPTION_WORDS,	 /* struct words: the option may be repeated */
	OPTION_FILES,	 /* the same, and the operands up to the next option are further values */
	OPTION_CHOICE,	 /* int: 1 for the first word of `value`, which is like "a|b|c" */
	OPTION_NUMBER,	 /* struct optional_number */
	OPTION_DURATION, /* struct optional_number, in nanoseconds */
	OPTION_REAL,	 /* double, not negative */
};

struct option {
	const char *name;  /* without the dashes; NULL ends a table */
	const char *value; /* as --help shows it; completions know FILE, PATH, DIR and "a|b" */
	enum option_type type;
	size_t offset; /* of the variable, in the group's struct */
	const char *help;
	char letter; /* the short form, if any */
};

struct option_group {
	const struct option *options; /* NULL ends a list of groups */
	void *values;
	bool is_query; /* --help lists only the names, and --help-query explains them */
};

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *examples; /* lines */
};

/* Starts the program, fills in the groups, handles --help and --version, and returns operands. */
struct words options_parse(const struct command *command, const struct option_group *groups,
			   int argc, char **argv);

/* Takes out N, which is the first operand if that is a number, or a later number that is no file.
 */
struct words options_take_row_count(struct words operands, struct optional_number *rows);

/* With no files, supplies "-"; but if standard input is a terminal, ends with the usage. */
struct words options_input_files(struct words operands);

#endif
