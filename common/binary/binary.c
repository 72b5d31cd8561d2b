#include "binary/binary_parts.h"

#include "base/file.h"
#include "binary/debug_map.h"
#include "binary/dwarf.h"

static void describe(struct binary_info *info, struct binary_part part)
{
	info->uuid = part.macho->uuid;
	info->name = path_base(str_of(part.path));
	info->path = part.path;
	info->arch = part.macho->arch;
	info->text_address = part.macho->text_address;
	info->text_size = part.macho->text_size;
	info->is_executable = part.macho->is_executable;
}

void binary_add_part(struct binary *binary, struct binary_part part)
{
	if (part.macho->type != MACHO_DSYM) {
		if (!binary->image.macho)
			describe(&binary->info, part);
		if (!binary->image.macho ||
		    part.macho->symbols.size > binary->image.macho->symbols.size)
			binary->image = part;
	} else if (!binary->dsym.macho) {
		if (!binary->image.macho)
			describe(&binary->info, part);
		binary->dsym = part;
		binary->info.dsym_path = part.path;
	}
}

void binary_free(struct binary *binary)
{
	symbols_free(&binary->symbols);
	dwarf_close(binary->dwarf);
	debug_map_close(binary->debug_map);
	free(binary);
}

const struct binary_info *binary_info(const struct binary *binary)
{
	return &binary->info;
}

/*
 * The symbol names the function that was called, as it does for Instruments: it is qualified even
 * where the debug information has only lines. Among aliases, DWARF's name goes with its lines.
 */
static void name_outermost(struct resolution *found, const struct symbol *symbol)
{
	if (!found->chain.count)
		LIST_PUSH(found->chain, (struct location){STR(""), STR("")});

	struct location *outermost = &found->chain.items[found->chain.count - 1];

	if (symbol->name.size && !(symbol->has_aliases && outermost->function.size))
		outermost->function = symbol->name;
	if (found->chain.count == 1 && !outermost->function.size)
		found->chain.count = 0;
}

struct symbols *binary_symbols(struct binary *binary)
{
	if (binary->symbols_read)
		return &binary->symbols;
	binary->symbols_read = true;
	if (binary->dsym.macho && !macho_names_are_sound(binary->dsym.macho))
		binary->damaged_path = binary->dsym.path;
	else if (binary->image.macho && !macho_names_are_sound(binary->image.macho))
		binary->damaged_path = binary->image.path;
	else
		symbols_read(&binary->symbols, binary->image.macho, binary->dsym.macho);
	return &binary->symbols;
}

static bool look_in_dsym(struct binary *binary, uint64_t address, struct resolution *found,
			 struct error *error)
{
	if (!binary->dwarf)
		binary->dwarf = dwarf_open(binary->dsym.macho);
	if (dwarf_lookup(binary->dwarf, address, found, error))
		return true;
	error_prefix(error, "%s", binary->dsym.path);
	return false;
}

static bool look_in_objects(struct binary *binary, uint64_t address, struct resolution *found,
			    struct error *error)
{
	if (!binary->debug_map)
		binary->debug_map = debug_map_open(binary->image.macho, binary->image.path,
						   binary->object_folders);
	return debug_map_lookup(binary->debug_map, address, found, error);
}

bool binary_lookup(struct binary *binary, uint64_t offset, struct resolution *found,
		   struct error *error)
{
	uint64_t address = binary->info.text_address + offset;
	struct symbol symbol;
	struct symbols *symbols = binary_symbols(binary);

	*found = (struct resolution){.chain = found->chain};
	found->chain.count = 0;
	if (binary->damaged_path)
		return fail(error, "%s: its symbol table is damaged; copy or build it again",
			    binary->damaged_path);
	if (offset >= binary->info.text_size)
		return true;
	spans_prefetch(&symbols->functions, address);
	if (!(binary->dsym.macho ? look_in_dsym : look_in_objects)(binary, address, found, error)) {
		found->chain.count = 0;
		return false;
	}

	bool in_dwarf = found->chain.count;

	found->has_start = symbols_find(symbols, address, &symbol);
	found->start = found->has_start ? symbol.start - binary->info.text_address : 0;
	name_outermost(found, &symbol);
	found->detailed = in_dwarf && found->chain.count;
	return true;
}
