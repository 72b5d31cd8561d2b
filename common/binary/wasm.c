#include "binary/wasm.h"

#include "base/file.h"
#include "binary/leb128.h"

enum { SECTION_CUSTOM = 0, SECTION_IMPORT = 2, SECTION_FUNCTION = 3, SECTION_CODE = 10 };
enum { IMPORT_FUNCTION, IMPORT_TABLE, IMPORT_MEMORY, IMPORT_GLOBAL, IMPORT_TAG };
enum { TYPE_NULLABLE_REFERENCE = 0x63, TYPE_REFERENCE = 0x64 };
enum { LIMITS_MAXIMUM = 1, LIMITS_PAGE_SIZE = 8 };
enum { HEADER_SIZE = 8, PADDED_SIZE = 5, NAMES_OF_FUNCTIONS = 1 };

/* The content of each that matters. */
struct sections {
	struct str imports;
	struct str declarations;
	struct str code;
	struct str names;
};

static struct str take_sized(struct cursor *cursor)
{
	return cursor_bytes(cursor, cursor_uleb(cursor));
}

/* A missing section has no entries. */
static uint64_t take_count(struct cursor *cursor)
{
	return cursor_left(cursor) ? cursor_uleb(cursor) : 0;
}

static bool check_used_up(const struct cursor *cursor, const char *section, struct error *error)
{
	return (!cursor->failed && !cursor_left(cursor)) ||
	       fail(error, "its %s section is damaged; build or copy the module again", section);
}

static void pass_in_layouts(struct wasm_module *module, uint8_t id, size_t size_width, size_t size)
{
	size_t widths[WASM_LAYOUTS / 2] = {size_width, 1, PADDED_SIZE};

	for (size_t rest = size >> 7; rest; rest >>= 7)
		widths[1]++;
	for (size_t i = 0; i < WASM_LAYOUTS; i++)
		if (id != SECTION_CUSTOM || i % 2 == 0)
			module->code_starts[i] +=
				1 + widths[i / 2] + (id == SECTION_CODE ? 0 : size);
}

static bool find_sections(struct wasm_module *module, struct sections *found, struct error *error)
{
	struct cursor file = cursor_over(module->bytes);

	if (!str_eq(cursor_bytes(&file, 4), STR("\0asm")))
		return fail(error, "not a WebAssembly module; give the binary .wasm file, "
				   "uncompressed");

	uint32_t version = cursor_u32(&file);

	if (version >> 16 == 1)
		return fail(error, "this is a component; give the core module in it that ran");
	if (version != 1 && !file.failed)
		return fail(error, "version %u of WebAssembly is unknown", (unsigned)version);
	for (size_t i = 0; i < WASM_LAYOUTS; i++)
		module->code_starts[i] = HEADER_SIZE;
	while (cursor_left(&file)) {
		uint8_t id = cursor_u8(&file);
		size_t left = cursor_left(&file);
		struct str content = take_sized(&file);
		struct cursor custom = cursor_over(content);

		if (!found->code.data)
			pass_in_layouts(module, id, left - cursor_left(&file) - content.size,
					content.size);
		if (id == SECTION_IMPORT)
			found->imports = content;
		else if (id == SECTION_FUNCTION)
			found->declarations = content;
		else if (id == SECTION_CODE)
			found->code = content;
		else if (id == SECTION_CUSTOM && str_is(take_sized(&custom), "name"))
			found->names = cursor_bytes(&custom, cursor_left(&custom));
	}
	return !file.failed ||
	       fail(error, "the module is cut short or damaged; build or copy it again");
}

static void skip_type(struct cursor *cursor)
{
	uint8_t type = cursor_u8(cursor);

	if (type == TYPE_REFERENCE || type == TYPE_NULLABLE_REFERENCE)
		cursor_sleb(cursor);
}

static void skip_limits(struct cursor *cursor)
{
	uint8_t flags = cursor_u8(cursor);

	cursor_uleb(cursor);
	if (flags & LIMITS_MAXIMUM)
		cursor_uleb(cursor);
	if (flags & LIMITS_PAGE_SIZE)
		cursor_uleb(cursor);
}

static bool read_imports(struct wasm_module *module, struct str section, struct error *error)
{
	struct cursor cursor = cursor_over(section);

	for (uint64_t left = take_count(&cursor); left && !cursor.failed; left--) {
		take_sized(&cursor);
		take_sized(&cursor);

		uint8_t kind = cursor_u8(&cursor);

		switch (kind) {
		case IMPORT_FUNCTION:
			cursor_uleb(&cursor);
			LIST_PUSH(module->functions, (struct wasm_function){0});
			break;
		case IMPORT_TABLE:
			skip_type(&cursor);
			skip_limits(&cursor);
			break;
		case IMPORT_MEMORY:
			skip_limits(&cursor);
			break;
		case IMPORT_GLOBAL:
			skip_type(&cursor);
			cursor_u8(&cursor);
			break;
		case IMPORT_TAG:
			cursor_u8(&cursor);
			cursor_uleb(&cursor);
			break;
		default:
			return fail(error,
				    "it has an import of the unknown kind %d, so its functions "
				    "cannot be numbered",
				    kind);
		}
	}
	module->imports = module->functions.count;
	return check_used_up(&cursor, "import", error);
}

static bool read_code(struct wasm_module *module, const struct sections *sections,
		      struct error *error)
{
	struct cursor declarations = cursor_over(sections->declarations);
	struct cursor cursor = cursor_over(sections->code);
	uint64_t count = take_count(&cursor);

	if (count != take_count(&declarations))
		cursor_fail(&cursor);
	for (; count && !cursor.failed; count--) {
		uint64_t size = take_sized(&cursor).size;
		uint64_t end = sections->code.size - cursor_left(&cursor);

		LIST_PUSH(module->functions, (struct wasm_function){STR(""), end - size, size});
	}
	return check_used_up(&cursor, "code", error);
}

static bool read_function_names(struct wasm_module *module, struct str part, struct error *error)
{
	struct cursor cursor = cursor_over(part);

	for (uint64_t left = take_count(&cursor); left && !cursor.failed; left--) {
		uint64_t index = cursor_uleb(&cursor);
		struct str name = take_sized(&cursor);

		if (index < module->functions.count)
			module->functions.items[index].name = name;
		else
			cursor_fail(&cursor);
		module->has_names |= name.size && index >= module->imports;
	}
	return check_used_up(&cursor, "name", error);
}

static bool read_names(struct wasm_module *module, struct str section, struct error *error)
{
	struct cursor cursor = cursor_over(section);

	while (cursor_left(&cursor)) {
		uint8_t id = cursor_u8(&cursor);
		struct str part = take_sized(&cursor);

		if (id == NAMES_OF_FUNCTIONS && !read_function_names(module, part, error))
			return false;
	}
	return check_used_up(&cursor, "name", error);
}

bool wasm_open(struct wasm_module *module, const char *path, struct error *error)
{
	struct sections sections = {0};

	*module = (struct wasm_module){.path = path};
	if (file_map(path, &module->bytes, error) && find_sections(module, &sections, error) &&
	    read_imports(module, sections.imports, error) && read_code(module, &sections, error) &&
	    read_names(module, sections.names, error))
		return true;
	error_prefix(error, "%s", path);
	return false;
}

void wasm_close(struct wasm_module *module)
{
	file_unmap(module->bytes);
	free(module->functions.items);
}

size_t wasm_function_at(const struct wasm_module *module, uint64_t offset)
{
	size_t low = module->imports;
	size_t high = module->functions.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (module->functions.items[middle].offset == offset)
			return middle;
		if (module->functions.items[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return WASM_NO_FUNCTION;
}
