/*
 * Writes a made-up Allocations List of any size. Each block comes from one of a fixed set of call
 * sites, and one row in eight has a backtrace. The same options give the same bytes everywhere.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/options.h"
#include "base/program.h"

enum { SITES = 4096, IMAGES = 8, DEPTH = 12, FIRST_FRAME_ID = IMAGES, MEGABYTE = 1000000 };

static const struct command command = {
	"generate_allocs",
	"",
	"Write an Allocations List, and on standard error its rows and the sum of its sizes.",
	"generate_allocs --megabytes 1000 >list.xml",
};

struct options {
	struct optional_number rows;
	struct optional_number megabytes;
};

static const struct option option_table[] = {
	{"rows", "N", OPTION_NUMBER, offsetof(struct options, rows), "stop after this many rows"},
	{"megabytes", "N", OPTION_NUMBER, offsetof(struct options, megabytes), "or at this size"},
	{0},
};

static struct site {
	char *attributes; /* those that never vary */
	uint64_t size;
	bool defined; /* as a frame */
} sites[SITES];

static bool image_defined[IMAGES];

static void make_site(unsigned number)
{
	static const char *const classes[] = {
		"CFString (immutable)", "Swift.__StringStorage", "__NSDictionaryM",
		"std::__1::__shared_ptr_emplace&lt;Node, std::__1::allocator&lt;Node&gt;&gt;"};
	uint64_t size = 16 * (1 + hash_mix(1, number) % 60);
	char *malloced = format_new("Malloc %" PRIu64 " Bytes", size);

	sites[number].size = size;
	sites[number].attributes =
		format_new("\" category=\"%s\" responsible-caller=\"-[Model%u loadItem:]\" "
			   "size=\"%" PRIu64 "\" responsible-library=\"Library%u\" identifier=\"",
			   number % 3 ? malloced : classes[number % COUNT_OF(classes)], number,
			   size, number % IMAGES);
	free(malloced);
}

static void add_frame(unsigned number)
{
	unsigned image = number % IMAGES;

	if (sites[number].defined) {
		buf_add(&output, STR("<frame ref=\""));
		buf_add_u64(&output, FIRST_FRAME_ID + number);
		buf_add(&output, STR("\"/>"));
		return;
	}
	buf_printf(&output, "<frame id=\"%u\" name=\"-[Model%u loadItem:]\" addr=\"0x1%u%07x\">",
		   FIRST_FRAME_ID + number, number, image, 0x4000 + number * 256);
	if (image_defined[image])
		buf_printf(&output, "<binary ref=\"%u\"/></frame>", image);
	else
		buf_printf(&output,
			   "<binary id=\"%u\" name=\"Library%u\" arch=\"arm64\" "
			   "UUID=\"00000000-0000-0000-0000-0000000000A%u\" "
			   "load-addr=\"0x1%u0000000\"/></frame>",
			   image, image, image, image);
	sites[number].defined = image_defined[image] = true;
}

static void add_digits(uint64_t number, uint64_t limit, char after)
{
	for (limit /= 10; limit; limit /= 10)
		buf_add_char(&output, (char)('0' + number / limit % 10));
	buf_add_char(&output, after);
}

/* Returns the size of the block. */
static uint64_t add_row(uint64_t index)
{
	uint64_t random = hash_mix(2, index);
	/* A product of two, so that some sites are much busier than others. */
	unsigned number = (unsigned)(random % SITES * (random / SITES % SITES) / SITES);
	uint64_t micro = 1 + index * 7;

	buf_add(&output, STR("<row address=\""));
	buf_add_hex(&output, UINT64_C(0x600000000000) + index * 1024);
	buf_add(&output, str_of(sites[number].attributes));
	buf_add_u64(&output, index + 1);
	buf_add(&output, random >> 32 & 3 ? STR("\" live=\"false") : STR("\" live=\"true"));
	buf_add(&output, STR("\" timestamp=\""));
	add_digits(micro / 60000000, 100, ':');
	add_digits(micro / 1000000 % 60, 100, '.');
	add_digits(micro / 1000, 1000, '.');
	add_digits(micro, 1000, '"');
	buf_add(&output, STR(" thread-id=\""));
	buf_add_hex(&output, 0x1e9000 + (random >> 36 & 3));
	buf_add(&output, STR("\" index=\""));
	buf_add_u64(&output, index);
	if (random >> 40 & 7) {
		buf_add(&output, STR("\"/>\n"));
	} else {
		buf_add(&output, STR("\"><backtrace>"));
		for (unsigned level = 0; level < DEPTH; level++)
			add_frame(number >> level);
		buf_add(&output, STR("</backtrace></row>\n"));
	}
	return sites[number].size;
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options}, {0}};
	uint64_t rows = 0;
	uint64_t written = 0;
	uint64_t total = 0;

	options_parse(&command, groups, argc, argv);
	if (options.rows.given == options.megabytes.given)
		die("give one of --rows and --megabytes");
	for (unsigned i = 0; i < SITES; i++)
		make_site(i);
	buf_add(&output,
		STR("<?xml version=\"1.0\"?>\n<trace-query-result>\n<node "
		    "xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[2]'>\n"));
	while (options.rows.given ? rows < options.rows.value
				  : written / MEGABYTE < options.megabytes.value) {
		size_t before = output.size;

		total += add_row(rows++);
		written += output.size - before;
		output_step();
	}
	buf_add(&output, STR("</node></trace-query-result>\n"));
	fprintf(stderr, "%" PRIu64 " %" PRIu64 "\n", rows, total);
	return finish(STATUS_OK);
}
