#include "binary/call_sites.h"

enum { ARM64_PAGE = 0x4000, X86_PAGE = 0x1000 };

/* A call that would leave __TEXT is data, or a part of another instruction. */
static void add_direct(struct call_sites *sites, const struct macho *image, uint64_t returns_to,
		       uint64_t target)
{
	if (target < image->text_size)
		LIST_PUSH(*sites, (struct call_site){(uint32_t)returns_to, (uint32_t)target});
}

static void add_arm64(struct call_sites *sites, const struct macho *image, struct str code,
		      uint64_t start)
{
	for (size_t at = 0; at + 4 <= code.size; at += 4) {
		uint32_t word = load_u32(code.data + at);

		if (word >> 26 == 0x25) /* bl */
			add_direct(sites, image, start + at + 4,
				   start + at + (uint64_t)((int32_t)(word << 6) / 16));
		else if ((word & 0xfefff000) == 0xd63f0000) /* blr, and its forms for arm64e */
			LIST_PUSH(*sites, (struct call_site){(uint32_t)(start + at + 4)});
	}
}

/* The size of `call` through a register or memory, from the two bytes after its opcode. */
static size_t x86_indirect_size(uint8_t modrm, uint8_t sib)
{
	unsigned mode = modrm >> 6;
	bool has_sib = mode != 3 && (modrm & 7) == 4;
	bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;

	return 2U + has_sib + (mode == 2 || has_no_base ? 4 : mode == 1);
}

static void add_x86(struct call_sites *sites, const struct macho *image, struct str code,
		    uint64_t start)
{
	const uint8_t *bytes = (const uint8_t *)code.data;

	for (size_t at = 0; at + 2 < code.size; at++)
		if (bytes[at] == 0xe8 && at + 5 <= code.size)
			add_direct(sites, image, start + at + 5,
				   start + at + 5 + (uint64_t)(int32_t)load_u32(bytes + at + 1));
		else if (bytes[at] == 0xff && (bytes[at + 1] >> 3 & 7) == 2)
			LIST_PUSH(*sites,
				  (struct call_site){(uint32_t)(start + at +
								x86_indirect_size(bytes[at + 1],
										  bytes[at + 2]))});
}

/* Sorts by the place in a page of that size, and then by the page. */
static uint64_t order_of(uint64_t offset, uint64_t page_size)
{
	return (offset & (page_size - 1)) << 32 | offset;
}

static int compare_sites(const struct call_site *a, const struct call_site *b, uint64_t page_size)
{
	uint64_t x = order_of(a->returns_to, page_size);
	uint64_t y = order_of(b->returns_to, page_size);

	return x != y ? COMPARE(x, y) : COMPARE(b->target, a->target);
}

static int compare_arm64(const void *a, const void *b)
{
	return compare_sites(a, b, ARM64_PAGE);
}

static int compare_x86(const void *a, const void *b)
{
	return compare_sites(a, b, X86_PAGE);
}

struct call_sites call_sites_read(const struct macho *image)
{
	bool arm64 = macho_is_arm64(image);
	struct call_sites sites = {arm64 ? ARM64_PAGE : X86_PAGE};
	size_t count = 0;

	for (size_t i = 0; i < image->sections.count; i++) {
		const struct macho_section *section = &image->sections.items[i];

		if (section->is_code)
			(arm64 ? add_arm64 : add_x86)(&sites, image, section->bytes,
						      section->address - image->text_address);
	}
	sort_array(sites.items, sites.count, sizeof(*sites.items),
		   arm64 ? compare_arm64 : compare_x86);
	for (size_t i = 0; i < sites.count; i++)
		if (!count || sites.items[count - 1].returns_to != sites.items[i].returns_to)
			sites.items[count++] = sites.items[i];
	sites.count = count;
	return sites;
}

static size_t first_from(const struct call_sites *sites, uint64_t order)
{
	size_t low = 0;

	for (size_t high = sites->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (order_of(sites->items[middle].returns_to, sites->page_size) < order)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct call_site *call_sites_in_any_page(const struct call_sites *sites, uint64_t address,
					       const struct call_site **end)
{
	uint64_t place = address & (sites->page_size - 1);

	if (!sites->count)
		return *end = NULL;
	*end = sites->items + first_from(sites, (place + 1) << 32);
	return sites->items + first_from(sites, place << 32);
}

const struct call_site *call_sites_find(const struct call_sites *sites, uint64_t offset)
{
	size_t at = first_from(sites, order_of(offset, sites->page_size));

	return at < sites->count && sites->items[at].returns_to == offset ? &sites->items[at]
									  : NULL;
}
