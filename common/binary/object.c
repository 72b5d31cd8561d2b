#include "binary/object.h"

#include "base/intern.h"
#include "binary/leb128.h"

enum { PLAIN = 0, ARM64_SUBTRACTOR = 1, X86_SUBTRACTOR = 5, ARM64_INSTRUCTION_SIZE = 4 };

struct relocation {
	uint32_t offset;
	uint32_t symbol;
	size_t size;
	bool by_symbol; /* and not by section */
	unsigned type;
};

/* False at the end. One that lies outside the section is skipped. */
static bool next_relocation(struct cursor *table, const struct macho_section *section,
			    struct relocation *relocation)
{
	while (cursor_left(table)) {
		uint32_t offset = cursor_u32(table);
		uint32_t bits = cursor_u32(table);

		*relocation = (struct relocation){offset, bits & 0xffffff, 1U << (bits >> 25 & 3),
						  bits >> 27 & 1, bits >> 28};
		if (offset + relocation->size <= section->bytes.size)
			return true;
	}
	return false;
}

/* A relocation by section has its address in place already; one by symbol has only the addend. */
static void relocate(const struct macho *object, struct macho_section *section,
		     struct arena *copies)
{
	unsigned subtractor = macho_is_arm64(object) ? ARM64_SUBTRACTOR : X86_SUBTRACTOR;
	struct cursor table = cursor_over(section->relocations);
	char *copy = NULL;

	for (struct relocation next; next_relocation(&table, section, &next);) {
		if (!next.by_symbol || (next.type != PLAIN && next.type != subtractor))
			continue;

		struct cursor symbols =
			cursor_at(object->symbols, (uint64_t)next.symbol * MACHO_SYMBOL_SIZE);
		struct macho_symbol symbol = macho_next_symbol(&symbols);
		uint64_t value = 0;

		/* DWARF points at data too, but only code is looked up. */
		const struct macho_section *target = macho_symbol_section(object, symbol);

		if (!target || !(target->is_code || str_is(target->segment, "__DWARF")))
			continue;
		if (!copy)
			copy = arena_copy(copies, section->bytes.data, section->bytes.size);
		memcpy(&value, copy + next.offset, next.size);
		value += next.type == PLAIN ? symbol.value : -symbol.value;
		memcpy(copy + next.offset, &value, next.size);
	}
	if (copy)
		section->bytes.data = copy;
}

void object_relocate_dwarf(struct macho *object, struct arena *copies)
{
	for (size_t i = 0; i < object->sections.count; i++)
		if (str_is(object->sections.items[i].segment, "__DWARF"))
			relocate(object, &object->sections.items[i], copies);
}

/* Each hint is a kind, a count, and the addresses of that many instructions. */
static void mark_hints(const struct macho *object, const struct macho_section *section,
		       bool *changeable)
{
	struct cursor hints = cursor_over(object->linker_hints);

	while (cursor_uleb(&hints))
		for (uint64_t left = cursor_uleb(&hints); left-- && !hints.failed;) {
			uint64_t offset = cursor_uleb(&hints) - section->address;

			if (offset < section->bytes.size &&
			    section->bytes.size - offset >= ARM64_INSTRUCTION_SIZE)
				memset(changeable + offset, true, ARM64_INSTRUCTION_SIZE);
		}
}

/* For each byte of the section, whether the linker may change it. To be freed. */
static bool *changeable_bytes(const struct macho *object, const struct macho_section *section)
{
	bool *changeable = xcalloc(section->bytes.size + 1, sizeof(bool));
	struct cursor table = cursor_over(section->relocations);
	/* On x86-64 the opcode changes too, as when a load from the GOT becomes a `lea`. */
	size_t opcode = macho_is_arm64(object) ? 0 : 2;

	for (struct relocation next; next_relocation(&table, section, &next);) {
		size_t before = next.offset < opcode ? next.offset : opcode;

		memset(changeable + next.offset - before, true, before + next.size);
	}
	mark_hints(object, section, changeable);
	return changeable;
}

struct definitions {
	struct intern names;
	LIST(struct macho_symbol) symbols; /* by the number of the name */
	bool **changeable;		   /* by section, when first wanted */
};

static void read_definitions(const struct macho *object, struct definitions *definitions)
{
	definitions->changeable = (bool **)xcalloc(object->sections.count + 1, sizeof(bool *));
	for (struct cursor table = cursor_over(object->symbols); cursor_left(&table);) {
		struct macho_symbol symbol = macho_next_symbol(&table);
		const struct macho_section *section = macho_symbol_section(object, symbol);

		if (section && section->is_code &&
		    intern_add(&definitions->names, macho_symbol_name(object, symbol)) ==
			    definitions->symbols.count)
			LIST_PUSH(definitions->symbols, symbol);
	}
}

static bool has_same_code(const struct macho *object, struct definitions *definitions,
			  struct macho_symbol symbol, struct str linked, uint64_t size)
{
	const struct macho_section *section = macho_symbol_section(object, symbol);
	uint64_t offset = symbol.value - section->address;
	struct str compiled = str_skip(section->bytes, offset);
	bool **changeable = &definitions->changeable[symbol.section - 1];

	if (size > compiled.size || size > linked.size)
		return false;
	if (!*changeable)
		*changeable = changeable_bytes(object, section);
	for (size_t i = 0; i < size; i++)
		if (compiled.data[i] != linked.data[i] && !(*changeable)[offset + i])
			return false;
	return true;
}

size_t object_locate(const struct macho *object, const struct macho *image,
		     struct linked_function *functions, size_t count)
{
	struct definitions definitions = {0};
	bool same = macho_is_arm64(object) == macho_is_arm64(image);
	size_t located = 0;

	read_definitions(object, &definitions);
	for (struct linked_function *next = functions; same && next < functions + count; next++) {
		uint32_t number =
			intern_find(&definitions.names, macho_symbol_name(image, next->symbol));

		next->is_located = number < definitions.symbols.count;
		if (!next->is_located)
			continue;

		struct macho_symbol symbol = definitions.symbols.items[number];

		next->object_address = symbol.value;
		same = has_same_code(object, &definitions, symbol,
				     macho_code_at(image, next->symbol.value), next->size);
		located++;
	}
	for (size_t i = 0; i < object->sections.count; i++)
		free(definitions.changeable[i]);
	free((void *)definitions.changeable);
	free(definitions.symbols.items);
	intern_free(&definitions.names);
	return same ? located : 0;
}
