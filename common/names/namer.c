#include "names/namer.h"

#include "base/program.h"
#include "names/symbolize.h"
#include "names/wasm_names.h"

/* Binaries, and where they were loaded. */
struct offer {
	struct finder *finder;
	struct placement placement;
	struct symbolizer *symbolizer; /* NULL if there is no binary, or before the first sample */
};

struct namer {
	const struct name_sources *sources;
	const struct image_loads *loads;
	struct offer given;
	const char *kept_folder;
	struct offer kept;
	struct wasm_queue *wasm;
	struct sample_taker next;
	const struct run_facts *facts; /* of the last sample, as it came and as it went on */
	const struct run_facts *named_facts;
};

const char *name_sources_given(const struct name_sources *sources)
{
	return sources->finder.binaries.count  ? "--binary"
	       : sources->finder.dsyms.count   ? "--dsym"
	       : sources->finder.folders.count ? "--search"
	       : sources->wasm.count	       ? "--wasm"
					       : NULL;
}

static void open_given(struct namer *namer, struct error *error)
{
	const struct name_sources *sources = namer->sources;
	struct offer *given = &namer->given;

	given->finder = finder_open(&sources->finder, error);
	if (!given->finder)
		return;
	if (sources->finder.folders.count && !finder_count(given->finder))
		note(FOUND_NO_BINARY);
	else if (sources->images && !finder_count(given->finder))
		fail(error, "--images only says where binaries were loaded; give them with "
			    "--binary or --search");
	if (sources->arch && !sources->load_addresses.count)
		fail(error, "--arch goes with --load-address; otherwise the UUID picks the slice");
	if (sources->images && !error->message)
		placement_add_recorded(&given->placement, given->finder, namer->loads, error);
	for (size_t i = 0; i < sources->load_addresses.count; i++)
		placement_add_given(&given->placement, given->finder,
				    sources->load_addresses.items[i], sources->arch, error);
	if (sources->load_addresses.count && !error->message)
		note("--load-address cannot be checked: with another build or address, the names "
		     "will be wrong");
}

struct namer *namer_open(const struct name_sources *sources, const struct image_loads *loads,
			 struct error *error)
{
	struct namer *namer = NEW(struct namer);

	namer->sources = sources;
	namer->loads = loads;
	if (!sources->are_optional)
		open_given(namer, error);
	return namer;
}

static void close_offer(struct offer *offer)
{
	if (offer->symbolizer)
		symbolizer_close(offer->symbolizer);
	placement_free(&offer->placement);
	finder_close(offer->finder);
	*offer = (struct offer){0};
}

void namer_close(struct namer *namer)
{
	if (!namer)
		return;
	close_offer(&namer->kept);
	close_offer(&namer->given);
	wasm_queue_close(namer->wasm);
	free(namer);
}

const struct finder *namer_finder(const struct namer *namer)
{
	return namer->given.finder;
}

const struct placement *namer_placement(const struct namer *namer)
{
	return &namer->given.placement;
}

static void start_offer(struct offer *offer)
{
	if (!offer->symbolizer && offer->finder && finder_count(offer->finder))
		offer->symbolizer = symbolizer_new(offer->finder, &offer->placement);
}

bool namer_begin(struct namer *namer, const char *kept, bool is_baseline, struct sample_taker next,
		 struct error *error)
{
	namer->next = next;
	if (!str_eq(str_of(kept), str_of(namer->kept_folder))) {
		close_offer(&namer->kept);
		if (kept)
			namer->kept.finder =
				finder_open(&(struct finder_options){.folders = {&kept, 1}}, error);
		namer->kept_folder = kept;
	}
	start_offer(&namer->kept);
	if (!namer->given.finder && !namer->kept.symbolizer)
		open_given(namer, error);
	start_offer(&namer->given);
	/* A run directory has the build that was recorded, which a rebuilt one no longer is. */
	if (namer->given.symbolizer)
		symbolizer_allow_other_builds(namer->given.symbolizer,
					      is_baseline || namer->kept.symbolizer);
	wasm_queue_close(namer->wasm);
	namer->wasm =
		namer->sources->wasm.count ? wasm_queue_open(namer->sources->wasm, error) : NULL;
	return namer->kept.symbolizer || namer->given.symbolizer || namer->wasm;
}

static bool has_same_functions(const struct stack *a, const struct stack *b)
{
	for (size_t i = 0; i < a->depth && a->depth == b->depth; i++)
		if (frame_at(a->frames[i])->function != frame_at(b->frames[i])->function)
			return false;
	return a->depth == b->depth;
}

/* Whether a filter of an earlier stage would have done otherwise, had it seen the new names. */
static bool comes_too_late(const struct namer *namer, const struct sample *sample,
			   const struct stack *before)
{
	const struct run_facts *facts = sample->facts;

	if (namer->given.placement.images.count && (facts->filtered || facts->by_image))
		return true;
	return facts->filtered && (namer->wasm || !has_same_functions(before, &sample->stack));
}

bool namer_add(struct namer *namer, struct sample *sample, struct error *error)
{
	struct symbolizer *symbolizers[] = {namer->kept.symbolizer, namer->given.symbolizer};
	const struct run_facts *facts = sample->facts;
	struct stack before = sample->stack;

	for (size_t i = 0; i < COUNT_OF(symbolizers); i++)
		if (symbolizers[i] && !symbolizer_apply(symbolizers[i], sample, error))
			return false;
	if (UNLIKELY(comes_too_late(namer, sample, &before)))
		return fail(error, "an earlier stage filtered these stacks before they had these "
				   "names; add the names in that stage or before it");
	if (UNLIKELY(facts != namer->facts)) {
		struct run_facts named = *facts;

		named.named = true;
		namer->facts = facts;
		namer->named_facts = run_facts_keep(named);
	}
	if (symbolizers[0] || symbolizers[1])
		sample->facts = namer->named_facts;
	if (!namer->wasm)
		return namer->next.take(namer->next.state, sample, error);
	wasm_queue_add(namer->wasm, sample);
	return true;
}

bool namer_end(struct namer *namer, struct error *error)
{
	return !namer->wasm || wasm_queue_finish(namer->wasm, namer->next, error);
}
