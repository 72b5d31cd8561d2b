#include "binary/disassembly.h"

#include <capstone.h>
#include <inttypes.h>

#include "base/cursor.h"
#include "base/mem.h"
#include "base/number.h"

/* Capstone 6 renamed it. */
#if CS_API_MAJOR >= 6
#define CS_ARCH_ARM64 CS_ARCH_AARCH64
#endif

enum { WORD = 4 };

struct disassembler {
	csh handle;
	cs_insn *decoded;
	bool arm64;
	uint64_t start;
	uint64_t tables; /* where the function's jump tables begin, or else its end */
	struct buf text;
};

struct disassembler *disassembler_open(const char *arch, uint64_t start, uint64_t end,
				       struct error *error)
{
	bool arm64 = str_starts(str_of(arch), "arm64");
	csh handle = 0;
	cs_err status = CS_ERR_ARCH;

	if (arm64)
		status = cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle);
	else if (str_starts(str_of(arch), "x86_64"))
		status = cs_open(CS_ARCH_X86, CS_MODE_64, &handle);
	if (status != CS_ERR_OK) {
		error_set(error, ERROR_PLAIN, "cannot disassemble %s code: %s", arch,
			  cs_strerror(status));
		return NULL;
	}
	if (!arm64)
		cs_option(handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);

	struct disassembler *disassembler = NEW(struct disassembler);

	*disassembler = (struct disassembler){handle, cs_malloc(handle), arm64, start, end};
	return disassembler;
}

void disassembler_close(struct disassembler *disassembler)
{
	cs_free(disassembler->decoded, 1);
	cs_close(&disassembler->handle);
	buf_free(&disassembler->text);
	free(disassembler);
}

static void skip_x86_operand(struct cursor *code)
{
	uint8_t form = cursor_u8(code);
	unsigned mode = form >> 6;
	unsigned base = form & 7;

	if (mode != 3 && base == 4)
		base = cursor_u8(code) & 7;
	cursor_take(code, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? WORD : 0);
}

/*
 * Instructions too new for capstone are in the escaped opcode maps, where the encoding gives the
 * length. A wrong length would turn the instructions after it into others.
 */
static size_t unknown_x86_size(struct str bytes)
{
	struct cursor code = cursor_over(bytes);
	uint8_t first = cursor_u8(&code);
	unsigned map = 1;

	while (first &&
	       (first >> 4 == 4 || strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", first)))
		first = cursor_u8(&code);
	if (first != 0x0f && first != 0x62 && first != 0xc4 && first != 0xc5)
		return 1;

	uint8_t opcode = cursor_u8(&code);

	if (first != 0x0f) {
		map = first == 0xc5 ? 1 : opcode & 7U;
		cursor_take(&code, first == 0x62 ? 2 : first == 0xc4);
		opcode = cursor_u8(&code);
	} else if (opcode == 0x38 || opcode == 0x3a) {
		map = opcode == 0x38 ? 2 : 3;
		opcode = cursor_u8(&code);
	}
	skip_x86_operand(&code);
	if (map == 3 || (map == 1 && opcode && strchr("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", opcode)))
		cursor_u8(&code);
	return code.failed ? 1 : bytes.size - cursor_left(&code);
}

static size_t add_bytes(struct buf *text, struct str code, size_t size)
{
	size = size < code.size ? size : code.size;
	for (size_t i = 0; i < size; i++)
		buf_printf(text, "%s0x%02x", i ? ", " : ".byte ", (uint8_t)code.data[i]);
	return size;
}

/*
 * On x86-64 a switch's table follows its function, which takes its address. An entry is the
 * distance from the table back to a case. Not every compiler and linker marks it as data.
 */
static void notice_table(struct disassembler *disassembler, struct str code)
{
	const cs_insn *decoded = disassembler->decoded;

	if (strcmp(decoded->mnemonic, "leaq") != 0 || !strstr(decoded->op_str, "(%rip)"))
		return;

	uint64_t distance = (uint64_t)decoded->size + load_u32(code.data + decoded->size - WORD);
	uint64_t table = decoded->address + distance;
	struct cursor entry = cursor_at(code, distance);
	uint32_t back = -cursor_u32(&entry);

	if (table < disassembler->tables && back && back <= table - disassembler->start)
		disassembler->tables = table;
}

static bool is_branch(struct str mnemonic, bool arm64)
{
	if (!arm64)
		return str_starts(mnemonic, "j") || str_starts(mnemonic, "loop");
	return str_is(mnemonic, "b") || str_starts(mnemonic, "b.") || str_starts(mnemonic, "cb") ||
	       str_is(mnemonic, "tbz") || str_is(mnemonic, "tbnz");
}

/* Capstone 4 lacks the alias for a constant, and leaves the reader to shift and invert it. */
static bool add_as_move(struct buf *text, struct str mnemonic, struct str operands, uint32_t word)
{
	struct str target = str_cut(&operands, ',');
	bool inverted = str_is(mnemonic, "movn");
	uint64_t value = ((uint64_t)(word >> 5 & UINT16_MAX) << 16 * (word >> 21 & 3)) + inverted;

	if (str_is(mnemonic, "orr") && str_starts(str_skip(operands, 2), "zr, #"))
		buf_printf(text, "mov %.*s%.*s", STR_ARG(target), STR_ARG(str_skip(operands, 4)));
	else if (inverted || str_is(mnemonic, "movz"))
		buf_printf(text, "mov %.*s, #%s%s%" PRIx64, STR_ARG(target), inverted ? "-" : "",
			   value < 10 ? "" : "0x", value);
	return text->size;
}

/* Apple's tools write "add.4s v0, v1, v2" for "add v0.4s, v1.4s, v2.4s", with a few exceptions. */
static bool add_as_vector(struct buf *text, struct str mnemonic, const char *operands)
{
	static const char lanes[] = "0123456789bhsdq";
	static const char *const exceptions[] = {"fcvtl", "fcvtn", "fcvtxn"};
	const char *immediate = operands + strcspn(operands, "#");
	const char *dot = strchr(operands, '.');

	for (size_t i = 0; i < COUNT_OF(exceptions); i++)
		if (str_starts(mnemonic, exceptions[i]))
			return false;
	if (!dot || dot > immediate || !strchr(operands, 'v'))
		return false;
	buf_add(text, str_is(mnemonic, "ins") ? STR("mov") : mnemonic);
	if (!str_is(mnemonic, "mov") || !strchr("bhsd", operands[0]))
		buf_add_bytes(text, dot, strspn(dot + 1, lanes) + 1);
	buf_add_char(text, ' ');
	for (; *operands; operands++)
		if (*operands == '.' && operands < immediate)
			operands += strspn(operands + 1, lanes);
		else
			buf_add_char(text, *operands);
	return true;
}

/* Where capstone's sizes are not those of today's assemblers. */
static struct str x86_mnemonic(struct str mnemonic, struct str operands)
{
	struct str wide = STR("vmovq");

	if (str_find(operands, STR("(")))
		return mnemonic;
	if (str_find(mnemonic, STR("si2s")) && (str_ends(mnemonic, "l") || str_ends(mnemonic, "q")))
		mnemonic.size--;
	if (!str_ends(mnemonic, "movd"))
		return mnemonic;
	while (operands.size) {
		struct str operand = str_trim(str_cut(&operands, ','));

		if (str_starts(operand, "%r") && !str_ends(operand, "d"))
			return str_skip(wide, mnemonic.data[0] != 'v');
	}
	return mnemonic;
}

static void describe(struct disassembler *disassembler, struct instruction *instruction)
{
	struct str mnemonic = str_of(disassembler->decoded->mnemonic);
	struct str operands = str_trim(str_of(disassembler->decoded->op_str));
	const char *space = str_find_last(operands, STR(" "));
	struct str last = str_skip(operands, space ? (size_t)(space + 1 - operands.data) : 0);

	instruction->is_call = str_is(mnemonic, "bl") || str_starts(mnemonic, "call");
	instruction->has_target =
		(instruction->is_call || is_branch(mnemonic, disassembler->arm64)) &&
		parse_hex(str_skip(last, str_starts(last, "#")), &instruction->target);
	if (disassembler->arm64 &&
	    (add_as_move(&disassembler->text, mnemonic, operands,
			 load_u32((const char *)disassembler->decoded->bytes)) ||
	     add_as_vector(&disassembler->text, mnemonic, disassembler->decoded->op_str)))
		return;
	if (!disassembler->arm64)
		mnemonic = x86_mnemonic(mnemonic, operands);
	buf_add(&disassembler->text, mnemonic);
	if (instruction->has_target)
		buf_printf(&disassembler->text, " %.*s0x%" PRIx64, (int)(operands.size - last.size),
			   operands.data, instruction->target);
	else if (operands.size)
		buf_add_item(&disassembler->text, " ", operands);
}

struct instruction disassemble_data(struct disassembler *disassembler, struct str data)
{
	struct buf *text = &disassembler->text;

	text->size = 0;
	if (data.size >= WORD)
		buf_printf(text, ".long 0x%08" PRIx32, load_u32(data.data));
	else
		add_bytes(text, data, data.size);
	return (struct instruction){data.size < WORD ? data.size : WORD, buf_str(text), true};
}

struct instruction disassemble(struct disassembler *disassembler, struct str code, uint64_t address)
{
	struct instruction instruction = {.known = true};
	struct buf *text = &disassembler->text;
	const uint8_t *bytes = (const uint8_t *)code.data;
	size_t left = code.size;

	if (address >= disassembler->tables)
		return disassemble_data(disassembler, code);
	text->size = 0;
	if (cs_disasm_iter(disassembler->handle, &bytes, &left, &address, disassembler->decoded)) {
		instruction.size = disassembler->decoded->size;
		describe(disassembler, &instruction);
		notice_table(disassembler, code);
	} else {
		instruction.known = false;
		instruction.size =
			add_bytes(text, code, disassembler->arm64 ? WORD : unknown_x86_size(code));
	}
	instruction.text = buf_str(text);
	return instruction;
}
