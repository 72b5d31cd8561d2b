#include "import/v8_frames.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/secrets.h"
#include "import/v8_json.h"
#include "sample/sample.h"
#include "table/escape.h"

#define WASM_URL "wasm://wasm/"
#define EVALUATED "[eval]"
#define PACKAGES "node_modules"

/* The key of a call frame is this and then its name. */
struct call {
	uint32_t url;
	uint32_t script_id; /* only where nothing else tells scripts apart */
	uint32_t line;	    /* from 1 like the column, or 0 */
	uint32_t column;
	uint32_t is_wasm;
	uint32_t offset; /* of a wasm function's code in its module, or 0 */
};

struct script {
	struct str path;
	struct str brief; /* a part of the path */
	bool is_wasm;
	const struct image *image;
};

static bool is_anonymous(struct str name)
{
	return !name.size || str_is(name, "(anonymous function)") || str_is(name, "(anonymous)");
}

static bool is_engine(struct str name)
{
	return str_is(name, "(root)") || str_is(name, "(program)") || str_is(name, "(idle)") ||
	       str_is(name, "(garbage collector)");
}

/* The N of a wasm function that has no name, however V8 spelled it; or nothing. */
static struct str wasm_index(struct str name)
{
	static const char *const prefixes[] = {WASM_UNNAMED, "$func", "wasm-function#", "<?>#"};
	uint64_t index;

	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		struct str rest = str_skip(name, strlen(prefixes[i]));
		struct str digits = str_cut(&rest, ']');

		if (str_starts(name, prefixes[i]) && parse_u64(digits, &index))
			return digits;
	}
	return STR("");
}

/* Bun writes "MODULE.wasm-function[NAME]", with the index for a name if there is none. */
static bool take_bun_wasm(struct str *name)
{
	const char *dot = str_find(*name, STR("." WASM_UNNAMED));

	if (!dot || !str_ends(*name, "]"))
		return false;
	*name = str_between(dot + 1, name->data + name->size);
	if (!wasm_index(*name).size)
		*name = str_between(name->data + strlen(WASM_UNNAMED), name->data + name->size - 1);
	return true;
}

static struct str without_query(struct str url)
{
	if (!str_find(url, STR("://")))
		return url;
	url = str_cut(&url, '?');
	return str_cut(&url, '#');
}

static bool is_wasm_url(struct str url)
{
	return str_starts(url, "wasm:") || str_is(url, "wasm") ||
	       str_ends(without_query(url), ".wasm");
}

static void add_path(struct buf *to, struct str url)
{
	if (str_starts(url, WASM_URL)) {
		/* Old versions give each function a URL below its module's. */
		struct str rest = str_skip(url, strlen(WASM_URL));

		buf_add(to, STR(WASM_URL));
		buf_add(to, str_cut(&rest, '/'));
	} else if (str_starts(url, "data:")) {
		/* It is the whole script. */
		buf_printf(to, "data:%08" PRIx32, (uint32_t)hash_bytes(url.data, url.size));
	} else if (str_starts(url, "file://")) {
		url = str_skip(without_query(url), strlen("file://"));
		for (size_t i = 0; i < url.size; i++) {
			uint64_t byte = (unsigned char)url.data[i];

			if (byte == '%' && i + 2 < url.size &&
			    parse_hex((struct str){url.data + i + 1, 2}, &byte))
				i += 2;
			buf_add_char(to, (char)byte);
		}
	} else {
		/* Node gave its own scripts no scheme before version 15. */
		if (str_starts(url, "internal/"))
			buf_add(to, STR("node:"));
		buf_add(to, url);
	}
}

static uint32_t position(const json_t *call_frame, const char *key, unsigned first)
{
	double number = json_number_or(json_object_get(call_frame, key), -1) + 1 - first;

	return number > 0 && number < UINT32_MAX ? (uint32_t)number : 0;
}

static uint32_t script_id(const json_t *call_frame)
{
	uint64_t id;

	return parse_u64(json_text(json_object_get(call_frame, "scriptId")), &id)
		       ? (uint32_t)id
		       : position(call_frame, "scriptId", 1);
}

uint32_t v8_frames_add(struct v8_frames *frames, const json_t *call_frame, unsigned first_line)
{
	struct str name = json_text(json_object_get(call_frame, "functionName"));

	/* These are no functions, whatever place a converter gave them. */
	if (is_engine(name))
		call_frame = NULL;

	struct str url = str_trim(json_text(json_object_get(call_frame, "url")));
	struct buf *key = &frames->scratch;
	bool is_bun_wasm = !url.size && take_bun_wasm(&name);
	struct call call = {
		.is_wasm = is_bun_wasm || is_wasm_url(url) || str_starts(name, WASM_UNNAMED) ||
			   str_eq_nocase(json_text(json_object_get(call_frame, "codeType")),
					 STR("wasm"))};

	/* Code from a console or from eval has no URL either, but is not the engine's own. */
	uint32_t line = position(call_frame, "lineNumber", first_line);
	bool is_evaluated =
		!url.size && !call.is_wasm && (line > 1 || (line && script_id(call_frame)));

	key->size = 0;
	add_path(key, is_evaluated		  ? STR(EVALUATED)
		      : call.is_wasm && !url.size ? STR("wasm")
						  : secrets_mask_url(&frames->masked, url));
	/* A module that is named after the script that made it is still not that script. */
	buf_add_char(key, (char)call.is_wasm);
	call.url = intern_add(&frames->urls, buf_str(key));
	if (!call.is_wasm)
		call.line = line;
	else if (position(call_frame, "lineNumber", 0) == 1)
		call.offset = position(call_frame, "columnNumber", 1);
	if (is_anonymous(name)) {
		name.size = 0;
		call.column = position(call_frame, "columnNumber", first_line);
		call.script_id = url.size ? 0 : script_id(call_frame);
	}
	key->size = 0;
	buf_add(key, KEY_OF(call));
	buf_add(key, name);
	return intern_add(&frames->calls, buf_str(key));
}

static bool is_separator(char c)
{
	return c == '/' || c == '\\';
}

/* What stays the same wherever a script is put: its place in a package, or else its name. */
static struct str brief_name(struct str path)
{
	if (str_starts(path, "node:") || str_starts(path, "bun:") || str_starts(path, "ext:"))
		return path;
	path = without_query(path);
	while (path.size > 1 && is_separator(path.data[path.size - 1]))
		path.size--;

	const char *end = path.data + path.size;
	const char *start = str_find_last(path, STR(PACKAGES));

	if (start && (size_t)(end - start) > sizeof(PACKAGES) &&
	    is_separator(start[strlen(PACKAGES)]))
		return str_between(start + sizeof(PACKAGES), end);
	for (start = end; start > path.data && !is_separator(start[-1]);)
		start--;
	return start < end ? str_between(start, end) : path;
}

/* Scripts of one brief name. */
struct namesakes {
	size_t count;
	struct str folder; /* that holds them all */
};

static void add_namesake(struct namesakes *group, const struct script *script)
{
	struct str folder = str_between(script->path.data, script->brief.data);
	size_t shared = 0;

	if (!group->count++)
		group->folder = folder;
	for (size_t i = 0;
	     i < folder.size && i < group->folder.size && folder.data[i] == group->folder.data[i];
	     i++)
		if (is_separator(folder.data[i]))
			shared = i + 1;
	group->folder.size = shared;
}

static void name_scripts(struct script *scripts, size_t count)
{
	struct namesakes *groups = xcalloc(count + 1, sizeof(*groups));
	struct intern briefs = {0};
	struct intern taken = {0};
	struct buf name = {0};
	size_t modules = 0;

	for (size_t i = 0; i < count; i++) {
		modules += scripts[i].is_wasm;
		add_namesake(&groups[intern_add(&briefs, scripts[i].brief)], &scripts[i]);
	}
	for (struct script *script = scripts; script < scripts + count; script++) {
		const struct namesakes *group = &groups[intern_find(&briefs, script->brief)];
		struct str part = group->count > 1 ? str_skip(script->path, group->folder.size)
						   : script->brief;
		size_t known = taken.count;

		if (intern_add(&taken, part) < known)
			part = script->path;
		name.size = 0;
		if (script->is_wasm)
			buf_add(&name, STR("wasm"));
		/* A module's URL changes with each build, and would keep two builds apart. */
		if (!script->is_wasm || modules > 1)
			buf_add_item(&name, ":", part);
		if (name.size)
			script->image = image_keep(buf_str(&name), (struct uuid){{0}});
	}
	free(groups);
	intern_free(&briefs);
	intern_free(&taken);
	buf_free(&name);
}

static void add_name(struct buf *to, struct str name, const struct call *call,
		     const struct script *script)
{
	if (call->is_wasm && wasm_index(name).size) {
		buf_printf(to, WASM_UNNAMED "%.*s]", STR_ARG(wasm_index(name)));
	} else if (name.size) {
		buf_add(to, str_skip(name, call->is_wasm && name.size > 1 && name.data[0] == '$'));
	} else {
		buf_add(to, STR("(anonymous)"));
		if (call->script_id) {
			buf_printf(to, " VM%" PRIu32, call->script_id);
		} else if (script->image) {
			buf_add_char(to, ' ');
			unescape_add(to, script->image->name);
		}
		if (call->line)
			buf_printf(to, ":%" PRIu32, call->line);
		if (call->line && call->column)
			buf_printf(to, ":%" PRIu32, call->column);
	}
}

frame_id *v8_frames_keep(struct v8_frames *frames)
{
	struct script *scripts = xcalloc(frames->urls.count + 1, sizeof(*scripts));
	frame_id *kept = xcalloc(frames->calls.count + 1, sizeof(*kept));

	for (size_t i = 0; i < frames->urls.count; i++) {
		struct str path = frames->urls.items[i];

		path.size--;
		scripts[i] = (struct script){path, brief_name(path), path.data[path.size]};
	}
	name_scripts(scripts, frames->urls.count);
	for (size_t i = 0; i < frames->calls.count; i++) {
		struct str key = frames->calls.items[i];
		const struct call *call = (const void *)key.data;
		const struct script *script = &scripts[call->url];

		frames->scratch.size = 0;
		add_name(&frames->scratch, str_skip(key, sizeof(*call)), call, script);
		kept[i] =
			frame_keep(script->image, call->offset, call->offset ? 0 : FRAME_NO_ADDRESS,
				   (struct location){.function = buf_str(&frames->scratch),
						     .file = script->path,
						     .line = call->line});
	}
	free(scripts);
	return kept;
}

void v8_frames_free(struct v8_frames *frames)
{
	intern_free(&frames->urls);
	intern_free(&frames->calls);
	buf_free(&frames->scratch);
	buf_free(&frames->masked);
}
