/* The rules that sort samples into categories, as xt-rules(5) spells them. */
#ifndef XT_AGGREGATE_CATEGORY_RULES_H
#define XT_AGGREGATE_CATEGORY_RULES_H

#include <regex.h>
#include <stdint.h>

#include "base/error.h"
#include "base/mem.h"
#include "base/str.h"

enum rule_field { FIELD_FUNCTION, FIELD_IMAGE, FIELD_ORIGIN, FIELD_FILE, FIELD_THREAD, FIELDS };

struct rule_test {
	enum rule_field field;
	bool negated;
	struct str text;  /* not escaped; kept until the program ends */
	regex_t *pattern; /* NULL if the field must be that text */
	/*
	 * A cache for the code that applies the test, by the number of a function or text: 0
	 * untried, 1 no, 2 yes.
	 */
	uint8_t *results;
	size_t capacity;
};

struct category_rule {
	struct str category; /* in stream form; kept until the program ends */
	bool nearest;
	LIST(struct rule_test) tests; /* all must hold */
};

/* A zeroed one is empty. */
struct category_rules {
	struct category_rule *items;
	size_t count;
	size_t capacity;
	bool uses[FIELDS];
};

bool category_rules_add_lines(struct category_rules *rules, struct str lines, struct error *error);
/* Errors name the file. */
bool category_rules_add_file(struct category_rules *rules, const char *path, struct error *error);
void category_rules_free(struct category_rules *rules);

/* In the order of BUILT_IN_RULES, which OPTION_CHOICE counts from 1. */
enum built_in_rules { RULES_NATIVE, RULES_V8, RULE_SETS };
#define BUILT_IN_RULES "native|v8"

const char *built_in_rules_text(enum built_in_rules set);

/* Patterns that the figures of a V8 profile share with its rules. */
#define WASM_IMAGE "^wasm(:|$)"
#define REFLECT_FUNCTION "(^|[^A-Za-z])Reflect([^a-z]|$)"

#endif
