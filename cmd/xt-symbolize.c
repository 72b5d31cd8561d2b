#include "base/program.h"
#include "input/copy.h"
#include "input/images.h"
#include "names/slides.h"

static const struct command command = {
	"xt-symbolize",
	"[FILE...]",
	"Add function names, source lines and inline frames to samples,\n"
	"from Mach-O binaries, dSYMs and object files that match the recording by UUID,\n"
	"or from the name section of a WebAssembly module.",
	"xt-samples run.trace | xt-symbolize --binary app | xt-top\n"
	"xt-symbolize --binary My.app --search build/ run.trace | xt-fold\n"
	"xt-symbolize --binary app --images run.trace time-sample.xml\n"
	"xt-symbolize --binary app --load-address 0x104a00000 old-export.xml\n"
	"xt-symbolize --wasm unstripped.wasm run.cpuprofile | xt-top\n"
	"xt-symbolize --binary app --slides run.trace",
};

struct options {
	struct query query;
	const char *slides;
	struct view_options view;
};

static const struct option option_table[] = {
	{"slides", "FILE", OPTION_TEXT, offsetof(struct options, slides),
	 "only show where this recording's images were loaded, or guess it"},
	{0},
};

static void show_slides(const struct options *options)
{
	struct recording *recording = recording_open_or_die(options->slides, &options->query);
	struct sightings sightings = {0};
	struct error error = {0};

	images_survey(recording, &sightings, &error);
	recording_die_on(recording, &error);
	slides_print(&sightings, namer_finder(options->query.namer), &options->view, &error);
	die_on(&error);
	sightings_free(&sightings);
	recording_close(recording);
}

static void check_options(const struct options *options, struct words operands)
{
	const struct name_sources *names = &options->query.names;

	if (options->slides && operands.count)
		die("--slides reads only the recording that it names, and not %s",
		    operands.items[0]);
	if (options->slides && (names->images || names->load_addresses.count || names->arch))
		die("--slides finds load addresses itself; leave out --images, --load-address and "
		    "--arch");
	if (options->slides && names->wasm.count)
		die("--slides is for Mach-O images; leave out --wasm");
	if (!options->slides && format_is_for_people((enum view_format)options->view.format))
		die("samples are written as tsv or json; the other formats go with --slides");
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);
	struct words files = options.slides ? operands : options_input_files(operands);

	check_options(&options, files);
	options.query.names.are_optional &= !options.slides;
	query_start(&options.query);
	if (options.slides)
		show_slides(&options);
	else
		samples_copy(files, &options.query,
			     view_format(&options.view) == FORMAT_JSON ? COPY_AS_JSON
								       : COPY_UNCHECKED);
	query_end(&options.query);
	return finish(STATUS_OK);
}
