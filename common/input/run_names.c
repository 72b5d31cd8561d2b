#include "input/run_names.h"

#include "base/file.h"
#include "base/intern.h"
#include "input/stage.h"
#include "profile/symbolize.h"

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

static struct sample *name_sample(void *state, struct sample *sample, struct error *error)
{
	struct namer *namer = state;

	return symbolizer_apply(namer->symbolizer, sample, error) ? sample : NULL;
}

static void release_namer(void *state)
{
	struct namer *namer = state;

	symbolizer_close(namer->symbolizer);
	finder_close(namer->finder);
}

struct sample_reader *run_names_reader_new(struct sample_reader *reader, const struct run_dir *run,
					   struct error *error)
{
	const char *folder = binaries_of(run->path);
	struct finder *finder =
		folder ? finder_open(&(struct finder_options){.folders = {&folder, 1}}, error)
		       : NULL;

	if (!finder || !finder_count(finder)) {
		if (finder)
			finder_close(finder);
		return reader;
	}

	struct namer *namer = NEW(struct namer);

	namer->finder = finder;
	namer->symbolizer = symbolizer_new(finder, &namer->placement, true);
	return stage_after(reader, (struct stage){namer, name_sample, .release = release_namer});
}

void run_names_offer(struct finder_options *options, struct words files)
{
	if (options->binaries.count || options->dsyms.count || options->folders.count)
		return;
	for (size_t i = 0; i < files.count; i++) {
		const char *folder =
			path_is_run_dir(files.items[i]) ? binaries_of(files.items[i]) : NULL;

		if (folder)
			words_add(&options->folders, folder);
	}
}
