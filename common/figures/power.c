#include "figures/power_parts.h"

#include "input/read.h"
#include <inttypes.h>

static struct power_subject *subject_of(struct power *power, struct str name, struct str pid,
					bool device)
{
	power->key.size = 0;
	if (!device) {
		buf_add(&power->key, name);
		buf_add_char(&power->key, '\t');
		buf_add(&power->key, pid);
	}

	size_t number = intern_add(&power->keys, buf_str(&power->key));

	if (number == power->subjects.count) {
		struct power_subject subject = {str_keep(name), str_keep(pid), .number = number};

		for (size_t i = 0; i < POWER_FIGURES; i++)
			subject.last_totals[i] = AMOUNT_NONE;
		LIST_PUSH(power->subjects, subject);
	}
	return &power->subjects.items[number];
}

struct power *power_new(struct filter *filter, bool series)
{
	struct power *power = NEW(struct power);

	power->filter = filter;
	power->points = series ? points_new() : NULL;
	subject_of(power, STR(""), STR(""), true);
	return power;
}

void power_free(struct power *power)
{
	if (!power)
		return;
	intern_free(&power->keys);
	free(power->subjects.items);
	points_free(power->points);
	buf_free(&power->key);
	free(power);
}

static size_t find(const struct columns *columns, const char *name)
{
	return name ? columns_find(columns, str_of(name)) : NO_COLUMN;
}

static bool meet_columns(struct power *power, const struct row *row, struct error *error)
{
	const struct columns *columns = row->columns;
	struct str schema = table_of_row(row).schema;
	enum power_table table = 0;

	while (table < POWER_TABLES && !str_is(schema, power_tables[table]))
		table++;
	if (table == POWER_TABLES || find(columns, "duration") == NO_COLUMN)
		return fail(error, "%s%.*s holds no power figures; give the table %s or %s",
			    schema.size ? "the table " : "it", STR_ARG(schema),
			    power_tables[POWER_IMPACT], power_tables[POWER_ACTIVITY]);
	power->has[table] = true;
	if (power->has[POWER_IMPACT] && power->has[POWER_ACTIVITY])
		return fail(error, "Power Profiler and Activity Monitor measure unlike things; "
				   "give one at a time");
	power->columns = columns;
	power->table = table;
	power->pid = find(columns, "pid");
	power->process = find(columns, "process");
	power->row_kind = find(columns, "row-kind");
	power->present_count = 0;
	for (uint32_t i = 0; i < POWER_FIGURES; i++) {
		size_t *sources = power->sources[i];

		sources[0] = find(columns, power_figures[i].sources[0]);
		sources[1] = find(columns, power_figures[i].sources[1]);
		if (power_figures[i].table == table &&
		    (sources[0] != NO_COLUMN || sources[1] != NO_COLUMN))
			power->present[power->present_count++] = i;
	}
	return table != POWER_IMPACT || power->row_kind != NO_COLUMN ||
	       fail(error, "the column row-kind is missing, without which a count of 0 cannot be "
			   "told from none");
}

/* AMOUNT_NONE if the row does not measure the figure, or on an error. */
static amount read_value(const struct power *power, const struct row *row, size_t index,
			 struct error *error)
{
	const struct power_figure *figure = &power_figures[index];
	amount sum = AMOUNT_NONE;

	if (figure->row_kind && !str_is(row_field(row, power->row_kind), figure->row_kind))
		return AMOUNT_NONE;
	for (size_t i = 0; i < COUNT_OF(figure->sources); i++) {
		struct str text = row_field(row, power->sources[index][i]);
		amount value;

		if (figure->traits & TRAIT_STATE)
			return thermal_level(text);
		if (text.size && amount_parse(text, &value))
			sum = (sum == AMOUNT_NONE ? 0 : sum) + value;
		else if (text.size)
			fail(error, "row %" PRIu64 ": the %s '%.*s' is not a number", row->number,
			     figure->sources[i], STR_ARG(text));
	}
	return sum;
}

/* What a running total rose by. One that fell has started again, so its rise is unknown. */
static amount take_rise(amount *last, amount total)
{
	amount before = *last;

	if (total != AMOUNT_NONE)
		*last = total;
	return before == AMOUNT_NONE || total < before ? AMOUNT_NONE : total - before;
}

static void tally_add(struct power_tally *tally, amount value, const struct span *span)
{
	tally->max = tally->measured && tally->max > value ? tally->max : value;
	tally->sum += span->share < 1 ? amount_of_real(amount_real(value) * span->share) : value;
	tally->weighted += amount_real(value) * (double)span->duration;
	tally->ns += (double)span->duration;
	tally->measured = true;
}

static void add_value(struct power *power, struct power_subject *subject, uint32_t index,
		      amount value, const struct span *span)
{
	const struct power_figure *figure = &power_figures[index];
	struct power_tally own = {0};

	tally_add(&subject->tallies[index], value, span);
	if (!power->points || !figure->series_name)
		return;
	tally_add(&own, value, span);
	points_add(power->points,
		   (struct power_point){tally_result(&own, figure), span->start, span->duration,
					power->rows, (uint32_t)subject->number, index});
}

bool power_add(struct power *power, const struct row *row, struct error *error)
{
	if (row->columns != power->columns && !meet_columns(power, row, error))
		return false;

	bool device = power->table >= POWER_SYSTEM;
	struct span span = {0};
	bool in = device ? filter_device_row(power->filter, row, &span, error)
			 : filter_row(power->filter, row, &span, error);
	struct power_subject *subject = subject_of(power, row_field(row, power->process),
						   row_field(row, power->pid), device);

	in = in && span.has_duration;
	if (in && power->table == POWER_ACTIVITY) {
		if (span.start < subject->last_start)
			return fail(error,
				    "row %" PRIu64 " is earlier than the last of its process; "
				    "running totals need the rows of one run, in order",
				    row->number);
		subject->last_start = span.start;
	}
	power->rows++;
	subject->in_scope |= in;
	for (size_t at = 0; at < power->present_count; at++) {
		uint32_t i = power->present[at];
		amount value = read_value(power, row, i, error);

		if (power_figures[i].traits & TRAIT_RUNNING)
			value = take_rise(&subject->last_totals[i], value);
		if (in && value != AMOUNT_NONE)
			add_value(power, subject, i, value, &span);
	}
	return !error->message;
}

static bool take_row(void *power, const struct row_table *table, const struct row *row,
		     struct error *error)
{
	(void)table;
	return !row->fields || power_add(power, row, error);
}

bool power_read(struct power *power, struct recording *recording, struct error *error)
{
	struct consumer consumer = {power, .row = take_row};
	struct census census = {0};
	bool any_recorded = false;
	bool has_impact = false;

	if (!census_confirm_options(&census, recording->query, error))
		return false;
	if (!recording_has_tables(recording) || recording->query->table)
		return recording_read(recording, power->filter, &consumer, &census, error);
	for (enum power_table table = 0; table < POWER_TABLES && !error->message; table++) {
		const struct toc_run *run = recording_run(recording, error);
		struct str schema = str_of(consumer.schema = power_tables[table]);

		any_recorded |= run && toc_find_table(run, schema);
		if (!run || !table_has_rows(run, schema) || (table == POWER_ACTIVITY && has_impact))
			continue;
		has_impact |= table == POWER_IMPACT;
		recording_read(recording, power->filter, &consumer, &census, error);
	}
	if (!any_recorded)
		fail(error,
		     "it has no table %s or %s; record with the template Power Profiler, or on a "
		     "Mac with Activity Monitor",
		     power_tables[POWER_IMPACT], power_tables[POWER_ACTIVITY]);
	return !error->message;
}

static int compare_busiest_first(const void *first, const void *second)
{
	const struct power_subject *a = first;
	const struct power_subject *b = second;

	if (a->in_scope != b->in_scope)
		return COMPARE(b->in_scope, a->in_scope);
	if (a->cost != b->cost)
		return COMPARE(b->cost, a->cost);
	return str_eq(a->name, b->name) ? str_compare(a->pid, b->pid)
					: str_compare(a->name, b->name);
}

bool power_finish(struct power *power, struct error *error)
{
	for (size_t i = 1; i < power->subjects.count; i++) {
		struct power_subject *subject = &power->subjects.items[i];

		subject->cost = -1;
		for (size_t j = 0; j < POWER_FIGURES; j++) {
			const struct power_tally *tally = &subject->tallies[j];

			if (power_figures[j].traits & TRAIT_HEADLINE && tally->measured)
				subject->cost = power_figures[j].method == METHOD_MEAN
							? tally->weighted
							: amount_real(tally->sum);
		}
		power->process_count += subject->in_scope;
	}
	sort_array(power->subjects.items + 1, power->subjects.count - 1,
		   sizeof(struct power_subject), compare_busiest_first);
	if (power->subjects.count > 1 ? power->process_count > 0 : power->subjects.items->in_scope)
		return true;
	if (!power->rows)
		return fail(error, "the table has no rows, so nothing was measured; "
				   "record one process, and for some seconds");
	return filter_confirm(power->filter, error) &&
	       fail(error, "no row with a duration is left, so nothing was measured");
}

size_t power_shown_count(const struct power *power, size_t limit)
{
	return limit && limit < power->process_count ? limit : power->process_count;
}

/*
 * Takes the number of a process, or 0 for the device. Every process has the figures of the device.
 */
static amount value_of(const struct power *power, size_t subject, size_t index)
{
	const struct power_figure *figure = &power_figures[index];

	return tally_result(
		&power->subjects.items[figure->table >= POWER_SYSTEM ? 0 : subject].tallies[index],
		figure);
}

/* The highest process in each level is the one that a budget needs. */
static bool *find_leaders(const struct power *power)
{
	bool *leads = xcalloc(power->process_count + 1, sizeof(*leads));

	for (size_t i = 0; i < POWER_FIGURES; i++) {
		size_t leader = 0;
		amount most = 0;

		for (size_t at = 1; at <= power->process_count; at++)
			if (value_of(power, at, i) > most) {
				most = value_of(power, at, i);
				leader = at;
			}
		leads[leader] |= power_is_level(str_of(power_figures[i].name));
	}
	return leads;
}

void power_write(const struct power *power, struct sheet *sheet, struct optional_number shown)
{
	enum { USUAL_PROCESSES = 3 };
	struct figure usual = sheet->next;
	bool *leads = find_leaders(power);

	for (size_t i = 0; i < POWER_FIGURES; i++) {
		const struct power_figure *figure = &power_figures[i];

		if (!power->has[figure->table] || !unit_is_number(figure->unit))
			continue;
		sheet->next.unit = unit_name(figure->unit);
		for (size_t at = power->process_count > 0; at <= power->process_count; at++) {
			bool is_shown = shown.given ? !shown.value || at <= shown.value
						    : at <= USUAL_PROCESSES || leads[at];

			sheet->next.standing = is_shown ? FIGURE_SHOWN : FIGURE_FURTHER;
			sheet_add_exact(
				sheet, figure->name,
				amount_round(value_of(power, at, i), power_decimals(figure)),
				power->subjects.items[at].name);
		}
	}
	sheet->next = usual;
	free(leads);
}

size_t power_view(const struct power *power, struct view *view, size_t limit)
{
	size_t count = power_shown_count(power, limit);

	if (count) {
		view_column(view, STR("process"), UNIT_TEXT, 0);
		view_column(view, STR("pid"), UNIT_PLAIN, STYLE_DIM);
	}
	for (size_t i = 0; i < POWER_FIGURES; i++)
		if (power->has[power_figures[i].table]) {
			view_column(view, str_of(power_figures[i].name), UNIT_ANY, 0);
			power_describe_column(&view->columns.items[view->columns.count - 1]);
		}
	for (size_t row = count > 0; row <= count; row++) {
		const struct power_subject *subject = &power->subjects.items[row];

		if (count) {
			view_text(view, subject->name);
			view_text(view, subject->pid);
		}
		for (size_t i = 0; i < POWER_FIGURES; i++)
			if (power->has[power_figures[i].table])
				power_add_cell(view, &power_figures[i], value_of(power, row, i));
	}
	return power->process_count - count;
}
