/* The bullets that lead a report, the most pressing first. Each quotes a figure from below. */
#include <inttypes.h>
#include <math.h>

#include "base/date.h"
#include "base/percent.h"
#include "base/program.h"
#include "figures/snapshot_views.h"
#include "judge/compare_view.h"
#include "report/report.h"
#include "report/text.h"
#include "sample/failure.h"
#include "table/quantity.h"

/* How many of each kind are worth a reader's time. */
enum { MOST_RULES = 3, MOST_RISES = 2, MOST_NAMES = 3, MOST_FAMILIES = 3, MOST_SAID = 3 };
enum { TOO_FEW_TO_TELL = 20 };
/* In percent. */
enum { HOT = 5, NOTABLE = 15, MUCH = 20 };

#define say(...) buf_printf(&output, __VA_ARGS__)

static void say_text(struct str text)
{
	markdown_add_text(&output, text);
}

static void say_name(struct str name)
{
	report_add_name(&output, name);
}

static void say_failure(const char *program, struct str ending)
{
	if (!ending.size)
		return;
	say("- **%s failed:** it ended with ", program);
	say_text(failure_words(ending));
	say(", so it may not have done its work.\n");
}

static void find_in_gate(const struct report *report)
{
	static const char *const results[] = {[STATUS_OK] = "passed",
					      [STATUS_GATE_FAILED] = "failed",
					      [STATUS_ERROR] = "cannot decide"};
	static const char said_above[] = "the gate cannot decide: ";

	say("- **The gate %s:** `--fail-above %g`, against the baseline.\n",
	    results[report->gate_status], report->options->gate.fail_above);
	for (struct str rest = buf_str(&report->gate_reasons); rest.size;) {
		struct str reason = str_cut(&rest, '\n');

		say("  - ");
		say_text(str_skip(reason, str_starts(reason, said_above) ? strlen(said_above) : 0));
		say("\n");
	}
}

static void find_in_budgets(const struct report *report)
{
	const struct judgements *all = &report->judgements;
	struct buf value = {0};
	size_t count = 0;

	for (size_t i = 0; i < all->list.count && all->worst != RESULT_PASS; i++) {
		const struct judgement *judgement = &all->list.items[i];

		if (judgement->result != all->worst || count++ >= MOST_RULES)
			continue;
		say("- **%s:** ", all->worst == RESULT_FAIL ? "Budget broken" : "Budget warning");
		say_name(judgement->rule->text);
		value.size = 0;
		judgement_describe(&value, judgement);
		say(", but it is ");
		say_text(buf_str(&value));
		say(".%s", judgement->rule->advice.size ? " " : "");
		say_text(judgement->rule->advice);
		say("\n");
	}
	if (count > MOST_RULES)
		say("- So it is with %zu more; see [Budgets](#budgets).\n", count - MOST_RULES);
	if (!count && all->list.count)
		say("- **Every budget holds** (%zu rule%s).\n", all->list.count,
		    plural(all->list.count));
	buf_free(&value);
}

/* Says the greatest rise, or else the fall. With a `length`, it is sought in the recording alone.
 */
static void say_climb(const struct snapshots *snapshots, const struct field *field, uint64_t length)
{
	const struct point *points = field->points.items;
	const struct point *last = points + field->points.count - 1;
	const struct point *first = points;
	const struct point *end = last;

	while (length && first < end && first[1].time <= snapshots->origin)
		first++;
	while (length && first < end &&
	       (double)(end[-1].time - snapshots->origin) >= (double)length)
		end--;

	const struct point *low = first;
	const struct point *from = first;
	const struct point *to = first;

	for (const struct point *point = first; point <= end; point++) {
		low = point->value <= low->value ? point : low;
		if (point->value - low->value > to->value - from->value) {
			from = low;
			to = point;
		}
	}
	if (from == to)
		to = end;
	say("- **");
	say_name(field->name);
	say(" %s from ", to->value > from->value ? "rose" : "fell");
	field_value_add(&output, from->value);
	say(" to ");
	field_value_add(&output, to->value);
	say("** between ");
	snapshot_time_add(&output, snapshots, from->time);
	say(" and ");
	snapshot_time_add(&output, snapshots, to->time);
	if (last->value != to->value) {
		say(", and ended at ");
		field_value_add(&output, last->value);
	}
	say(".");
}

static function_id suspect_of(const struct rise *rise)
{
	return rise->contrast.functions.count ? rise->contrast.functions.items->function : 0;
}

static void say_rise(const struct report *report, const struct rise *rise)
{
	const struct excess *excess = rise->contrast.functions.items;
	const struct rise *end = report->cpu.rises.items + report->cpu.rises.count;
	function_id caller = report->cpu.slices->callers.items[excess->function];
	size_t others = 0;

	say_climb(&report->snapshots, rise->field, report_length(report));
	say(" While it was rising, **");
	say_name(function_at(excess->function)->name);
	say("**");
	if (caller) {
		say(", called from ");
		say_name(function_at(caller)->name);
		say(",");
	}
	say(" ran at ");
	report_add_rate(&output, report, excess->inside);
	say("%s, against ", event_unit(report->cpu.whole.event) == UNIT_NS ? " of a core" : "");
	report_add_rate(&output, report, excess->outside);
	say(" otherwise.");
	for (const struct rise *other = report->cpu.rises.items; other < end && others < MOST_NAMES;
	     other++)
		if (other != rise && suspect_of(other) == excess->function) {
			say("%s", others++ ? ", " : " It also ran more with ");
			say_name(other->field->name);
		}
	say("%s\n", others ? " rising." : "");
}

/* Whether the field moves further than it would by going up and down once. */
static bool wanders(const struct field *field)
{
	struct field_figures figures = field_figures(field);

	return figures.travel > 2.5 * (figures.most.value - figures.least.value);
}

/* The user asked for a derived field, so it is never dismissed as a running total. */
static enum course course_of(const struct field *field)
{
	return field->endpoint == DERIVED ? COURSE_FALLS : field_figures(field).course;
}

static const struct rise *rise_of(const struct report *report, const struct field *field)
{
	for (size_t i = 0; i < report->cpu.rises.count; i++)
		if (report->cpu.rises.items[i].field == field)
			return &report->cpu.rises.items[i];
	return NULL;
}

/*
 * Fields that point to the same function share a bullet. What ran while a running total rose is
 * only the work that it counts, so a field that may be a running total gives way to any field that
 * is less likely to be one.
 */
static size_t find_in_rises(const struct report *report)
{
	const struct rise *rises = report->cpu.rises.items;
	function_id said[MOST_RISES];
	size_t count = 0;
	bool explained = false;

	for (enum course course = COURSE_FALLS; course < COURSE_RISES_ON && !explained; course++)
		for (size_t i = 0; i < report->cpu.rises.count && count < MOST_RISES; i++) {
			bool is_new = suspect_of(&rises[i]) && course_of(rises[i].field) == course;

			for (size_t j = 0; j < count; j++)
				is_new &= said[j] != suspect_of(&rises[i]);
			if (is_new) {
				said[count++] = suspect_of(&rises[i]);
				explained |= !wanders(rises[i].field);
				say_rise(report, &rises[i]);
			}
		}
	return count;
}

static void find_in_fields(const struct report *report)
{
	size_t count = find_in_rises(report);

	for (size_t i = 0; report->state && i < MOST_RISES && report->fields[i]; i++) {
		const struct field *field = report->fields[i];
		const struct rise *rise = rise_of(report, field);
		bool has_suspect = rise && suspect_of(rise);
		bool adds_little = has_suspect || field_figures(field).course != COURSE_FALLS ||
				   wanders(field);

		if ((count && adds_little) || count++ >= MOST_RISES)
			continue;
		say_climb(&report->snapshots, field, 0);
		say("%s\n", rise && !has_suspect
				    ? " No function clearly ran more while it was rising."
				    : "");
	}
	if (report->snapshots.fields.count && !report->fields[0])
		say("- No field of the snapshots changed.\n");
}

/* A few failures are usual while a server starts or after it has ended. */
static bool failures_matter(const struct snapshots *snapshots)
{
	for (size_t i = 0; i < snapshots->failures.count; i++)
		if (snapshots->failures.items[i].time >= snapshots->first_good &&
		    snapshots->failures.items[i].time <= snapshots->last_good)
			return true;
	return snapshots->failures.count * 10 > snapshots->ticks.count * snapshots->endpoints.count;
}

static void say_apart(const struct report *report)
{
	say("- **The snapshots are not of this recording:** they begin at ");
	buf_add_date(&output, report->snapshots.origin, 0);
	say(", and the recording at ");
	buf_add_date(&output, report->start, 0);
	say(". Their times count from the first of them.\n");
}

static void find_in_health(const struct report *report)
{
	const struct snapshots *snapshots = &report->snapshots;
	size_t gaps = 0;
	bool failed = failures_matter(snapshots);

	for (size_t i = 0, count = 0;
	     failed && i < snapshots->endpoints.count && count < MOST_NAMES; i++) {
		const struct endpoint *endpoint = &snapshots->endpoints.items[i];
		size_t failures = 0;

		for (size_t j = 0; j < snapshots->failures.count; j++)
			failures += snapshots->failures.items[j].endpoint == i;
		if (!failures)
			continue;
		say("%s", count++ ? ", " : "- **Snapshots are missing:** ");
		say_name(endpoint->name);
		say(" failed %zu of %zu times", failures, snapshots->ticks.count);
	}
	for (size_t i = 1; i < snapshots->ticks.count; i++)
		gaps += snapshots_have_gap(snapshots, snapshots->ticks.items[i - 1],
					   snapshots->ticks.items[i]);
	if (failed && snapshots->has_answers &&
	    snapshots->last_good < snapshots->ticks.items[snapshots->ticks.count - 1]) {
		say(", with no answer after ");
		snapshot_time_add(&output, snapshots, snapshots->last_good);
	}
	if (gaps)
		say("%s %zu gap%s",
		    failed ? ", and polling has" : "- **Snapshots are missing:** polling has", gaps,
		    plural(gaps));
	if (gaps || failed)
		say("; see [Snapshot health](#snapshot-health).\n");
	if (snapshots->has_answers && !snapshots->fields.count)
		say("- The snapshots hold no numbers.\n");
	if (snapshots->has_answers && !report->apart && report->cpu.span > SPAN_OF_SNAPSHOTS)
		say("- The samples could not be matched with the snapshots, as %s.\n",
		    report->cpu.span == SPAN_NO_TIMES	? "they have no times"
		    : report->cpu.span == SPAN_NO_START ? "their start date is unknown"
							: "too few are from the same seconds");
}

/* The headline is the whole key of a metric, or else a column, which ends a key. */
static void say_headline(const struct comparison *comparison)
{
	struct str name = comparison->headline;

	for (size_t i = 0; i < comparison->rows.count && name.size; i++) {
		const struct compared *row = &comparison->rows.items[i];

		if (row->key.size < name.size ||
		    !str_eq(str_skip(row->key, row->key.size - name.size), name) ||
		    isnan(row->self.before) || isnan(row->self.after))
			continue;
		say_name(str_cut(&name, '\t'));
		say(" went from ");
		field_value_add(&output, row->self.before);
		say(" to ");
		field_value_add(&output, row->self.after);
		if (!isnan(change_pct(&row->self)))
			say(" (%+.1f%%)", change_pct(&row->self));
		return;
	}
	say("see [the figures](#against-the-baseline)");
}

static void find_in_comparison(const struct report *report)
{
	const struct comparison *comparison = report->comparison;
	const struct compared *changed[MOST_NAMES];
	struct buf overall = {0};
	size_t count = comparison->of_tables
			       ? 0
			       : comparison_most_changed(comparison, changed, MOST_NAMES);

	comparison_describe(&overall, comparison);
	say("- **Against the baseline:** ");
	if (overall.size)
		say_text(buf_str(&overall));
	else
		say_headline(comparison);
	say("%s.", comparison_lengths_differ(comparison) ? ", but the runs differ in length" : "");
	for (size_t i = 0; i < count; i++) {
		struct str key = changed[i]->key;

		say("%s", i ? ", " : " Most changed: ");
		say_name(str_cut(&key, '	'));
		say(" (");
		compared_describe(&output, changed[i]);
		say(")");
	}
	say("%s\n", count ? "." : "");
	buf_free(&overall);
}

static void find_in_functions(const struct report *report)
{
	const char *whole = event_unit(report->cpu.whole.event) == UNIT_NS ? "time" : "weight";
	struct buf owner = {0};

	if (str_is(report_label(report, OF_FUNCTIONS, 0), NO_STACK)) {
		say("- **%.1f%% of the %s has no stack,** and so no function.\n",
		    report_share(report, OF_FUNCTIONS, 0), whole);
		return;
	}
	if (report_share(report, OF_FUNCTIONS, 0) < (double)HOT) {
		say("- **No one function dominates:** the hottest, ");
		say_name(report_label(report, OF_FUNCTIONS, 0));
		say(", has %.1f%% of the %s.\n", report_share(report, OF_FUNCTIONS, 0), whole);
		return;
	}
	say("- **The hottest function is ");
	say_name(report_label(report, OF_FUNCTIONS, 0));
	say("**, with %.1f%% of the %s", report_share(report, OF_FUNCTIONS, 0), whole);
	report_add_owner(&owner, report, 0, true);
	say("%s%s", owner.size ? ", called most by " : "", buf_cstr(&owner));
	buf_free(&owner);
	for (size_t row = 1;
	     row < MOST_NAMES && report_share(report, OF_FUNCTIONS, row) >= (double)HOT; row++) {
		say("%s", row == 1 ? ". Next: " : " and ");
		say_name(report_label(report, OF_FUNCTIONS, row));
		say(" (%.1f%%)", report_share(report, OF_FUNCTIONS, row));
	}
	say(".\n");
}

static bool is_plain_work(struct str category)
{
	static const char *const names[] = {"own code", "other", "unknown", "js", "wasm"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (str_is(category, names[i]))
			return true;
	return false;
}

static void find_in_groups(const struct report *report)
{
	enum report_ranking threads = report_thread_buckets(report);
	size_t count = 0;

	for (size_t row = 0;
	     count < MOST_NAMES && report_share(report, OF_CATEGORIES, row) >= (double)NOTABLE;
	     row++)
		if (!is_plain_work(report_label(report, OF_CATEGORIES, row))) {
			say("%s%.1f%% is ", count++ ? ", " : "- By category, ",
			    report_share(report, OF_CATEGORIES, row));
			say_name(report_label(report, OF_CATEGORIES, row));
		}
	say("%s", count ? ".\n" : "");
	if (report_share(report, threads, 1) > 0 && report_share(report, threads, 0) >= 50) {
		say("- By thread, %.1f%% is on ", report_share(report, threads, 0));
		say_name(report_label(report, threads, 0));
		say(".\n");
	}
}

static void find_in_samples(const struct report *report)
{
	const struct totals *totals = &report->cpu.sums->totals;
	double unnamed =
		percent_of(totals->unnamed_weight + totals->unnamed_wasm_weight, totals->weight);

	if (totals->samples < LEAST_SAMPLES_IN_SPAN && !totals->uncounted)
		say("- **Only %" PRIu64 " sample%s:** shares are rough; record for longer.\n",
		    totals->samples, plural(totals->samples));
	if (unnamed >= (double)MUCH && totals_lack_linux_names(totals))
		say("- **%.0f%% has no function name;** " LINUX_REMEDY ".\n", unnamed);
	else if (unnamed >= (double)MUCH)
		say("- **%.0f%% has no function name,** so hot code may be spread over many "
		    "addresses; `xt-symbolize %s FILE` names it.\n",
		    unnamed,
		    totals->unnamed_wasm_weight > totals->unnamed_weight ? "--wasm" : "--binary");
	if (totals->samples < TOO_FEW_TO_TELL && !totals->uncounted)
		return;
	if (unnamed < 50)
		find_in_functions(report);
	if (!str_is(totals->event, "bytes") || report->options->rules)
		find_in_groups(report);
}

static bool is_news(const struct report *report, const struct report_family *family)
{
	const struct figure *first = family->figures.items;

	/* Every launched program has such a table. */
	if (strcmp(family->title, "App Launch") == 0)
		return str_is(report->facts[TOC_TEMPLATE], family->title);
	return (family->doubt || first->value) &&
	       !(family->figures.count == 1 && str_has_word(STR("Nominal Unknown"), first->item));
}

/* A family's first metrics are its headline, each with its largest item. */
static bool find_in_family(const struct report *report, const struct report_family *family,
			   bool alone)
{
	const struct figure *figures = family->figures.items;
	struct buf value = {0};
	struct str item = {0};
	size_t count = 0;

	if (!family->figures.count || (!alone && !is_news(report, family)))
		return false;
	if (str_is(figures->name, "rows")) {
		say("- This kind of table has no figures but its number of rows, %.0f; `xt-export` "
		    "prints them.\n",
		    amount_real(figures->value));
		return true;
	}
	say("- **%s:** ", family->title);
	for (size_t i = 0; i < family->figures.count && count < MOST_SAID; i++) {
		bool same_item = str_eq(item, figures[i].item);

		if ((i && str_eq(figures[i].name, figures[i - 1].name)) ||
		    (str_is(figures[i].name, "seconds") && family->figures.count > 1))
			continue;
		item = figures[i].item;
		say("%s", !count++ ? "" : same_item ? ", " : "; ");
		if (item.size && !same_item) {
			say("for ");
			say_name(item);
			say(", ");
		}
		say_name(figures[i].name);
		say(" is ");
		value.size = 0;
		figure_describe(&value, &figures[i]);
		say_text(buf_str(&value));
	}
	buf_free(&value);
	say(".%s%s%s\n", family->doubt ? " Note that " : "", family->doubt ? family->doubt : "",
	    family->doubt ? "." : "");
	return true;
}

void report_write_findings(const struct report *report)
{
	report_heading(2, STR("Findings"));

	size_t start = output.size;

	say_failure("The program", report->recording ? report->recording->failure : STR(""));
	say_failure("The baseline's program", report->runs[0].failure);
	if (report->refuses_to_judge && report->rules.count)
		say("- **No budget was judged.** `--ignore-failure` judges them anyway.\n");
	if (gate_is_set(&report->options->gate))
		find_in_gate(report);
	if (report->apart)
		say_apart(report);
	find_in_budgets(report);
	find_in_fields(report);
	if (report->comparison)
		find_in_comparison(report);
	if (report->cpu.profile)
		find_in_samples(report);
	else if (report->wants_samples)
		say("- **The recording has no samples** of a running thread.\n");
	for (size_t i = 0, count = 0; i < report->families.count && count < MOST_FAMILIES; i++)
		count += find_in_family(report, &report->families.items[i], output.size == start);
	if (report->state)
		find_in_health(report);
	if (output.size == start)
		say("- Nothing that was recorded has a figure.\n");
	say("\n");
}
