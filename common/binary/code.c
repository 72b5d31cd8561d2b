#include "binary/code.h"

#include "binary/binary_parts.h"

bool code_function_at(struct binary *binary, uint64_t offset, struct symbol *function)
{
	uint64_t base = binary->info.text_address;

	if (!symbols_find(binary_symbols(binary), base + offset, function))
		return false;
	function->start -= base;
	function->end -= base;
	/* A damaged section can claim any size. */
	if (function->end > binary->info.text_size)
		function->end = binary->info.text_size;
	return offset < function->end;
}

bool code_function_number(struct binary *binary, size_t number, struct symbol *function)
{
	const struct spans *all = &binary_symbols(binary)->functions;

	return number < all->count &&
	       code_function_at(binary, all->items[number].start - binary->info.text_address,
				function);
}

struct str code_bytes(const struct binary *binary, uint64_t offset)
{
	return binary->image.macho
		       ? macho_code_at(binary->image.macho, binary->info.text_address + offset)
		       : STR("");
}

struct address_span code_next_data(const struct binary *binary, uint64_t offset)
{
	struct cursor marks =
		cursor_over(binary->image.macho ? binary->image.macho->data_in_code : STR(""));
	unsigned alignment = code_alignment(binary);
	struct address_span next = {UINT64_MAX, UINT64_MAX};

	while (cursor_left(&marks) && !marks.failed) {
		uint64_t start = cursor_u32(&marks);
		uint64_t end = (start + cursor_u16(&marks) + alignment - 1) / alignment * alignment;

		cursor_u16(&marks); /* kind */
		if (start < end && end > offset && start < next.start)
			next = (struct address_span){start, end};
	}
	return next;
}
