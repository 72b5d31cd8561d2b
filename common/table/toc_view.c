#include "table/toc_view.h"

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
