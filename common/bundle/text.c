#include "bundle/text.h"

#include <inttypes.h>

#include "bundle/actors.h"
#include "bundle/member.h"
#include "bundle/stacks.h"
#include "table/escape.h"
#include "table/quantity.h"

/* Parts can hold parts, so a damaged text could go on for ever. */
enum { MOST_PARTS = 1 << 16, LONGEST_TEXT = 64 << 20 };

struct texts {
	struct bundle_run *run;
	LIST(const struct value_type *) types; /* by the bundle's numbers */
	LIST(struct typed_value) pending;      /* parts to come, the next one last */
	struct numbers numbers;
};

struct text_unit {
	uint64_t size;
	const char *name;
};

/* The largest first, down to a size of 1. */
static const struct text_unit time_units[] = {
	{60000000000, "min"}, {1000000000, "s"}, {1000000, "ms"}, {1000, "\xc2\xb5s"}, {1, "ns"}};
static const struct text_unit byte_units[] = {
	{1 << 30, "GiB"}, {1 << 20, "MiB"}, {1 << 10, "KiB"}, {1, "Bytes"}};

struct texts *texts_new(struct bundle_run *run)
{
	struct texts *texts = NEW(struct texts);

	texts->run = run;
	return texts;
}

void texts_free(struct texts *texts)
{
	free(texts->types.items);
	free(texts->pending.items);
	free(texts->numbers.items);
	free(texts);
}

static void add_in_units(struct buf *to, uint64_t value, const struct text_unit *unit)
{
	while (unit->size > 1 && value < unit->size)
		unit++;
	buf_printf(to, "%.*f %s", unit->size > 1 ? 2 : 0, (double)value / (double)unit->size,
		   unit->name);
}

static void add_number(struct buf *to, uint64_t value, enum wording wording)
{
	switch (wording) {
	case IN_DECIMAL:
		buf_add_u64(to, value);
		break;
	case IN_HEX:
		buf_add_hex(to, value);
		break;
	case IN_TIME_UNITS:
		add_in_units(to, value, time_units);
		break;
	case IN_BYTE_UNITS:
		add_in_units(to, value, byte_units);
		break;
	case IN_CLOCK_TIME:
		buf_printf(to, "%02" PRIu64 ":%02" PRIu64 ".%03" PRIu64 ".%03" PRIu64,
			   value / 60000000000, value / 1000000000 % 60, value / 1000000 % 1000,
			   value / 1000 % 1000);
		break;
	case IN_YES_OR_NO:
		buf_add(to, value ? STR("Yes") : STR("No"));
		break;
	}
}

static void add_core(struct texts *texts, struct buf *to, uint64_t core)
{
	char cluster = form_cluster(&texts->run->form, core);

	buf_printf(to, "CPU %" PRIu64, core);
	if (cluster)
		buf_printf(to, " (%c Core)", cluster);
}

static bool add_string(struct texts *texts, struct buf *to, uint64_t reference, struct error *error)
{
	struct str text = STR("");

	if (reference != UINT32_MAX &&
	    !uniquers_string(texts->run->uniquers, reference, &text, error))
		return false;
	buf_add(to, text);
	return true;
}

static bool add_process(struct texts *texts, struct buf *to, uint64_t reference,
			struct error *error)
{
	const struct actor *actor = actors_process(texts->run->actors, reference, error);

	if (actor)
		buf_printf(to, "%.*s (%.*s)", STR_ARG(actor->process), STR_ARG(actor->pid));
	return actor != NULL;
}

static bool add_thread(struct texts *texts, struct buf *to, uint64_t reference, struct error *error)
{
	const struct actor *actor = actors_thread(texts->run->actors, reference, error);
	uint64_t pair[2];

	if (!actor || !uniquers_pair(texts->run->uniquers, reference, "thread", pair, error))
		return false;
	buf_printf(to, "%.*s%s0x%" PRIx64 " (%.*s, pid: %.*s)", STR_ARG(actor->thread),
		   actor->thread.size ? " " : "", pair[0], STR_ARG(actor->process),
		   STR_ARG(actor->pid));
	return true;
}

static bool add_numbers(struct texts *texts, struct buf *to, uint64_t reference,
			struct error *error)
{
	if (!uniquers_array(texts->run->uniquers, reference, &texts->numbers, error))
		return false;
	for (size_t i = 0; i < texts->numbers.count; i++) {
		if (i)
			buf_add_char(to, ' ');
		buf_add_u64(to, texts->numbers.items[i]);
	}
	return true;
}

static bool add_uuid(struct texts *texts, struct buf *to, uint64_t reference, struct error *error)
{
	struct uuid uuid;

	if (!uuid_decode(texts->run, reference, &uuid, error))
		return false;
	buf_printf(to, "%s", uuid_format(uuid).text);
	return true;
}

static void add_place(struct buf *to, struct place place, uint64_t address)
{
	if (place.found->chain.count)
		buf_add(to, function_at(function_named(place.image,
						       place.found->chain.items[0].function))
				    ->name);
	else
		buf_add_hex(to, address);
	if (place.image)
		buf_printf(to, "  %.*s", STR_ARG(place.image->name));
}

static bool add_location(struct texts *texts, struct buf *to, uint64_t value, struct error *error)
{
	struct place place;

	if (!location_decode(texts->run, value, &place, error))
		return false;
	add_place(to, place, (uint32_t)value);
	return true;
}

static bool add_symbol(struct texts *texts, struct buf *to, uint64_t reference, struct error *error)
{
	struct images *images = texts->run->images;
	uint64_t pair[2]; /* the process, and the address */
	uint64_t pid = 0;

	if (!uniquers_pair(texts->run->uniquers, reference, "symbol", pair, error) ||
	    !actors_process_pid(texts->run->actors, pair[0], &pid, error))
		return false;
	/* If several images had the address in turn, takes the last. */
	add_place(to, images_locate(images, images_space(images, pid), pair[1], UINT64_MAX - 1),
		  pair[1]);
	return true;
}

/* Puts the parts of a typed array before those that are pending. */
static bool expand(struct texts *texts, uint64_t reference, struct error *error)
{
	const struct type_names *names = uniquers_type_names(texts->run->uniquers, error);

	if (!names ||
	    !uniquers_typed_array(texts->run->uniquers, reference, &texts->numbers, error))
		return false;
	while (texts->types.count < names->count)
		LIST_PUSH(texts->types, value_type_find(names->items[texts->types.count]));
	for (size_t i = texts->numbers.count; i > 0; i -= 2) {
		uint64_t number = texts->numbers.items[i - 2];
		struct typed_value part = {texts->types.items[number], texts->numbers.items[i - 1]};

		/* Type 0 is the invalid one, which stands for a part that is left out. */
		if (!number)
			part.value = NO_VALUE;
		if (part.type->decoding == AS_UNKNOWN && !value_is_absent(part))
			return fail_unsupported(error, "values of the type %.*s are unknown",
						STR_ARG(names->items[number]));
		LIST_PUSH(texts->pending, part);
	}
	return true;
}

static bool add_part(struct texts *texts, struct buf *to, struct typed_value part,
		     struct error *error)
{
	switch (part.type->decoding) {
	case AS_NUMBER:
	case AS_BITS:
		add_number(to, part.value, part.type->wording);
		return true;
	case AS_FIXED_POINT:
		/* Billionths, counted from the middle of the range. */
		amount_write(to, (amount)part.value - INT64_MAX, 9);
		return true;
	case AS_CORE:
		add_core(texts, to, part.value);
		return true;
	case AS_THREAD_NAME:
		return add_string(texts, to, part.value >> 32, error);
	case AS_LOCATION:
		return add_location(texts, to, part.value, error);
	case AS_STRING:
		return add_string(texts, to, part.value, error);
	case AS_PROCESS:
		return add_process(texts, to, part.value, error);
	case AS_THREAD:
		return add_thread(texts, to, part.value, error);
	case AS_NUMBERS:
		return add_numbers(texts, to, part.value, error);
	case AS_UUID:
		return add_uuid(texts, to, part.value, error);
	case AS_SYMBOL:
		return add_symbol(texts, to, part.value, error);
	case AS_PARTS:
	case AS_ANY:
		return expand(texts, part.value, error);
	default:
		return fail_unsupported(error,
					"the text for a value of the type XR%sTypeID is unknown",
					part.type->name);
	}
}

bool texts_add(struct texts *texts, struct buf *to, struct typed_value value, struct error *error)
{
	size_t start = to->size;

	texts->pending.count = 0;
	if (!add_part(texts, to, value, error))
		return false;
	for (size_t done = 0; texts->pending.count; done++) {
		struct typed_value part = texts->pending.items[--texts->pending.count];

		if (done + texts->pending.count > MOST_PARTS || to->size - start > LONGEST_TEXT)
			return fail_damaged(error, "text %" PRIu64 " has no end", value.value);
		if (value_is_absent(part))
			buf_add(to, STR("n/a"));
		else if (!add_part(texts, to, part, error))
			return false;
	}
	return true;
}

bool texts_unwrap(struct texts *texts, struct typed_value *value, struct error *error)
{
	texts->pending.count = 0;
	if (!expand(texts, value->value, error))
		return false;
	if (texts->pending.count == 1)
		*value = texts->pending.items[0];
	else if (!texts->pending.count)
		value->value = NO_VALUE;
	return true;
}
