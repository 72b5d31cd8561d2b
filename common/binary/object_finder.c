#include "binary/object_finder.h"

#include <stdint.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/intern.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/program.h"
#include "base/str.h"
#include "binary/layout.h"
#include "binary/macho.h"

/* The members of a static library or .rlib, in the BSD or the GNU form of `ar`. */

/* The texts are views of the library's bytes. Several members may have one name. */
struct library_member {
	struct str name;
	struct str bytes;
	uint64_t time; /* in seconds */
};

struct library_members {
	struct library_member *items;
	size_t count;
	size_t capacity;
};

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

/* Adds the members of every architecture. */
static bool library_read(struct str file, struct library_members *members, struct error *error)
{
	struct macho_parts parts;
	bool sound = macho_split(file, &parts, error);

	for (size_t i = 0; sound && i < parts.count; i++)
		sound = read_members(parts.items[i], members, error);
	free(parts.items);
	return sound;
}

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

#define SECOND INT64_C(1000000000)
/* A copy takes a moment, and zip keeps times only to two seconds. */
#define COPYING_TIME (2 * SECOND)

/*
 * If several files could be the object, the cause is taken from the one that passed the most
 * checks.
 */
enum object_fit { MISSING, UNREADABLE, OTHER_CODE, OTHER_TIME, NEWER, USABLE };

#define LINK_AGAIN "build and record again, or give this build's dSYM"
#define KEEP_TIMES LINK_AGAIN "; a copy must keep its times, as with cp -p"

static const struct {
	const char *state;
	const char *remedy;
} causes[USABLE] = {
	[MISSING] = {"missing", "give their folder with --search, or run dsymutil where they are"},
	[UNREADABLE] = {"unreadable", LINK_AGAIN},
	[OTHER_CODE] = {"stale, with other code than was linked", LINK_AGAIN},
	[OTHER_TIME] = {"stale, with another time than when linked", KEEP_TIMES},
	[NEWER] = {"stale, being newer than the binary", KEEP_TIMES},
};

/* An object file is held as a library of one member with no name. */
struct object_file {
	struct str bytes;
	struct timespec modified;
	bool is_readable;
	struct library_members members;
};

struct object_finder {
	const struct macho *image;
	const char *path;
	struct timespec modified;
	struct words folders;
	struct intern paths;
	LIST(struct object_file) files; /* by the number of the path */
	LIST(struct macho_slices) objects;
	struct arena relocated;
	struct {
		size_t count;
		struct str first;
	} refused[USABLE];
};

/* One search. */
struct object_attempt {
	const struct wanted_object *wanted;
	struct str member; /* empty unless it is in a library */
	enum object_fit fit;
	struct macho *object;
};

static struct timespec modified_at(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_mtim : (struct timespec){0};
}

static bool is_later(struct timespec a, struct timespec b, int64_t margin)
{
	return (double)(a.tv_sec - b.tv_sec) * SECOND + (double)(a.tv_nsec - b.tv_nsec) >
	       (double)margin;
}

struct object_finder *object_finder_new(const struct macho *image, const char *path,
					struct words folders)
{
	struct object_finder *finder = NEW(struct object_finder);

	*finder = (struct object_finder){image, path, modified_at(path), folders};
	return finder;
}

void object_finder_close(struct object_finder *finder)
{
	for (size_t i = 0; i < USABLE; i++) {
		size_t count = finder->refused[i].count;

		if (count)
			note("%s: no lines from %zu object file%s (%s): %.*s%s; %s", finder->path,
			     count, plural(count), causes[i].state,
			     STR_ARG(finder->refused[i].first), count > 1 ? " and others" : "",
			     causes[i].remedy);
	}
	for (size_t i = 0; i < finder->objects.count; i++)
		macho_slices_free(&finder->objects.items[i]);
	for (size_t i = 0; i < finder->files.count; i++) {
		file_unmap(finder->files.items[i].bytes);
		free(finder->files.items[i].members.items);
	}
	free(finder->objects.items);
	free(finder->files.items);
	intern_free(&finder->paths);
	arena_free(&finder->relocated);
	free(finder);
}

/* The result moves when another file is opened. */
static const struct object_file *open_file(struct object_finder *finder, const char *path,
					   bool is_library)
{
	uint32_t number = intern_add(&finder->paths, str_of(path));

	if (number == finder->files.count) {
		struct object_file file = {.modified = modified_at(path)};
		struct error ignored = {0};

		file.is_readable =
			file_map(path, &file.bytes, &ignored) &&
			(!is_library || library_read(file.bytes, &file.members, &ignored));
		if (!is_library)
			LIST_PUSH(file.members,
				  (struct library_member){STR(""), file.bytes,
							  (uint64_t)file.modified.tv_sec});
		error_clear(&ignored);
		LIST_PUSH(finder->files, file);
	}
	return &finder->files.items[number];
}

/* A linker can rename a function. Such an object is accepted only if its time matches. */
static bool has_the_code(const struct object_finder *finder, const struct macho *object,
			 const struct wanted_object *wanted)
{
	size_t located = object_locate(object, finder->image, wanted->functions, wanted->count);

	return located == wanted->count || (wanted->time && located > wanted->count / 2);
}

static enum object_fit try_member(struct object_finder *finder, struct object_attempt *attempt,
				  const struct library_member *member, bool is_newer)
{
	const struct wanted_object *wanted = attempt->wanted;
	enum object_fit fit = OTHER_CODE;
	struct macho_slices slices;
	struct error ignored = {0};

	if (!macho_read(member->bytes, &slices, &ignored))
		fit = UNREADABLE;
	error_clear(&ignored);
	for (size_t i = 0; i < slices.count && fit == OTHER_CODE; i++) {
		if (!macho_names_are_sound(&slices.items[i]))
			fit = UNREADABLE;
		if (fit == UNREADABLE || !has_the_code(finder, &slices.items[i], wanted))
			continue;
		/*
		 * Equal code does not prove that the lines are equal: a new comment moves those
		 * below it.
		 */
		if (wanted->time)
			fit = wanted->time == member->time ? USABLE : OTHER_TIME;
		else
			fit = is_newer ? NEWER : USABLE;
		if (fit == USABLE)
			attempt->object = &slices.items[i];
	}
	if (fit == USABLE)
		LIST_PUSH(finder->objects, slices);
	else
		macho_slices_free(&slices);
	return fit;
}

static void reach(struct object_attempt *attempt, enum object_fit fit)
{
	if (fit > attempt->fit)
		attempt->fit = fit;
}

static void try_file(struct object_finder *finder, struct object_attempt *attempt, const char *path,
		     int64_t margin)
{
	const struct object_file *file = open_file(finder, path, attempt->member.size);
	bool is_newer = is_later(file->modified, finder->modified, margin);

	if (!file->is_readable)
		reach(attempt, UNREADABLE);
	for (size_t i = 0; i < file->members.count && !attempt->object; i++)
		if (str_eq(path_base(file->members.items[i].name), attempt->member))
			reach(attempt,
			      try_member(finder, attempt, &file->members.items[i], is_newer));
}

/* Takes "(x.o)" off the path, and returns "x.o". Either name may have brackets of its own. */
static struct str cut_member(struct str *path)
{
	size_t depth = 0;

	for (size_t at = path->size; str_ends(*path, ")") && at--;) {
		depth += path->data[at] == ')';
		if (path->data[at] == '(' && !--depth) {
			struct str member = {path->data + at + 1, path->size - at - 2};

			path->size = at;
			return path_base(member);
		}
	}
	return STR("");
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat x;
	struct stat y;

	return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

const struct macho *object_finder_find(struct object_finder *finder,
				       const struct wanted_object *wanted)
{
	struct str path = wanted->path;
	struct object_attempt attempt = {wanted, cut_member(&path)};
	char *recorded = str_dup(path);
	struct names moved = {0};

	if (path_is_file(recorded))
		try_file(finder, &attempt, recorded, 0);
	if (!attempt.object)
		layout_moved_files(path, finder->path, finder->folders, &moved);
	for (size_t i = 0; i < moved.count && !attempt.object; i++)
		if (!is_same_file(moved.items[i], recorded))
			try_file(finder, &attempt, moved.items[i], COPYING_TIME);
	names_free(&moved);
	free(recorded);
	if (attempt.object)
		object_relocate_dwarf(attempt.object, &finder->relocated);
	else if (!finder->refused[attempt.fit].count++)
		finder->refused[attempt.fit].first = wanted->path;
	return attempt.object;
}
