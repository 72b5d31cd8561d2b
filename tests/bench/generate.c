/*
 * Writes a made-up time-profile export of any size. The samples are walks through a call graph of
 * layers, so stacks share their roots as real ones do. The same seed and number of rows give the
 * same profile in every dialect and on every machine.
 */
#include <inttypes.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/mem.h"
#include "base/options.h"
#include "base/program.h"
#include "base/uuid.h"

enum dialect { DIALECT_B = 1, DIALECT_C, DIALECT_D };
enum language { PLAIN_C, CPP, SWIFT, OBJC };

enum {
	MOST_DEPTH = 48,
	NAMED_THREADS = 8,
	MOST_THREADS = 5000,
	CORES = 10,
	EFFICIENCY_CORES = 4,
	FILES_PER_IMAGE = 64,
	FUNCTION_BYTES = 256,
	NEAR_STACKS = 256,
	PID = 4242,
	FIRST_TID = 0x2b7000,
	INTERVAL_NS = 1000000,
};

static const struct shape {
	const char *name;
	unsigned least_depth, most_depth;
	unsigned trunk;	  /* layers at the root that have one function */
	unsigned width;	  /* functions in each other layer */
	unsigned calls;	  /* call sites in a function */
	unsigned pcs;	  /* instructions of a function that get samples */
	unsigned new_pct; /* rows that take a new walk; the others repeat an earlier stack */
	unsigned images, threads;
	unsigned padding; /* template arguments added to each name, of 25 bytes each */
	bool raw;	  /* frames have only an address */
} SHAPES[] = {
	{"hot", 4, 6, 3, 2, 2, 12, 100, 1, 1},
	{"app", 32, MOST_DEPTH, 3, 256, 4, 6, 60, 12, NAMED_THREADS},
	{"distinct", 32, MOST_DEPTH, 3, 256, 4, 6, 100, 12, NAMED_THREADS},
	{"names", 8, 12, 3, 8, 2, 6, 60, 12, NAMED_THREADS, .padding = 80},
	{"threads", 8, 16, 3, 256, 4, 6, 60, 12, MOST_THREADS},
	{"raw", 32, MOST_DEPTH, 3, 256, 4, 6, 60, 12, NAMED_THREADS, .raw = true},
};

static const struct image {
	const char *name;
	const char *folder;
	const char *module;
	enum language language;
	const char *source_suffix; /* NULL if it has no debug information */
} IMAGES[] = {
	{"Atlas", "/Applications/Atlas.app/Contents/MacOS", "atlas", CPP, "cpp"},
	{"AtlasKit", "/Applications/Atlas.app/Contents/Frameworks", "AtlasKit", SWIFT, "swift"},
	{"AtlasUI", "/Applications/Atlas.app/Contents/Frameworks", "AT", OBJC, "m"},
	{"libtiles.dylib", "/Applications/Atlas.app/Contents/Frameworks", "tiles", CPP, "cc"},
	{"AppKit", "/System/Library/Frameworks/AppKit.framework/Versions/C", "NS", OBJC},
	{"SwiftUI", "/System/Library/Frameworks/SwiftUI.framework/Versions/A", "SwiftUI", SWIFT},
	{"QuartzCore", "/System/Library/Frameworks/QuartzCore.framework/Versions/A", "CA", CPP},
	{"WebCore", "/System/Library/Frameworks/WebKit.framework/Frameworks", "WebCore", CPP},
	{"CoreData", "/System/Library/Frameworks/CoreData.framework/Versions/A", "_PF", OBJC},
	{"libswiftCore.dylib", "/usr/lib/swift", "Swift", SWIFT},
	{"libdispatch.dylib", "/usr/lib/system", "_dispatch", PLAIN_C},
	{"libsqlite3.dylib", "/usr/lib", "sqlite3", PLAIN_C},
};

static const char *const NOUNS[32] = {
	"Tile",	  "Layer",  "Route",  "Glyph",	 "Buffer", "Texture", "Region", "Style",
	"Label",  "Vertex", "Shader", "Request", "Record", "Index",   "Path",	"Scene",
	"Window", "Event",  "Image",  "Column",	 "Token",  "Stream",  "Anchor", "Camera",
	"Marker", "Query",  "Packet", "Session", "Theme",  "Cluster", "Shadow", "Document",
};
static const char *const ROLES[16] = {
	"Cache",   "Controller", "Renderer", "Builder", "Store", "Decoder", "Queue",	"Graph",
	"Manager", "Provider",	 "Resolver", "Layout",	"View",	 "Context", "Observer", "Pool",
};
static const char *const VERBS[32] = {
	"update", "draw",   "resolve", "insert",  "decode", "measure", "visit",	  "flush",
	"commit", "find",   "prepare", "release", "merge",  "apply",   "collect", "encode",
	"load",	  "notify", "remove",  "compute", "parse",  "attach",  "copy",	  "dispatch",
	"sort",	  "place",  "fetch",   "clip",	  "scan",   "refresh", "bind",	  "validate",
};
static const char *const THREAD_NAMES[NAMED_THREADS] = {
	"Main Thread",	  "com.apple.NSEventThread", "tile-decoder", "tile-decoder",
	"start_wqthread", "start_wqthread",	     "renderer",     "atlas::Pool::run()",
};

struct settings {
	struct optional_number megabytes, rows, seed;
	int dialect;
};

/* A stack, root first. A frame is a function's number times `calls + pcs`, plus a place in it. */
struct walk {
	uint32_t frames[MOST_DEPTH];
	unsigned depth;
};

/* What an element is, for finding its id. */
enum element { THREAD, PROCESS, CORE, STATE, WEIGHT, TAG, BINARY, PATH, FRAME };

struct generator {
	const struct shape *shape;
	enum dialect dialect;
	uint64_t random;
	uint64_t time;
	uint64_t last_id;
	struct map ids;
	struct map ids_of_stacks;
	LIST(uint64_t) stack_ids;
	struct walk walks[MOST_THREADS];
};

#define PUT(literal) buf_add(&output, STR(literal))

static unsigned below(struct generator *gen, uint64_t limit)
{
	return (unsigned)((hash_mix(1, ++gen->random) >> 16) % limit);
}

/* A fixed property of a thing, such as a function's image. */
static unsigned trait(uint64_t thing, uint64_t which, uint64_t limit)
{
	return (unsigned)((hash_mix(hash_mix(2, thing), which) >> 16) % limit);
}

static void put_ref(struct str tag, uint64_t id)
{
	PUT("<");
	buf_add(&output, tag);
	PUT(" ref=\"");
	buf_add_u64(&output, id);
	PUT("\"/>");
}

/* Leaves the tag open for more attributes. */
static uint64_t put_start(struct generator *gen, struct str tag)
{
	PUT("<");
	buf_add(&output, tag);
	PUT(" id=\"");
	buf_add_u64(&output, ++gen->last_id);
	PUT("\"");
	return gen->last_id;
}

/* Refers to the element if it has been written. Else starts it, for the caller to complete. */
static bool put_first(struct generator *gen, struct str tag, enum element element, uint64_t number)
{
	uint64_t key = number << 8 | element;
	uint64_t id = map_get(&gen->ids, key);

	if (id)
		put_ref(tag, id);
	else
		map_put(&gen->ids, key, put_start(gen, tag));
	return !id;
}

static unsigned places(const struct shape *shape)
{
	return shape->calls + shape->pcs;
}

static unsigned image_of(const struct shape *shape, unsigned function)
{
	return trait(function, 0, shape->images);
}

static void put_name(const struct shape *shape, unsigned function)
{
	const struct image *image = &IMAGES[image_of(shape, function)];
	const char *module = image->module;
	/* An odd factor shuffles the 32 * 16 * 32 names without giving two functions the same. */
	unsigned name = function * 9973;
	const char *noun = NOUNS[name % 32];
	const char *role = ROLES[name / 32 % 16];
	const char *verb = VERBS[name / 512 % 32];
	const char *object = NOUNS[trait(function, 1, 32)];
	bool is_long = trait(function, 2, 8) == 0;

	if (image->language == CPP && is_long)
		buf_printf(&output,
			   "%s::%s%s&lt;%s::%s&gt;::%s(std::__1::vector&lt;%s::%s, "
			   "std::__1::allocator&lt;%s::%s&gt;&gt; const&amp;, bool)",
			   module, noun, role, module, object, verb, module, object, module,
			   object);
	else if (image->language == CPP)
		buf_printf(&output, "%s::%s%s::%s(%s::%s*) const", module, noun, role, verb, module,
			   object);
	else if (image->language == SWIFT && is_long)
		buf_printf(&output,
			   "partial apply for closure #1 in %s%s.%s&lt;A&gt;(_:in:completion:)",
			   noun, role, verb);
	else if (image->language == SWIFT)
		buf_printf(&output, "specialized %s%s.%s%s(for:)", noun, role, verb, object);
	else if (image->language == OBJC)
		buf_printf(&output, "-[%s%s%s %s%s:%s]", module, noun, role, verb, object,
			   is_long ? "withOptions:completionHandler:" : "animated:");
	else
		buf_printf(&output, "%s_%s%s%s", module, verb, noun, role);
	buf_repeat(&output, STR("&lt;std::__1::basic_string&gt; "), shape->padding);
}

static uint64_t load_address(unsigned number)
{
	return (IMAGES[number].source_suffix ? 0x102c04000 : 0x188294000) + number * 0x1000000ULL;
}

static void put_binary(struct generator *gen, unsigned number)
{
	const struct image *image = &IMAGES[number];
	struct uuid uuid;

	if (!put_first(gen, STR("binary"), BINARY, number))
		return;
	for (size_t i = 0; i < sizeof(uuid.bytes); i++)
		uuid.bytes[i] = (uint8_t)trait(number, i, 256);

	struct uuid_text text = uuid_format(uuid);

	buf_printf(&output,
		   " name=\"%s\" UUID=\"%s\" arch=\"%s\" load-addr=\"0x%" PRIx64
		   "\" path=\"%s/%s\"/>",
		   image->name, text.text, image->source_suffix ? "arm64" : "arm64e",
		   load_address(number), image->folder, image->name);
}

static void put_source(struct generator *gen, unsigned function, unsigned place)
{
	unsigned image = image_of(gen->shape, function);
	unsigned file = trait(function, 3, FILES_PER_IMAGE);

	buf_printf(&output, "<source line=\"%u\">", 10 + trait(function, 4, 900) + place);
	if (put_first(gen, STR("path"), PATH, image * FILES_PER_IMAGE + file))
		buf_printf(&output, ">/Users/dev/atlas/Sources/%s/%s%s.%s</path>",
			   IMAGES[image].module, NOUNS[file % 32], ROLES[file / 32],
			   IMAGES[image].source_suffix);
	PUT("</source>");
}

static void put_frame(struct generator *gen, uint32_t frame)
{
	if (!put_first(gen, STR("frame"), FRAME, frame))
		return;

	unsigned function = frame / places(gen->shape);
	unsigned place = frame % places(gen->shape);
	unsigned image = image_of(gen->shape, function);
	uint64_t address = load_address(image) + 0x4008 + function * FUNCTION_BYTES + place * 12;

	/* The exporter's bias: a leaf is one past its pc, and in D a caller is one short. */
	if (place >= gen->shape->calls)
		address++;
	else if (gen->dialect == DIALECT_D)
		address--;
	if (gen->shape->raw) {
		buf_printf(&output, " name=\"0x%" PRIx64 "\" addr=\"0x%" PRIx64 "\"/>", address,
			   address);
		return;
	}
	PUT(" name=\"");
	put_name(gen->shape, function);
	buf_printf(&output, "\" addr=\"0x%" PRIx64 "\">", address);
	put_binary(gen, image);
	if (IMAGES[image].source_suffix)
		put_source(gen, function, place);
	PUT("</frame>");
}

static struct str stack_tag(const struct generator *gen)
{
	return gen->dialect == DIALECT_B ? STR("backtrace") : STR("tagged-backtrace");
}

static uint64_t put_new_stack(struct generator *gen, const struct walk *walk)
{
	uint64_t id = put_start(gen, stack_tag(gen));

	if (gen->dialect == DIALECT_C) {
		PUT(" fmt=\"");
		put_name(gen->shape, walk->frames[walk->depth - 1] / places(gen->shape));
		buf_printf(&output, " \xe2\x86\x90 (%u other frames)\">", walk->depth - 1);
		put_start(gen, STR("backtrace"));
	}
	PUT(">");
	for (unsigned i = walk->depth; i--;)
		put_frame(gen, walk->frames[i]);
	if (gen->dialect != DIALECT_D)
		PUT("</backtrace>");
	if (gen->dialect == DIALECT_C && put_first(gen, STR("uint64"), TAG, 0))
		PUT(" fmt=\"0\">0</uint64>");
	if (gen->dialect != DIALECT_B)
		PUT("</tagged-backtrace>");
	return id;
}

/* The function that `caller`, a frame of the layer above, calls. */
static unsigned callee(const struct shape *shape, unsigned layer, uint32_t caller)
{
	return layer * shape->width + (layer < shape->trunk ? 0 : trait(caller, 5, shape->width));
}

/* Returns from some of the calls, and makes others. */
static void walk_on(struct generator *gen, struct walk *walk)
{
	const struct shape *shape = gen->shape;
	unsigned depth =
		shape->least_depth + below(gen, shape->most_depth - shape->least_depth + 1);
	unsigned shared = walk->depth < depth ? walk->depth : depth;
	unsigned kept = shared ? below(gen, shared * 3 / 4) : 0;

	for (unsigned layer = kept; layer < depth; layer++) {
		unsigned function = layer ? callee(shape, layer, walk->frames[layer - 1]) : 0;
		unsigned place = layer + 1 < depth ? below(gen, shape->calls)
						   : shape->calls + below(gen, shape->pcs);

		walk->frames[layer] = function * places(shape) + place;
	}
	walk->depth = depth;
}

/* Half of the repeats are of a recent stack, and half of one from anywhere in the file. */
static void put_earlier_stack(struct generator *gen)
{
	size_t count = gen->stack_ids.count;
	size_t reach = below(gen, 2) && count > NEAR_STACKS ? NEAR_STACKS : count;

	put_ref(stack_tag(gen), gen->stack_ids.items[count - 1 - below(gen, reach)]);
}

static void put_stack(struct generator *gen, struct walk *walk)
{
	if (gen->stack_ids.count && below(gen, 100) >= gen->shape->new_pct) {
		put_earlier_stack(gen);
		return;
	}
	walk_on(gen, walk);

	uint64_t key = hash_bytes(walk->frames, walk->depth * sizeof(*walk->frames));
	uint64_t id = map_get(&gen->ids_of_stacks, key);

	if (id) {
		put_ref(stack_tag(gen), id);
		return;
	}
	id = put_new_stack(gen, walk);
	map_put(&gen->ids_of_stacks, key, id);
	LIST_PUSH(gen->stack_ids, id);
}

static void put_padded(uint64_t value, uint64_t first_place, char after)
{
	for (uint64_t place = first_place; place > 1 && value < place; place /= 10)
		PUT("0");
	buf_add_u64(&output, value);
	buf_add_char(&output, after);
}

static void put_time(struct generator *gen)
{
	gen->time += INTERVAL_NS / (gen->shape->threads > 1 ? NAMED_THREADS : 1U) - 2000 +
		     below(gen, 4000);

	uint64_t microseconds = gen->time / 1000;

	put_start(gen, STR("sample-time"));
	PUT(" fmt=\"");
	put_padded(microseconds / 60000000, 10, ':');
	put_padded(microseconds / 1000000 % 60, 10, '.');
	put_padded(microseconds / 1000 % 1000, 100, '.');
	put_padded(microseconds % 1000, 100, '"');
	PUT(">");
	buf_add_u64(&output, gen->time);
	PUT("</sample-time>");
}

static void put_process(struct generator *gen)
{
	if (!put_first(gen, STR("process"), PROCESS, 0))
		return;
	buf_printf(&output, " fmt=\"%s (%d)\">", IMAGES[0].name, PID);
	put_start(gen, STR("pid"));
	buf_printf(&output, " fmt=\"%d\">%d</pid>", PID, PID);
	put_start(gen, STR("device-session"));
	/* That word is what xctrace writes there. */
	PUT(" fmt=\"TODO\">TODO</device-session></process>");
}

static void put_thread(struct generator *gen, unsigned thread)
{
	unsigned tid = FIRST_TID + thread;
	bool brackets = gen->dialect != DIALECT_B;

	if (!put_first(gen, STR("thread"), THREAD, thread))
		return;
	buf_printf(&output, " fmt=\"%s %s0x%x%s (%s, pid: %d)\">",
		   THREAD_NAMES[thread % NAMED_THREADS], brackets ? "(" : "", tid,
		   brackets ? ")" : "", IMAGES[0].name, PID);
	put_start(gen, STR("tid"));
	buf_printf(&output, " fmt=\"0x%x\">%u</tid>", tid, tid);
	put_process(gen);
	PUT("</thread>");
}

static void put_row(struct generator *gen)
{
	unsigned thread = below(gen, gen->shape->threads);
	unsigned core = below(gen, CORES);

	PUT("<row>");
	put_time(gen);
	put_thread(gen, thread);
	put_process(gen);
	if (put_first(gen, STR("core"), CORE, core))
		buf_printf(&output, " fmt=\"CPU %u (%c Core)\">%u</core>", core,
			   core < EFFICIENCY_CORES ? 'E' : 'P', core);
	if (put_first(gen, STR("thread-state"), STATE, 0))
		PUT(" fmt=\"Running\">Running</thread-state>");
	if (put_first(gen, STR("weight"), WEIGHT, 0))
		buf_printf(&output, " fmt=\"1.00 ms\">%d</weight>", INTERVAL_NS);
	put_stack(gen, &gen->walks[thread]);
	PUT("</row>\n");
}

static void put_head(const struct generator *gen)
{
	const char *const columns[][3] = {
		{"time", "Sample Time", "sample-time"},	     {"thread", "Thread", "thread"},
		{"process", "Process", "process"},	     {"core", "Core", "core"},
		{"thread-state", "State", "thread-state"},   {"weight", "Weight", "weight"},
		{"stack", "Backtrace", stack_tag(gen).data},
	};

	PUT("<?xml version=\"1.0\"?>\n<trace-query-result>\n"
	    "<node xpath='//trace-toc[1]/run[1]/data[1]/table[13]'>"
	    "<schema name=\"time-profile\">");
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		buf_printf(&output,
			   "<col><mnemonic>%s</mnemonic><name>%s</name>"
			   "<engineering-type>%s</engineering-type></col>",
			   columns[i][0], columns[i][1], columns[i][2]);
	PUT("</schema>");
}

static void put_export(struct generator *gen, uint64_t most_rows, uint64_t most_megabytes)
{
	uint64_t bytes = 0;

	put_head(gen);
	for (uint64_t rows = 0; rows < most_rows && bytes / 1000000 < most_megabytes; rows++) {
		size_t start = output.size;

		put_row(gen);
		bytes += output.size - start;
		output_step();
	}
	PUT("</node></trace-query-result>\n");
}

static const struct shape *find_shape(struct words operands)
{
	for (size_t i = 0; operands.count == 1 && i < COUNT_OF(SHAPES); i++)
		if (strcmp(operands.items[0], SHAPES[i].name) == 0)
			return &SHAPES[i];
	die("name one shape; --help lists them");
}

static const struct command COMMAND = {
	"generate",
	"hot|app|distinct|names|threads|raw",
	"Write a made-up export: a tight loop, or a large program with deep and varied stacks;\n"
	"or one with no stack twice, names of 2 KB, 5,000 threads, or addresses alone.",
	"generate app --megabytes 400 > app.xml\n"
	"generate hot --rows 1000 --dialect D | xt-top",
};

static const struct option OPTIONS[] = {
	{"megabytes", "N", OPTION_NUMBER, offsetof(struct settings, megabytes),
	 "stop at this size"},
	{"rows", "N", OPTION_NUMBER, offsetof(struct settings, rows), "stop after so many rows"},
	{"seed", "N", OPTION_NUMBER, offsetof(struct settings, seed), "take other samples"},
	{"dialect", "B|C|D", OPTION_CHOICE, offsetof(struct settings, dialect),
	 "backtraces as in Xcode 14.3 (the default), 26.4 or 27"},
	{0},
};

int main(int argc, char **argv)
{
	struct settings opt = {
		.megabytes.value = UINT64_MAX, .rows.value = UINT64_MAX, .dialect = DIALECT_B};
	const struct option_group groups[] = {{OPTIONS, &opt}, {0}};
	struct generator gen = {.shape = find_shape(options_parse(&COMMAND, groups, argc, argv))};

	if (!opt.megabytes.given && !opt.rows.given)
		die("say how much to write, with --megabytes or --rows");
	gen.dialect = (enum dialect)opt.dialect;
	gen.random = hash_mix(3, opt.seed.value);
	put_export(&gen, opt.rows.value, opt.megabytes.value);
	map_free(&gen.ids);
	map_free(&gen.ids_of_stacks);
	free(gen.stack_ids.items);
	return finish(STATUS_OK);
}
