#include "aggregate/categories.h"

#include "base/intern.h"
#include "base/map.h"
#include "base/program.h"
#include "sample/origin.h"
#include "table/escape.h"

const struct option rules_option_table[] = {
	{"rules", "FILE", OPTION_TEXT, 0, "sort into the categories of this file"},
	{0},
};

enum { STACKS_REMEMBERED = 1 << 19 };

/* Neighbouring rules of one kind, which are tried together. */
struct rule_group {
	size_t first;
	size_t end;
	LIST(uint32_t) found; /* by function: 0 untried, else what first_to_hold gives + 1 */
};

struct rule_set {
	struct category_rules rules;
	LIST(struct rule_group) groups; /* all but the last rule */
	uint32_t *numbers;		/* of each rule's category, once the set has been used */
	bool remembers;			/* its rules walk whole stacks, and see nothing else */
};

/* Numbers of texts, + 1. */
struct function_facts {
	uint32_t image;
	uint32_t file;
};

struct categories {
	bool built_in;
	struct rule_set sets[RULE_SETS]; /* the user's rules come first */
	struct rule_set *set;		 /* of the last sample */
	struct intern names;
	struct intern texts; /* images, files and threads */
	LIST(struct function_facts) functions;
	struct map by_stack; /* the category + 1, by a stack's key */
	struct buf raw;
};

/*
 * The stack that is being given a category. It has frames or else functions, and its texts are
 * numbers.
 */
struct sorted_stack {
	const frame_id *frames;
	const function_id *functions;
	size_t depth;
	uint32_t thread;
	uint32_t file;
	struct str leaf_image; /* a stream without `addrs` has only this */
};

struct categories *categories_new(const char *lines)
{
	struct categories *categories = NEW(struct categories);
	struct error error = {0};

	categories->built_in = !lines;
	category_rules_add_lines(&categories->sets[0].rules, str_of(lines), &error);
	die_on(&error);
	return categories;
}

struct categories *categories_for(const char **by, const char *path)
{
	if (path && *by && strcmp(*by, "category") != 0)
		die("--rules sorts into categories, so it does not go with --by %s", *by);
	if (!path && !str_is(str_of(*by), "category"))
		return NULL;
	*by = "category";

	struct categories *categories = categories_new(path ? "" : NULL);
	struct error error = {0};

	if (path)
		category_rules_add_file(&categories->sets[0].rules, path, &error);
	die_on(&error);
	return categories;
}

struct categories *categories_given(const char *path)
{
	return categories_for(&(const char *){NULL}, path);
}

void categories_free(struct categories *categories)
{
	if (!categories)
		return;
	for (size_t i = 0; i < RULE_SETS; i++) {
		category_rules_free(&categories->sets[i].rules);
		free(categories->sets[i].numbers);
		for (size_t j = 0; j < categories->sets[i].groups.count; j++)
			free(categories->sets[i].groups.items[j].found.items);
		free(categories->sets[i].groups.items);
	}
	intern_free(&categories->names);
	intern_free(&categories->texts);
	free(categories->functions.items);
	map_free(&categories->by_stack);
	buf_free(&categories->raw);
	free(categories);
}

unsigned categories_sample_flags(const struct categories *categories)
{
	return SAMPLES_WITH_STACKS |
	       (categories->sets[0].rules.uses[FIELD_FILE] ? 0 : SAMPLES_WITHOUT_LEAF);
}

bool categories_use_threads(const struct categories *categories)
{
	return categories->sets[0].rules.uses[FIELD_THREAD];
}

static NOINLINE void prepare_set(struct categories *categories, enum built_in_rules which)
{
	struct rule_set *set = &categories->sets[which];
	struct category_rules *rules = &set->rules;
	struct error error = {0};

	if (categories->built_in)
		category_rules_add_lines(rules, str_of(built_in_rules_text(which)), &error);
	die_on(&error);
	if (rules->items[rules->count - 1].tests.count)
		LIST_PUSH(*rules, (struct category_rule){STR("other")});
	set->numbers = xcalloc(rules->count, sizeof(*set->numbers));
	for (size_t i = 0; i < rules->count; i++) {
		set->numbers[i] = intern_add(&categories->names, rules->items[i].category);
		set->remembers |= rules->items[i].nearest && !rules->uses[FIELD_THREAD] &&
				  !rules->uses[FIELD_FILE];
	}
	for (size_t i = 0; i + 1 < rules->count; i++) {
		if (!i || rules->items[i].nearest != rules->items[i - 1].nearest)
			LIST_PUSH(set->groups, (struct rule_group){i, i});
		set->groups.items[set->groups.count - 1].end++;
	}
}

static NOINLINE bool try_test(struct categories *categories, const struct rule_test *test,
			      uint32_t number)
{
	struct str text = test->field == FIELD_FUNCTION ? function_at(number)->name
							: categories->texts.items[number];

	/* The made-up name of an unnamed frame must not match. */
	if (test->field == FIELD_FUNCTION && function_is_unnamed(function_at(number)))
		return false;
	if (test->field == FIELD_ORIGIN)
		text = !text.size	       ? STR("unknown")
		       : image_is_system(text) ? STR("system")
					       : STR("own");
	categories->raw.size = 0;
	unescape_add(&categories->raw, text);
	return test->pattern ? regexec(test->pattern, buf_cstr(&categories->raw), 0, NULL, 0) == 0
			     : str_eq(buf_str(&categories->raw), test->text);
}

static function_id function_of(const struct sorted_stack *subject, size_t at)
{
	if (subject->depth && subject->frames)
		return frame_at(subject->frames[at])->function;
	if (subject->depth && subject->functions)
		return subject->functions[at];
	return function_keep(STR(NO_STACK), STR(""));
}

static struct function_facts *facts_of(struct categories *categories, function_id function)
{
	GROW(categories->functions.items, categories->functions.capacity, function + 1);
	return &categories->functions.items[function];
}

static uint32_t image_of(struct categories *categories, function_id function, struct str otherwise)
{
	struct function_facts *facts = facts_of(categories, function);

	if (otherwise.size && !function_at(function)->image.size)
		return intern_add(&categories->texts, otherwise);
	if (!facts->image)
		facts->image = intern_add(&categories->texts, function_at(function)->image) + 1;
	return facts->image - 1;
}

static bool rule_holds(struct categories *categories, const struct category_rule *rule,
		       const struct sorted_stack *subject, function_id function, bool is_leaf)
{
	for (size_t i = 0; i < rule->tests.count; i++) {
		struct rule_test *test = &rule->tests.items[i];
		uint32_t number = function;

		if (test->field == FIELD_FILE && !is_leaf)
			return false;
		if (test->field == FIELD_IMAGE || test->field == FIELD_ORIGIN)
			number = image_of(categories, function,
					  is_leaf ? subject->leaf_image : STR(""));
		else if (test->field != FIELD_FUNCTION)
			number = test->field == FIELD_FILE ? subject->file : subject->thread;
		GROW(test->results, test->capacity, number + 1);
		if (UNLIKELY(!test->results[number]))
			test->results[number] = 1 + try_test(categories, test, number);
		if ((test->results[number] == 2) == test->negated)
			return false;
	}
	return true;
}

/* Returns the first rule of the group that holds, or the group's end if none does. */
static size_t first_to_hold(struct categories *categories, struct rule_group *group,
			    const struct sorted_stack *subject, size_t at, bool is_leaf)
{
	const struct category_rules *rules = &categories->set->rules;
	bool by_function = !rules->uses[FIELD_THREAD] && !(is_leaf && subject->leaf_image.size) &&
			   !rules->uses[FIELD_FILE];
	function_id function = function_of(subject, at);
	size_t i = group->first;

	GROW(group->found.items, group->found.capacity, function + 1);
	if (by_function && group->found.items[function])
		return group->found.items[function] - 1;
	while (i < group->end &&
	       !rule_holds(categories, &rules->items[i], subject, function, is_leaf))
		i++;
	if (by_function)
		group->found.items[function] = (uint32_t)i + 1;
	return i;
}

/* Each group is tried frame by frame. The last rule always holds. */
static uint32_t sort_subject(struct categories *categories, const struct sorted_stack *subject)
{
	const struct rule_set *set = categories->set;
	const size_t leaf = subject->depth ? subject->depth - 1 : 0;

	for (size_t i = 0; i < set->groups.count; i++) {
		struct rule_group *group = &set->groups.items[i];

		for (size_t at = leaf + 1;
		     at-- > (set->rules.items[group->first].nearest ? 0 : leaf);) {
			size_t rule = first_to_hold(categories, group, subject, at, at == leaf);

			if (rule < group->end)
				return set->numbers[rule];
		}
	}
	return set->numbers[set->rules.count - 1];
}

uint32_t categories_sort(struct categories *categories, const struct sample *sample)
{
	enum built_in_rules which =
		categories->built_in && sample_is_of_v8(sample) ? RULES_V8 : RULES_NATIVE;
	struct sorted_stack subject = {sample->stack.frames, NULL, sample->stack.depth};

	categories->set = &categories->sets[which];
	if (UNLIKELY(!categories->set->numbers))
		prepare_set(categories, which);
	if (sample->stack_is_text && !sample->fields[SAMPLE_ADDRS].size)
		subject.leaf_image = sample->fields[SAMPLE_IMAGE];
	if (categories->set->rules.uses[FIELD_THREAD])
		subject.thread = intern_add(&categories->texts, sample->fields[SAMPLE_THREAD]);
	if (categories->set->rules.uses[FIELD_FILE]) {
		subject.file = intern_add(&categories->texts, sample->fields[SAMPLE_FILE]);
		facts_of(categories, function_of(&subject, subject.depth - 1))->file =
			subject.file + 1;
	}
	if (!categories->set->remembers || !sample->stack.key || subject.leaf_image.size)
		return sort_subject(categories, &subject);

	uint64_t known = map_get(&categories->by_stack, sample->stack.key);

	if (!known) {
		if (categories->by_stack.count == STACKS_REMEMBERED)
			map_clear(&categories->by_stack);
		known = sort_subject(categories, &subject) + 1;
		map_put(&categories->by_stack, sample->stack.key, known);
	}
	return (uint32_t)known - 1;
}

uint32_t categories_sort_path(struct categories *categories, const function_id *functions,
			      size_t depth, struct str thread)
{
	struct sorted_stack subject = {NULL, functions, depth,
				       intern_add(&categories->texts, thread)};
	uint32_t file = facts_of(categories, function_of(&subject, depth - 1))->file;

	subject.file = file ? file - 1 : intern_add(&categories->texts, STR(""));
	return sort_subject(categories, &subject);
}

size_t categories_count(const struct categories *categories)
{
	return categories->names.count;
}

struct str categories_name(const struct categories *categories, size_t number)
{
	return categories->names.items[number];
}
