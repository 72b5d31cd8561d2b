#include "import/cpu_table.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/number.h"
#include "import/deltas.h"
#include "sample/bias.h"

#define RAW_PREFIX "kdebug-counters-"
#define GUIDED_TABLE "SamplingModeSamples"

enum input_column {
	TIME,
	THREAD,
	PROCESS,
	CORE,
	STATE,
	WEIGHT,
	STACK,
	COUNTERS,
	/* time-sample's own */
	CORE_INDEX,
	USER_STACK,
	KERNEL_STACK,
	NAMED_COLUMNS,
	/* guided mode's own */
	EVENT = NAMED_COLUMNS,
	PC,
	INPUT_COLUMNS
};

static const char *const mnemonics[NAMED_COLUMNS + 1] = {
	"time",
	"thread",
	"process",
	"core",
	"thread-state",
	"weight",
	"stack",
	"counters-array",
	"core-index",
	"cp-user-callstack",
	"cp-kernel-callstack",
};

/* No file has shown the mnemonics of the raw and guided tables, so these types stand in. */
static const char *const types[] = {"sample-time", "event-time",   "thread",	"process",
				    "core",	   "thread-state", "backtrace", "tagged-backtrace",
				    "kperf-bt",	   "pmc-events",   "string",	"uint64",
				    NULL};
static const enum input_column column_of_type[] = {TIME,  TIME,	 THREAD, PROCESS,  CORE,  STATE,
						   STACK, STACK, STACK,	 COUNTERS, EVENT, PC};

/* By the type of the weight. Any other is the count of a hardware event. */
static const struct {
	const char *type;
	const char *event;
} events[] = {{"weight", "cpu-ns"}, {"cycle-weight", "cycles"}};

enum { SPELLED_CORES = 256 };

struct cpu_table_reader {
	struct sample_reader reader; /* first, so that a sample_reader is also this */
	struct source *source;
	unsigned flags;
	struct sample sample;
	struct fields fields;

	uint64_t rows;
	bool any_stack;
	unsigned revision;
	size_t places[INPUT_COLUMNS];
	const char *weight_type; /* that the event was chosen by */
	struct cell even_weight; /* of each sample, if there is no such column */
	size_t counters;
	struct deltas *deltas; /* if the counters are totals */
	struct str cores[SPELLED_CORES];
	struct frames joined;
	struct frames moved;
	char digits[2][NUMBER_ROOM];
};

bool is_cpu_table(struct str schema)
{
	return str_has_word(STR(CPU_TABLES), schema);
}

static bool is_known_by_types(struct str schema)
{
	return str_starts(schema, RAW_PREFIX) || str_is(schema, GUIDED_TABLE);
}

bool is_counter_table(struct str schema)
{
	return is_known_by_types(schema) || str_is(schema, "counters-profile");
}

const char *const *cpu_table_needs(struct str schema)
{
	return !is_cpu_table(schema) ? NULL : is_known_by_types(schema) ? types : mnemonics;
}

static inline const struct cell *cell_of(const struct cpu_table_reader *reader,
					 enum input_column column)
{
	static const struct cell none;

	return reader->places[column] == NO_COLUMN ? &none
						   : &reader->source->cells[reader->places[column]];
}

static void set_columns(struct cpu_table_reader *reader, size_t counters)
{
	const struct source *source = reader->source;
	struct buf further = {0};

	for (size_t i = 0; i < counters; i++)
		if (source->sampling.counter_count == counters)
			buf_printf(&further, "\t%.*s", STR_ARG(source->sampling.counter_names[i]));
		else
			sample_add_counter_name(&further, i);
	GROW(reader->fields.items, reader->fields.capacity, SAMPLE_COLUMNS + counters);
	reader->counters = counters;
	reader->sample.fields = reader->fields.items;
	reader->sample.columns = sample_columns(buf_str(&further));
	reader->sample.columns_unsettled = !counters && reader->places[COUNTERS] != NO_COLUMN;
	buf_free(&further);
}

static void set_event(struct cpu_table_reader *reader, const char *type)
{
	struct str *event = &reader->fields.items[SAMPLE_EVENT];

	reader->weight_type = type;
	*event = reader->source->sampling.trigger.size ? reader->source->sampling.trigger
						       : str_of(type);
	for (size_t i = 0; i < COUNT_OF(events); i++)
		if (str_is(str_of(type), events[i].type))
			*event = str_of(events[i].event);
}

/* Of two stacks the user's is the later; of any other type the first counts. */
static void find_by_types(struct cpu_table_reader *reader)
{
	const struct source *source = reader->source;
	bool guided = str_is(source->schema, GUIDED_TABLE);
	size_t *places = reader->places;
	bool names_stack = places[STACK] != NO_COLUMN;

	places[WEIGHT] = NO_COLUMN;
	for (size_t i = 0; i < source->column_count; i++)
		for (size_t j = 0; types[j]; j++) {
			enum input_column column = column_of_type[j];

			if (!str_is(source->columns[i].type, types[j]) ||
			    i == places[KERNEL_STACK] ||
			    (guided ? column == COUNTERS : column >= EVENT))
				continue;
			if (places[column] == NO_COLUMN || (column == STACK && !names_stack))
				places[column] = i;
		}
}

static void weigh_evenly(struct cpu_table_reader *reader)
{
	const struct sampling *sampling = &reader->source->sampling;
	bool triggered = sampling->trigger.size && sampling->threshold;

	reader->fields.items[SAMPLE_EVENT] = triggered ? sampling->trigger : STR("samples");
	reader->even_weight =
		(struct cell){.kind = CELL_NUMBER, .number = triggered ? sampling->threshold : 1};
}

static bool refuse_columns(const struct source *source, const char *missing, struct error *error)
{
	return fail(error, "the table %.*s has no column of %s that xt knows",
		    STR_ARG(source->schema), missing);
}

static bool find_columns(struct cpu_table_reader *reader, struct error *error)
{
	const struct source *source = reader->source;
	size_t *places = reader->places;
	bool raw = str_starts(source->schema, RAW_PREFIX);

	reader->revision = source->revision;
	for (size_t i = 0; i < INPUT_COLUMNS; i++)
		places[i] = i < NAMED_COLUMNS ? source_find(source, mnemonics[i]) : NO_COLUMN;
	if (places[CORE] == NO_COLUMN)
		places[CORE] = places[CORE_INDEX];
	if (places[STACK] == NO_COLUMN)
		places[STACK] = places[USER_STACK];
	if (is_known_by_types(source->schema))
		find_by_types(reader);
	if (places[STACK] == NO_COLUMN && !is_counter_table(source->schema))
		return refuse_columns(source, "stacks", error);
	if (raw && places[COUNTERS] == NO_COLUMN)
		return refuse_columns(source, "counters", error);
	if (str_is(source->schema, GUIDED_TABLE) && places[EVENT] == NO_COLUMN)
		return refuse_columns(source, "events", error);
	if (raw && !reader->deltas)
		reader->deltas = deltas_new(source->sampling.interval_ns,
					    str_ends(source->schema, "time-sample"));
	set_columns(reader, reader->counters);
	if (places[WEIGHT] == NO_COLUMN)
		weigh_evenly(reader);
	else
		set_event(reader, source->columns[places[WEIGHT]].type.data);
	return true;
}

static void take_counters(struct cpu_table_reader *reader, const struct cell *cell)
{
	struct str list = cell->kind == CELL_TEXT ? str_trim(cell->text) : STR("");
	size_t count = 0;

	if (cell->kind == CELL_NUMBER)
		list = str_between(reader->digits[0], put_u64(reader->digits[0], cell->number));
	for (struct str rest = list; rest.size; str_cut(&rest, ' '))
		count++;
	/* Names fit only a list of their own length, and the parts of a table can differ. */
	if (count && count != reader->counters)
		set_columns(reader, count);
	for (size_t i = 0; i < reader->counters; i++)
		reader->fields.items[SAMPLE_COLUMNS + i] = str_cut(&list, ' ');
}

static inline void take_core(struct cpu_table_reader *reader, const struct cell *cell)
{
	static const char clusters[] = "EPS";
	struct str *fields = reader->fields.items;
	char *digits = reader->digits[1];

	fields[SAMPLE_CORE].size = fields[SAMPLE_CLUSTER].size = 0;
	if (cell->kind != CELL_CORE && cell->kind != CELL_NUMBER)
		return;
	if (cell->number >= SPELLED_CORES) {
		fields[SAMPLE_CORE] = str_between(digits, put_u64(digits, cell->number));
	} else {
		if (!reader->cores[cell->number].size)
			reader->cores[cell->number] =
				str_keep(str_between(digits, put_u64(digits, cell->number)));
		fields[SAMPLE_CORE] = reader->cores[cell->number];
	}
	if (cell->kind == CELL_CORE && cell->cluster)
		fields[SAMPLE_CLUSTER] =
			(struct str){clusters + (cell->cluster > 'E') + (cell->cluster > 'P'), 1};
}

static inline void take_actors(struct cpu_table_reader *reader)
{
	static const struct actor nobody;
	const struct cell *thread = cell_of(reader, THREAD);
	const struct cell *process = cell_of(reader, PROCESS);
	const struct actor *runner = thread->kind == CELL_THREAD ? thread->actor : &nobody;
	const struct actor *owner = process->kind == CELL_PROCESS ? process->actor : runner;
	struct str *fields = reader->fields.items;

	fields[SAMPLE_PID] = owner->pid;
	fields[SAMPLE_PROCESS] = owner->process;
	fields[SAMPLE_TID] = runner->tid;
	fields[SAMPLE_THREAD] = runner->thread;
}

/* A sample taken in the kernel has the kernel's frames on top of the user's. */
static void add_kernel_stack(struct cpu_table_reader *reader, const struct stack *kernel)
{
	struct stack *stack = &reader->sample.stack;

	reader->joined.count = 0;
	for (size_t i = 0; i < stack->depth; i++)
		LIST_PUSH(reader->joined, stack->frames[i]);
	for (size_t i = 0; i < kernel->depth; i++)
		LIST_PUSH(reader->joined, kernel->frames[i]);
	*stack = (struct stack){reader->joined.items, reader->joined.count, kernel->pc, 0};
}

/* The processor notes the very instruction of an event, and the stack is taken a little later. */
static void take_event(struct cpu_table_reader *reader)
{
	const struct cell *name = cell_of(reader, EVENT);
	const struct cell *cell = cell_of(reader, PC);
	struct stack *stack = &reader->sample.stack;
	uint64_t pc = cell->kind == CELL_NUMBER ? address_strip(cell->number) : 0;

	reader->fields.items[SAMPLE_EVENT] =
		name->kind == CELL_TEXT && name->text.size ? name->text : STR(UNNAMED_EVENT);
	if (pc && stack->depth)
		stack_set_pc(stack, pc, &reader->moved);
	else if (pc)
		stack->pc = pc;
}

static inline void take_stack(struct cpu_table_reader *reader)
{
	const struct cell *cell = cell_of(reader, STACK);
	struct sample *sample = &reader->sample;

	sample->stack = cell->kind == CELL_STACK ? *cell->stack : (struct stack){0};
	if (cell_of(reader, KERNEL_STACK)->kind == CELL_STACK)
		add_kernel_stack(reader, cell_of(reader, KERNEL_STACK)->stack);
	if (UNLIKELY(reader->places[EVENT] != NO_COLUMN))
		take_event(reader);
	reader->any_stack |= sample->stack.depth > 0;
	if (!(reader->flags & SAMPLES_WITHOUT_LEAF))
		sample_describe_leaf(sample);
}

static inline bool take_number(const struct cell *cell, const char *name, uint64_t *number,
			       bool *known, struct error *error)
{
	*known = cell->kind == CELL_NUMBER;
	*number = *known ? cell->number : 0;
	return *known || cell->kind == CELL_NONE ||
	       fail(error, "a sample's %s is not a whole number", name);
}

static struct sample *check_end(const struct cpu_table_reader *reader, struct error *error)
{
	if (reader->deltas && !error->message)
		deltas_note(reader->deltas);
	if (reader->flags & SAMPLES_MAY_BE_NONE)
		return NULL;
	if (!reader->rows)
		fail(error, "its table %.*s has no samples", STR_ARG(reader->source->schema));
	if (!reader->any_stack && !is_counter_table(reader->source->schema))
		fail(error, "none of its %" PRIu64 " samples has a stack; record with call stacks",
		     reader->rows);
	return NULL;
}

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct cpu_table_reader *reader = (struct cpu_table_reader *)base;
	struct sample *sample = &reader->sample;
	struct source *source = reader->source;

	if (!source->next(source, error))
		return check_end(reader, error);
	if (UNLIKELY(!reader->rows++ || source->revision != reader->revision) &&
	    !find_columns(reader, error))
		return NULL;

	const struct cell *weight = reader->places[WEIGHT] == NO_COLUMN ? &reader->even_weight
									: cell_of(reader, WEIGHT);
	const struct cell *state = cell_of(reader, STATE);

	if (!take_number(cell_of(reader, TIME), "time", &sample->time, &sample->has_time, error) ||
	    !take_number(weight, "weight", &sample->weight, &sample->has_weight, error))
		return NULL;
	if (UNLIKELY(weight->type && weight->type != reader->weight_type) && sample->has_weight)
		set_event(reader, weight->type);
	if (reader->places[COUNTERS] != NO_COLUMN)
		take_counters(reader, cell_of(reader, COUNTERS));
	sample->fields[SAMPLE_STATE] = state->kind == CELL_TEXT ? state->text : STR("");
	take_actors(reader);
	take_core(reader, cell_of(reader, CORE));
	take_stack(reader);
	if (UNLIKELY(reader->deltas) &&
	    !deltas_take(reader->deltas, sample, reader->counters, error))
		return NULL;
	return sample;
}

static void close_reader(struct sample_reader *base)
{
	struct cpu_table_reader *reader = (struct cpu_table_reader *)base;

	free(reader->fields.items);
	free(reader->joined.items);
	free(reader->moved.items);
	deltas_free(reader->deltas);
	free(reader);
}

struct sample_reader *cpu_table_reader_new(struct source *source, unsigned flags)
{
	struct cpu_table_reader *reader = NEW(struct cpu_table_reader);

	reader->reader = (struct sample_reader){next_sample, close_reader};
	reader->source = source;
	reader->flags = flags;
	reader->sample = (struct sample){.count = 1, .has_count = true};
	return &reader->reader;
}
