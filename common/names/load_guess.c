#include "names/load_guess.h"

#include "binary/binary_parts.h"
#include "binary/call_sites.h"

/*
 * Roughly the bits of evidence in each finding. One instruction in ten or twenty is a call, and a
 * true stack has an odd return address only now and then, as below a signal handler.
 */
enum { AFTER_CALL_BITS = 3, CONFIRMED_BITS = 5, NOT_AFTER_CALL_BITS = -6, STRONG_BITS = 16 };
enum { MOST_EXAMINED = 64, MOST_KEPT = 5 };

/* A program is slid upwards, and by much less than this. */
#define SHARED_CACHE_START UINT64_C(0x180000000)

struct guessed_binary {
	const struct binary_info *info;
	struct call_sites sites;
	struct symbols *symbols;
	bool has_code;
	uint64_t code_start; /* these are offsets */
	uint64_t code_end;
};

/* Distinct addresses in rising order, each with the sum of the counts before it. */
struct address_counts {
	struct map_slot *items;
	size_t count;
	uint64_t total;
};

struct evidence {
	LIST(struct bare_call) calls;  /* by return address, and then the sure ones first */
	struct address_counts returns; /* the sure ones */
	struct address_counts leaves;
};

static int compare_slots(const void *a, const void *b)
{
	return COMPARE(((const struct map_slot *)a)->key, ((const struct map_slot *)b)->key);
}

static struct address_counts tally_of(const struct map *counts)
{
	struct address_counts tally = {xcalloc(counts->count + 1, sizeof(*tally.items))};

	for (size_t i = 0; counts->slots && i <= counts->mask; i++)
		if (counts->slots[i].value)
			tally.items[tally.count++] = counts->slots[i];
	sort_array(tally.items, tally.count, sizeof(*tally.items), compare_slots);
	for (size_t i = 0; i < tally.count; i++) {
		uint64_t count = tally.items[i].value;

		tally.items[i].value = tally.total;
		tally.total += count;
	}
	return tally;
}

static uint64_t tally_below(const struct address_counts *tally, uint64_t address)
{
	size_t low = 0;

	for (size_t high = tally->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (tally->items[middle].key < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < tally->count ? tally->items[low].value : tally->total;
}

static uint64_t tally_in_code(const struct address_counts *tally,
			      const struct guessed_binary *subject, uint64_t load)
{
	return tally_below(tally, load + subject->code_end) -
	       tally_below(tally, load + subject->code_start);
}

static int compare_calls(const void *a, const void *b)
{
	const struct bare_call *x = a;
	const struct bare_call *y = b;

	return x->returns_to != y->returns_to ? COMPARE(x->returns_to, y->returns_to)
					      : COMPARE(x->may_be_stale, y->may_be_stale);
}

static struct evidence evidence_of(const struct seen_process *process)
{
	struct evidence evidence = {.leaves = tally_of(&process->bare_leaves)};
	struct map returns = {0};

	for (size_t i = 0; i < process->bare_calls.count; i++) {
		struct bare_call call;

		memcpy(&call, process->bare_calls.items[i].data, sizeof(call));
		LIST_PUSH(evidence.calls, call);
		if (!call.may_be_stale)
			map_put(&returns, call.returns_to - 1, 1);
	}
	sort_array(evidence.calls.items, evidence.calls.count, sizeof(struct bare_call),
		   compare_calls);
	evidence.returns = tally_of(&returns);
	map_free(&returns);
	return evidence;
}

static struct guessed_binary subject_of(struct binary *binary)
{
	const struct macho *macho = binary->image.macho ? binary->image.macho : binary->dsym.macho;
	struct guessed_binary subject = {&binary->info, call_sites_read(macho),
					 binary_symbols(binary),
					 .has_code = binary->image.macho != NULL};

	for (size_t i = 0; i < macho->sections.count; i++) {
		const struct macho_section *section = &macho->sections.items[i];
		uint64_t start = section->address - macho->text_address;

		if (!section->is_code || start >= macho->text_size ||
		    section->size > macho->text_size - start)
			continue;
		if (!subject.code_end)
			subject.code_start = start;
		subject.code_end = start + section->size;
	}
	return subject;
}

static int64_t bits_for(const struct load_guess *guess)
{
	return (int64_t)guess->after_call * AFTER_CALL_BITS +
	       (int64_t)guess->confirmed * CONFIRMED_BITS +
	       (int64_t)(guess->returns - guess->after_call) * NOT_AFTER_CALL_BITS;
}

static bool is_contradicted(const struct load_guess *guess)
{
	return (guess->returns - guess->after_call) * 5 > guess->returns;
}

bool load_guess_is_strong(const struct load_guess *guess)
{
	return bits_for(guess) >= STRONG_BITS;
}

static int compare_guesses(const void *a, const void *b)
{
	const struct load_guess *x = a;
	const struct load_guess *y = b;

	if (bits_for(x) != bits_for(y))
		return COMPARE(bits_for(y), bits_for(x));
	if (x->samples != y->samples)
		return COMPARE(y->samples, x->samples);
	if (x->address != y->address)
		return COMPARE(x->address, y->address);
	return str_eq(x->pid, y->pid) ? strcmp(x->binary->arch, y->binary->arch)
				      : str_compare(x->pid, y->pid);
}

static void sort_guesses(struct load_guesses *guesses)
{
	sort_array(guesses->items, guesses->count, sizeof(*guesses->items), compare_guesses);
}

static size_t count_alike(const struct load_guesses *guesses, const struct load_guess *guess)
{
	size_t count = 0;

	for (size_t i = 0; i < guesses->count; i++)
		count += bits_for(&guesses->items[i]) == bits_for(guess) &&
			 guesses->items[i].samples == guess->samples;
	return count;
}

/* A vote counts in the lower half, or in the upper if it came only from the link register. */
#define STALE_VOTE (UINT64_C(1) << 32)
#define NO_VOTE (UINT64_C(1) << 63)

/* Each return address votes for every load address that would put it after a call. */
static void vote_by_returns(const struct guessed_binary *subject, const struct evidence *evidence,
			    struct map *votes)
{
	for (size_t i = 0; i < evidence->calls.count; i++) {
		const struct bare_call *call = &evidence->calls.items[i];
		const struct call_site *end;

		if (i && call->returns_to == call[-1].returns_to)
			continue;
		for (const struct call_site *site =
			     call_sites_in_any_page(&subject->sites, call->returns_to, &end);
		     site != end; site++) {
			uint64_t load = call->returns_to - site->returns_to;

			if (call->returns_to > site->returns_to)
				map_put(votes, load,
					map_get(votes, load) +
						(call->may_be_stale ? STALE_VOTE : 1));
		}
	}
}

/* For stacks with no callers in the binary: each address that puts a sample in its code. */
static void nominate_by_leaves(const struct guessed_binary *subject,
			       const struct address_counts *leaves, struct map *votes)
{
	uint64_t page = subject->sites.page_size;
	uint64_t last = 0;

	for (size_t i = 0; i < leaves->count; i++) {
		uint64_t leaf = leaves->items[i].key;

		if (leaf < subject->code_end || leaf >> 63)
			continue;

		uint64_t below = leaf - subject->code_end > last ? leaf - subject->code_end : last;

		for (uint64_t load = (below | (page - 1)) + 1; load <= leaf - subject->code_start;
		     load += page) {
			map_put(votes, load, map_get(votes, load) | NO_VOTE);
			last = load;
		}
	}
}

static bool leads_to_callee(struct guessed_binary *subject, const struct bare_call *call,
			    uint64_t load)
{
	const struct call_site *site =
		call->returns_to - load <= subject->code_end
			? call_sites_find(&subject->sites, call->returns_to - load)
			: NULL;
	uint64_t base = subject->info->text_address;
	struct symbol callee;

	return site && site->target && call->callee - load < subject->code_end &&
	       symbols_find(subject->symbols, base + (call->callee - load), &callee) &&
	       callee.start == base + site->target;
}

static void confirm(struct guessed_binary *subject, const struct evidence *evidence,
		    struct load_guess *guess)
{
	uint64_t counted = 0;

	for (size_t i = 0; i < evidence->calls.count; i++) {
		const struct bare_call *call = &evidence->calls.items[i];

		if (call->returns_to != counted && leads_to_callee(subject, call, guess->address)) {
			guess->confirmed++;
			counted = call->returns_to;
		}
	}
}

static bool is_possible(const struct guessed_binary *subject, uint64_t load)
{
	return !subject->info->is_executable || (load >= subject->info->text_address &&
						 load < SHARED_CACHE_START - subject->code_end);
}

static void guess_in_process(struct load_guesses *guesses, struct guessed_binary *subject,
			     const struct seen_process *process)
{
	struct evidence evidence = evidence_of(process);
	struct load_guesses found = {0};
	struct map votes = {0};

	vote_by_returns(subject, &evidence, &votes);
	nominate_by_leaves(subject, &evidence.leaves, &votes);
	for (size_t i = 0; votes.slots && i <= votes.mask; i++) {
		uint64_t load = votes.slots[i].key;
		uint64_t vote = votes.slots[i].value & ~NO_VOTE;

		if (!votes.slots[i].value || !is_possible(subject, load))
			continue;

		/*
		 * The link register can hold anything, so it can support a guess but never count
		 * against one.
		 */
		struct load_guess guess = {subject->info,
					   process->pid,
					   load,
					   tally_in_code(&evidence.leaves, subject, load),
					   vote / STALE_VOTE,
					   vote / STALE_VOTE + vote % STALE_VOTE};

		if (subject->has_code)
			guess.returns += tally_in_code(&evidence.returns, subject, load);
		if (!is_contradicted(&guess))
			LIST_PUSH(found, guess);
	}
	sort_guesses(&found);

	size_t examined = found.count < MOST_EXAMINED ? found.count : MOST_EXAMINED;

	for (size_t i = 0; i < examined; i++)
		confirm(subject, &evidence, &found.items[i]);
	for (size_t i = 0; i < examined; i++) {
		found.items[i].rivals = count_alike(&found, &found.items[i]) - 1;
		LIST_PUSH(*guesses, found.items[i]);
	}
	free(found.items);
	map_free(&votes);
	free(evidence.calls.items);
	free(evidence.returns.items);
	free(evidence.leaves.items);
}

void load_guesses_add(struct load_guesses *guesses, struct binary *binary,
		      const struct sightings *sightings)
{
	struct guessed_binary subject = subject_of(binary);

	for (size_t i = 0; subject.code_end && i < sightings->processes.count; i++)
		guess_in_process(guesses, &subject, &sightings->processes.items[i]);
	free(subject.sites.items);
}

void load_guesses_rank(struct load_guesses *guesses)
{
	sort_guesses(guesses);
	if (guesses->count > MOST_KEPT)
		guesses->count = MOST_KEPT;
	/* Beside a strong guess, a weak one is noise. */
	while (guesses->count && load_guess_is_strong(&guesses->items[0]) &&
	       !load_guess_is_strong(&guesses->items[guesses->count - 1]))
		guesses->count--;
}
