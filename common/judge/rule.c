#include "judge/rule.h"

#include "base/number.h"
#include "base/rule_lines.h"
#include "table/escape.h"

#define FORM "write it as [COLUMN=VALUE:] COLUMN < LEVEL"

/* An operator that is a prefix of another comes after the longer one. */
static const struct {
	const char *text;
	unsigned good;
} operators[] = {
	{"<=", BELOW | EQUAL}, {">=", ABOVE | EQUAL}, {"==", EQUAL}, {"!=", BELOW | ABOVE},
	{"<", BELOW},	       {">", ABOVE},	      {"=", EQUAL},
};

bool looks_like_rule(struct str text)
{
	return str_find(text, STR("<")) || str_find(text, STR(">")) || str_find(text, STR("="));
}

/* Removes the name of a column from the start of the text. */
static struct str cut_name(struct str *text)
{
	size_t size = 0;

	*text = str_trim(*text);
	while (size < text->size && !strchr("<>=!:, \t", text->data[size]))
		size++;

	struct str name = {text->data, size};

	*text = str_trim(str_skip(*text, size));
	return name;
}

/* Returns 0 if the text does not start with one. */
static unsigned cut_operator(struct str *text)
{
	for (size_t i = 0; i < COUNT_OF(operators); i++)
		if (str_starts(*text, operators[i].text)) {
			*text = str_trim(str_skip(*text, strlen(operators[i].text)));
			return operators[i].good;
		}
	return 0;
}

/* The operator of a text such as "name < 5", or 0. */
static unsigned operator_of(struct str text)
{
	return cut_name(&text).size ? cut_operator(&text) : 0;
}

static bool starts_selector(struct str text)
{
	return operator_of(text) == EQUAL || operator_of(text) == (BELOW | ABOVE);
}

/* Names of functions hold commas and colons, so these split a rule only where a name follows. */
static bool parse_selectors(struct rule *rule, struct str text, struct error *error)
{
	while (text.size) {
		if (!starts_selector(text))
			return fail(error, "rows are selected by COLUMN=VALUE or COLUMN!=VALUE");

		struct rule_selector selector = {.column = cut_name(&text)};
		size_t end = 0;

		selector.negated = cut_operator(&text) != EQUAL;
		while (end < text.size &&
		       !(text.data[end] == ',' && starts_selector(str_skip(text, end + 1))))
			end++;
		selector.value = str_trim((struct str){text.data, end});
		LIST_PUSH(rule->selectors, selector);
		text = str_skip(text, end + 1);
	}
	return true;
}

/* Such a text would differ from the field that was meant, and so always pass "!=". */
static bool is_mistyped(struct str text)
{
	if (strchr("\"'", text.data[0]))
		return text.data[text.size - 1] == text.data[0];
	return str_find(text, STR(",")) && strspn(text.data, "0123456789,.") >= text.size;
}

static bool parse_level(struct level *level, struct str text, unsigned good, struct error *error)
{
	struct str number = str_trim(text);
	struct str unit = cut_unit(&number);

	*level =
		(struct level){.given = true, .text = str_trim(text), .scale = scale_of_unit(unit)};
	level->is_number =
		amount_parse(number, &level->value) && (!unit.size || level->scale.dimension);
	if (level->is_number)
		return amount_scale(&level->value, level->scale.factor) ||
		       fail(error, "%.*s is too large", STR_ARG(level->text));
	if (good == (BELOW | ABOVE) && level->text.size && is_mistyped(level->text))
		return fail(error, "write the level without quotes or commas");
	/*
	 * Text can only be equal or not. A mistyped number is not taken as text, since it would
	 * always differ.
	 */
	if ((good == EQUAL || good == (BELOW | ABOVE)) && level->text.size &&
	    !amount_parse(number, &level->value) && !looks_like_rule(level->text))
		return true;
	return fail(error, "\"%.*s\" is not a level such as 15, 2.5%%, 400ms or 150MB",
		    STR_ARG(level->text));
}

static bool warns_too_late(const struct rule *rule)
{
	unsigned side = rule->good & (BELOW | ABOVE);

	return rule->failure.scale.dimension == rule->warning.scale.dimension &&
	       (side == BELOW ? rule->warning.value > rule->failure.value
			      : side == ABOVE && rule->warning.value < rule->failure.value);
}

static bool parse_condition(struct rule *rule, struct str text, bool only_warns,
			    struct error *error)
{
	rule->subject = cut_name(&text);
	rule->summed = str_starts(rule->subject, "sum(") && str_ends(rule->subject, ")");
	if (rule->summed)
		rule->subject = (struct str){rule->subject.data + 4, rule->subject.size - 5};
	rule->good = cut_operator(&text);
	if (!rule->subject.size || !rule->good)
		return fail(error, FORM);

	const char *warn = only_warns ? NULL : str_find(text, STR(" warn "));

	if (!warn)
		return parse_level(only_warns ? &rule->warning : &rule->failure, text, rule->good,
				   error);
	return parse_level(&rule->failure, str_between(text.data, warn), rule->good, error) &&
	       parse_level(&rule->warning, str_between(warn + 6, text.data + text.size), rule->good,
			   error) &&
	       (!warns_too_late(rule) || fail(error, "it would fail before it warns; the level "
						     "after \"warn\" is the stricter one"));
}

/* Unless it is the name of a column. */
static bool cut_keyword(struct str *text, const char *keyword)
{
	bool found = str_starts(*text, keyword) && !operator_of(*text);

	*text = str_trim(str_skip(*text, found ? strlen(keyword) : 0));
	return found;
}

static bool parse_rule(struct rule *rule, struct str text, struct error *error)
{
	const char *mark = str_find(text, STR(" # "));
	size_t colon = 0;

	text = str_trim(mark ? str_between(text.data, mark) : text);
	if (mark)
		rule->advice = str_trim(str_of(mark + 3));

	rule->is_fallback = cut_keyword(&text, "or ");
	rule->is_optional = !rule->is_fallback && cut_keyword(&text, "optional ");
	rule->text = text;

	bool only_warns = cut_keyword(&text, "warn ");
	for (size_t i = 1; i < text.size; i++)
		if (text.data[i] == ':' && operator_of(str_skip(text, i + 1)))
			colon = i;
	return parse_selectors(rule, (struct str){text.data, colon}, error) &&
	       parse_condition(rule, str_skip(text, colon ? colon + 1 : 0), only_warns, error);
}

bool rules_add(struct rules *rules, struct str text, struct error *error)
{
	char *spaced = str_dup(text);

	for (char *tab = spaced; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	text = escape_keep(str_of(spaced));
	free(spaced);
	LIST_PUSH(*rules, (struct rule){0});
	if (parse_rule(&rules->items[rules->count - 1], text, error) && rules->items[0].is_fallback)
		fail(error, "\"or\" must follow another rule");
	error_prefix(error, "'%.*s'", STR_ARG(text));
	return !error->message;
}

static bool add_line(void *rules, struct str line, struct error *error)
{
	return rules_add(rules, line, error);
}

bool rules_add_lines(struct rules *rules, struct str lines, struct error *error)
{
	return rule_lines_parse(lines, add_line, rules, error);
}

bool rules_add_file(struct rules *rules, const char *path, struct error *error)
{
	return rule_lines_read(path, add_line, rules, error);
}

void rules_free(struct rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		free(rules->items[i].selectors.items);
	free(rules->items);
	*rules = (struct rules){0};
}
