#include "binary/dwarf_line.h"

#include "base/buf.h"

enum {
	OP_EXTENDED = 0,
	OP_COPY = 1,
	OP_ADVANCE_PC = 2,
	OP_ADVANCE_LINE = 3,
	OP_SET_FILE = 4,
	OP_CONST_ADD_PC = 8,
	OP_FIXED_ADVANCE_PC = 9,
};

enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS = 2, EXTENDED_DEFINE_FILE = 3 };

enum { CONTENT_PATH = 1, CONTENT_DIRECTORY = 2 };

/* A file or a directory. Texts are looked at only when an address leads to them. */
struct line_file {
	struct dwarf_value name;
	uint64_t directory;
	struct buf path;
};

struct header {
	struct dwarf_format format;
	uint8_t instruction_size;
	int8_t line_base;
	uint8_t line_range;
	uint8_t opcode_base;
	struct str operand_counts; /* of the opcodes from 1 to below the base */
};

struct machine {
	uint64_t address;
	uint32_t file;
	uint32_t line;
	/* The run of addresses that is open: where it began, and its file and line. */
	bool in_run;
	uint64_t run_start;
	uint64_t run_value;
};

static const struct machine fresh_machine = {.file = 1, .line = 1};

/* Before DWARF 5. False at the empty name that ends the list. */
static bool read_old_file(struct line_table *table, struct cursor *cursor)
{
	struct str name = cursor_text(cursor);

	if (!name.size)
		return false;

	struct line_file file = {{VALUE_TEXT, {.text = name.data}}, cursor_uleb(cursor)};

	cursor_uleb(cursor); /* time */
	cursor_uleb(cursor); /* size */
	LIST_PUSH(table->files, file);
	return true;
}

/* These count from 1, and directory 0 is the unit's own. */
static void read_old_lists(struct line_table *table, struct cursor *cursor)
{
	LIST_PUSH(table->directories, (struct line_file){0});
	LIST_PUSH(table->files, (struct line_file){0});
	for (struct str name; (name = cursor_text(cursor)).size;)
		LIST_PUSH(table->directories,
			  (struct line_file){{VALUE_TEXT, {.text = name.data}}});
	while (read_old_file(table, cursor))
		continue;
}

/* A list in DWARF 5 starts with the content and form of each of its columns. */
static void read_list(struct line_table *table, struct cursor *cursor, struct dwarf_format format,
		      bool of_files)
{
	uint8_t column_count = cursor_u8(cursor);
	uint64_t contents[UINT8_MAX];
	uint64_t forms[UINT8_MAX];

	for (int i = 0; i < column_count; i++) {
		contents[i] = cursor_uleb(cursor);
		forms[i] = cursor_uleb(cursor);
	}

	uint64_t count = cursor_uleb(cursor);

	if (count > cursor_left(cursor))
		cursor_fail(cursor);
	while (count-- && !cursor->failed) {
		struct line_file file = {0};

		for (int i = 0; i < column_count; i++) {
			struct dwarf_value value = form_read(cursor, forms[i], format);

			if (contents[i] == CONTENT_PATH)
				file.name = value;
			if (contents[i] == CONTENT_DIRECTORY && value.kind == VALUE_NUMBER)
				file.directory = value.number;
		}
		if (of_files)
			LIST_PUSH(table->files, file);
		else
			LIST_PUSH(table->directories, file);
	}
}

/* Leaves `program` at its first opcode. */
static void read_header(struct line_table *table, struct cursor *program, struct header *header)
{
	if (header->format.version >= 5)
		cursor_u16(program); /* the sizes of an address and of a segment */

	uint64_t size = cursor_sized(program, header->format.offset_size);
	struct cursor cursor = cursor_over(cursor_bytes(program, size));

	header->instruction_size = cursor_u8(&cursor);
	if (header->format.version >= 4)
		cursor_u8(&cursor); /* operations in an instruction */
	cursor_u8(&cursor);	    /* whether rows start as statements */
	header->line_base = (int8_t)cursor_u8(&cursor);
	header->line_range = cursor_u8(&cursor);
	header->opcode_base = cursor_u8(&cursor);
	header->operand_counts = cursor_bytes(&cursor, (uint64_t)header->opcode_base - 1);
	if (header->format.version < 5) {
		read_old_lists(table, &cursor);
	} else {
		read_list(table, &cursor, header->format, false);
		read_list(table, &cursor, header->format, true);
	}
	if (cursor.failed || !header->line_range)
		cursor_fail(program);
}

static inline void end_run(struct line_table *table, const struct machine *machine)
{
	if (machine->in_run)
		spans_add(&table->rows, machine->run_start, machine->address, machine->run_value);
}

/* Rows that differ only in column make one run. */
static inline void add_row(struct line_table *table, struct machine *machine)
{
	uint64_t value = (uint64_t)machine->file << 32 | machine->line;

	if (machine->in_run && value == machine->run_value)
		return;
	end_run(table, machine);
	machine->in_run = true;
	machine->run_start = machine->address;
	machine->run_value = value;
}

static void run_extended(struct line_table *table, struct machine *machine, struct str bytes)
{
	struct cursor operation = cursor_over(bytes);

	switch (cursor_u8(&operation)) {
	case EXTENDED_END_SEQUENCE:
		end_run(table, machine);
		*machine = fresh_machine;
		break;
	case EXTENDED_SET_ADDRESS:
		machine->address = cursor_sized(&operation, cursor_left(&operation));
		break;
	case EXTENDED_DEFINE_FILE:
		read_old_file(table, &operation);
		break;
	default:
		break;
	}
}

static uint64_t special_advance(const struct header *header, uint8_t opcode)
{
	return (uint64_t)((uint8_t)(opcode - header->opcode_base) / header->line_range) *
	       header->instruction_size;
}

static void run_program(struct line_table *table, struct cursor *program,
			const struct header *header)
{
	struct machine machine = fresh_machine;

	while (cursor_left(program)) {
		uint8_t opcode = cursor_u8(program);

		if (opcode >= header->opcode_base) {
			uint8_t special = (uint8_t)(opcode - header->opcode_base);

			machine.address += special_advance(header, opcode);
			machine.line +=
				(uint32_t)(header->line_base + special % header->line_range);
			add_row(table, &machine);
			continue;
		}
		switch (opcode) {
		case OP_EXTENDED:
			run_extended(table, &machine, cursor_bytes(program, cursor_uleb(program)));
			break;
		case OP_COPY:
			add_row(table, &machine);
			break;
		case OP_ADVANCE_PC:
			machine.address += cursor_uleb(program) * header->instruction_size;
			break;
		case OP_ADVANCE_LINE:
			machine.line += (uint32_t)cursor_sleb(program);
			break;
		case OP_SET_FILE:
			machine.file = (uint32_t)cursor_uleb(program);
			break;
		case OP_CONST_ADD_PC:
			machine.address += special_advance(header, UINT8_MAX);
			break;
		case OP_FIXED_ADVANCE_PC:
			machine.address += cursor_u16(program);
			break;
		default:
			for (int i = 0; i < (uint8_t)header->operand_counts.data[opcode - 1]; i++)
				cursor_uleb(program);
		}
	}
}

void line_table_read(struct line_table *table, const struct dwarf_unit *unit)
{
	*table = (struct line_table){unit};
	if (!unit->has_lines)
		return;

	struct cursor section = cursor_at(unit->sections->bytes[DEBUG_LINE], unit->lines_offset);
	struct header header = {unit->format};
	struct cursor program = dwarf_take_table(&section, &header.format);

	read_header(table, &program, &header);
	run_program(table, &program, &header);
	spans_finish(&table->rows);
	sections_check(unit->sections, DEBUG_LINE, &program);
	sections_pay(unit->sections, DEBUG_LINE, unit->lines_offset, section);
}

void line_table_free(struct line_table *table)
{
	for (size_t i = 0; i < table->files.count; i++)
		buf_free(&table->files.items[i].path);
	free(table->files.items);
	free(table->directories.items);
	spans_free(&table->rows);
}

/* An absolute part replaces what came before it. */
static void extend_path(struct buf *path, struct str part)
{
	if (str_starts(part, "/"))
		path->size = 0;
	if (part.size && path->size && !str_ends(buf_str(path), "/"))
		buf_add_char(path, '/');
	buf_add(path, part);
}

static void make_path(const struct line_table *table, struct line_file *file)
{
	const struct dwarf_unit *unit = table->unit;
	struct str name = unit_text(unit, file->name);
	struct str directory = {0};

	if (!name.size)
		return;
	if (file->directory < table->directories.count)
		directory = unit_text(unit, table->directories.items[file->directory].name);
	/* In DWARF 5, directory 0 repeats the unit's. */
	if (file->directory || !directory.size)
		extend_path(&file->path, unit->directory);
	extend_path(&file->path, directory);
	extend_path(&file->path, name);
	sections_pay_text(unit->sections, DEBUG_LINE,
			  unit->directory.size + directory.size + name.size);
}

struct str line_table_file(struct line_table *table, uint64_t number)
{
	if (number >= table->files.count)
		return STR("");

	struct line_file *file = &table->files.items[number];

	if (!file->path.size)
		make_path(table, file);
	return buf_str(&file->path);
}

bool line_table_find(struct line_table *table, uint64_t address, struct location *location)
{
	const struct address_span *row = spans_find(&table->rows, address);

	if (!row)
		return false;
	location->file = line_table_file(table, row->value >> 32);
	location->line = (uint32_t)row->value;
	return true;
}
