#include "table/source.h"

#include "base/buf.h"
#include "base/intern.h"
#include "base/number.h"

const struct actor *actor_keep(struct actor actor)
{
	static struct intern actors;
	struct actor kept = {str_keep(actor.pid), str_keep(actor.process), str_keep(actor.tid),
			     str_keep(actor.thread)};
	uint32_t number = intern_add(&actors, KEY_OF(kept));

	return (const struct actor *)(const void *)actors.items[number].data;
}

struct sampling sampling_of(const struct toc_table *table)
{
	struct str trigger = toc_setting(table, "pmi-event");
	struct sampling sampling = {.trigger = str_keep(toc_next_item(&trigger))};
	struct buf names = {0};

	for (struct str list = toc_setting(table, "pmc-events"); list.size;) {
		struct str name = str_keep(toc_next_item(&list));

		buf_add(&names, KEY_OF(name));
		sampling.counter_count++;
	}
	sampling.counter_names = (const void *)str_keep(buf_str(&names)).data;
	parse_u64(toc_setting(table, "pmi-threshold"), &sampling.threshold);
	parse_scaled(toc_setting(table, "sample-rate-micro-seconds"), 1000, &sampling.interval_ns);
	buf_free(&names);
	return sampling;
}

enum cell_kind source_type_kind(struct str type)
{
	if (str_is(type, "thread"))
		return CELL_THREAD;
	if (str_is(type, "process"))
		return CELL_PROCESS;
	if (str_is(type, "core"))
		return CELL_CORE;
	if (str_ends(type, "backtrace") || str_is(type, "kperf-bt"))
		return CELL_STACK;
	return CELL_TEXT;
}

size_t source_find(const struct source *source, const char *mnemonic)
{
	for (size_t i = 0; i < source->column_count; i++)
		if (str_is(source->columns[i].mnemonic, mnemonic))
			return i;
	return NO_COLUMN;
}
