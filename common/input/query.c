#include "input/query.h"

#include "base/program.h"
#include "input/images.h"

#define AT(field) offsetof(struct query, field)

const struct option query_option_table[] = {
	{"table", "NAME", OPTION_TEXT, AT(table), "read this table of a recording"},
	{"run", "N", OPTION_NUMBER, AT(run), "read this run of a recording (the last)"},
	{"via", "xctrace|bundle", OPTION_CHOICE, AT(via), "read a .trace only that way"},
	{"toc", "FILE", OPTION_TEXT, AT(toc), "the table of contents that goes with an export"},
	{"all-states", NULL, OPTION_FLAG, AT(all_states),
	 "also count threads that were not running"},

	{"binary", "FILE", OPTION_WORDS, AT(names.finder.binaries),
	 "an executable, library, .app or .framework; its dSYM is sought beside it"},
	{"dsym", "PATH", OPTION_WORDS, AT(names.finder.dsyms), "a .dSYM, or the DWARF file in it"},
	{"search", "DIR", OPTION_WORDS, AT(names.finder.folders),
	 "look below this folder for binaries and dSYMs, by UUID"},
	{"images", "FILE", OPTION_TEXT, AT(names.images),
	 "take load addresses from this bundle or kdebug export"},
	{"load-address", "[IMAGE=]ADDR", OPTION_WORDS, AT(names.load_addresses),
	 "where a binary was loaded; cannot be checked"},
	{"arch", "NAME", OPTION_TEXT, AT(names.arch), "the slice that --load-address means"},
	{"wasm", "FILE", OPTION_WORDS, AT(names.wasm),
	 "a WebAssembly module; IMAGE=FILE says which it is"},
	{"optional-names", NULL, OPTION_FLAG, AT(names.are_optional),
	 "use those only for samples that bring no binary of their own"},

	{"pid", "N[,N]", OPTION_WORDS, AT(filter.selectors[BY_PID]), "keep these processes, by id"},
	{"process", "NAME", OPTION_WORDS, AT(filter.selectors[BY_PROCESS]),
	 "keep this process, by name or id"},
	{"thread", "NAME", OPTION_WORDS, AT(filter.selectors[BY_THREAD]),
	 "keep this thread, by name or id"},
	{"core", "N[,N]", OPTION_WORDS, AT(filter.selectors[BY_CORE]),
	 "keep these cores, or the cluster E, P or S"},
	{"from", "TIME", OPTION_DURATION, AT(filter.from),
	 "keep what lies after this time, such as 1.5s"},
	{"to", "TIME", OPTION_DURATION, AT(filter.to), "keep what lies before this time"},
	{"during", "SIGNPOST|hangs", OPTION_TEXT, AT(filter.during),
	 "keep samples within these intervals of the recording"},
	{"focus", "RE", OPTION_WORDS, AT(filter.frames.patterns[FOCUS]),
	 "keep stacks with a matching function"},
	{"ignore", "RE", OPTION_WORDS, AT(filter.frames.patterns[IGNORE]),
	 "drop stacks with a matching function"},
	{"hide", "RE", OPTION_WORDS, AT(filter.frames.patterns[HIDE]),
	 "take matching functions out of stacks"},
	{"only-image", "RE", OPTION_WORDS, AT(filter.frames.patterns[ONLY_IMAGE]),
	 "charge other images' time to callers in these"},
	{"no-inlines", NULL, OPTION_FLAG, AT(filter.frames.no_inlines),
	 "charge inlined functions to their hosts"},

	{"event", "NAME", OPTION_WORDS, AT(filter.selectors[BY_EVENT]),
	 "keep samples of this event (a view takes the commonest)"},
	{"metric", "NAME|N", OPTION_TEXT, AT(metric), "weigh samples by this counter"},
	{0},
};

const struct option duration_option_table[] = {
	{"duration", "TIME", OPTION_DURATION, AT(filter.duration),
	 "the length of time that rates divide by"},
	{0},
};

const struct option failure_option_table[] = {
	{"ignore-failure", NULL, OPTION_FLAG, AT(ignore_failure),
	 "judge a run whose program crashed or exited with an error"},
	{0},
};

static void read_toc(struct query *query, struct error *error)
{
	struct query plain = {0};
	struct recording *recording = recording_open(query->toc, &plain, error);
	const struct toc *toc = error->message ? NULL : recording_toc(recording, error);

	if (toc)
		toc_add_tables_of(&query->described, toc);
	error_prefix(error, "--toc %s", query->toc);
	recording_close(recording);
}

static void read_images(const struct query *query, struct image_loads *loads, struct error *error)
{
	struct query plain = {.run = query->run};
	struct recording *recording = recording_open(query->names.images, &plain, error);

	if (!error->message)
		images_read(recording, loads, error);
	error_prefix(error, "%s", recording->name);
	recording_close(recording);
}

void query_start(struct query *query)
{
	struct error error = {0};

	filter_free(filter_new(&query->filter, &error));
	if (query->toc && !error.message)
		read_toc(query, &error);
	if (query->names.images && name_sources_given(&query->names) && !error.message)
		read_images(query, &query->loads, &error);
	die_on(&error);
	query->namer = namer_open(&query->names, &query->loads, &error);
	die_on(&error);
}

void query_end(struct query *query)
{
	namer_close(query->namer);
	free(query->loads.items);
	toc_free(&query->described);
}

const char *query_option_for_samples(const struct query *query)
{
	const char *names = query->names.are_optional ? NULL : name_sources_given(&query->names);

	return query->filter.selectors[BY_EVENT].count ? "--event"
	       : query->metric			       ? "--metric"
	       : query->all_states		       ? "--all-states"
	       : names				       ? names
						       : filter_option_for_samples(&query->filter);
}

void query_offer_kept_binaries(struct query *query, struct words files)
{
	struct finder_options kept = {0};
	struct error error = {0};

	for (size_t i = 0; i < files.count; i++) {
		const char *folder = run_dir_binaries(run_dir_at(files.items[i], &error));

		error_prefix(&error, "%s", files.items[i]);
		die_on(&error);
		if (folder)
			words_add(&kept.folders, folder);
	}
	if (kept.folders.count && (query->names.are_optional || !name_sources_given(&query->names)))
		query->names.finder = kept;
	query->names.are_optional = false;
}
