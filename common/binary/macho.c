#include "binary/macho.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/utf8.h"

#define MAGIC_64 UINT32_C(0xfeedfacf)
#define MAGIC_FAT UINT32_C(0xcafebabe)
#define MAGIC_FAT_64 UINT32_C(0xcafebabf)
#define SECTION_HAS_CODE UINT32_C(0x80000400)

enum {
	CPU_X86_64 = 0x01000007,
	CPU_ARM64 = 0x0100000c,
	CPU_IS_64_BIT = 0x01000000,
	SUBTYPE_MASK = 0x00ffffff,
	ANY_SUBTYPE = SUBTYPE_MASK,
	SECTION_TYPE_MASK = 0xff,
	SECTION_STUBS = 8,
	NAME_SIZE = 16,
	/* Java classes share the universal magic, and have a version of 45 or more after it. */
	MOST_SLICES = 44,
	/* In a real file, a name is shared by at most a symbol, its stab and its stub. */
	MOST_NAME_READINGS = 64,
};

static const struct arch {
	uint32_t cpu;
	uint32_t subtype;
	const char *name;
} arches[] = {
	{CPU_ARM64, 2, "arm64e"},
	{CPU_ARM64, ANY_SUBTYPE, "arm64"},
	{CPU_X86_64, 8, "x86_64h"},
	{CPU_X86_64, ANY_SUBTYPE, "x86_64"},
};

#define GIVE_THE_IMAGE "; give the executable or library that was recorded"
#define ONLY_64_BIT "32-bit Mach-O; only arm64 and x86-64 are read"

static const struct other_kind {
	struct str magic;
	const char *cause;
} other_kinds[] = {
	{STR_INIT("\177ELF"), "an ELF file, not Mach-O; give the build for macOS or iOS"},
	{STR_INIT("MZ\x90"), "a Windows program, not Mach-O; give the build for macOS or iOS"},
	{STR_INIT("\0asm"), "WebAssembly, not Mach-O" GIVE_THE_IMAGE},
	{STR_INIT("!<arch>\n"), "a static library" GIVE_THE_IMAGE},
	{STR_INIT("BC\xc0\xde"), "LLVM bitcode" GIVE_THE_IMAGE},
	{STR_INIT("\xde\xc0\x17\x0b"), "LLVM bitcode" GIVE_THE_IMAGE},
	{STR_INIT("\xca\xfe\xba\xbe"), "a Java class, not Mach-O" GIVE_THE_IMAGE},
	{STR_INIT("dyld_v1"), "a dyld shared cache; extract its libraries first"},
	{STR_INIT("PK\3\4"), "a zip archive; unpack it first"},
	{STR_INIT("\x1f\x8b"), "a gzip file; unpack it first"},
	{STR_INIT("#!"), "a script, not Mach-O; give the program that it starts"},
	{STR_INIT("\xce\xfa\xed\xfe"), ONLY_64_BIT},
	{STR_INIT("\xfe\xed\xfa"), "big-endian Mach-O; only arm64 and x86-64 are read"},
};

static bool looks_like_text(struct str file)
{
	struct str rest = {file.data, file.size < 64 ? file.size : 64};

	while (rest.size) {
		size_t size = is_space(rest.data[0]) ? 1 : utf8_printable_span(rest);

		if (!size)
			return false;
		rest = str_skip(rest, size);
	}
	return true;
}

static bool refuse_other_kind(struct str file, struct error *error)
{
	if (!file.size)
		return fail(error, "the file is empty");
	for (size_t i = 0; i < COUNT_OF(other_kinds); i++) {
		struct cursor cursor = cursor_over(file);

		if (str_eq(cursor_bytes(&cursor, other_kinds[i].magic.size), other_kinds[i].magic))
			return fail(error, "%s", other_kinds[i].cause);
	}
	return fail(error, "%s" GIVE_THE_IMAGE,
		    looks_like_text(file) ? "text, not Mach-O" : "not a Mach-O file");
}

static bool refuse_cut_off(struct error *error)
{
	return fail(error, "the Mach-O file is cut off; copy or build it again");
}

/*
 * A real byte is in one segment, and one section or table. Many overlaps would cost time and
 * memory.
 */
enum { MOST_CLAIMS = 8 };

/* A slice while it is read. */
struct macho_reading {
	struct macho *macho;
	struct str bytes;
	bool cut_off;
	uint64_t claimed; /* by all of its parts */
};

static struct str part_of(struct macho_reading *reading, uint64_t offset, uint64_t size)
{
	struct cursor cursor = cursor_at(reading->bytes, size ? offset : 0);
	struct str part = cursor_bytes(&cursor, size);

	reading->cut_off |= cursor.failed;
	reading->claimed += part.size;
	return part;
}

/* The part that a load command gives as an offset and a count. */
static struct str read_table(struct macho_reading *reading, struct cursor *command,
			     uint64_t item_size)
{
	uint32_t offset = cursor_u32(command);

	return part_of(reading, offset, cursor_u32(command) * item_size);
}

static struct str read_name(struct cursor *command)
{
	struct str padded = cursor_bytes(command, NAME_SIZE);

	return str_cut(&padded, '\0');
}

static void read_section(struct macho_reading *reading, struct cursor *command,
			 bool segment_has_bytes)
{
	struct macho_section section = {0};

	section.name = read_name(command);
	section.segment = read_name(command);
	section.address = cursor_u64(command);
	section.size = cursor_u64(command);

	uint32_t offset = cursor_u32(command);

	cursor_u32(command); /* alignment */
	if (reading->macho->type == MACHO_OBJECT)
		section.relocations = read_table(reading, command, MACHO_RELOCATION_SIZE);
	else
		cursor_u64(command);

	uint32_t flags = cursor_u32(command);

	section.is_code = flags & SECTION_HAS_CODE;
	section.first_stub = cursor_u32(command);
	section.stub_size = cursor_u32(command);
	cursor_u32(command);
	if (offset && segment_has_bytes)
		section.bytes = part_of(reading, offset, section.size);
	if ((flags & SECTION_TYPE_MASK) != SECTION_STUBS || !section.bytes.size)
		section.stub_size = 0;
	LIST_PUSH(reading->macho->sections, section);
}

static void read_segment(struct macho_reading *reading, struct cursor *command)
{
	struct str name = read_name(command);
	uint64_t address = cursor_u64(command);
	uint64_t size = cursor_u64(command);
	uint64_t offset = cursor_u64(command);
	struct str bytes = part_of(reading, offset, cursor_u64(command));

	cursor_take(command, 8); /* protections */

	uint32_t count = cursor_u32(command);

	cursor_u32(command);
	while (count-- && !command->failed)
		read_section(reading, command, bytes.size);
	if (str_is(name, "__TEXT")) {
		reading->macho->text_address = address;
		reading->macho->text_size = size;
	}
	if (str_is(name, "__PAGEZERO"))
		reading->macho->is_executable = true;
}

static void read_symbol_table(struct macho_reading *reading, struct cursor *command)
{
	reading->macho->symbols = read_table(reading, command, MACHO_SYMBOL_SIZE);
	reading->macho->strings = read_table(reading, command, 1);
}

static void read_dynamic_symbol_table(struct macho_reading *reading, struct cursor *command)
{
	cursor_take(command, 12 * sizeof(uint32_t));
	reading->macho->indirect_symbols = read_table(reading, command, sizeof(uint32_t));
}

static void read_uuid(struct macho_reading *reading, struct cursor *command)
{
	struct str bytes = cursor_bytes(command, sizeof(reading->macho->uuid.bytes));

	memcpy(reading->macho->uuid.bytes, bytes.data, bytes.size);
}

static void read_function_starts(struct macho_reading *reading, struct cursor *command)
{
	reading->macho->function_starts = read_table(reading, command, 1);
}

static void read_data_in_code(struct macho_reading *reading, struct cursor *command)
{
	reading->macho->data_in_code = read_table(reading, command, 1);
}

static void read_linker_hints(struct macho_reading *reading, struct cursor *command)
{
	reading->macho->linker_hints = read_table(reading, command, 1);
}

static const struct load_command {
	uint32_t code;
	void (*read)(struct macho_reading *reading, struct cursor *command);
} load_commands[] = {
	{0x02, read_symbol_table}, {0x0b, read_dynamic_symbol_table}, {0x19, read_segment},
	{0x1b, read_uuid},	   {0x26, read_function_starts},      {0x29, read_data_in_code},
	{0x2e, read_linker_hints},
};

static bool read_load_command(struct macho_reading *reading, struct cursor *commands)
{
	uint32_t code = cursor_u32(commands);
	uint64_t size = cursor_u32(commands);
	struct cursor command = cursor_over(cursor_bytes(commands, size - 8));

	for (size_t i = 0; i < COUNT_OF(load_commands); i++)
		if (load_commands[i].code == code)
			load_commands[i].read(reading, &command);
	return !commands->failed && !command.failed;
}

static const char *arch_name(uint32_t cpu, uint32_t subtype)
{
	for (const struct arch *arch = arches; arch < arches + COUNT_OF(arches); arch++)
		if (arch->cpu == cpu &&
		    (arch->subtype == ANY_SUBTYPE || arch->subtype == (subtype & SUBTYPE_MASK)))
			return arch->name;
	return "unknown";
}

static bool read_slice(struct str bytes, struct macho_slices *slices, struct error *error)
{
	struct cursor header = cursor_over(bytes);

	if (cursor_u32(&header) != MAGIC_64)
		return refuse_other_kind(bytes, error);
	LIST_PUSH(*slices, (struct macho){0});

	struct macho *macho = &slices->items[slices->count - 1];
	struct macho_reading reading = {macho, bytes};
	uint32_t cpu = cursor_u32(&header);

	macho->arch = arch_name(cpu, cursor_u32(&header));
	macho->type = cursor_u32(&header);
	macho->is_executable = macho->type == MACHO_EXECUTABLE;

	uint32_t count = cursor_u32(&header);
	uint32_t size = cursor_u32(&header);

	cursor_take(&header, 8); /* flags */

	struct cursor commands = cursor_over(cursor_bytes(&header, size));

	if (header.failed)
		return refuse_cut_off(error);
	while (count--)
		if (!read_load_command(&reading, &commands) ||
		    reading.claimed > bytes.size * MOST_CLAIMS)
			return fail(error,
				    "a Mach-O load command is damaged; copy or build it again");
	return !reading.cut_off || refuse_cut_off(error);
}

static uint64_t read_big_endian(struct cursor *cursor, bool wide)
{
	return wide ? __builtin_bswap64(cursor_u64(cursor)) : __builtin_bswap32(cursor_u32(cursor));
}

bool macho_split(struct str file, struct macho_parts *parts, struct error *error)
{
	struct cursor header = cursor_over(file);
	uint64_t magic = read_big_endian(&header, false);
	uint64_t count = read_big_endian(&header, false);
	bool wide = magic == MAGIC_FAT_64;
	struct macho_reading reading = {.bytes = file};

	*parts = (struct macho_parts){0};
	if ((magic != MAGIC_FAT && !wide) || count > MOST_SLICES) {
		LIST_PUSH(*parts, file);
		return true;
	}
	while (count--) {
		uint64_t cpu = read_big_endian(&header, false);

		cursor_u32(&header); /* subtype */

		uint64_t offset = read_big_endian(&header, wide);
		struct str bytes = part_of(&reading, offset, read_big_endian(&header, wide));

		read_big_endian(&header, wide); /* alignment */
		if (header.failed || reading.cut_off)
			return refuse_cut_off(error);
		if (cpu & CPU_IS_64_BIT)
			LIST_PUSH(*parts, bytes);
	}
	if (header.failed)
		return refuse_cut_off(error);
	return parts->count || fail(error, ONLY_64_BIT);
}

bool macho_may_be_at(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	uint32_t magic;

	if (fd < 0)
		return false;

	bool has_magic = read(fd, &magic, sizeof(magic)) == sizeof(magic);

	close(fd);
	return has_magic && (magic == MAGIC_64 || __builtin_bswap32(magic) == MAGIC_FAT ||
			     __builtin_bswap32(magic) == MAGIC_FAT_64);
}

bool macho_read(struct str file, struct macho_slices *slices, struct error *error)
{
	struct macho_parts parts;
	bool sound = macho_split(file, &parts, error);

	*slices = (struct macho_slices){0};
	for (size_t i = 0; sound && i < parts.count; i++)
		sound = read_slice(parts.items[i], slices, error);
	if (!sound)
		macho_slices_free(slices);
	free(parts.items);
	return sound;
}

void macho_slices_free(struct macho_slices *slices)
{
	for (size_t i = 0; i < slices->count; i++)
		free(slices->items[i].sections.items);
	free(slices->items);
	*slices = (struct macho_slices){0};
}

struct str macho_symbol_name(const struct macho *macho, struct macho_symbol symbol)
{
	struct cursor strings = cursor_at(macho->strings, symbol.name);

	return cursor_text(&strings);
}

bool macho_stub_symbol(const struct macho *macho, const struct macho_section *section,
		       uint64_t number, struct macho_symbol *symbol)
{
	struct cursor indexes = cursor_at(macho->indirect_symbols,
					  (section->first_stub + number) * sizeof(uint32_t));
	struct cursor table =
		cursor_at(macho->symbols, (uint64_t)cursor_u32(&indexes) * MACHO_SYMBOL_SIZE);

	*symbol = macho_next_symbol(&table);
	return section->stub_size && number < section->size / section->stub_size && !indexes.failed;
}

/* The bytes that macho_symbol_name goes through, also where the name has no end. */
static size_t name_cost(const struct macho *macho, struct macho_symbol symbol)
{
	struct str rest = str_skip(macho->strings, symbol.name);

	return strnlen(rest.data, rest.size);
}

bool macho_names_are_sound(const struct macho *macho)
{
	uint64_t most = (macho->symbols.size + macho->strings.size) * MOST_NAME_READINGS;
	uint64_t cost = 0;
	struct macho_symbol stub;

	for (struct cursor table = cursor_over(macho->symbols);
	     cursor_left(&table) && cost <= most;)
		cost += name_cost(macho, macho_next_symbol(&table));
	for (size_t i = 0; i < macho->sections.count; i++)
		for (uint64_t number = 0;
		     cost <= most &&
		     macho_stub_symbol(macho, &macho->sections.items[i], number, &stub);
		     number++)
			cost += name_cost(macho, stub);
	return cost <= most;
}

const struct macho_section *macho_symbol_section(const struct macho *macho,
						 struct macho_symbol symbol)
{
	enum { STAB_AND_KIND = 0xee, IN_SECTION = 0x0e };

	if ((symbol.type & STAB_AND_KIND) != IN_SECTION || !symbol.section ||
	    symbol.section > macho->sections.count)
		return NULL;
	return &macho->sections.items[symbol.section - 1];
}

struct str macho_code_at(const struct macho *macho, uint64_t address)
{
	for (size_t i = 0; i < macho->sections.count; i++) {
		const struct macho_section *section = &macho->sections.items[i];

		if (section->is_code && address - section->address < section->size)
			return str_skip(section->bytes, address - section->address);
	}
	return STR("");
}

struct str macho_section_bytes(const struct macho *macho, const char *segment, const char *name)
{
	for (size_t i = 0; i < macho->sections.count; i++) {
		const struct macho_section *section = &macho->sections.items[i];

		if (str_is(section->segment, segment) && str_is(section->name, name))
			return section->bytes;
	}
	return STR("");
}
