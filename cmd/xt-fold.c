#include <unistd.h>

#include "aggregate/profile.h"
#include "base/intern.h"
#include "base/program.h"
#include "render/pprof.h"
#include "table/escape.h"

static const struct command command = {
	"xt-fold",
	"[FILE...]",
	"Write folded stacks, as FlameGraph, inferno and speedscope read them, or a pprof file.",
	"xt-fold run.trace > run.folded\n"
	"xt-fold --binary app --count run.trace | flamegraph.pl > app.svg\n"
	"xt-fold --threads --images export.xml.gz\n"
	"xt-fold --format pprof run.trace > run.pb.gz && go tool pprof -top run.pb.gz",
};

enum { AS_FOLDED = 1, AS_PPROF };

struct options {
	struct query query;
	int format;
	bool count;
	bool threads;
	bool images;
	bool caller_lines;
};

static const struct option option_table[] = {
	{"format", "folded|pprof", OPTION_CHOICE, offsetof(struct options, format),
	 "lines of text, or pprof's gzipped protobuf (folded)"},
	{"count", NULL, OPTION_FLAG, offsetof(struct options, count),
	 "write numbers of samples, not weights"},
	{"threads", NULL, OPTION_FLAG, offsetof(struct options, threads),
	 "start each stack with its thread"},
	{"images", NULL, OPTION_FLAG, offsetof(struct options, images),
	 "write frames as image`function"},
	{"caller-lines", NULL, OPTION_FLAG, offsetof(struct options, caller_lines),
	 "for pprof, also take callers' lines from the recording"},
	{0},
};

/* The folded format has no escapes, so what would split a frame or a line is replaced. */
static function_id folded_label(function_id id, const void *context)
{
	const struct options *options = context;
	const struct function *function = function_at(id);
	struct buf text = {0};

	if (options->images && function->image.size && !function_is_unnamed(function)) {
		unescape_add(&text, function->image);
		buf_add_char(&text, '`');
	}
	unescape_add(&text, function->name);
	for (size_t i = is_plain_ascii(buf_str(&text), ';', ';') ? text.size : 0; i < text.size;
	     i++)
		if (text.data[i] == ';' || is_space(text.data[i]))
			text.data[i] = text.data[i] == ';' ? ':' : ' ';

	/* A number at the end would be read as the first of two weights. */
	size_t word = text.size;

	while (word && (is_digit(text.data[word - 1]) || text.data[word - 1] == '.'))
		word--;
	if (word && word < text.size && text.data[word - 1] == ' ' && is_digit(text.data[word]))
		text.data[word - 1] = '_';
	id = function_keep(buf_str(&text), STR(""));
	buf_free(&text);
	return id;
}

static void write_stack(const struct summed_stack *stack, uint64_t value)
{
	for (size_t i = 0; i < stack->depth; i++) {
		struct str name = function_at(stack->functions[i])->name;
		char *at = copy_kept(buf_reserve(&output, name.size + ARENA_SLACK), name);

		*at = i + 1 < stack->depth ? ';' : ' ';
		buf_commit(&output, at + 1);
	}
	buf_add_u64(&output, value);
	buf_add_char(&output, '\n');
	output_step();
}

static void check_counts(const struct options *options, const struct totals *totals)
{
	if (options->count && totals->uncounted)
		die("the input does not say how many samples its rows stand for; leave out "
		    "--count");
}

static void write_folded(struct words files, const struct options *options)
{
	struct stack_set_spec spec = {
		.threads = options->threads, .relabel = folded_label, .context = options};
	struct profile profile = {0};
	struct stack_set *set =
		profile_collect(&profile, stack_set_collector(&spec), files, &options->query);
	const struct summed_stacks *stacks = stack_set_sort(set, true);

	check_counts(options, profile_totals(&profile));
	for (size_t i = 0; i < stacks->count; i++)
		write_stack(&stacks->items[i],
			    options->count ? stacks->items[i].samples : stacks->items[i].weight);
	profile_free(&profile);
}

static void write_pprof(struct words files, const struct options *options)
{
	if (isatty(STDOUT_FILENO))
		die("a pprof file is binary; send it to a file, as in > run.pb.gz");

	struct profile profile = {0};
	struct pprof *pprof = profile_collect(&profile, pprof_collector(&options->caller_lines),
					      files, &options->query);

	check_counts(options, profile_totals(&profile));
	pprof_write(pprof, profile_totals(&profile), options->count);
	profile_free(&profile);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {
		{option_table, &options}, QUERY_OPTIONS(options.query), {0}};
	struct words files = options_input_files(options_parse(&command, groups, argc, argv));

	if (options.caller_lines && options.format != AS_PPROF)
		die("--caller-lines goes with --format pprof");
	query_start(&options.query);
	if (options.format == AS_PPROF)
		write_pprof(files, &options);
	else
		write_folded(files, &options);
	query_end(&options.query);
	return finish(STATUS_OK);
}
