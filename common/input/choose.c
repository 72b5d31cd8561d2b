#include "input/choose.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/program.h"
#include "import/cpu_table.h"

static bool holds_samples(struct str schema)
{
	return is_cpu_table(schema) || str_is(schema, ALLOC_LIST_SCHEMA);
}

static bool may_have_rows(const struct toc_table *table)
{
	return !table->counted || table->rows;
}

/* The first table that answers to the name; by its schema if any does. */
static const struct toc_table *find_table(const struct toc_run *run, struct str name,
					  bool with_rows)
{
	const struct toc_table *found = NULL;

	for (size_t i = 0; i < run->tables.count; i++) {
		const struct toc_table *table = &run->tables.items[i];

		if (with_rows && !may_have_rows(table))
			continue;
		if (str_eq(table->schema, name))
			return table;
		if (!found && toc_table_answers_to(table, name))
			found = table;
	}
	return found;
}

bool table_has_rows(const struct toc_run *run, struct str schema)
{
	for (size_t i = 0; i < run->tables.count; i++)
		if (str_eq(run->tables.items[i].schema, schema) &&
		    may_have_rows(&run->tables.items[i]))
			return true;
	return false;
}

static const struct toc_table *find_first(const struct toc_run *run, const char *schemas,
					  bool with_rows)
{
	const struct toc_table *table = NULL;

	for (struct str rest = str_of(schemas); rest.size && !table;)
		table = find_table(run, str_cut(&rest, ' '), with_rows);
	return table;
}

static const struct toc_table *find_cpu_table(const struct toc_run *run, bool with_rows)
{
	return find_first(run, CPU_TABLES, with_rows);
}

static const struct toc_table *find_among(const struct toc_run *run, const char *schemas)
{
	return find_first(run, schemas, false);
}

static const struct toc_table *find_event(const struct toc_run *run, struct str event)
{
	for (struct str rest = STR(CPU_TABLES); rest.size;) {
		const struct toc_table *table = find_table(run, str_cut(&rest, ' '), true);

		if (table && str_eq_nocase(sampling_of(table).trigger, event))
			return table;
	}
	return find_first(run, tables_of_event(event), true);
}

static const struct toc_table *find_only_table(const struct toc_run *run)
{
	for (size_t i = 1; i < run->tables.count; i++)
		if (!str_eq(run->tables.items[i].schema, run->tables.items[0].schema))
			return NULL;
	return run->tables.count ? &run->tables.items[0] : NULL;
}

/* Adds "; " and the names of the tables that have rows, if there are any. */
static void add_choices(struct buf *to, const struct toc_run *run, const char *lead)
{
	struct intern listed = {0};

	for (size_t i = 0; i < run->tables.count; i++) {
		const struct toc_table *table = &run->tables.items[i];
		size_t before = listed.count;

		if ((may_have_rows(table) ||
		     (run->tables.count == 1 && !is_cpu_table(table->schema))) &&
		    intern_add(&listed, table->schema) == before)
			buf_printf(to, "%s%.*s", before ? ", " : lead, STR_ARG(table->schema));
	}
	intern_free(&listed);
}

static bool has_rows(const struct toc_run *run)
{
	for (size_t i = 0; i < run->tables.count; i++)
		if (may_have_rows(&run->tables.items[i]))
			return true;
	return false;
}

const struct toc_run *choose_run(const struct toc *toc, struct optional_number wanted,
				 struct error *error)
{
	const struct toc_run *chosen = NULL;
	struct buf numbers = {0};

	for (size_t i = 0; i < toc->runs.count; i++) {
		const struct toc_run *run = &toc->runs.items[i];

		/* Instruments leaves an empty run where a recording was prepared and never made. */
		if (wanted.given ? run->number == wanted.value
				 : !chosen || has_rows(run) || !has_rows(chosen))
			chosen = run;
		buf_printf(&numbers, "%s%" PRIu64, i ? ", " : "", run->number);
	}
	if (!toc->runs.count)
		fail(error, "it holds no run; record it again");
	else if (!chosen)
		fail(error, "it has no run %" PRIu64 ", only %s", wanted.value, buf_cstr(&numbers));
	buf_free(&numbers);
	return chosen;
}

static void explain_miss(const struct toc *toc, const struct toc_run *run,
			 const struct table_request *request, struct error *error)
{
	struct buf text = {0};

	if (toc->runs.count > 1)
		buf_printf(&text, "run %" PRIu64 " (see --run) has ", run->number);
	else
		buf_add(&text, STR("it has "));
	if (request->table || request->among)
		buf_printf(&text, "no table \"%.*s\"", STR_ARG(table_request_name(request, run)));
	else if (find_cpu_table(run, false))
		buf_add(&text, STR("no samples (the program was idle, or ended too soon)"));
	else if (request->samples_only)
		buf_add(&text, STR("no CPU samples"));
	else
		buf_add(&text, has_rows(run) ? STR("several tables") : STR("no table with rows"));
	add_choices(&text, run,
		    request->samples_only && !request->table ? "; xt-export --table can give "
							     : "; choose with --table from ");
	fail(error, "%s", buf_cstr(&text));
	buf_free(&text);
}

static const struct toc_table *find_requested(const struct toc_run *run,
					      const struct table_request *request)
{
	if (request->table)
		return find_table(run, str_of(request->table), false);
	if (request->among)
		return find_among(run, request->among);

	const struct toc_table *table =
		request->event ? find_event(run, str_of(request->event)) : NULL;

	if (request->counters && !(table && str_has_word(STR(COUNTER_TABLES), table->schema)))
		table = find_first(run, COUNTER_TABLES, true);
	if (!table)
		table = find_cpu_table(run, true);
	if (!table)
		table = request->samples_only
				? find_among(run, ALLOC_LIST_SCHEMA)
				: find_among(run,
					     known_template(run->facts[TOC_TEMPLATE])->subject);
	if (!table && !request->samples_only && !find_cpu_table(run, false))
		table = find_only_table(run);
	return table;
}

bool choose_table(const struct toc *toc, const struct table_request *request,
		  struct table_choice *choice, struct error *error)
{
	const struct toc_run *run = choose_run(toc, request->run, error);
	const struct toc_table *table;

	*choice = (struct table_choice){run, NULL};
	if (!run)
		return false;
	table = find_requested(run, request);
	if (!table) {
		explain_miss(toc, run, request, error);
		return false;
	}
	choice->table = table;
	return !request->samples_only || holds_samples(table->schema) ||
	       fail(error, "the table %.*s does not hold CPU samples; xt-export can give its rows",
		    STR_ARG(table->schema));
}

bool table_request_allows(const struct table_request *request, uint64_t run,
			  const struct toc_table *table)
{
	return (!request->run.given || request->run.value == run) &&
	       (!request->table || toc_table_answers_to(table, str_of(request->table))) &&
	       (request->table || !request->among ||
		str_has_word(str_of(request->among), table->schema)) &&
	       (!request->samples_only || holds_samples(table->schema));
}

struct str table_request_name(const struct table_request *request, const struct toc_run *run)
{
	struct str among = str_of(request->among);

	if (request->table || request->among)
		return request->table ? str_of(request->table) : str_cut(&among, ' ');
	/* A template with tracks records the Allocations List. */
	return run && request->samples_only && known_template(run->facts[TOC_TEMPLATE])->details
		       ? STR(ALLOC_LIST_SCHEMA)
		       : STR("");
}
