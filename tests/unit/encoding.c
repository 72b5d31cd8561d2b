/* Any stack comes back from its text as it was, through TSV and through NDJSON. */
#include "sample/encoding.h"
#include "check.h"
#include "table/ndjson.h"

static struct str awkward_text(struct buf *text)
{
	static const char *const pieces[] = {"a",  "7", "+",  "@",  ";", "\\", "x3b",  "x5c",
					     "\t", "t", "\n", "\"", "é", "i",  "\001", "\xff"};

	text->size = 0;
	for (size_t count = 1 + draw_below(draw_below(20) ? 5 : 100); count; count--)
		buf_add(text, str_of(pieces[draw_below(COUNT_OF(pieces))]));
	return buf_str(text);
}

static frame_id random_frame(const struct image *const *images, size_t image_count,
			     struct buf *text)
{
	const struct image *image = draw_below(5) ? images[draw_below(image_count)] : NULL;
	unsigned flags = draw_below(3) ? 0 : (unsigned)draw_below(8);
	uint64_t address = flags & FRAME_NO_ADDRESS ? 0 : draw() >> draw_below(64);

	return frame_keep(
		image, address, flags,
		(struct location){.function = draw_below(4) ? awkward_text(text) : STR("")});
}

static void check_round_trip(struct stack_decoder *decoder, const struct stack *stack)
{
	struct buf line = {0};
	struct buf json = {0};
	struct ndjson_row parsed = {0};
	struct fields fields = {0};
	struct error error = {0};
	struct stack back;

	encode_stack(&line, stack);
	buf_add_char(&line, '\t');
	encode_addrs(&line, stack);
	memset(buf_reserve(&line, DECODE_SLACK), ';', DECODE_SLACK);
	fields_split(&fields, buf_str(&line));
	CHECK(fields.count == 2);
	CHECK(decode_stack(decoder, fields.items[0], fields.items[1], &back, &error));
	CHECK(back.depth == stack->depth);
	CHECK(memcmp(back.frames, stack->frames, back.depth * sizeof(frame_id)) == 0);

	ndjson_add_row(&json, columns_keep(STR("stack\taddrs"), STR("")), fields.items);
	memset(buf_reserve(&json, 8), 0, 8);
	CHECK(ndjson_parse_row(&parsed, buf_str(&json), &fields, &error));
	CHECK(str_eq(buf_str(&parsed.line), buf_str(&line)));
	ndjson_row_free(&parsed);
	free(fields.items);
	buf_free(&json);
	buf_free(&line);
}

int main(void)
{
	struct stack_decoder *decoder = stack_decoder_new();
	const struct image *images[200];
	frame_id pool[2000];
	frame_id frames[60];
	struct buf text = {0};

	for (size_t i = 0; i < COUNT_OF(images); i++)
		images[i] = image_keep(awkward_text(&text),
				       (struct uuid){{[15] = (uint8_t)draw_below(3)}});
	for (size_t i = 0; i < COUNT_OF(pool); i++)
		pool[i] = random_frame(images, COUNT_OF(images), &text);
	for (int trial = 0; trial < 5000; trial++) {
		size_t depth = 1 + draw_below(trial % 2 ? 2 : COUNT_OF(frames));

		for (size_t i = 0; i < depth; i++)
			frames[i] = pool[draw_below(trial % 3 ? COUNT_OF(pool) : 20)];
		check_round_trip(decoder, &(struct stack){.frames = frames, .depth = depth});
	}
	stack_decoder_free(decoder);
	buf_free(&text);
	return 0;
}
