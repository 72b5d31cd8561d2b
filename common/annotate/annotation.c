#include "annotate/annotation.h"

#include "base/map.h"
#include "base/program.h"
#include "binary/code.h"
#include "binary/demangle.h"
#include "binary/disassembly.h"
#include "table/escape.h"

struct maker {
	struct annotation *annotation;
	struct resolution found;
	struct buf scratch;
	struct map targets; /* of the jumps within the current host */
	size_t unknown;
	bool has_lines;
	const struct binary_info *without_code;
};

static struct str keep(struct maker *maker)
{
	uint32_t number = intern_add(&maker->annotation->kept, buf_str(&maker->scratch));

	return maker->annotation->kept.items[number];
}

static void find_origins(struct maker *maker, const struct host *host, uint64_t offset,
			 struct annotated *row, struct error *error)
{
	const struct resolution *found = &maker->found;

	binary_lookup(host->binary, offset, &maker->found, error);
	row->depth = found->chain.count ? found->chain.count : 1;
	maker->scratch.size = 0;
	for (size_t i = 0; i < row->depth; i++) {
		struct source_origin origin;

		/* Its padding is part of the key. */
		memset(&origin, 0, sizeof(origin));
		origin.function = host_link_name(host, found, i);
		origin.file =
			escape_keep(found->chain.count ? found->chain.items[i].file : STR(""));
		origin.line = found->chain.count ? found->chain.items[i].line : 0;
		maker->has_lines |= origin.line > 0;
		buf_add(&maker->scratch, KEY_OF(origin));
	}
	row->origins = (const struct source_origin *)(const void *)keep(maker).data;
}

static void describe(struct maker *maker, const struct host *host,
		     const struct instruction *instruction, struct annotated *row)
{
	uint64_t target = instruction->target - binary_info(host->binary)->text_address;
	bool inside = target >= host->start && target < host->end;
	struct buf *text = &maker->scratch;
	struct symbol callee;

	text->size = 0;
	buf_add(text, instruction->text);
	maker->unknown += !instruction->known;
	if (instruction->has_target && inside && !instruction->is_call) {
		row->branch = instruction->target > row->address ? 1 : -1;
		map_put(&maker->targets, instruction->target, 1);
	} else if (instruction->has_target && code_function_at(host->binary, target, &callee) &&
		   callee.name.size) {
		buf_add(text, STR(" <"));
		escape_add(text, demangle(callee.name));
		if (target != callee.start) {
			buf_add_char(text, '+');
			buf_add_hex(text, target - callee.start);
		}
		buf_add_char(text, '>');
	}
	row->text = keep(maker);
}

static bool lies_in(const struct annotated *row, struct str function)
{
	for (size_t i = 0; i < row->depth; i++)
		if (str_eq(row->origins[i].function, function))
			return true;
	return false;
}

/* `code` starts at the offset. An instruction never runs on into data. */
static struct instruction read_instruction(struct disassembler *disassembler,
					   const struct binary *binary, struct str code,
					   uint64_t offset, struct address_span *data)
{
	if (offset >= data->end)
		*data = code_next_data(binary, offset);

	bool is_data = offset >= data->start;
	uint64_t room = (is_data ? data->end : data->start) - offset;

	code.size = room < code.size ? room : code.size;
	return is_data ? disassemble_data(disassembler, code)
		       : disassemble(disassembler, code,
				     binary_info(binary)->text_address + offset);
}

static void list_host(struct maker *maker, struct listing *listing, struct error *error)
{
	const struct host *host = &listing->host;
	const struct binary_info *info = binary_info(host->binary);
	struct disassembler *disassembler =
		disassembler_open(info->arch, info->text_address + host->start,
				  info->text_address + host->end, error);
	struct str code = code_bytes(host->binary, host->start);
	struct annotated last = {0};
	struct address_span data = {0};
	bool gap = false;
	size_t spot = 0;

	if (!disassembler)
		return;
	if (!code.size)
		maker->without_code = info;
	map_clear(&maker->targets);
	for (uint64_t at = host->start; at < host->end && !error->message;) {
		struct annotated row = {info->text_address + at, STR(""), .after_gap = gap};
		struct instruction instruction = {.size = code_alignment(host->binary)};

		if (code.size) {
			instruction = read_instruction(disassembler, host->binary, code, at, &data);
			describe(maker, host, &instruction, &row);
		}
		find_origins(maker, host, at, &row, error);
		at += instruction.size;
		code = str_skip(code, instruction.size);
		for (; spot < host->spot_count && host->spots[spot].offset < at; spot++)
			heat_add(&row.heat, host->spots[spot].heat);
		gap = !lies_in(&row, maker->annotation->function);
		/* Without code, only a sample or a new line shows that an instruction starts. */
		if (!gap && (row.text.size || row.heat.samples || row.origins != last.origins)) {
			heat_add(&listing->heat, row.heat);
			LIST_PUSH(listing->rows, row);
		}
		last = row;
	}
	for (size_t i = 0; i < listing->rows.count; i++)
		listing->rows.items[i].is_target =
			map_get(&maker->targets, listing->rows.items[i].address);
	disassembler_close(disassembler);
}

static int compare_listings(const void *first, const void *second)
{
	const struct listing *a = first;
	const struct listing *b = second;

	if (a->heat.weight != b->heat.weight)
		return COMPARE(b->heat.weight, a->heat.weight);
	return a->host.start != b->host.start ? COMPARE(a->host.start, b->host.start)
					      : strcmp(binary_info(a->host.binary)->path,
						       binary_info(b->host.binary)->path);
}

static void note_what_lacks(const struct maker *maker, const struct binary_info *info)
{
	struct str function = maker->annotation->function;

	if (maker->without_code)
		note("%s has no code, so there are no instructions; add the executable or library "
		     "with --binary",
		     maker->without_code->path);
	if (!maker->has_lines)
		note("%s: no debug information covers %.*s, so there are no source lines; build "
		     "with -g, or give the dSYM with --dsym",
		     info->path, STR_ARG(function));
	if (maker->unknown)
		note("capstone does not know %zu instruction%s, shown as .byte", maker->unknown,
		     plural(maker->unknown));
	if (!maker->annotation->heat.samples)
		note("no sample was running in %.*s; xt-top --callees shows what it called",
		     STR_ARG(function));
}

bool annotation_make(struct annotation *annotation, const char *wanted, const struct spots *spots,
		     struct error *error)
{
	struct maker maker = {annotation};
	struct hosts hosts = {0};

	hosts_choose(&hosts, &annotation->function, wanted, spots, error);
	for (size_t i = 0; i < hosts.count && !error->message; i++) {
		struct listing listing = {hosts.items[i],
					  !str_eq(hosts.items[i].name, annotation->function)};

		list_host(&maker, &listing, error);
		heat_add(&annotation->heat, listing.heat);
		LIST_PUSH(annotation->listings, listing);
	}
	sort_array(annotation->listings.items, annotation->listings.count, sizeof(struct listing),
		   compare_listings);
	if (hosts.count && !error->message)
		note_what_lacks(&maker, binary_info(hosts.items[0].binary));
	free(hosts.items);
	free(maker.found.chain.items);
	buf_free(&maker.scratch);
	map_free(&maker.targets);
	return !error->message;
}

void annotation_free(struct annotation *annotation)
{
	for (size_t i = 0; i < annotation->listings.count; i++)
		free(annotation->listings.items[i].rows.items);
	free(annotation->listings.items);
	intern_free(&annotation->kept);
}
