#include "annotate/wasm_hot.h"

#include <errno.h>
#include <unistd.h>

#include "aggregate/name_fit.h"
#include "base/buf.h"
#include "base/child.h"
#include "base/file.h"
#include "base/percent.h"
#include "base/program.h"
#include "base/reader.h"
#include "binary/wasm.h"

/* Functions in the text format, from one run of wabt's wasm2wat. */

#define PROGRAM "wasm2wat"
#define INDENT "  "

enum { COMPLAINT_SIZE = 400 };

/* Functions come in the order of their indexes, and only their first line is indented once. */
static bool take_texts(struct reader *reader, const struct wasm_module *module,
		       struct buf *const *texts, struct error *error)
{
	size_t end = module->functions.count;
	size_t next = module->imports;
	struct buf *text = NULL;
	struct str line;
	bool unterminated;

	while (end > next && !texts[end - 1])
		end--;
	while (reader_line(reader, &line, &unterminated, error)) {
		if (str_starts(line, INDENT "(")) {
			if (next == end)
				return true;
			text = str_starts(line, INDENT "(func ") ? texts[next++] : NULL;
		}
		if (text)
			buf_add_item(text, "\n", str_skip(line, sizeof(INDENT) - 1));
	}
	/* The module ends on the line of its last function. */
	if (text && str_ends(buf_str(text), "))"))
		text->size--;
	return next == end;
}

static void explain_failure(int complaints, struct error *error)
{
	char said[COMPLAINT_SIZE + 1] = "";

	read_at(complaints, said, COMPLAINT_SIZE, 0);

	struct str rest = str_of(said);
	struct str first = str_cut(&rest, '\n');

	fail(error, PROGRAM " could not read it (%.*s); a newer wabt may", STR_ARG(first));
}

static void run(const struct wasm_module *module, struct buf *const *texts, int complaints,
		struct error *error)
{
	int ends[2];

	if (!child_pipe(ends)) {
		fail(error, "cannot run " PROGRAM ": %s", strerror(errno));
		return;
	}

	char *path = path_as_operand(str_of(module->path), "");
	const char *const argv[] = {
		PROGRAM, "--enable-all", "--no-check", "--ignore-custom-section-errors", path, NULL,
	};
	pid_t child = child_start(argv, CHILD_NULL, ends[1], complaints);

	if (child < 0)
		fail(error,
		     "cannot run " PROGRAM " (%s); for the text of functions, install wabt with "
		     "brew or apt",
		     strerror(errno));
	close(ends[1]);

	struct reader *reader = reader_open_fd(ends[0], PROGRAM);
	bool whole = child >= 0 && take_texts(reader, module, texts, error);

	/* This ends a child that has more to say than was wanted. */
	reader_close(reader);
	if (child >= 0)
		child_wait(child);
	if (!whole)
		explain_failure(complaints, error);
	free(path);
}

/*
 * `texts` has a place for each function by index: NULL, or an empty buffer that gets its raw lines,
 * separated by newlines. On an error, which says what to install, some stay empty.
 */
static bool wasm_texts(const struct wasm_module *module, struct buf *const *texts,
		       struct error *error)
{
	int complaints = temp_file_open(error);

	if (complaints >= 0) {
		run(module, texts, complaints, error);
		close(complaints);
	}
	error_prefix(error, "%s", module->path);
	return !error->message;
}

struct wasm_leaves {
	struct wasm_match *match;
	struct heat *heats; /* by frame */
	size_t capacity;
};

void *wasm_leaves_new(const void *spec)
{
	struct wasm_leaves *leaves = NEW(struct wasm_leaves);

	leaves->match = *(struct wasm_match *const *)spec;
	return leaves;
}

bool wasm_leaves_add(void *state, const struct sample *sample, struct error *error)
{
	struct wasm_leaves *leaves = state;

	(void)error;
	if (!sample->stack.depth)
		return true;
	wasm_match_see(leaves->match, &sample->stack);
	GROW(leaves->heats, leaves->capacity, frame_limit());
	heat_add(&leaves->heats[sample->stack.frames[sample->stack.depth - 1]],
		 (struct heat){sample->weight, sample_count(sample)});
	return true;
}

void wasm_leaves_free(void *state)
{
	free(((struct wasm_leaves *)state)->heats);
	free(state);
}

static int compare_hots(const void *first, const void *second)
{
	const struct wasm_hot *a = first;
	const struct wasm_hot *b = second;

	if (a->heat.weight != b->heat.weight)
		return COMPARE(b->heat.weight, a->heat.weight);
	return a->module != b->module ? COMPARE(a->module, b->module) : COMPARE(a->index, b->index);
}

/* Returns whether any sample is in the module. */
static bool add_module(struct wasm_hots *hots, const struct wasm_leaves *leaves,
		       const struct wasm_module *module)
{
	size_t first = hots->count;
	bool sampled = false;

	for (size_t i = module->imports; i < module->functions.count; i++)
		LIST_PUSH(*hots, (struct wasm_hot){.module = module, .index = i});
	for (frame_id frame = 1; frame < leaves->capacity; frame++) {
		if (!leaves->heats[frame].samples)
			continue;

		struct wasm_place place = wasm_match_place(leaves->match, frame);
		struct str recorded = function_at(frame_at(frame)->function)->name;

		if (place.module != module || place.index < module->imports)
			continue;
		sampled = true;
		if (place.index == WASM_NO_FUNCTION) {
			note("%s: several functions are called %.*s, and the samples do not say "
			     "which ran; they are left out",
			     module->path, STR_ARG(recorded));
			continue;
		}

		struct wasm_hot *hot = &hots->items[first + place.index - module->imports];
		uint64_t index;

		heat_add(&hot->heat, leaves->heats[frame]);
		if (!wasm_parse_index(recorded, &index))
			hot->name = recorded;
	}
	return sampled;
}

bool wasm_hots_find(struct wasm_hots *hots, const void *state, struct error *error)
{
	const struct wasm_leaves *leaves = state;
	bool sampled = false;

	if (!wasm_match_settle(leaves->match, error))
		return false;
	for (size_t i = 0; i < wasm_match_count(leaves->match); i++)
		sampled |= add_module(hots, leaves, wasm_match_module(leaves->match, i));
	sort_array(hots->items, hots->count, sizeof(*hots->items), compare_hots);
	return sampled || fail(error, "no sample was taken in that WebAssembly; xt-top --by image "
				      "shows where they were");
}

/* Names are demangled only when they are needed, as a module can have very many. */
static struct str name_of(struct wasm_hot *hot)
{
	if (!hot->name.size || hot->module->functions.items[hot->index].name.size)
		hot->name = wasm_shown_name(hot->module, hot->index);
	return hot->name;
}

void wasm_hots_keep_share(struct wasm_hots *hots, double pct, uint64_t whole)
{
	size_t kept = 0;

	while (kept < hots->count && hots->items[kept].heat.weight &&
	       hots->items[kept].heat.weight >= least_weight(pct, whole))
		name_of(&hots->items[kept++]);
	if (!kept && hots->count && hots->items->heat.weight) {
		struct str name = name_of(hots->items);

		note("no function has %g%% of the profile; the heaviest is %.*s with %.2f%%, so "
		     "lower --threshold",
		     pct, STR_ARG(name), percent_of(hots->items->heat.weight, whole));
	}
	hots->count = kept;
}

/* 0 if none matches. Among equal matches, a function with samples is preferred. */
static unsigned rank(struct wasm_hot *hot, struct str wanted)
{
	uint64_t index;

	if (wasm_parse_index(wanted, &index))
		return index == hot->index ? 1U + (hot->heat.samples > 0) : 0;

	enum name_fit fit = name_fit(name_of(hot), wanted);

	return fit ? 2U * fit + (hot->heat.samples > 0) : 0;
}

bool wasm_hots_keep_named(struct wasm_hots *hots, const char *wanted, struct error *error)
{
	struct str name = name_wanted(wanted);
	struct candidates candidates = {0};
	size_t kept = 0;
	unsigned best = 1;

	for (size_t i = 0; i < hots->count; i++) {
		unsigned own = rank(&hots->items[i], name);

		if (own > best) {
			best = own;
			kept = 0;
		}
		if (own == best)
			hots->items[kept++] = hots->items[i];
	}
	hots->count = kept;
	if (!kept)
		return fail(error,
			    "no function with code has \"%s\" in its name; --threshold 0 lists "
			    "those that ran",
			    wanted);
	for (size_t i = 0; i < kept; i++)
		candidates_add(&candidates, name_of(&hots->items[i]), hots->items[i].heat.samples);
	return candidates_close(&candidates, name, error);
}

void wasm_hots_add_texts(struct wasm_hots *hots, const struct wasm_match *match)
{
	for (size_t number = 0; number < wasm_match_count(match); number++) {
		const struct wasm_module *module = wasm_match_module(match, number);
		struct buf **texts = xcalloc(module->functions.count, sizeof(struct buf *));
		struct error error = {0};
		bool wanted = false;

		for (size_t i = 0; i < hots->count; i++)
			if (hots->items[i].module == module) {
				texts[hots->items[i].index] = &hots->items[i].text;
				wanted = true;
			}
		if (wanted && !wasm_texts(module, texts, &error))
			note("%s", error.message);
		error_clear(&error);
		free(texts);
	}
}

void wasm_hots_free(struct wasm_hots *hots)
{
	for (size_t i = 0; i < hots->count; i++)
		buf_free(&hots->items[i].text);
	free(hots->items);
}
