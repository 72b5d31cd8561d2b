#include "sample/facts.h"

#include <inttypes.h>
#include <stddef.h>

#include "base/buf.h"
#include "base/intern.h"
#include "base/number.h"

#define RUNNING "running"
#define ALL_STATES "all-states"

/* The words of `covers` that stand alone. */
static const struct {
	const char *word;
	size_t offset;
} marks[] = {
	{"blocks", offsetof(struct run_facts, of_blocks)},
	{"named", offsetof(struct run_facts, named)},
	{"filtered", offsetof(struct run_facts, filtered)},
	{"only-image", offsetof(struct run_facts, by_image)},
	{"attached", offsetof(struct run_facts, attached)},
	{"during", offsetof(struct run_facts, during)},
};

static void add_fields(struct buf *to, const struct run_facts *facts)
{
	if (facts->ns)
		buf_add_u64(to, facts->ns);
	buf_printf(to, "\t%.*s\t%.*s\t%s", STR_ARG(facts->end), STR_ARG(facts->exit),
		   facts->all_states || facts->schema.size ? ALL_STATES : RUNNING);
	if (facts->from)
		buf_printf(to, ",from=%" PRIu64, facts->from);
	if (facts->to)
		buf_printf(to, ",to=%" PRIu64, facts->to);
	if (facts->lead_in)
		buf_printf(to, ",lead-in=%" PRIu64, facts->lead_in);
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (*((const bool *)facts + marks[i].offset))
			buf_printf(to, ",%s", marks[i].word);
}

const struct run_facts *run_facts_keep(struct run_facts facts)
{
	static struct intern keys;
	static struct arena storage;
	static LIST(const struct run_facts *) kept;
	struct buf key = {0};

	facts.all_states &= !facts.schema.size;
	add_fields(&key, &facts);

	size_t size = key.size;

	buf_printf(&key, "\t%.*s", STR_ARG(facts.schema));

	uint32_t number = intern_add(&keys, buf_str(&key));

	if (number == kept.count) {
		struct str text = {keys.items[number].data, size};

		facts.text =
			str_is(text, facts.schema.size ? "\t\t\t" ALL_STATES : "\t\t\t" RUNNING)
				? STR("")
				: text;
		facts.end = str_keep(facts.end);
		facts.exit = str_keep(facts.exit);
		facts.schema = str_keep(facts.schema);
		LIST_PUSH(kept, arena_copy(&storage, &facts, sizeof(facts)));
	}
	buf_free(&key);
	return kept.items[number];
}

bool is_covers_field(struct str field)
{
	struct str first = str_cut(&field, ',');

	return str_is(first, RUNNING) || str_is(first, ALL_STATES);
}

const struct run_facts *run_facts_parse(const struct str fields[FACTS], struct str schema,
					struct error *error)
{
	struct run_facts facts = {
		.end = fields[FACT_END], .exit = fields[FACT_EXIT], .schema = schema};
	bool sound = true;

	if (fields[FACT_NS].size && !parse_u64(fields[FACT_NS], &facts.ns))
		fail(error, "run_ns is \"%.*s\", not a number of nanoseconds",
		     STR_ARG(fields[FACT_NS]));
	for (struct str rest = fields[FACT_COVERS]; rest.size && sound;) {
		struct str value = str_cut(&rest, ',');
		struct str word = str_cut(&value, '=');

		facts.all_states |= str_is(word, ALL_STATES);
		sound = is_covers_field(word);
		if (str_is(word, "from") || str_is(word, "to"))
			sound = parse_u64(value, str_is(word, "to") ? &facts.to : &facts.from);
		if (str_is(word, "lead-in"))
			sound = parse_u64(value, &facts.lead_in);
		for (size_t i = 0; i < COUNT_OF(marks); i++)
			if (str_is(word, marks[i].word))
				sound = *((bool *)&facts + marks[i].offset) = true;
	}
	if (!sound)
		fail(error, "covers is \"%.*s\", which this xt does not know; see xt-stream(5)",
		     STR_ARG(fields[FACT_COVERS]));
	return error->message ? NULL : run_facts_keep(facts);
}

void run_facts_narrow(struct run_facts *facts, uint64_t from, uint64_t to)
{
	if (from > facts->from)
		facts->from = from;
	if (to && (!facts->to || to < facts->to))
		facts->to = to;
}

double run_facts_seconds(const struct run_facts *facts)
{
	uint64_t end = facts->to && (!facts->ns || facts->to < facts->ns) ? facts->to : facts->ns;

	return end > facts->from ? (double)(end - facts->from) / 1e9 : 0;
}

uint64_t run_facts_wall_ns(const struct run_facts *facts)
{
	if (!facts || !str_is(facts->end, END_EXIT) || !facts->exit.size || facts->from ||
	    facts->to || facts->during || facts->attached || facts->of_blocks ||
	    facts->lead_in > facts->ns)
		return 0;
	return facts->ns - facts->lead_in;
}

/* A run that was cut short or that failed must not be hidden by one that went well. */
const struct run_facts *run_facts_join(const struct run_facts *a, const struct run_facts *b)
{
	struct run_facts both = *a;

	if (a->ns != b->ns || a->from != b->from || a->to != b->to)
		both.ns = both.from = both.to = 0;
	both.attached |= b->attached;
	both.during |= b->during;
	if (!a->end.size || str_is(b->end, END_TIME_LIMIT))
		both.end = b->end;
	if (!a->exit.size || (str_is(a->exit, "0") && b->exit.size))
		both.exit = b->exit;
	return run_facts_keep(both);
}
