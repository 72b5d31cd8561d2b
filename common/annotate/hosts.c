#include "annotate/hosts.h"

#include "aggregate/name_fit.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/program.h"
#include "binary/code.h"
#include "binary/demangle.h"

/* Where nothing marks functions out, samples this near each other are taken to be in one. */
enum { NEAR_BYTES = 256 };

struct host_offer {
	struct str name;
	struct host host;
	uint64_t samples;
};

struct host_search {
	struct str wanted;
	enum name_fit best;
	enum name_fit least; /* a worse one is not offered */
	LIST(struct host_offer) offers;
	struct map offered; /* name and host -> place in `offers` + 1 */
	struct map fits;    /* the address of a name -> its fit + 1 */
	struct resolution found;
};

static struct str shown_name(struct binary *binary, struct str raw, uint64_t start)
{
	const struct binary_info *info = binary_info(binary);

	return function_at(raw.size ? function_named(NULL, raw)
				    : function_unnamed(image_keep(info->name, info->uuid), start))
		->name;
}

struct str host_link_name(const struct host *host, const struct resolution *found, size_t link)
{
	return link + 1 >= found->chain.count
		       ? host->name
		       : shown_name(host->binary, found->chain.items[link].function, host->start);
}

/* The host that contains the first of the spots. */
static struct host host_at(const struct spot *spot, const struct spot *end,
			   struct resolution *found, struct error *error)
{
	struct symbol function;
	bool marked = code_function_at(spot->binary, spot->offset, &function);
	unsigned alignment = code_alignment(spot->binary);
	struct host host = {spot->binary, STR(""), function.start, function.end, spot};
	const struct spot *next = spot + 1;
	struct str raw = STR("");

	while (next < end && next->binary == spot->binary &&
	       (marked ? next->offset < host.end
		       : next->offset - next[-1].offset <= NEAR_BYTES &&
				 !code_function_at(next->binary, next->offset, &function)))
		next++;
	host.spot_count = (size_t)(next - spot);
	if (!marked) {
		host.start = spot->offset / alignment * alignment;
		host.end = next[-1].offset + 1;
	}
	if (binary_lookup(spot->binary, spot->offset, found, error) && found->chain.count)
		raw = found->chain.items[found->chain.count - 1].function;
	host.name = shown_name(spot->binary, raw, host.start);
	if (spot->recorded && (!raw.size || is_mangled(host.name)))
		host.name = function_at(spot->recorded)->name;
	return host;
}

static void offer(struct host_search *search, struct str name, const struct host *host,
		  uint64_t samples)
{
	uint64_t known = map_get(&search->fits, (uintptr_t)name.data);
	enum name_fit fit = known ? (enum name_fit)(known - 1) : name_fit(name, search->wanted);

	if (!known)
		map_put(&search->fits, (uintptr_t)name.data, (uint64_t)fit + 1);
	if (fit < search->least || fit < search->best)
		return;
	if (fit > search->best) {
		search->best = fit;
		search->offers.count = 0;
		map_clear(&search->offered);
	}

	uint64_t key = hash_mix(hash_mix(hash_bytes(name.data, name.size), host->start),
				(uintptr_t)host->binary);

	if (!map_get(&search->offered, key)) {
		LIST_PUSH(search->offers, (struct host_offer){name, *host});
		map_put(&search->offered, key, search->offers.count);
	}
	search->offers.items[map_get(&search->offered, key) - 1].samples += samples;
}

static void offer_chain(struct host_search *search, const struct host *host, uint64_t offset,
			uint64_t samples, struct error *error)
{
	binary_lookup(host->binary, offset, &search->found, error);
	for (size_t link = 0; !link || link < search->found.chain.count; link++)
		offer(search, host_link_name(host, &search->found, link), host, samples);
}

/*
 * Searches the symbols. With `inlined` it searches every address, which reads all the debug
 * information.
 */
static void offer_binary(struct host_search *search, struct binary *binary, bool inlined,
			 struct error *error)
{
	struct symbol function;

	for (size_t i = 0; !error->message && code_function_number(binary, i, &function); i++) {
		struct host host = {binary, shown_name(binary, function.name, function.start),
				    function.start, function.end};

		offer(search, host.name, &host, 0);
		if (!inlined)
			continue;
		progress("searching", host.start, binary_info(binary)->text_size);
		for (uint64_t at = host.start, step = code_alignment(binary); at < host.end;
		     at += step)
			offer_chain(search, &host, at, 0, error);
	}
}

static void offer_all(struct host_search *search, const struct hosts *sampled, struct error *error)
{
	const struct host *end = sampled->items + sampled->count;

	for (const struct host *host = sampled->items; host < end; host++)
		for (size_t i = 0; i < host->spot_count; i++)
			offer_chain(search, host, host->spots[i].offset,
				    host->spots[i].heat.samples, error);
	for (int inlined = 0; inlined <= 1; inlined++) {
		if (search->best >= (inlined ? NAME_UNQUALIFIED : NAME_EXACT))
			return;
		/*
		 * A function with neither samples nor a symbol does not make a partial name
		 * ambiguous.
		 */
		if (inlined && search->best == NAME_PART)
			search->least = NAME_UNQUALIFIED;
		for (const struct host *host = sampled->items; host < end; host++)
			if (host == sampled->items || host->binary != host[-1].binary)
				offer_binary(search, host->binary, inlined, error);
	}
}

static void choose_by_name(struct hosts *hosts, struct str *name, struct host_search *search,
			   const struct hosts *sampled, struct error *error)
{
	offer_all(search, sampled, error);
	if (!search->offers.count) {
		fail(error,
		     "no function of the sampled binaries has \"%.*s\" in its name; xt-top lists "
		     "those that ran, and inlined ones need debug information",
		     STR_ARG(search->wanted));
		return;
	}

	const struct host_offer *offers = search->offers.items;
	struct candidates candidates = {0};

	for (size_t i = 0; i < search->offers.count; i++)
		candidates_add(&candidates, offers[i].name, offers[i].samples);
	if (!candidates_close(&candidates, search->wanted, error))
		return;
	/* The sampled hosts were offered first. */
	*name = offers[0].name;
	for (size_t i = 0; i < search->offers.count; i++)
		if (offers[i].host.spots || !offers[0].host.spots)
			LIST_PUSH(*hosts, offers[i].host);
}

static uint64_t weight_of(const struct host *host)
{
	uint64_t weight = 0;

	for (size_t i = 0; i < host->spot_count; i++)
		weight += host->spots[i].heat.weight;
	return weight;
}

bool hosts_choose(struct hosts *hosts, struct str *name, const char *wanted,
		  const struct spots *spots, struct error *error)
{
	struct host_search search = {name_wanted(wanted), .least = NAME_OF_STUB};
	struct hosts sampled = {0};
	struct host heaviest = {0};
	uint64_t most = 0;

	for (size_t at = 0; at < spots->count;) {
		struct host host = host_at(spots->items + at, spots->items + spots->count,
					   &search.found, error);

		if (!at || weight_of(&host) > most) {
			heaviest = host;
			most = weight_of(&host);
		}
		LIST_PUSH(sampled, host);
		at += host.spot_count;
	}
	*name = heaviest.name;
	if (wanted)
		choose_by_name(hosts, name, &search, &sampled, error);
	else
		LIST_PUSH(*hosts, heaviest);
	free(sampled.items);
	free(search.offers.items);
	map_free(&search.offered);
	map_free(&search.fits);
	free(search.found.chain.items);
	return !error->message;
}
