/* The rules of xt-check(1), from the command line or a budget file. */
#ifndef XT_JUDGE_RULE_H
#define XT_JUDGE_RULE_H

#include "base/error.h"
#include "base/mem.h"
#include "table/quantity.h"
#include "table/unit.h"

/* A set of these says which outcomes of a comparison are good. */
enum relation { BELOW = 1, EQUAL = 2, ABOVE = 4 };

struct level {
	bool given;
	bool is_number;
	struct str text;
	amount value;	    /* in nanoseconds, bytes or ones if it has a unit */
	struct scale scale; /* of unknown dimension if it has none */
};

struct rule_selector {
	struct str column;
	struct str value;
	bool negated;
};

/* All texts are in stream form, and kept until the program ends. */
struct rule {
	struct str text; /* as written, without the advice */
	struct str advice;
	LIST(struct rule_selector) selectors;
	struct str subject; /* a column, or a metric */
	bool summed;	    /* over the rows */
	/*
	 * This rule replaces the previous rule if that one finds no row, and is otherwise ignored.
	 */
	bool is_fallback;
	bool is_optional; /* it is left out if it finds no row */
	unsigned good;	  /* relations */
	struct level failure;
	struct level warning;
};

/* A zeroed one is empty. */
struct rules {
	struct rule *items;
	size_t count;
	size_t capacity;
};

/* Whether a word on the command line is meant as a rule. */
bool looks_like_rule(struct str text);

bool rules_add(struct rules *rules, struct str text, struct error *error);
/* The text of a budget file. */
bool rules_add_lines(struct rules *rules, struct str lines, struct error *error);
/* Errors name the file. */
bool rules_add_file(struct rules *rules, const char *path, struct error *error);
void rules_free(struct rules *rules);

#endif
