#include "figures/scope.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/number.h"
#include "base/program.h"
#include "table/escape.h"

#define AT(field) offsetof(struct scope_options, field)

const struct option scope_option_table[] = {
	{"duration", "TIME", OPTION_DURATION, AT(duration),
	 "the length of time that rates divide by"},
	{"pid", "N[,N]", OPTION_WORDS, AT(pids), "keep these processes, by id"},
	{"process", "NAME", OPTION_WORDS, AT(processes), "keep this process, by name or id"},
	{"from", "TIME", OPTION_DURATION, AT(from), "keep what lies after this time, such as 1.5s"},
	{"to", "TIME", OPTION_DURATION, AT(to), "keep what lies before this time"},
	{0},
};

enum role { PID, PROCESS, ALIAS, START, DURATION, RUN_NS, ROLES };

/* The first of these that a table has plays the role. */
static const char *const role_columns[ROLES][5] = {
	[PID] = {"pid", "process-pid", "client-pid"},
	[PROCESS] = {"process", "client-process", "item"},
	[ALIAS] = {"process-name"},
	[START] = {"start", "time", "timestamp", "start-time", "interval"},
	[DURATION] = {"duration", "fault-duration"},
	[RUN_NS] = {"run_ns"},
};

enum { EXAMPLES_SHOWN = 8 };

struct wanted {
	struct str *items;
	size_t count;
	size_t capacity;
};

struct scope {
	struct scope_options options;
	struct wanted pids;
	struct wanted processes;
	const struct columns *columns;
	size_t at[ROLES];
	uint64_t run_ns;

	uint64_t seen;	  /* rows that were held against the processes */
	uint64_t matched; /* and passed */
	uint64_t kept;
	uint64_t first_time; /* these two are of the rows outside the window */
	uint64_t last_time;
	struct intern examples; /* of other processes */
};

static void add_wanted(struct wanted *wanted, struct words words, char separator)
{
	for (size_t i = 0; i < words.count; i++) {
		struct str rest = str_of(words.items[i]);

		do
			LIST_PUSH(*wanted, escape_keep(str_cut(&rest, separator)));
		while (rest.size);
	}
}

struct scope *scope_new(const struct scope_options *options, struct error *error)
{
	if (options->to.given && options->from.value >= options->to.value) {
		fail(error, "--from must be earlier than --to");
		return NULL;
	}
	if (options->duration.given && !options->duration.value) {
		fail(error, "--duration must be above 0");
		return NULL;
	}

	struct scope *scope = NEW(struct scope);

	scope->options = *options;
	scope->first_time = UINT64_MAX;
	add_wanted(&scope->pids, options->pids, ',');
	add_wanted(&scope->processes, options->processes, '\0');
	return scope;
}

void scope_free(struct scope *scope)
{
	if (!scope)
		return;
	free(scope->pids.items);
	free(scope->processes.items);
	intern_free(&scope->examples);
	free(scope);
}

static size_t find_role(const struct columns *columns, enum role role)
{
	size_t at = NO_COLUMN;

	for (size_t i = 0; i < COUNT_OF(role_columns[role]) && at == NO_COLUMN; i++)
		if (role_columns[role][i])
			at = columns_find(columns, str_of(role_columns[role][i]));
	return at;
}

bool scope_has_process(const struct columns *columns)
{
	return find_role(columns, PID) != NO_COLUMN || find_role(columns, PROCESS) != NO_COLUMN;
}

static struct str field(const struct scope *scope, const struct row *row, enum role role)
{
	return row_field(row, scope->at[role]);
}

static void meet(struct scope *scope, const struct row *row)
{
	if (UNLIKELY(row->columns != scope->columns)) {
		scope->columns = row->columns;
		for (enum role role = 0; role < ROLES; role++)
			scope->at[role] = find_role(row->columns, role);
	}
	if (!scope->run_ns && scope->at[RUN_NS] != NO_COLUMN &&
	    !parse_u64(field(scope, row, RUN_NS), &scope->run_ns))
		scope->run_ns = 0;
}

static bool read_time(const struct scope *scope, const struct row *row, enum role role, bool *known,
		      uint64_t *ns, struct error *error)
{
	struct str text = field(scope, row, role);

	*known = text.size > 0;
	return !text.size || parse_time(text, ns) ||
	       fail(error, "row %" PRIu64 ": the %.*s '%.*s' is not a number of nanoseconds",
		    row->number, STR_ARG(row->columns->names[scope->at[role]]), STR_ARG(text));
}

static bool clip(struct scope *scope, struct span *span)
{
	uint64_t from = scope->options.from.value;
	uint64_t to = scope->options.to.given ? scope->options.to.value : UINT64_MAX;
	uint64_t start = span->start;
	uint64_t end = add_capped(start, span->duration);

	if (start >= to || (start < from && end <= from)) {
		scope->first_time = start < scope->first_time ? start : scope->first_time;
		scope->last_time = end > scope->last_time ? end : scope->last_time;
		return false;
	}
	if (start < from || end > to) {
		span->start = start < from ? from : start;

		uint64_t inside = (end > to ? to : end) - span->start;

		span->share = (double)inside / (double)span->duration;
		span->duration = inside;
	}
	return true;
}

static bool is_in_window(struct scope *scope, const struct row *row, struct span *span,
			 struct error *error)
{
	bool windowed = scope->options.from.given || scope->options.to.given;
	struct span own;

	if (!span && !windowed)
		return true;
	if (windowed && scope->at[START] == NO_COLUMN)
		return fail(error, "this table has no times, so --from and --to do not apply");
	span = span ? span : &own;
	*span = (struct span){.share = 1};
	if (!read_time(scope, row, START, &span->has_start, &span->start, error) ||
	    !read_time(scope, row, DURATION, &span->has_duration, &span->duration, error))
		return false;
	span->to_the_end =
		scope->run_ns && add_capped(span->start, span->duration) >= scope->run_ns;
	return !windowed || (span->has_start && clip(scope, span));
}

static bool is_wanted(const struct wanted *wanted, struct str text)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (text.size && str_eq(wanted->items[i], text))
			return true;
	return false;
}

static bool is_of_process(struct scope *scope, const struct row *row, struct error *error)
{
	const struct wanted *processes = &scope->processes;
	struct str pid = field(scope, row, PID);
	struct str name = field(scope, row, PROCESS);

	if (scope->at[PID] == NO_COLUMN && (scope->pids.count || scope->at[PROCESS] == NO_COLUMN))
		return fail(error, "this table does not name processes, so %s does not apply",
			    scope->pids.count ? "--pid" : "--process");
	if ((!scope->pids.count || is_wanted(&scope->pids, pid)) &&
	    (!processes->count || is_wanted(processes, name) || is_wanted(processes, pid) ||
	     is_wanted(processes, field(scope, row, ALIAS))))
		return true;
	if (scope->examples.count <= EXAMPLES_SHOWN && (name.size || pid.size)) {
		char *example = format_new("%.*s (%.*s)", STR_ARG(name), STR_ARG(pid));

		intern_add(&scope->examples, str_of(example));
		free(example);
	}
	return false;
}

bool scope_apply(struct scope *scope, const struct row *row, struct span *span, struct error *error)
{
	meet(scope, row);
	scope->seen++;
	if ((scope->pids.count || scope->processes.count) && !is_of_process(scope, row, error))
		return false;
	scope->matched++;
	if (!is_in_window(scope, row, span, error))
		return false;
	scope->kept++;
	return true;
}

bool scope_apply_window(struct scope *scope, const struct row *row, struct span *span,
			struct error *error)
{
	meet(scope, row);
	return is_in_window(scope, row, span, error);
}

void scope_set_run_ns(struct scope *scope, uint64_t run_ns)
{
	scope->run_ns = run_ns;
}

double scope_seconds(const struct scope *scope)
{
	const struct scope_options *options = &scope->options;
	uint64_t end = scope->run_ns;

	if (options->duration.given)
		return (double)options->duration.value / 1e9;
	if (options->to.given && (!end || options->to.value < end))
		end = options->to.value;
	return end > options->from.value ? (double)(end - options->from.value) / 1e9 : 0;
}

bool scope_is_recorded(const struct scope *scope)
{
	const struct scope_options *options = &scope->options;

	return options->from.value < scope->run_ns ||
	       (options->to.given && options->to.value <= scope->last_time);
}

bool scope_confirm_process(const struct scope *scope, struct error *error)
{
	struct buf seen = {0};

	if (scope->matched || !scope->seen)
		return true;
	for (size_t i = 0; i < scope->examples.count; i++)
		buf_add_item(&seen, ", ",
			     i < EXAMPLES_SHOWN ? scope->examples.items[i] : STR("..."));
	fail(error, "no row is of the process that %s names; there is %s",
	     scope->pids.count ? "--pid" : "--process", seen.size ? buf_cstr(&seen) : "none");
	buf_free(&seen);
	return false;
}

bool scope_confirm(const struct scope *scope, struct error *error)
{
	if (!scope_confirm_process(scope, error))
		return false;
	if (scope->kept || !scope->seen)
		return true;
	if (scope->first_time == UINT64_MAX)
		return fail(error, "no row has a time, so --from and --to leave none");
	return fail(error, "--from and --to leave no row; the rows lie from %.3fs to %.3fs",
		    (double)scope->first_time / 1e9, (double)scope->last_time / 1e9);
}
