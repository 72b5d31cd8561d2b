#include "input/binary_names.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/program.h"
#include "input/stage.h"
#include "names/symbolize.h"

struct namer {
	struct finder *finder;
	struct placement placement; /* nothing, as the recorders of a Mac name their images */
	struct symbolizer *symbolizer;
};

/* Lasting, or NULL if there is none. */
static const char *binaries_of(const char *directory)
{
	const char *path = lasting(format_new("%s/" RUN_BINARIES, directory));

	return path_is_directory(path) ? path : NULL;
}

static bool offers_any(const struct finder_options *options)
{
	return options->binaries.count || options->dsyms.count || options->folders.count;
}

/* NULL on an error, or if there is no binary. */
static struct namer *namer_open(const struct finder_options *options, struct error *error)
{
	struct finder *finder = finder_open(options, error);

	if (!finder || !finder_count(finder)) {
		finder_close(finder);
		return NULL;
	}

	struct namer *namer = NEW(struct namer);

	namer->finder = finder;
	namer->symbolizer = symbolizer_new(finder, &namer->placement, true);
	return namer;
}

struct namer *namer_open_or_die(const struct finder_options *options)
{
	if (!offers_any(options))
		return NULL;

	struct error error = {0};
	struct namer *namer = namer_open(options, &error);

	die_on(&error);
	if (!namer)
		note(FOUND_NO_BINARY);
	return namer;
}

void namer_allow_other_builds(struct namer *namer)
{
	if (namer)
		symbolizer_allow_other_builds(namer->symbolizer);
}

void namer_close(struct namer *namer)
{
	if (!namer)
		return;
	symbolizer_close(namer->symbolizer);
	finder_close(namer->finder);
	free(namer);
}

static struct sample *name_sample(void *state, struct sample *sample, struct error *error)
{
	const struct namer *namer = state;

	return symbolizer_apply(namer->symbolizer, sample, error) ? sample : NULL;
}

static void release_namer(void *namer)
{
	namer_close(namer);
}

struct sample_reader *namer_reader_new(struct sample_reader *reader, struct namer *namer)
{
	return namer ? stage_after(reader, (struct stage){namer, name_sample}) : reader;
}

struct sample_reader *run_names_reader_new(struct sample_reader *reader, const struct run_dir *run,
					   struct error *error)
{
	const char *folder = binaries_of(run->path);
	struct namer *namer =
		folder ? namer_open(&(struct finder_options){.folders = {&folder, 1}}, error)
		       : NULL;

	return namer ? stage_after(reader,
				   (struct stage){namer, name_sample, .release = release_namer})
		     : reader;
}

void run_names_offer(struct finder_options *options, struct words files)
{
	if (offers_any(options))
		return;
	for (size_t i = 0; i < files.count; i++) {
		const char *folder =
			path_is_run_dir(files.items[i]) ? binaries_of(files.items[i]) : NULL;

		if (folder)
			words_add(&options->folders, folder);
	}
}
