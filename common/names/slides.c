#include "names/slides.h"

#include <inttypes.h>

#include "base/child.h"
#include "base/program.h"
#include "names/load_guess.h"
#include "names/placement.h"
#include "table/escape.h"

enum { ROWS_ON_A_SCREEN = 20 };

/* A recorded image, or else a guess. */
struct slide {
	struct seen_image seen;
	const struct binary_info *binary; /* or NULL */
	struct load_guess guess;
	size_t rank; /* 0 unless it is a guess */
};

struct slides {
	const struct finder *finder;
	bool knows_samples;
	LIST(struct slide) rows;
	size_t recorded; /* these rows come first */
	struct buf cell;
};

static int compare_recorded(const void *a, const void *b)
{
	const struct slide *x = a;
	const struct slide *y = b;
	const struct image_load *p = &x->seen.load;
	const struct image_load *q = &y->seen.load;

	if (!x->binary != !y->binary)
		return x->binary ? -1 : 1;
	if (x->seen.samples != y->seen.samples)
		return COMPARE(y->seen.samples, x->seen.samples);
	if (x->seen.in_stacks != y->seen.in_stacks)
		return x->seen.in_stacks ? -1 : 1;
	if (!str_eq(p->pid, q->pid))
		return p->pid.size != q->pid.size ? COMPARE(p->pid.size, q->pid.size)
						  : str_compare(p->pid, q->pid);
	if (p->address != q->address)
		return COMPARE(p->address, q->address);
	return str_eq(p->name, q->name) ? memcmp(&p->uuid, &q->uuid, sizeof(p->uuid))
					: str_compare(p->name, q->name);
}

static void add_recorded(struct slides *slides, const struct sightings *sightings)
{
	for (size_t i = 0; i < sightings->images.count; i++) {
		struct slide row = {sightings->images.items[i]};
		const struct binary *binary = finder_by_uuid(slides->finder, row.seen.load.uuid);

		row.binary = binary ? binary_info(binary) : NULL;
		if (row.binary && !row.seen.load.name.size)
			row.seen.load.name = escape_keep(row.binary->name);
		/* A profile that only names its images says nothing of where they were. */
		if (row.seen.load.address || uuid_is_known(row.seen.load.uuid))
			LIST_PUSH(slides->rows, row);
	}
	slides->recorded = slides->rows.count;
	sort_array(slides->rows.items, slides->recorded, sizeof(struct slide), compare_recorded);
}

static bool check_builds(const struct slides *slides, struct error *error)
{
	for (size_t i = 0; i < slides->recorded; i++) {
		const struct slide *row = &slides->rows.items[i];

		if (!row->binary && !check_no_other_build(slides->finder, row->seen.load.name,
							  row->seen.load.uuid, error))
			return false;
	}
	return true;
}

static bool is_recorded(const struct slides *slides, size_t argument)
{
	for (size_t i = 0; i < slides->recorded && slides->rows.items[i].binary; i++)
		if (slides->rows.items[i].binary->argument == argument)
			return true;
	return false;
}

/* The slices of a universal file compete with each other. */
static void add_guesses(struct slides *slides, const struct sightings *sightings, size_t argument)
{
	struct load_guesses guesses = {0};
	const char *path = NULL;

	for (size_t i = 0; i < finder_count(slides->finder); i++) {
		struct binary *binary = finder_at(slides->finder, i);

		if (binary_info(binary)->argument == argument) {
			path = binary_info(binary)->path;
			load_guesses_add(&guesses, binary, sightings);
		}
	}
	load_guesses_rank(&guesses);
	if (path && !guesses.count)
		note("%s: its load address was not recorded, and %s", path,
		     sightings->has_samples
			     ? "none fits the samples; it may not be the build that ran"
			     : "there are no samples to guess it from");
	for (size_t i = 0; i < guesses.count; i++) {
		struct load_guess guess = guesses.items[i];
		struct image_load load = {guess.pid, escape_keep(guess.binary->name),
					  guess.binary->uuid, guess.address};

		LIST_PUSH(slides->rows,
			  (struct slide){{load, guess.samples}, guess.binary, guess, i + 1});
	}
	free(guesses.items);
}

/* Moves the raw text of `cell` to the view. */
static void end_cell(struct slides *slides, struct view *view)
{
	view_text(view, escape_keep(buf_str(&slides->cell)));
	slides->cell.size = 0;
}

static void add_slide(struct buf *to, const struct slide *row)
{
	uint64_t load = row->seen.load.address;

	if (!load || !row->binary)
		return;

	uint64_t linked = row->binary->text_address;

	buf_add(to, load < linked ? STR("-") : STR(""));
	buf_add_hex(to, load < linked ? linked - load : load - linked);
}

static void add_evidence(struct buf *to, const struct load_guess *guess)
{
	buf_add(to, load_guess_is_strong(guess) ? STR("strong: ") : STR("weak: "));
	if (guess->returns)
		buf_printf(to,
			   "%" PRIu64 " of %" PRIu64 " return addresses follow a call, %" PRIu64
			   " to the next frame's function",
			   guess->after_call, guess->returns, guess->confirmed);
	else
		buf_add(to,
			STR("samples fall in its code, but no return address could be checked"));
	if (guess->rivals)
		buf_printf(to, "; one of %zu addresses that fit alike", guess->rivals + 1);
}

static void add_options_to_try(struct slides *slides, const struct load_guess *guess)
{
	struct buf *to = &slides->cell;
	bool is_universal = false;
	bool has_others = false;

	for (size_t i = 0; i < finder_count(slides->finder); i++) {
		const struct binary_info *other = binary_info(finder_at(slides->finder, i));

		is_universal |=
			other != guess->binary && other->argument == guess->binary->argument;
		has_others |= other->argument && other->argument != guess->binary->argument;
	}
	if (is_universal)
		buf_printf(to, "--arch %s ", guess->binary->arch);
	buf_add(to, STR("--load-address "));
	if (has_others) {
		shell_quote(to, guess->binary->name);
		buf_add_char(to, '=');
	}
	buf_add_hex(to, guess->address);
}

static void start_view(struct view *view, bool with_guesses)
{
	view_column(view, STR("pid"), UNIT_PLAIN, 0);
	view_column(view, STR("image"), UNIT_TEXT, 0);
	view_column(view, STR("uuid"), UNIT_TEXT, STYLE_WHOLE);
	view_column(view, STR("load_address"), UNIT_TEXT, 0);
	view_column(view, STR("slide"), UNIT_TEXT, 0);
	view_column(view, STR("samples"), UNIT_COUNT, STYLE_DIM);
	if (!with_guesses)
		return;
	view_column(view, STR("guess"), UNIT_PLAIN, 0);
	view_column(view, STR("evidence"), UNIT_TEXT, 0);
	view_column(view, STR("try"), UNIT_TEXT, 0);
}

static void add_row(struct slides *slides, struct view *view, const struct slide *row,
		    bool with_guesses)
{
	const struct image_load *load = &row->seen.load;

	view_text(view, load->pid);
	view_text(view, load->name);
	if (uuid_is_known(load->uuid))
		buf_printf(&slides->cell, "%s", uuid_format(load->uuid).text);
	end_cell(slides, view);
	if (load->address)
		buf_add_hex(&slides->cell, load->address);
	end_cell(slides, view);
	add_slide(&slides->cell, row);
	end_cell(slides, view);
	view_number_if(view, slides->knows_samples || row->rank, row->seen.samples);
	if (!with_guesses)
		return;
	view_number_if(view, row->rank, row->rank);
	if (row->rank)
		add_evidence(&slides->cell, &row->guess);
	end_cell(slides, view);
	if (row->rank)
		add_options_to_try(slides, &row->guess);
	end_cell(slides, view);
}

static void end_line(struct slides *slides, const struct view_options *options)
{
	view_print_line(escape_keep(buf_str(&slides->cell)), options);
	slides->cell.size = 0;
}

/* A table would cut off the very text that is to be copied. */
static void tell_guess(struct slides *slides, const struct slide *row,
		       const struct view_options *options)
{
	struct buf *line = &slides->cell;

	if (row->rank == 1) {
		if (row != slides->rows.items)
			buf_add_char(&output, '\n');
		buf_printf(line, "Guesses for %s, whose load address was not recorded:",
			   row->binary->path);
		end_line(slides, options);
	}
	buf_printf(line, "%zu. ", row->rank);
	add_options_to_try(slides, &row->guess);
	buf_add(line, STR(" (slide "));
	add_slide(line, row);
	buf_printf(line, ", %" PRIu64 " sample%s%s%.*s)", row->seen.samples,
		   plural(row->seen.samples), row->guess.pid.size ? " of pid " : "",
		   STR_ARG(row->guess.pid));
	end_line(slides, options);
	buf_add(line, STR("   "));
	add_evidence(line, &row->guess);
	end_line(slides, options);
}

static void print_rows(struct slides *slides, const struct view_options *options)
{
	bool for_people = format_is_for_people(view_format(options));
	size_t in_table = for_people ? slides->recorded : slides->rows.count;
	struct view view = {0};

	if (for_people && options->format == FORMAT_AUTO && in_table > ROWS_ON_A_SCREEN)
		in_table = ROWS_ON_A_SCREEN;
	start_view(&view, !for_people);
	for (size_t i = 0; i < in_table; i++)
		add_row(slides, &view, &slides->rows.items[i], !for_people);
	if (in_table)
		view_print(&view, options);
	if (in_table < slides->recorded) {
		buf_printf(&slides->cell, "and %zu more; --format table shows all",
			   slides->recorded - in_table);
		end_line(slides, options);
	}
	for (size_t i = slides->recorded; for_people && i < slides->rows.count; i++)
		tell_guess(slides, &slides->rows.items[i], options);
	view_free(&view);
}

static size_t last_argument(const struct finder *finder)
{
	size_t last = 0;

	for (size_t i = 0; i < finder_count(finder); i++)
		if (binary_info(finder_at(finder, i))->argument > last)
			last = binary_info(finder_at(finder, i))->argument;
	return last;
}

bool slides_print(const struct sightings *sightings, const struct finder *finder,
		  const struct view_options *options, struct error *error)
{
	struct slides slides = {finder, sightings->samples_have_images};
	size_t named = last_argument(finder);

	add_recorded(&slides, sightings);
	check_builds(&slides, error);
	for (size_t argument = 1; argument <= named && !error->message; argument++)
		if (!is_recorded(&slides, argument))
			add_guesses(&slides, sightings, argument);
	if (!slides.rows.count)
		fail(error, "the recording does not say where any image was loaded%s",
		     named ? "" : "; add --binary for guesses");
	if (!error->message)
		print_rows(&slides, options);
	if (!error->message && !finder_count(finder))
		note("a slide needs the address that the linker gave the image; add --binary or "
		     "--search");
	free(slides.rows.items);
	buf_free(&slides.cell);
	return !error->message;
}
