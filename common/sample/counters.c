#include "sample/counters.h"

#include "table/escape.h"

/* As Instruments and perf call them, on Apple's processors and on Intel's. */
static const char *const instruction_names[] = {"INST_ALL",	    "FIXED_INSTRUCTIONS",
						"INST_RETIRED.ANY", "INST_RETIRED.ANY_P",
						"instructions",	    NULL};
static const char *const cycle_names[] = {
	"CORE_ACTIVE_CYCLE",	     "FIXED_CYCLES", "CPU_CLK_UNHALTED.THREAD",
	"CPU_CLK_UNHALTED.THREAD_P", "cycles",	     NULL};

static size_t find_named(const struct columns *columns, struct str name)
{
	size_t found = NO_COLUMN;

	for (size_t i = columns->count; i-- > SAMPLE_COLUMNS;)
		if (str_eq(columns->names[i], name) ||
		    (found == NO_COLUMN && str_eq_nocase(columns->names[i], name)))
			found = i;
	return found;
}

size_t counter_find(const struct columns *columns, const char *name)
{
	size_t place = find_named(columns, escape_keep(str_of(name)));
	uint64_t number;

	if (place == NO_COLUMN && parse_u64(str_of(name), &number) && number &&
	    number <= columns->count - SAMPLE_COLUMNS)
		return SAMPLE_COLUMNS + (size_t)number - 1;
	return place;
}

void counters_list(struct buf *to, const struct columns *columns)
{
	for (size_t i = SAMPLE_COLUMNS; i < columns->count; i++)
		buf_add_item(to, ", ", columns->names[i]);
}

bool counter_read(const struct sample *sample, size_t place, uint64_t *value, struct error *error)
{
	struct str field = place == NO_COLUMN ? STR("") : sample->fields[place];

	return field.size && (parse_u64(field, value) ||
			      fail(error, "cannot sum %.*s: \"%.*s\" is not a whole number",
				   STR_ARG(sample->columns->names[place]), STR_ARG(field)));
}

static size_t find_any(const struct columns *columns, const char *const *names)
{
	size_t place = NO_COLUMN;

	for (; *names && place == NO_COLUMN; names++)
		place = find_named(columns, str_of(*names));
	return place;
}

void counter_sums_expect(struct counter_sums *sums, const struct columns *columns)
{
	sums->place = sums->name ? counter_find(columns, sums->name) : NO_COLUMN;
	sums->cycles = find_any(columns, cycle_names);
	sums->instructions =
		sums->cycles == NO_COLUMN ? NO_COLUMN : find_any(columns, instruction_names);
	if (sums->place != NO_COLUMN)
		sums->found = columns->names[sums->place];
	sums->has_ipc |= sums->instructions != NO_COLUMN;
	sums->active = sums->place != NO_COLUMN || sums->instructions != NO_COLUMN;
}

bool counter_sums_add(struct counter_sums *sums, size_t key, const struct sample *sample,
		      struct error *error)
{
	uint64_t value;
	uint64_t cycles;

	GROW(sums->sums.items, sums->sums.capacity, key + 1);

	struct counter_sum *sum = &sums->sums.items[key];

	if (counter_read(sample, sums->instructions, &value, error) &&
	    counter_read(sample, sums->cycles, &cycles, error)) {
		sum->instructions += (double)value;
		sum->cycles += (double)cycles;
	}
	if (!counter_read(sample, sums->place, &value, error))
		return !error->message;
	sum->measured = true;
	return !__builtin_add_overflow(sum->value, value, &sum->value) ||
	       fail(error, "the sum of %s does not fit in 64 bits", sums->name);
}

struct counter_sum counter_sums_get(const struct counter_sums *sums, size_t key)
{
	return key < sums->sums.capacity ? sums->sums.items[key] : (struct counter_sum){0};
}

void counter_sums_free(struct counter_sums *sums)
{
	free(sums->sums.items);
}
