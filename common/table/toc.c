#include "table/toc.h"

#include "base/buf.h"
#include "base/intern.h"
#include "table/catalogue.h"
#include "table/view.h"

struct toc_run *toc_run(struct toc *toc, uint64_t number)
{
	size_t at = toc->runs.count;

	while (at && toc->runs.items[at - 1].number > number)
		at--;
	if (at && toc->runs.items[at - 1].number == number)
		return &toc->runs.items[at - 1];
	LIST_PUSH(toc->runs, (struct toc_run){0});
	memmove(&toc->runs.items[at + 1], &toc->runs.items[at],
		(toc->runs.count - 1 - at) * sizeof(struct toc_run));
	toc->runs.items[at] = (struct toc_run){.number = number};
	return &toc->runs.items[at];
}

struct toc_table *toc_add_table(struct toc_run *run, struct str schema)
{
	LIST_PUSH(run->tables, (struct toc_table){.schema = str_keep(schema)});
	return &run->tables.items[run->tables.count - 1];
}

struct toc_table *toc_add_detail(struct toc_run *run, struct str track, struct str detail)
{
	struct buf schema = {0};

	for (const struct known_table *known = known_tables; known->schema; known++)
		if (known->track && str_is(track, known->track) && str_is(detail, known->detail))
			buf_add(&schema, str_of(known->schema));
	if (!schema.size)
		buf_printf(&schema, "%.*s/%.*s", STR_ARG(track), STR_ARG(detail));

	struct toc_table *table = toc_add_table(run, buf_str(&schema));

	table->track = str_keep(track);
	table->detail = str_keep(detail);
	buf_free(&schema);
	return table;
}

struct toc_table *toc_add_detail_with(struct toc_run *run, struct str attribute)
{
	for (const struct known_table *known = known_tables; known->schema; known++)
		if (known->track && str_is(attribute, known->marks))
			return toc_add_detail(run, str_of(known->track), str_of(known->detail));
	return NULL;
}

struct toc_table *toc_add_detail_named(struct toc_run *run, struct str name)
{
	for (const struct known_table *known = known_tables; known->schema; known++) {
		struct toc_table table = {str_of(known->schema), str_of(known->track),
					  str_of(known->detail)};

		if (known->track && toc_table_answers_to(&table, name))
			return toc_add_detail(run, table.track, table.detail);
	}
	return NULL;
}

const struct toc_table *toc_find_table(const struct toc_run *run, struct str schema)
{
	for (size_t i = 0; i < run->tables.count; i++)
		if (str_eq(run->tables.items[i].schema, schema))
			return &run->tables.items[i];
	return NULL;
}

bool toc_table_answers_to(const struct toc_table *table, struct str name)
{
	struct str detail = name;
	struct str track = str_cut(&detail, '/');

	if (str_eq_nocase(table->schema, name))
		return true;
	return table->track.size &&
	       (str_eq_nocase(table->track, name) || str_eq_nocase(table->detail, name) ||
		(str_eq_nocase(table->track, track) && str_eq_nocase(table->detail, detail)));
}

struct str toc_setting(const struct toc_table *table, const char *name)
{
	for (size_t i = 0; i < table->settings.count; i++)
		if (str_is(table->settings.items[i].name, name))
			return table->settings.items[i].value;
	return STR("");
}

void toc_copy_settings(struct toc_table *to, const struct toc_table *from)
{
	for (size_t i = 0; i < from->settings.count; i++)
		LIST_PUSH(to->settings, from->settings.items[i]);
}

struct str toc_next_item(struct str *list)
{
	bool quoted = str_starts(*list, "\"");

	*list = str_skip(*list, quoted);

	struct str item = str_cut(list, quoted ? '"' : ' ');

	*list = str_trim(*list);
	return item;
}

void toc_copy_facts(struct toc_run *to, const struct toc_run *from)
{
	to->duration_ns = from->duration_ns;
	to->exit = from->exit;
	to->attached = from->attached;
	memcpy(to->facts, from->facts, sizeof(to->facts));
}

const struct toc_run *toc_find_run(const struct toc *toc, uint64_t number)
{
	for (size_t i = 0; i < toc->runs.count; i++)
		if (toc->runs.items[i].number == number)
			return &toc->runs.items[i];
	return NULL;
}

void toc_add_tables_of(struct toc *toc, const struct toc *other)
{
	for (size_t i = 0; i < other->runs.count; i++) {
		const struct toc_run *from = &other->runs.items[i];
		struct toc_run *to = toc_run(toc, from->number);

		toc_copy_facts(to, from);
		for (size_t j = 0; j < from->tables.count; j++) {
			struct toc_table copy = from->tables.items[j];

			memset(&copy.settings, 0, sizeof(copy.settings));
			toc_copy_settings(&copy, &from->tables.items[j]);
			LIST_PUSH(to->tables, copy);
		}
	}
}

void toc_free(struct toc *toc)
{
	for (size_t i = 0; i < toc->runs.count; i++) {
		struct toc_run *run = &toc->runs.items[i];

		for (size_t j = 0; j < run->tables.count; j++)
			free(run->tables.items[j].settings.items);
		free(run->tables.items);
		free(run->processes.items);
	}
	free(toc->runs.items);
	*toc = (struct toc){0};
}

static const char *const fact_names[TOC_FACTS] = {
	[TOC_TEMPLATE] = "template",	 [TOC_START_DATE] = "start_date",
	[TOC_END_REASON] = "end_reason", [TOC_INSTRUMENTS] = "instruments",
	[TOC_DEVICE] = "device",	 [TOC_OS] = "os",
	[TOC_TARGET] = "target",
};

void toc_view_columns(struct view *view)
{
	view_column(view, STR("run"), UNIT_PLAIN, STYLE_DIM);
	view_column(view, STR("kind"), UNIT_TEXT, STYLE_DIM);
	view_column(view, STR("name"), UNIT_TEXT, 0);
	view_column(view, STR("pid"), UNIT_PLAIN, 0);
	view_column(view, STR("rows"), UNIT_PLAIN, 0);
	view_column(view, STR("value"), UNIT_ANY, 0);
}

static void add_row(struct view *view, const struct toc_run *run, const char *kind, struct str name,
		    struct str pid, const struct toc_table *table, struct str value)
{
	view_number(view, run->number);
	view_text(view, str_of(kind));
	view_text(view, name);
	view_text(view, pid);
	view_number_if(view, table && table->counted, table ? table->rows : 0);
	view_text(view, value);
}

void toc_view_add_run(struct view *view, const struct toc_run *run)
{
	struct buf value = {0};

	if (run->duration_ns)
		buf_add_u64(&value, run->duration_ns);
	add_row(view, run, "run", STR("duration_ns"), STR(""), NULL, buf_str(&value));
	for (size_t i = 0; i < TOC_FACTS; i++)
		if (run->facts[i].size)
			add_row(view, run, "run", str_of(fact_names[i]), STR(""), NULL,
				run->facts[i]);
	for (size_t i = 0; i < run->processes.count; i++) {
		const struct toc_process *process = &run->processes.items[i];

		add_row(view, run, "process", process->name, process->pid, NULL, process->path);
	}
	for (size_t i = 0; i < run->tables.count; i++) {
		const struct toc_table *table = &run->tables.items[i];

		value.size = 0;
		if (table->track.size)
			buf_printf(&value, "%.*s/%.*s", STR_ARG(table->track),
				   STR_ARG(table->detail));
		for (size_t j = 0; j < table->settings.count; j++) {
			buf_add_item(&value, " ", table->settings.items[j].name);
			buf_printf(&value, "=%.*s", STR_ARG(table->settings.items[j].value));
		}
		add_row(view, run, "table", table->schema, STR(""), table, buf_str(&value));
	}
	buf_free(&value);
}
