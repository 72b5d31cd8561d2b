#include "sample/call_lines.h"

#include "base/hash.h"
#include "base/number.h"

#define SEMICOLON "\\x3b"

static void add_replacing(struct buf *to, struct str text, struct str old, struct str new)
{
	for (const char *at; (at = str_find(text, old));) {
		buf_add(to, str_between(text.data, at));
		buf_add(to, new);
		text = str_between(at + old.size, text.data + text.size);
	}
	buf_add(to, text);
}

void call_lines_encode(struct buf *to, const struct stack *stack)
{
	struct str last = {0};
	size_t written = 0;

	for (size_t i = 0; i + 1 < stack->depth; i++) {
		frame_id frame = stack->frames[i];
		struct str file = frame_has_call_line(frame) ? frame_file(frame) : STR("");

		if (!file.size)
			continue;
		buf_repeat(to, STR(";"), i - written);
		if (file.data != last.data)
			add_replacing(to, file, STR(";"), STR(SEMICOLON));
		buf_add_char(to, ':');
		buf_add_u64(to, frame_line(frame));
		last = file;
		written = i;
	}
}

bool call_lines_decode(struct str text, struct stack *stack, struct frames *frames,
		       struct error *error)
{
	struct str rest = text;
	struct buf file = {0};

	frames->count = 0;
	for (size_t i = 0; i < stack->depth && !error->message; i++) {
		struct str item = str_cut(&rest, ';');
		const char *colon = str_find_last(item, STR(":"));
		frame_id frame = stack->frames[i];
		uint64_t line = 0;

		if (colon && colon > item.data) {
			file.size = 0;
			add_replacing(&file, str_between(item.data, colon), STR(SEMICOLON),
				      STR(";"));
		}
		if (colon && parse_u64(str_between(colon + 1, item.data + item.size), &line))
			frame = frame_with_call_line(frame, buf_str(&file), (uint32_t)line);
		else if (item.size)
			fail(error, "call_lines has \"%.*s\", not FILE:LINE", STR_ARG(item));
		LIST_PUSH(*frames, frame);
	}
	stack->frames = frames->items;
	stack->key = stack->key ? hash_mix(stack->key, hash_bytes(text.data, text.size)) : 0;
	buf_free(&file);
	return !error->message;
}
