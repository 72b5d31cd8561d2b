/* Looks up the addresses on standard input, for tests and benchmarks of common/binary. */
#include <stdio.h>

#include "base/number.h"
#include "base/program.h"
#include "binary/demangle.h"
#include "binary/finder.h"

struct lookup_options {
	struct finder_options files;
	const char *arch;
	bool list;
	bool offsets;
	bool demangle;
	bool starts;
};

static const struct command command = {
	"lookup",
	"",
	"Print the functions and lines at each address as llvm-symbolizer does, without columns.",
	"echo 0x100000400 | lookup --binary app\n",
};

static const struct option option_table[] = {
	{"binary", "FILE", OPTION_WORDS, offsetof(struct lookup_options, files.binaries),
	 "a binary"},
	{"dsym", "PATH", OPTION_WORDS, offsetof(struct lookup_options, files.dsyms), "a dSYM"},
	{"search", "DIR", OPTION_WORDS, offsetof(struct lookup_options, files.folders),
	 "a folder of them"},
	{"arch", "NAME", OPTION_TEXT, offsetof(struct lookup_options, arch),
	 "use the first slice of this architecture"},
	{"list", NULL, OPTION_FLAG, offsetof(struct lookup_options, list),
	 "list the slices on offer instead"},
	{"offsets", NULL, OPTION_FLAG, offsetof(struct lookup_options, offsets),
	 "read offsets in the image, and not the linker's addresses"},
	{"demangle", NULL, OPTION_FLAG, offsetof(struct lookup_options, demangle),
	 "demangle names"},
	{"starts", NULL, OPTION_FLAG, offsetof(struct lookup_options, starts),
	 "print only where each function starts"},
	{0},
};

static void list_slices(const struct finder *finder)
{
	buf_add(&output, STR("argument\tname\tarch\tkind\tuuid\tpath\tdsym\n"));
	for (size_t i = 0; i < finder_count(finder); i++) {
		const struct binary_info *info = binary_info(finder_at(finder, i));

		buf_printf(&output, "%zu\t%.*s\t%s\t%s\t%s\t%s\t%s\n", info->argument,
			   STR_ARG(info->name), info->arch,
			   info->is_executable ? "executable" : "library",
			   uuid_format(info->uuid).text, info->path,
			   info->dsym_path ? info->dsym_path : "");
	}
}

static struct binary *choose_slice(const struct finder *finder, const char *arch)
{
	for (size_t i = 0; i < finder_count(finder); i++)
		if (!arch || strcmp(binary_info(finder_at(finder, i))->arch, arch) == 0)
			return finder_at(finder, i);
	die("no such slice");
}

static void print_location(struct location location)
{
	buf_add(&output, location.function.size ? location.function : STR("??"));
	buf_add_char(&output, '\n');
	buf_add(&output, location.file.size ? location.file : STR("??"));
	buf_add_char(&output, ':');
	buf_add_u64(&output, location.line);
	buf_add_char(&output, '\n');
}

static void print_chain(const struct resolution *found, bool demangled)
{
	if (!found->chain.count)
		print_location((struct location){0});
	for (size_t i = 0; i < found->chain.count; i++) {
		struct location location = found->chain.items[i];

		if (demangled)
			location.function = demangle(location.function);
		print_location(location);
	}
}

static void look_up_lines(struct binary *binary, const struct lookup_options *opt)
{
	uint64_t base = opt->offsets ? 0 : binary_info(binary)->text_address;
	struct resolution found = {0};
	struct error error = {0};

	for (char line[64]; fgets(line, sizeof(line), stdin);) {
		uint64_t address;

		if (!parse_hex(str_trim(str_of(line)), &address))
			die("not an address: %s", line);
		binary_lookup(binary, address - base, &found, &error);
		die_on(&error);
		if (!opt->starts)
			print_chain(&found, opt->demangle);
		else if (found.has_start)
			buf_add_hex(&output, base + found.start);
		buf_add_char(&output, '\n');
		output_step();
	}
	free(found.chain.items);
}

int main(int argc, char **argv)
{
	static struct lookup_options opt;
	const struct option_group groups[] = {
		{option_table, &opt},
		{0},
	};
	struct error error = {0};

	options_parse(&command, groups, argc, argv);

	struct finder *finder = finder_open(&opt.files, &error);

	die_on(&error);
	if (opt.list)
		list_slices(finder);
	else
		look_up_lines(choose_slice(finder, opt.arch), &opt);
	finder_close(finder);
	return finish(STATUS_OK);
}
