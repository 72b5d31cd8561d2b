/* The parts are an address to look up from, and then the sections, each in memory of its own. */
#include "fuzz.h"

#include "binary/dwarf.h"

enum { LOOKUPS = 64, STRIDE = 20 };

static const char *const names[] = {
	"__debug_info",	  "__debug_abbrev",   "__debug_aranges",  "__debug_line",
	"__debug_str",	  "__debug_line_str", "__debug_str_offs", "__debug_addr",
	"__debug_ranges", "__debug_rnglists",
};

static void look_up(const struct macho *macho, uint64_t start)
{
	struct dwarf *dwarf = dwarf_open(macho);
	struct resolution found = {0};
	struct error error = {0};

	for (uint64_t i = 0; i < LOOKUPS && dwarf_lookup(dwarf, start + i * STRIDE, &found, &error);
	     i++) {
		fuzz_touch_chain(&found);
		found.chain.count = 0;
	}
	error_clear(&error);
	free(found.chain.items);
	dwarf_close(dwarf);
}

void fuzz_one(struct str data)
{
	struct macho_section sections[COUNT_OF(names)];
	uint64_t start = 0;

	parse_hex(fuzz_cut(&data), &start);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct str bytes = fuzz_cut(&data);

		bytes.data = memcpy(xmalloc(bytes.size), bytes.data, bytes.size);
		sections[i] =
			(struct macho_section){STR("__DWARF"), str_of(names[i]), .bytes = bytes};
	}
	look_up(&(struct macho){.type = start ? MACHO_DSYM : MACHO_OBJECT,
				.sections = {sections, COUNT_OF(names)}},
		start);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		free((void *)sections[i].bytes.data);
}
