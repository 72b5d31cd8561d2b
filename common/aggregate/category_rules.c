#include "aggregate/category_rules.h"

#include "base/intern.h"
#include "base/pattern.h"
#include "base/rule_lines.h"
#include "table/escape.h"

#define FORM "write it as CATEGORY: [nearest] FIELD ~ PATTERN"
#define FIELD_NAMES "function, image, origin, file or thread"

static const char *const field_names[FIELDS] = {"function", "image", "origin", "file", "thread"};
static const char *const operators[] = {"~", "=", "!~", "!="};

static bool cut_word(struct str *text, const char *word)
{
	bool found = str_starts(*text, word);

	if (found)
		*text = str_trim(str_skip(*text, strlen(word)));
	return found;
}

/* The same for a word that a blank must follow. */
static bool cut_keyword(struct str *text, const char *word)
{
	struct str rest = str_skip(*text, strlen(word));

	return rest.size && is_space(rest.data[0]) && cut_word(text, word);
}

/* Removes a field and its operator. Returns the operator, or NULL if they are not there. */
static const char *cut_start(struct str *text, enum rule_field *field)
{
	for (*field = 0; *field < FIELDS; ++*field) {
		struct str rest = str_trim(*text);

		if (!cut_word(&rest, field_names[*field]))
			continue;
		for (size_t i = 0; i < COUNT_OF(operators); i++)
			if (cut_word(&rest, operators[i])) {
				*text = rest;
				return operators[i];
			}
	}
	return NULL;
}

/* Names hold the word "and" too, so it ends a pattern only where a test follows. */
static struct str cut_operand(struct str *text)
{
	struct str operand = *text;
	enum rule_field field;

	for (size_t i = 0; i < operand.size; i++) {
		struct str rest = str_skip(operand, i);

		if ((!i || is_space(operand.data[i - 1])) && cut_keyword(&rest, "and")) {
			*text = rest;
			if (cut_start(&rest, &field))
				return str_trim((struct str){operand.data, i});
		}
	}
	*text = STR("");
	return operand;
}

static bool add_test(struct category_rules *rules, struct str *text, struct error *error)
{
	struct category_rule *rule = &rules->items[rules->count - 1];
	struct rule_test test = {0};
	const char *relation = cut_start(text, &test.field);

	if (!relation)
		return fail(error, FORM ", where FIELD is " FIELD_NAMES);
	/* Otherwise "==" and "=~" would quietly match nothing. */
	if (text->size && strchr("=~", text->data[0]) && !is_space(text->data[-1]))
		return fail(error, "%s%c is no operator; there are ~, =, !~ and !=", relation,
			    text->data[0]);
	test.negated = relation[0] == '!';
	test.text = str_keep(cut_operand(text));
	rules->uses[test.field] = true;
	if (strchr(relation, '~')) {
		if (!test.text.size)
			return fail(error, "the pattern is missing; " FORM);
		test.pattern = NEW(regex_t);
		if (!pattern_compile(test.pattern, test.text.data, error)) {
			free(test.pattern);
			return false;
		}
	} else if (test.field == FIELD_ORIGIN &&
		   !str_has_word(STR("own system unknown"), test.text)) {
		return fail(error, "an origin is own, system or unknown");
	}
	LIST_PUSH(rule->tests, test);
	return true;
}

static bool add_rule(void *context, struct str line, struct error *error)
{
	struct category_rules *rules = context;
	struct str category = str_trim(str_cut(&line, ':'));

	line = str_trim(line);
	if (!category.size || !line.size)
		return fail(error, FORM);
	if (rules->count && !rules->items[rules->count - 1].tests.count)
		return fail(error, "it follows an \"else\", so it could never match");
	LIST_PUSH(*rules,
		  (struct category_rule){escape_keep(category), cut_keyword(&line, "nearest")});
	if (str_is(line, "else"))
		return true;
	while (add_test(rules, &line, error) && line.size)
		continue;
	return !error->message;
}

bool category_rules_add_lines(struct category_rules *rules, struct str lines, struct error *error)
{
	return rule_lines_parse(lines, add_rule, rules, error);
}

bool category_rules_add_file(struct category_rules *rules, const char *path, struct error *error)
{
	return rule_lines_read(path, add_rule, rules, error);
}

void category_rules_free(struct category_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++) {
		for (size_t j = 0; j < rules->items[i].tests.count; j++) {
			struct rule_test *test = &rules->items[i].tests.items[j];

			if (test->pattern)
				regfree(test->pattern);
			free(test->pattern);
			free(test->results);
		}
		free(rules->items[i].tests.items);
	}
	free(rules->items);
	*rules = (struct category_rules){0};
}
