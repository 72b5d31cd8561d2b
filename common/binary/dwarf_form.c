#include "binary/dwarf_form.h"

/* Up to 16, a layout is a size in bytes. */
enum form_layout {
	LARGEST_SIZE = 16,
	AS_ADDRESS,
	AS_OFFSET,
	AS_INFO_REFERENCE, /* an address in DWARF 2, and an offset later */
	AS_ULEB,
	AS_SLEB,
	AS_TEXT,
	AS_BLOCK,
	AS_BLOCK_1,
	AS_BLOCK_2,
	AS_BLOCK_4,
};

enum { FORM_INDIRECT = 0x16 };

static const struct form_rule {
	uint8_t kind;
	uint8_t layout;
} forms[] = {
	[0x01] = {VALUE_ADDRESS, AS_ADDRESS},		    /* addr */
	[0x03] = {VALUE_OTHER, AS_BLOCK_2},		    /* block2 */
	[0x04] = {VALUE_OTHER, AS_BLOCK_4},		    /* block4 */
	[0x05] = {VALUE_NUMBER, 2},			    /* data2 */
	[0x06] = {VALUE_NUMBER, 4},			    /* data4 */
	[0x07] = {VALUE_NUMBER, 8},			    /* data8 */
	[0x08] = {VALUE_TEXT, AS_TEXT},			    /* string */
	[0x09] = {VALUE_OTHER, AS_BLOCK},		    /* block */
	[0x0a] = {VALUE_OTHER, AS_BLOCK_1},		    /* block1 */
	[0x0b] = {VALUE_NUMBER, 1},			    /* data1 */
	[0x0c] = {VALUE_OTHER, 1},			    /* flag */
	[0x0d] = {VALUE_NUMBER, AS_SLEB},		    /* sdata */
	[0x0e] = {VALUE_STR_OFFSET, AS_OFFSET},		    /* strp */
	[0x0f] = {VALUE_NUMBER, AS_ULEB},		    /* udata */
	[0x10] = {VALUE_INFO_REFERENCE, AS_INFO_REFERENCE}, /* ref_addr */
	[0x11] = {VALUE_UNIT_REFERENCE, 1},		    /* ref1 */
	[0x12] = {VALUE_UNIT_REFERENCE, 2},		    /* ref2 */
	[0x13] = {VALUE_UNIT_REFERENCE, 4},		    /* ref4 */
	[0x14] = {VALUE_UNIT_REFERENCE, 8},		    /* ref8 */
	[0x15] = {VALUE_UNIT_REFERENCE, AS_ULEB},	    /* ref_udata */
	[0x17] = {VALUE_NUMBER, AS_OFFSET},		    /* sec_offset */
	[0x18] = {VALUE_OTHER, AS_BLOCK},		    /* exprloc */
	[0x19] = {VALUE_OTHER, 0},			    /* flag_present */
	[0x1a] = {VALUE_STR_INDEX, AS_ULEB},		    /* strx */
	[0x1b] = {VALUE_ADDRESS_INDEX, AS_ULEB},	    /* addrx */
	[0x1c] = {VALUE_OTHER, 4},			    /* ref_sup4 */
	[0x1d] = {VALUE_OTHER, AS_OFFSET},		    /* strp_sup */
	[0x1e] = {VALUE_OTHER, 16},			    /* data16 */
	[0x1f] = {VALUE_LINE_STR_OFFSET, AS_OFFSET},	    /* line_strp */
	[0x20] = {VALUE_OTHER, 8},			    /* ref_sig8 */
	[0x21] = {VALUE_NUMBER, 0},			    /* implicit_const */
	[0x22] = {VALUE_OTHER, AS_ULEB},		    /* loclistx */
	[0x23] = {VALUE_RANGES_INDEX, AS_ULEB},		    /* rnglistx */
	[0x24] = {VALUE_OTHER, 8},			    /* ref_sup8 */
	[0x25] = {VALUE_STR_INDEX, 1},			    /* strx1 */
	[0x26] = {VALUE_STR_INDEX, 2},			    /* strx2 */
	[0x27] = {VALUE_STR_INDEX, 3},			    /* strx3 */
	[0x28] = {VALUE_STR_INDEX, 4},			    /* strx4 */
	[0x29] = {VALUE_ADDRESS_INDEX, 1},		    /* addrx1 */
	[0x2a] = {VALUE_ADDRESS_INDEX, 2},		    /* addrx2 */
	[0x2b] = {VALUE_ADDRESS_INDEX, 3},		    /* addrx3 */
	[0x2c] = {VALUE_ADDRESS_INDEX, 4},		    /* addrx4 */
};

static bool is_known(uint64_t form)
{
	return form < COUNT_OF(forms) && forms[form].kind != VALUE_ABSENT;
}

static inline int layout_size(uint8_t layout, struct dwarf_format format)
{
	if (layout <= LARGEST_SIZE)
		return layout;
	if (layout == AS_ADDRESS || (layout == AS_INFO_REFERENCE && format.version == 2))
		return format.address_size;
	return layout <= AS_INFO_REFERENCE ? format.offset_size : SIZE_VARIES;
}

int form_size(uint64_t form, struct dwarf_format format)
{
	return is_known(form) ? layout_size(forms[form].layout, format) : SIZE_VARIES;
}

struct dwarf_value form_read(struct cursor *cursor, uint64_t form, struct dwarf_format format)
{
	while (form == FORM_INDIRECT)
		form = cursor_uleb(cursor);
	if (!is_known(form)) {
		cursor_fail(cursor);
		return (struct dwarf_value){VALUE_ABSENT};
	}

	struct dwarf_value value = {forms[form].kind};
	uint8_t layout = forms[form].layout;
	int size = layout_size(layout, format);

	if (size != SIZE_VARIES)
		value.number = cursor_sized(cursor, (size_t)size);
	else if (layout == AS_ULEB || layout == AS_SLEB)
		value.number = cursor_leb128(cursor, layout == AS_SLEB);
	else if (layout == AS_TEXT)
		value.text = cursor_text(cursor).data;
	else if (layout == AS_BLOCK)
		cursor_take(cursor, cursor_uleb(cursor));
	else
		cursor_take(cursor, cursor_sized(cursor, (size_t)1 << (layout - AS_BLOCK_1)));
	return value;
}

struct cursor dwarf_take_table(struct cursor *section, struct dwarf_format *format)
{
	uint64_t size = cursor_u32(section);

	format->offset_size = size == UINT32_MAX ? 8 : 4;
	if (size == UINT32_MAX)
		size = cursor_u64(section);

	struct cursor table = cursor_over(cursor_bytes(section, size));

	format->version = cursor_u16(&table);
	if (format->version < 2 || format->version > 5)
		cursor_fail(&table);
	return table;
}
