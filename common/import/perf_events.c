#include "import/perf_events.h"

#include "import/text_reader.h"
#include "table/escape.h"

#define CPU_TIME "cpu-ns"

static const struct {
	const char *perf;
	const char *stream;
} names[] = {{"cpu-clock", CPU_TIME}, {"task-clock", CPU_TIME}, {"cpu-cycles", "cycles"}};

static const struct {
	const char *unit;
	const char *cluster;
} clusters[] = {{"cpu_core", "P"}, {"cpu_atom", "E"}};

struct parts {
	struct str name;
	struct str cluster;
	bool kernel_only;
};

static bool is_modifiers(struct str text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!strchr("ukhIGHpPSDWebR", text.data[i]))
			return false;
	return true;
}

static void drop_modifiers(struct parts *parts, struct str separator)
{
	const char *at = str_find_last(parts->name, separator);
	struct str letters =
		at ? str_between(at + 1, parts->name.data + parts->name.size) : STR("");

	if (!at || !is_modifiers(letters))
		return;
	parts->kernel_only |= str_find(letters, STR("k")) && !str_find(letters, STR("u"));
	parts->name = str_between(parts->name.data, at);
}

/* Takes apart the likes of cycles:u, cpu_core/cycles/P and task-clock/period=1000/. */
static struct parts parts_of(struct str spelling)
{
	struct parts parts = {.name = spelling};

	drop_modifiers(&parts, STR("/"));
	drop_modifiers(&parts, STR(":"));

	struct str terms = parts.name;
	struct str unit = str_cut(&terms, '/');
	struct str first = str_cut(&terms, ',');

	for (size_t i = 0; i < COUNT_OF(clusters); i++)
		if (str_is(unit, clusters[i].unit))
			parts.cluster = str_of(clusters[i].cluster);

	bool of_cores = parts.cluster.size || str_is(unit, "cpu") || str_starts(unit, "armv") ||
			str_starts(unit, "apple_");

	if (of_cores && first.size && !str_find(first, STR("=")))
		parts.name = first;
	else if (str_starts(first, "period=") || str_starts(first, "freq=") ||
		 str_starts(first, "call-graph="))
		parts.name = unit;
	else if (first.size)
		return (struct parts){.name = spelling};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (str_is(parts.name, names[i].perf))
			parts.name = str_of(names[i].stream);
	return parts;
}

static struct perf_event *event_of(struct perf_events *events, struct str spelling)
{
	uint32_t number = intern_add(&events->spellings, spelling);

	GROW(events->items, events->capacity, events->spellings.count);
	return &events->items[number];
}

void perf_events_describe(struct perf_events *events, struct str description)
{
	static const char key[] = "sample_freq } = ";
	const char *end = str_find(description, STR(", "));
	const char *rate = str_find(description, str_of(key));
	struct str spelling = end ? str_between(description.data, end) : description;
	struct str rest =
		rate ? str_between(rate + strlen(key), description.data + description.size)
		     : STR("");
	uint64_t number;

	/* perf adds this one to follow processes, and it has no samples. */
	if (str_starts(spelling, "dummy"))
		return;

	struct perf_event *event = event_of(events, spelling);

	events->described = events->spellings.count;
	if (!parse_u64(str_cut(&rest, ','), &number) || !number)
		return;
	if (!str_find(rest, STR(" freq = 1")))
		event->period = number;
	else if (str_is(parts_of(spelling).name, CPU_TIME))
		event->period = 1000000000 / number;
}

static bool claim(struct perf_events *events, struct str name, struct str cluster)
{
	size_t before = events->claims.count;
	struct buf key = {0};

	buf_printf(&key, "%.*s %.*s", STR_ARG(name), STR_ARG(cluster));
	intern_add(&events->claims, buf_str(&key));
	buf_free(&key);
	return events->claims.count > before;
}

static void name_event(struct perf_events *events, struct perf_event *event, struct str spelling,
		       bool has_period)
{
	struct parts parts = parts_of(spelling);
	struct buf name = {0};

	event->cluster = parts.cluster;
	event->tracepoint = str_find(parts.name, STR(":"));

	bool weighed = has_period || event->period || event->tracepoint;
	bool alone = !weighed && events->described <= 1 && claim(events, STR("samples"), STR(""));

	if (alone || (!weighed && !spelling.size))
		buf_add(&name, STR("samples"));
	else if (weighed && !parts.kernel_only && claim(events, parts.name, parts.cluster))
		buf_add(&name, parts.name);
	else
		buf_printf(&name, "%.*s%s", STR_ARG(spelling), weighed ? "" : "-samples");
	event->name = escape_keep(buf_str(&name));
	event->period += !event->period;
	buf_free(&name);
}

const struct perf_event *perf_events_find(struct perf_events *events, struct str spelling,
					  bool has_period)
{
	/* If the header lists one event, samples that name none are of that event. */
	if (!spelling.size && events->spellings.count == 1)
		spelling = events->spellings.items[0];

	struct perf_event *event = event_of(events, spelling.size ? spelling : STR(""));

	if (!event->name.data)
		name_event(events, event, spelling, has_period);
	return event;
}

void perf_events_free(struct perf_events *events)
{
	intern_free(&events->spellings);
	intern_free(&events->claims);
	free(events->items);
}
