#include "binary/library.h"

#include "base/number.h"
#include "binary/macho.h"

enum { NAME_FIELD = 16, TIME_FIELD = 12, OWNER_AND_MODE_FIELD = 20, SIZE_FIELD = 10 };
/* Any number of members can share a long name. */
enum { MOST_NAME_READINGS = 64 };

static uint64_t read_decimal(struct cursor *cursor, size_t width)
{
	struct str digits = str_trim(cursor_bytes(cursor, width));
	uint64_t value = 0;

	if (digits.size && !parse_u64(digits, &value))
		cursor_fail(cursor);
	return value;
}

/* BSD puts a long name before the member's bytes, and GNU in the member called "//". */
static void resolve_name(struct library_member *member, struct str long_names)
{
	uint64_t number;

	if (str_starts(member->name, "#1/") && parse_u64(str_skip(member->name, 3), &number)) {
		struct cursor body = cursor_over(member->bytes);
		struct str padded = cursor_bytes(&body, number);

		member->name = str_cut(&padded, '\0');
		member->bytes = str_skip(member->bytes, number);
		return;
	}
	if (str_starts(member->name, "/") && parse_u64(str_skip(member->name, 1), &number)) {
		struct str rest = str_skip(long_names, number);

		member->name = str_cut(&rest, '\n');
	}
	member->name.size -= str_ends(member->name, "/");
}

static bool read_members(struct str bytes, struct library_members *members, struct error *error)
{
	struct cursor cursor = cursor_over(bytes);
	struct str long_names = {0};
	uint64_t names_size = 0;

	if (!str_is(cursor_bytes(&cursor, 8), "!<arch>\n"))
		return fail(error, "not a static library that holds its members");
	while (cursor_left(&cursor)) {
		struct library_member member = {
			.name = str_trim(cursor_bytes(&cursor, NAME_FIELD))};

		member.time = read_decimal(&cursor, TIME_FIELD);
		cursor_take(&cursor, OWNER_AND_MODE_FIELD);

		uint64_t size = read_decimal(&cursor, SIZE_FIELD);
		bool has_end = str_is(cursor_bytes(&cursor, 2), "`\n");

		member.bytes = cursor_bytes(&cursor, size);
		if (!has_end || cursor.failed || names_size > bytes.size * MOST_NAME_READINGS)
			return fail(error, "the static library is damaged or cut off");
		cursor_take(&cursor, size % 2 && cursor_left(&cursor));
		if (str_is(member.name, "//"))
			long_names = member.bytes;
		resolve_name(&member, long_names);
		names_size += member.name.size;
		LIST_PUSH(*members, member);
	}
	return true;
}

bool library_read(struct str file, struct library_members *members, struct error *error)
{
	struct macho_parts parts;
	bool sound = macho_split(file, &parts, error);

	for (size_t i = 0; sound && i < parts.count; i++)
		sound = read_members(parts.items[i], members, error);
	free(parts.items);
	return sound;
}
