#include "binary/debug_map.h"

#include "binary/dwarf.h"
#include "binary/object_finder.h"
#include "binary/spans.h"

enum { STAB_FUNCTION = 0x24, STAB_OBJECT = 0x66 };

struct mapped_object {
	struct macho_symbol stab; /* its path and time */
	size_t first_function;
	size_t function_count;
	bool tried;
	struct dwarf *dwarf; /* NULL unless it is usable */
};

struct debug_map {
	const struct macho *image;
	struct object_finder *finder;
	LIST(struct mapped_object) objects;
	LIST(struct linked_function) functions;
	struct spans by_address;
};

static void add_function(struct debug_map *map, struct macho_symbol start, uint64_t size)
{
	if (!map->objects.count || !size)
		return;
	spans_add(&map->by_address, start.value, start.value + size, map->functions.count);
	LIST_PUSH(map->functions,
		  (struct linked_function){start, size, (uint32_t)map->objects.count - 1});
	map->objects.items[map->objects.count - 1].function_count++;
}

/* A function has two stabs: one with its name, section and address, then one with its size. */
static void read_stabs(struct debug_map *map)
{
	struct macho_symbol start = {0};

	for (struct cursor table = cursor_over(map->image->symbols); cursor_left(&table);) {
		struct macho_symbol stab = macho_next_symbol(&table);

		if (stab.type == STAB_OBJECT)
			LIST_PUSH(map->objects, (struct mapped_object){stab, map->functions.count});
		if (stab.type != STAB_FUNCTION)
			continue;
		if (start.section && !stab.section)
			add_function(map, start, stab.value);
		start = stab;
	}
	spans_finish(&map->by_address);
}

struct debug_map *debug_map_open(const struct macho *image, const char *path, struct words folders)
{
	struct debug_map *map = NEW(struct debug_map);

	map->image = image;
	map->finder = object_finder_new(image, path, folders);
	read_stabs(map);
	return map;
}

void debug_map_close(struct debug_map *map)
{
	if (!map)
		return;
	for (size_t i = 0; i < map->objects.count; i++)
		dwarf_close(map->objects.items[i].dwarf);
	object_finder_close(map->finder);
	free(map->objects.items);
	free(map->functions.items);
	spans_free(&map->by_address);
	free(map);
}

static void open_object(struct debug_map *map, struct mapped_object *object)
{
	struct wanted_object wanted = {
		macho_symbol_name(map->image, object->stab), object->stab.value,
		&map->functions.items[object->first_function], object->function_count};
	const struct macho *macho = object_finder_find(map->finder, &wanted);

	object->tried = true;
	object->dwarf = macho ? dwarf_open(macho) : NULL;
}

bool debug_map_lookup(struct debug_map *map, uint64_t address, struct resolution *found,
		      struct error *error)
{
	const struct address_span *span = spans_find(&map->by_address, address);

	if (!span)
		return true;

	const struct linked_function *function = &map->functions.items[span->value];
	struct mapped_object *object = &map->objects.items[function->object];

	if (!object->tried)
		open_object(map, object);
	if (!object->dwarf || !function->is_located)
		return true;
	if (!dwarf_lookup(object->dwarf,
			  function->object_address + (address - function->symbol.value), found,
			  error)) {
		error_prefix(error, "%.*s", STR_ARG(macho_symbol_name(map->image, object->stab)));
		return false;
	}
	/* An object's line table runs on over padding and code with no debug information. */
	if (found->chain.count == 1 && !found->chain.items[0].function.size)
		found->chain.count = 0;
	return true;
}
