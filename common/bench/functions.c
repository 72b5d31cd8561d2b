#include "bench/functions.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "aggregate/profile.h"
#include "base/date.h"
#include "base/file.h"
#include "base/program.h"
#include "judge/compare_view.h"
#include "record/record.h"
#include "record/supervise.h"
#include "render/flame_diff.h"
#include "sample/failure.h"
#include "table/escape.h"

/* More pairs are recorded only while a change in CPU time is unexplained. */
enum { FEWEST_PAIRS = 2, USUAL_PAIRS = 3, MORE_PAIRS = 2, MOST_PAIRS = 11 };

/* For perf. Above the highest frequency it loses samples. */
enum { SAMPLES_PER_RUN = 1000, LOWEST_FREQUENCY = 97, HIGHEST_FREQUENCY = 4999 };

/* A smaller change in a run is too few samples to be found, even in all those pairs. */
#define LEAST_FINDABLE_NS 5e5

/* The collectors of each recording. */
enum { RANKING, CALLS };

static const struct ranking_spec by_line = {.by = "line"};
static const struct stack_set_spec whole_stacks = {.inlines = true};

struct recordings {
	struct bench *bench;
	struct bench_folder *folder;
	struct record_request request; /* what all runs share */
	struct query query;
	struct words paths[SIDES];
	struct profile profiles[SIDES][MOST_PAIRS];
	struct comparison *comparison;
	const struct change *reference; /* the timed cost that the recordings were scaled to */
};

static void give_up(struct bench *bench, const char *why)
{
	if (!bench->functions_note.size)
		buf_add(&bench->functions_note, str_of(why));
}

static void choose_recorder(struct recordings *all)
{
	const struct change *cpu = &all->bench->changes[COST_CPU];
	struct record_request *request = &all->request;
	struct error error = {0};

	request->command = all->bench->plan->commands->words;
	request->target_stdout = "/dev/null";

	const struct recorder *recorder = recorder_choose(request, &error);
	double frequency = (double)SAMPLES_PER_RUN * 1e9 / fmax(fmax(cpu->before, cpu->after), 1);

	error_clear(&error);
	request->with = recorder == &perf_recorder     ? WITH_PERF
			: recorder == &sample_recorder ? WITH_SAMPLE
						       : WITH_XCTRACE;
	/* An odd frequency does not keep step with the program's own timers. */
	if (recorder == &perf_recorder)
		request->frequency = (struct optional_number){
			true,
			(uint64_t)fmax(LOWEST_FREQUENCY, fmin(frequency, HIGHEST_FREQUENCY)) | 1};
}

/* In a child, whose standard error is a log. After a failure, the log holds only the cause. */
static int record_quietly(const void *request)
{
	struct error error = {0};

	free(record(request, &error));
	if (!error.message)
		return STATUS_OK;
	if (ftruncate(STDERR_FILENO, 0) == 0)
		write_all(STDERR_FILENO, str_of(error.message));
	return STATUS_ERROR;
}

/* The cause can name this machine's paths, so it stays out of the comment. */
static void note_recorder_failure(struct bench *bench)
{
	struct buf said = {0};

	bench_add_said(&said, bench);
	note("%s", buf_cstr(&said));
	give_up(bench, "no recorder works here");
	buf_free(&said);
}

/* perf takes many seconds to look for inline frames in such a program, as it does in node. */
static bool is_large(const char *program)
{
	enum { LARGE_BYTES = 32 << 20 };
	struct stat status;

	return stat(program, &status) == 0 && status.st_size > LARGE_BYTES;
}

static bool record_run(struct recordings *all, enum bench_side side, const char *path)
{
	struct bench *bench = all->bench;
	const struct command_line *line = &bench->plan->commands[side];
	struct record_request request = all->request;
	struct error error = {0};
	struct lap lap = {0};

	if (!bench_prepare(bench, side))
		return false;
	request.output = path;
	request.label = side_names[side];
	request.settings = line->settings;
	request.command = (struct words){0};
	words_add(&request.command, command_line_find(line, &error));
	request.skips_inlines = !error.message && is_large(request.command.items[0]);
	for (size_t i = 1; i < line->words.count; i++)
		words_add(&request.command, line->words.items[i]);
	if (error.message || !stopwatch_call(&bench->watch, record_quietly, &request, &lap, &error))
		give_up(bench, "a recorded run could not be started");
	else if (lap.status && !lap.cut && !interruptions())
		note_recorder_failure(bench);
	error_clear(&error);
	return !bench->functions_note.size && !lap.cut && !interruptions();
}

static bool read_profile(struct recordings *all, enum bench_side side, struct words paths,
			 struct profile *profile)
{
	struct consumer consumer = profile_consumer(profile);
	struct operands operands = {paths, &all->query, side == SIDE_BEFORE};
	struct error error = {0};
	bool good = operands_read(&operands, &consumer, &error) &&
		    profile_finish(profile, &all->query, &error) && profile_totals(profile)->weight;

	operands_close(&operands);
	error_clear(&error);
	return good;
}

static bool take_run(struct recordings *all, enum bench_side side, const char *path)
{
	struct bench *bench = all->bench;
	struct profile *profile = &all->profiles[side][bench->recorded];

	if (!record_run(all, side, path))
		return false;
	profile_want(profile, ranking_collector(&compare_by_function));
	profile_want(profile, calls_collector());
	if (!read_profile(all, side, (struct words){&path, 1}, profile)) {
		give_up(bench, "the recorder got no samples of so little CPU time");
		return false;
	}

	const struct run_facts *facts = profile_totals(profile)->facts;

	if (!facts || !ending_is_failure(facts->exit))
		return true;
	return bench_command_failed(bench, side,
				    lasting(format_new("ended with %s in a recorded run",
						       failure_words(facts->exit).data)));
}

/* Half a pair is of no use, and is not kept. */
static bool take_pair(struct recordings *all)
{
	struct bench *bench = all->bench;
	enum bench_side first = bench_draw(bench);
	const char *paths[SIDES];

	for (size_t side = 0; side < SIDES; side++)
		paths[side] = bench_folder_run(all->folder, side_names[side], bench->recorded + 1);

	bool whole = take_run(all, first, paths[first]) && take_run(all, !first, paths[!first]);

	for (size_t side = 0; side < SIDES; side++)
		if (whole)
			words_add(&all->paths[side], paths[side]);
		else
			remove_tree(paths[side]);
	bench->recorded += whole;
	return whole;
}

static bool saw_kernel(void)
{
	for (function_id id = 1; id < function_limit(); id++)
		if (str_starts(function_at(id)->image, "[kernel"))
			return true;
	return false;
}

static double cost_of_side(const struct change *change, size_t side)
{
	return side == SIDE_AFTER && verdict_is_change(change->verdict) ? change->after
									: change->before;
}

/*
 * A busy machine slows a whole run, and so does the recorder. The many timed runs know a side's CPU
 * time far better than a few recordings do, so each recording is scaled to that time. This returns
 * the time; or NULL if the recordings measure something else, such as only one of many processes.
 */
static const struct change *choose_reference(const struct recordings *all)
{
	const struct bench *bench = all->bench;
	bool user_only = all->request.with == WITH_PERF && !saw_kernel();
	const struct change *reference = &bench->changes[user_only ? COST_USER : COST_CPU];

	for (size_t side = 0; side < SIDES; side++) {
		double cost = cost_of_side(reference, side) * (double)bench->recorded;
		double weight = 0;

		for (size_t i = 0; i < bench->recorded; i++)
			weight += (double)profile_totals(&all->profiles[side][i])->weight;
		if (!str_is(profile_totals(all->profiles[side])->event, "cpu-ns") ||
		    weight < cost / 2 || weight > cost * 3)
			return NULL;
	}
	return bench->pairs.count >= PAIRS_LEAST ? reference : NULL;
}

static double widened(double pct, double end_pct, double reference_pct, double reference_end_pct)
{
	double own = log((100 + fmax(end_pct, -99.99)) / (100 + pct));
	double shared = log((100 + reference_end_pct) / (100 + reference_pct));

	return (100 + pct) * exp(copysign(hypot(own, shared), own)) - 100;
}

/* A change that was scaled by the timed runs is also as uncertain as they are. */
static struct change with_doubt_of(struct change time, const struct change *reference)
{
	double pct = change_pct(&time);

	if (!reference || !verdict_is_change(reference->verdict) || !isfinite(time.high_pct) ||
	    time.before == 0 || time.after == 0)
		return time;
	time.low_pct = widened(pct, time.low_pct, change_pct(reference), reference->low_pct);
	time.high_pct = widened(pct, time.high_pct, change_pct(reference), reference->high_pct);
	if (time.low_pct <= 0 && time.high_pct >= 0)
		time.verdict = VERDICT_SAME;
	return time;
}

static void list_functions(struct recordings *all)
{
	const struct comparison *comparison = all->comparison;
	const struct compared **rows =
		xcalloc(comparison->rows.count + 1, sizeof(const struct compared *));
	size_t count = comparison_most_changed(comparison, rows, comparison->rows.count);
	double least =
		LEAST_SHARE / 100 * fmin(comparison->overall.before, comparison->overall.after);

	all->bench->functions.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct changed_function function = {
			.time = with_doubt_of(*compared_change(rows[i]), all->reference),
			.with_callees = rows[i]->is_blamed};
		struct str key = rows[i]->key;

		function.name = str_keep(str_cut(&key, '\t'));
		function.image = str_keep(str_cut(&key, '\t'));
		if (verdict_is_change(function.time.verdict) &&
		    fabs(function.time.after - function.time.before) >= least)
			LIST_PUSH(all->bench->functions, function);
	}
	free(rows);
}

static bool compare(struct recordings *all)
{
	size_t pairs = all->bench->recorded;
	struct compared_run runs[SIDES * MOST_PAIRS];
	struct error error = {0};

	all->reference = choose_reference(all);
	for (size_t i = 0; i < SIDES * pairs; i++) {
		const struct profile *profile = &all->profiles[i / pairs][i % pairs];
		const struct totals *totals = profile_totals(profile);

		runs[i] = (struct compared_run){
			side_names[i / pairs], profile_state(profile, RANKING), *totals,
			all->reference
				? (double)totals->weight / cost_of_side(all->reference, i / pairs)
				: 1,
			profile_state(profile, CALLS)};
	}
	comparison_free(all->comparison);
	all->comparison =
		compare_runs(runs, pairs, SIDES * pairs, &compare_by_function, BASIS_WORK, &error);
	if (all->comparison) {
		list_functions(all);
		return true;
	}
	note("%s", error.message);
	give_up(all->bench, "the recordings could not be compared");
	error_clear(&error);
	return false;
}

/* Whether the functions account for half of the change in CPU time, if there is one to find. */
static bool is_explained(const struct bench *bench)
{
	const struct change *cpu = &bench->changes[COST_CPU];
	double difference = cpu->after - cpu->before;
	double found = 0;

	for (size_t i = 0; i < bench->functions.count; i++)
		found += bench->functions.items[i].time.after -
			 bench->functions.items[i].time.before;
	return !verdict_is_change(cpu->verdict) || found / difference >= 0.5 ||
	       fabs(difference) <
		       fmax(LEAST_FINDABLE_NS, LEAST_SHARE / 100 * bench->changes[COST_WALL].after);
}

static void record_pairs(struct recordings *all, size_t wanted)
{
	struct bench *bench = all->bench;
	struct stopwatch *watch = &bench->watch;
	int64_t pair_ns = bench->timing_ns / (int64_t)bench->pairs.count;

	watch->doing.size = 0;
	buf_add(&watch->doing, STR("recording, to find the functions"));
	watch->total = wanted;
	while (bench->recorded < wanted) {
		int64_t start = steady_now();

		watch->done = bench->recorded;
		if (watch->deadline - start < pair_ns || !take_pair(all))
			return;
		pair_ns = steady_now() - start;
	}
}

static bool any_frame_has_line(void)
{
	for (frame_id id = 1; id < frame_limit(); id++)
		if (frame_line(id))
			return true;
	return false;
}

static void find_lines(struct bench *bench, struct ranking *ranking)
{
	struct error error = {0};
	struct ranked_list *rows = any_frame_has_line() ? ranking_finish(ranking, &error) : NULL;

	error_clear(&error);
	if (rows)
		ranked_sort(rows, BY_SELF);
	for (size_t i = 0; rows && i < rows->count; i++) {
		struct str key = rows->items[i].key;
		struct str file = str_cut(&key, '\t');
		struct str line = str_cut(&key, '\t');
		struct str name = str_cut(&key, '\t');

		for (size_t j = 0; j < bench->functions.count && file.size; j++) {
			struct changed_function *function = &bench->functions.items[j];

			if (!function->file.size && str_eq(function->name, name) &&
			    str_eq(function->image, key)) {
				function->file = str_keep(file);
				function->line = str_keep(line);
			}
		}
	}
}

static void draw(struct recordings *all, const struct profile *sides, size_t collector)
{
	struct stack_set *stacks[] = {profile_state(&sides[SIDE_BEFORE], collector),
				      profile_state(&sides[SIDE_AFTER], collector)};
	struct flame flame = {
		.title = str_of(lasting(format_new("After against before, in %zu runs of each",
						   all->bench->recorded))),
		.width = FLAME_USUAL_WIDTH,
		.stretches = true};

	bench_folder_begin(all->folder, BENCH_FLAME);
	flame_diff_draw(&flame, all->comparison, stacks,
			profile_totals(&sides[SIDE_BEFORE])->weight,
			profile_totals(&sides[SIDE_AFTER]), -1);
	bench_folder_end(all->folder);
	flame_free(&flame);
}

/* Lines and stacks come from all of a side's runs together. */
static void read_sides(struct recordings *all)
{
	enum { LINES, STACKS };
	struct profile sides[SIDES] = {0};
	bool good = true;

	for (enum bench_side side = 0; side < SIDES; side++) {
		profile_want(&sides[side], ranking_collector(&by_line));
		profile_want(&sides[side], stack_set_collector(&whole_stacks));
		good = good && read_profile(all, side, all->paths[side], &sides[side]);
	}
	if (good) {
		find_lines(all->bench, profile_state(&sides[SIDE_AFTER], LINES));
		find_lines(all->bench, profile_state(&sides[SIDE_BEFORE], LINES));
	}
	if (good && all->folder->path)
		draw(all, sides, STACKS);
	profile_free(&sides[SIDE_BEFORE]);
	profile_free(&sides[SIDE_AFTER]);
}

void bench_find_functions(struct bench *bench, struct bench_folder *folder)
{
	struct recordings all = {bench, folder};

	choose_recorder(&all);
	query_start(&all.query);
	bench->turns = 0;
	for (size_t wanted = USUAL_PAIRS; wanted <= MOST_PAIRS; wanted += MORE_PAIRS) {
		record_pairs(&all, wanted);
		if (bench->recorded < FEWEST_PAIRS || bench->failure.size || interruptions() ||
		    !compare(&all) || bench->recorded < wanted || is_explained(bench))
			break;
	}
	if (all.comparison && !interruptions()) {
		bench->functions_note.size = 0;
		read_sides(&all);
	} else {
		bench->functions.count = 0;
		give_up(bench, "--max-time left too little time to record");
	}
	comparison_free(all.comparison);
	for (size_t i = 0; i < (size_t)SIDES * MOST_PAIRS; i++)
		profile_free(&all.profiles[i / MOST_PAIRS][i % MOST_PAIRS]);
	query_end(&all.query);
}
