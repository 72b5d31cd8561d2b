#include "binary/symbols.h"

#include "binary/demangle.h"
#include "binary/leb128.h"

enum { TYPE_EXTERNAL = 0x01 };

/* A span's value is the place of its name among the strings, with these above it. */
#define NAME_PLACE UINT64_C(0xffffffff)
#define NAMED (UINT64_C(1) << 32)
#define EXTERNAL (UINT64_C(1) << 33)
#define FROM_DSYM (UINT64_C(1) << 34)
#define STUB (UINT64_C(1) << 35)
#define ALIASED (UINT64_C(1) << 36)

/* __mh_execute_header claims the first section, but lies before it, and so is left out here. */
static void add_function(struct symbols *symbols, const struct macho_section *section,
			 uint64_t address, uint64_t value)
{
	if (section->is_code && address >= section->address)
		spans_add(&symbols->functions, address, section->address + section->size, value);
}

/* Returns whether there was a local symbol, which stripping would have removed. */
static bool add_symbol_table(struct symbols *symbols, const struct macho *macho, uint64_t origin)
{
	bool has_local = false;

	for (struct cursor table = cursor_over(macho->symbols); cursor_left(&table);) {
		struct macho_symbol entry = macho_next_symbol(&table);
		const struct macho_section *section = macho_symbol_section(macho, entry);
		bool external = entry.type & TYPE_EXTERNAL;

		if (!section)
			continue;
		has_local |= !external;
		add_function(symbols, section, entry.value,
			     origin | NAMED | (external ? EXTERNAL : 0) | entry.name);
	}
	return has_local;
}

static void add_function_starts(struct symbols *symbols, const struct macho *image)
{
	struct cursor starts = cursor_over(image->function_starts);
	const struct macho_section *sections = image->sections.items;
	uint64_t address = image->text_address;
	size_t at = 0;

	for (uint64_t step; (step = cursor_uleb(&starts));) {
		address += step;
		while (at < image->sections.count &&
		       address >= sections[at].address + sections[at].size)
			at++;
		if (at < image->sections.count)
			add_function(symbols, &sections[at], address, 0);
	}
}

static void add_stubs(struct symbols *symbols, const struct macho *image,
		      const struct macho_section *section)
{
	struct macho_symbol entry;

	for (uint64_t i = 0; macho_stub_symbol(image, section, i, &entry); i++)
		add_function(symbols, section, section->address + i * section->stub_size,
			     entry.name ? NAMED | STUB | entry.name : 0);
}

/* The better of two marks at one address: a name over none, an external over a local. */
static uint64_t merge_marks(uint64_t kept, uint64_t other)
{
	bool aliased = kept & other & NAMED || kept & ALIASED;
	uint64_t rank = NAMED | EXTERNAL;

	return ((other & rank) > (kept & rank) ? other : kept) | (aliased ? ALIASED : 0);
}

static void end_each_at_the_next(struct spans *functions)
{
	size_t count = 0;

	spans_sort(functions);
	for (size_t i = 0; i < functions->count; i++) {
		struct address_span next = functions->items[i];
		struct address_span *last = count ? &functions->items[count - 1] : NULL;

		if (last && last->start == next.start) {
			last->value = merge_marks(last->value, next.value);
			continue;
		}
		if (last && last->end > next.start)
			last->end = next.start;
		functions->items[count++] = next;
	}
	functions->count = count;
}

void symbols_read(struct symbols *symbols, const struct macho *image, const struct macho *dsym)
{
	bool knows_every_start = dsym;

	*symbols = (struct symbols){image, dsym};
	if (dsym)
		add_symbol_table(symbols, dsym, FROM_DSYM);
	if (image) {
		/* A dSYM has the symbols that its image had before stripping. */
		if (!symbols->functions.count)
			knows_every_start =
				add_symbol_table(symbols, image, 0) || image->function_starts.size;
		add_function_starts(symbols, image);
		/* What follows a symbol may be another function, whose own has been stripped. */
		for (size_t i = 0; !knows_every_start && i < symbols->functions.count; i++)
			symbols->functions.items[i].end = symbols->functions.items[i].start + 1;
		for (size_t i = 0; i < image->sections.count; i++)
			add_stubs(symbols, image, &image->sections.items[i]);
	}
	end_each_at_the_next(&symbols->functions);
	spans_finish(&symbols->functions);
}

void symbols_free(struct symbols *symbols)
{
	spans_free(&symbols->functions);
	buf_free(&symbols->stub_name);
}

static struct str name_of(struct symbols *symbols, uint64_t value)
{
	const struct macho *owner = value & FROM_DSYM ? symbols->dsym : symbols->image;
	struct str name = macho_symbol_name(owner, (struct macho_symbol){value & NAME_PLACE});

	/* Apple's strip leaves this in place of the local names of system libraries. */
	if (str_is(name, "<redacted>"))
		return STR("");
	name = str_skip(name, name.size && name.data[0] == '_');
	if (!(value & STUB) || !name.size)
		return name;
	symbols->stub_name.size = 0;
	buf_add(&symbols->stub_name, STR(STUB_PREFIX));
	buf_add(&symbols->stub_name, name);
	return buf_str(&symbols->stub_name);
}

bool symbols_find(struct symbols *symbols, uint64_t address, struct symbol *symbol)
{
	const struct address_span *span = spans_find(&symbols->functions, address);

	*symbol = (struct symbol){0};
	if (!span)
		return false;
	*symbol = (struct symbol){span->start, span->end, .has_aliases = span->value & ALIASED};
	if (span != symbols->last)
		symbols->last_name = span->value & NAMED ? name_of(symbols, span->value) : STR("");
	symbols->last = span;
	symbol->name = symbols->last_name;
	return true;
}
